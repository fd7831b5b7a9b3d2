"""The instructions that πl is scored on, and never trains on."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from avlen_core.types import Action


class Case(NamedTuple):
    kind: str
    text: str
    moves: str
    """In the notation that the head of `held_out.yaml` explains."""

    def accepts(self, actions: Sequence[Action]) -> bool:
        pattern = self.moves.replace(" ", "").replace("B", "(LL|RR)")
        return re.fullmatch(pattern, "".join(action.name[0] for action in actions)) is not None


@cache
def cases() -> list[Case]:
    kinds = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())["instructions"]
    return [Case(kind, *entry) for kind, entries in kinds.items() for entry in entries.items()]


def is_held_out(text: str) -> bool:
    """Capitals, spacing and punctuation make no difference."""
    return _words(text) in _held_out_words()


@cache
def _held_out_words() -> frozenset[str]:
    return frozenset(_words(case.text) for case in cases())


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower().replace("'", ""))) or text
