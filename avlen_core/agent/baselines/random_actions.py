"""The agent `random`: each of the four actions is as likely, whatever it senses."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from avlen_core.agent import Belief, Move, Option
from avlen_core.types import Action, Observation, Rig


class RandomPolicy:
    def __init__(self, settings: object = None) -> None:
        self._rng = np.random.default_rng(0)

    def reset(self, rig: Rig, category: str | None, budget: int, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def act(self, observation: Observation) -> Move:
        return Move(Action(int(self._rng.integers(len(Action)))), Option.AUDIO_GOAL, Belief.empty())

    def instruct(self, text: str) -> None:
        """It never asks, so it is never answered."""

    def demonstrate(self, actions: Sequence[Action]) -> None:
        """As for `instruct`."""
