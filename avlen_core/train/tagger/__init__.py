"""Adapting YAMNet to sound that has crossed a house: `python -m avlen_core.train.tagger`."""
