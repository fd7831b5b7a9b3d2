"""The `paper` preset: AVLEN's networks as published."""
