"""Text for a terminal: other people's, shown safely, and word of what is slow."""

import logging


def printable(text: str) -> str:
    """One line, in which no character can move the cursor or change a terminal's state."""
    return "".join(character if character.isprintable() else " " for character in text)


def announce_compiling() -> None:
    """Have a first start say on stderr why it is slow."""
    logger = logging.getLogger("avlen_core.kernels")
    logger.setLevel(logging.INFO)
    logger.handlers = [logging.StreamHandler()]
