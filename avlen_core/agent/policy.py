"""The seam of the policy: a whole agent, as the benchmark plays it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from avlen_core.agent.agent import Move, Question
from avlen_core.types import Action, Observation, Rig

__all__ = ["Policy"]


class Policy(Protocol):
    """`Agent` is one, and explains each method."""

    def reset(self, rig: Rig, category: str | None, budget: int, seed: int) -> None: ...

    def act(self, observation: Observation) -> Move | Question:
        """At most one `Question` a step, and `budget` of them in a search."""

    def instruct(self, text: str) -> None: ...

    def demonstrate(self, actions: Sequence[Action]) -> None: ...
