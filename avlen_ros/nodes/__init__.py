"""One file for each node, named as its executable is. Each has a `main`."""
