"""Text encoders, the landmarks that words refer to, the speaker and the dialogue log."""
