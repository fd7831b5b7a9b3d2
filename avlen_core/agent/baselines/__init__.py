"""Policies to compare with. Each is one file, and a line of `seams.POLICY`."""
