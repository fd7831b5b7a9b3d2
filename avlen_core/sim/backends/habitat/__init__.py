"""habitat-sim: pictures of any scene that it loads, and a graph and sources in that scene."""
