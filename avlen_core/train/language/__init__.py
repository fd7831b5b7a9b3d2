"""The language that πl and the speaker train on, and the speaker's stage."""
