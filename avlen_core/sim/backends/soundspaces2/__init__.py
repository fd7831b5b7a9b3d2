"""SoundSpaces 2.0: binaural sound on any mesh, from its own engine."""
