"""The scene memory of one search: a row and a pose for each step, and the goal descriptor."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from avlen_core.agent.paper.descriptor import Descriptor
from avlen_core.categories import CATEGORIES
from avlen_core.types import Action, Array, Pose


class SceneMemory:
    def __init__(self, features: int, categories: int = len(CATEGORIES)) -> None:
        self.pose = Pose()
        self.actions: list[Action] = []
        self.descriptor = Descriptor(categories)
        self.senses: dict[str, Array] = {}
        """Of the current step, for networks whose encoders are their own or still learning."""
        self._rows, self._poses = np.zeros((32, features), "f4"), np.zeros((32, 4))
        self._filled = 0

    def add(self, senses: dict[str, Array], row: Array, pose: Pose) -> None:
        if (step := self._filled) == len(self._rows):
            self._rows, self._poses = (np.tile(x, (2, 1)) for x in (self._rows, self._poses))
        self._rows[step], self._poses[step] = row, (*pose, step)
        self.senses, self.pose, self._filled = senses, pose, step + 1

    def recall(self, past: int) -> dict[str, Array]:
        """The current step after at most `past` others. They are views, so cheap to keep."""
        kept = slice(max(self._filled - 1 - past, 0), self._filled)
        goal = self.descriptor.seen_from(self.pose)
        return {"rows": self._rows[kept], "poses": self._poses[kept], "goal": goal}

    @property
    def obstacles(self) -> Array:
        return np.zeros((0, 2))

    def note_advice(self, start: Pose, followed: Sequence[Action]) -> None:
        """An answer leaves no mark but the rows of its steps."""
