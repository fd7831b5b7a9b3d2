"""The stages that make a checkpoint."""
