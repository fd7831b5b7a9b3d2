"""Language as people use it, beyond the speaker's. Only πl learns it."""
