"""SoundSpaces 1.0 and the paper's episodes, read in their published layout."""
