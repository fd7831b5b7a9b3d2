"""Options that take control from πg for a few steps after a question."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import Protocol

from avlen_core.types import Action


class Option(IntEnum):
    """Who chose a move: πg, or an answer."""

    AUDIO_GOAL = 0
    LANGUAGE = 1


class OptionPolicy(Protocol):
    refusal: str
    """Why it gives no move at all, once that is known. Otherwise empty."""

    def next_action(self) -> Action | None:
        """The move for this step, or None to hand control back."""


class DemonstrationOption:
    """An answer given as moves."""

    refusal = ""

    def __init__(self, actions: Sequence[Action]) -> None:
        self._actions = iter(actions)

    def next_action(self) -> Action | None:
        return next(self._actions, None)
