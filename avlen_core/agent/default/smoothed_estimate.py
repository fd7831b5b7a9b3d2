"""The goal estimate, averaged over the latest steps for a robot that drives.

It changes with the robot's heading, often tenfold at one place. Going by a single step, the robot
would set off for a place, and turn away again before it is there.
"""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from avlen_core.agent.mapping.ego_grid import FORWARD, LEFT, RADIUS, EgoGrid
from avlen_core.types import Array, Pose

_KEPT, _FADING = 24, 0.9
_SEEN = 0.4


class _Step(NamedTuple):
    number: int
    pose: Pose
    seen: Array
    chances: Array
    """Both are (SIDE, SIDE) around the `pose`."""


class SmoothedEstimate:
    def __init__(self) -> None:
        self._steps: deque[_Step] = deque(maxlen=_KEPT)

    def add(self, number: int, grid: EgoGrid, chances: Array) -> None:
        """Take in the flat probabilities of a step. They replace any earlier ones of that step."""
        if self._steps and self._steps[-1].number == number:
            self._steps.pop()
        seen = (grid.seen >= _SEEN).astype(float)
        self._steps.append(_Step(number, grid.pose, seen, chances.reshape(seen.shape)))

    def chances(self) -> Array:
        """Flat, on the last step's grid.

        A step counts only where it had seen the floor, so what comes into view acts at once.
        """
        last = self._steps[-1]
        points = last.pose.to_world(FORWARD, LEFT)
        total, weights = np.zeros((2, *last.seen.shape))
        for age, step in enumerate(reversed(self._steps)):
            places, seen = np.stack(step.pose.to_local(*points)) + RADIUS, _FADING**age * step.seen
            total += ndimage.map_coordinates(seen * step.chances, places, order=1)
            weights += ndimage.map_coordinates(seen, places, order=1)
        return np.where(last.seen, total / np.maximum(weights, 1e-9), last.chances).ravel()
