"""The stages of the `default` preset."""
