"""Synthesised sounds, and how sound crosses a house."""
