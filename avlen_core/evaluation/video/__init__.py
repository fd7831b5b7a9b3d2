"""Videos of episodes and of recordings."""
