"""The controls that spoil what the agent's sight names, and leave the depth as it is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from avlen_core.agent.perception.sight import SightModel, View
from avlen_core.categories import FLOOR, LANDMARKS, OBJECTS
from avlen_core.types import Array, Camera, Frame

LABEL_CONTROLS = ("no-labels", "wrong-labels")


class SpoiltSight:
    """`no-labels` leaves walls and floor. `wrong-labels` permutes the objects in each picture."""

    def __init__(self, sight: SightModel, control: str) -> None:
        self._sight, self._control = sight, control
        self.seed(0)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._sight, name)

    def seed(self, seed: int) -> None:
        # The episode's other draws use the seed alone, or with 1.
        self._rng = np.random.default_rng([seed, 2])

    def look(self, frames: Sequence[Frame], cameras: Sequence[Camera]) -> list[View]:
        views = self._sight.look(frames, cameras)
        return [view._replace(labels=self._spoilt(view.labels)) for view in views]

    def _spoilt(self, labels: Array) -> Array:
        spoilt = labels.copy()
        if self._control == "no-labels":
            spoilt[..., FLOOR] += labels[..., : len(LANDMARKS)].sum(axis=-1)
            spoilt[..., : len(LANDMARKS)] = 0
        else:
            spoilt[..., : len(OBJECTS)] = labels[..., self._rng.permutation(len(OBJECTS))]
        return spoilt
