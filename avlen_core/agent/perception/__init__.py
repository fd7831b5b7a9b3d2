"""From pictures and sound to named pixels, and to where and what a sound is."""
