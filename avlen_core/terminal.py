"""Showing other people's text safely."""


def printable(text: str) -> str:
    """One line, in which no character can move the cursor or change a terminal's state."""
    return "".join(character if character.isprintable() else " " for character in text)
