"""The stages of the `paper` preset. Their settings come from its recipe."""
