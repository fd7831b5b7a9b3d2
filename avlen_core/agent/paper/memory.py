"""The scene memory of one search: a row and a pose for each step, and the goal descriptor."""

from __future__ import annotations

import numpy as np

from avlen_core.agent.mapping.visit_history import VisitHistory
from avlen_core.agent.memory import Memory
from avlen_core.agent.paper.descriptor import Descriptor, GoalEstimate
from avlen_core.agent.paper.waypoints import Waypoints
from avlen_core.categories import CATEGORIES
from avlen_core.types import Action, Array, Pose


class SceneMemory(Memory):
    """An answer leaves no mark in it but the rows of its steps."""

    def __init__(
        self, features: int, categories: int = len(CATEGORIES), waypoints: Waypoints | None = None
    ) -> None:
        super().__init__()
        self.waypoints = waypoints
        self.encoded: dict[int, Array] = {}
        """What frozen encoders gave for silent steps, by a hash of the senses."""
        self._descriptor = Descriptor(categories)
        self.senses: dict[str, Array] = {}
        """Of the current step, for networks whose encoders are their own or still learning."""
        self._rows, self._poses = np.zeros((32, features), "f4"), np.zeros((32, 4))
        self._filled = 0
        self._visits = VisitHistory()

    def add(self, senses: dict[str, Array], row: Array, pose: Pose) -> None:
        if (step := self._filled) == len(self._rows):
            self._rows, self._poses = (np.tile(x, (2, 1)) for x in (self._rows, self._poses))
        self._rows[step], self._poses[step] = row, (*pose, step)
        self.senses, self._pose, self._filled = senses, pose, step + 1

    def note_action(self, action: Action) -> None:
        super().note_action(action)
        self._visits.attempt(self.pose, action)
        if self.waypoints:
            self.waypoints.note_action(action)

    def repeats(self) -> Array:
        """(4,) how often each action has been taken from this place and heading."""
        return self._visits.repeats(self.pose)

    def hear(self, estimate: GoalEstimate) -> None:
        """An audible second, at the pose of the last `add`."""
        self._descriptor.update(estimate, self.pose)

    def recall(self, past: int) -> dict[str, Array]:
        """The current step after at most `past` others. They are views, so cheap to keep."""
        kept = slice(max(self._filled - 1 - past, 0), self._filled)
        goal = self._descriptor.seen_from(self.pose)
        memory = {"rows": self._rows[kept], "poses": self._poses[kept], "goal": goal}
        return memory | {"first_moves": self.waypoints.first_moves} if self.waypoints else memory
