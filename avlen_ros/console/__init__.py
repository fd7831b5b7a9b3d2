"""The operator's web page, and the server that the console node runs for it."""
