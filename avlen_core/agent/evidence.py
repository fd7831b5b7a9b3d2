"""What was heard, summed over time as log-likelihoods of where and what the source is."""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import ndimage, special

from avlen_core.agent.hearing import AUDIBLE_FROM, Hearing
from avlen_core.agent.lattice import RADIUS, SIDE, Lattice
from avlen_core.agent.listener import BEARINGS, PATH_LENGTHS, RANGES
from avlen_core.categories import CATEGORIES
from avlen_core.types import Array, Pose

PLANES = 7
_KEPT = 24
_REACH = 26
_FORWARD, _LEFT = np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1]
_BEARING = np.arctan2(_LEFT, _FORWARD) / math.tau * BEARINGS % BEARINGS
_RANGE = np.interp(np.hypot(_FORWARD, _LEFT), RANGES, np.arange(len(RANGES)))
_BIN_AREAS = RANGES * np.gradient(RANGES)


class _Record(NamedTuple):
    pose: Pose
    pictures: Array
    """(2, 53, 53) log-likelihood of the source, and of the way to it, at 1 m around `pose`."""
    path_length: Array


class SoundEvidence:
    """`category` is the target's, when the user names it."""

    def __init__(self, category: str | None) -> None:
        self._told = category
        self._records: deque[_Record] = deque(maxlen=_KEPT)
        self._category_sum = np.zeros(len(CATEGORIES))
        self.seconds_heard = 0
        self.seconds_silent = 0

    def add(self, hearing: Hearing, pose: Pose) -> None:
        if hearing.audible < AUDIBLE_FROM:
            self.seconds_silent += 1
            return
        self.seconds_heard += 1
        self.seconds_silent = 0
        self._category_sum += np.log(hearing.category + 1e-3)
        density = np.log(hearing.location / _BIN_AREAS + 1e-7)
        location = ndimage.map_coordinates(density, [_BEARING, _RANGE], order=1, mode="grid-wrap")
        way = np.log(hearing.arrival / hearing.arrival.max() + 0.02)
        arrival = np.interp(_BEARING, np.arange(BEARINGS), way, period=BEARINGS)
        location[_REACH, _REACH], arrival[_REACH, _REACH] = density[:, 0].max(), 0
        pictures = np.stack([location - location.max(), arrival]).astype("f4")
        self._records.append(_Record(pose, pictures, hearing.path_length))

    @property
    def category(self) -> Array:
        """Probability of each of CATEGORIES."""
        if self._told:
            return np.eye(len(CATEGORIES))[CATEGORIES.index(self._told)]
        # Seconds of one sound share their errors, so n of them count as fewer than n.
        return special.softmax(self._category_sum / max(self.seconds_heard, 1) ** 0.7)

    @property
    def last_path_length(self) -> float:
        return float(self._records[-1].path_length @ PATH_LENGTHS) if self._records else 0.0

    def planes(self, lattice: Lattice) -> Array:
        """(PLANES, SIDE, SIDE), each of order 1.

        Location and way, each with a long and a short memory; agreement of the heard walking
        distance with the map's; the walk from the last hearing; and how much nearer the robot
        came while it listened.
        """
        planes = np.zeros((PLANES, SIDE, SIDE), "f4")
        if not self._records:
            return planes
        ages = np.arange(len(self._records))[::-1]
        weights = np.stack([0.9**ages, 0.5**ages], axis=1)
        weights /= weights.sum(axis=0)
        for record, weight in zip(self._records, weights, strict=True):
            _add_picture(
                planes, record.pictures, np.array(lattice.pose.relative_to(record.pose)), weight
            )
        planes[:4] -= planes[:4].max(axis=(1, 2), keepdims=True)
        planes[:4] = 1 + planes[:4] / 3
        last, earlier = self._records[-1], self._records[max(len(self._records) - 9, 0)]
        walks = [lattice.distances_from(r.pose.x, r.pose.y) for r in (last, earlier)]
        recent = np.mean([record.path_length for record in list(self._records)[-3:]], axis=0)
        density = recent / np.gradient(PATH_LENGTHS)
        planes[4] = (
            1 + np.interp(walks[0], PATH_LENGTHS, np.log(density / density.max() + 1e-3)) / 3
        )
        planes[5] = np.minimum(walks[0], 50) / 15 - 1
        planes[6] = (walks[1] - walks[0]).clip(-10, 10) / 5
        return planes


@njit(cache=True, fastmath=True)
def _add_picture(planes: Array, pictures: Array, pose: Array, weights: Array) -> None:
    """Add a record's pictures to the first four planes. `pose` is the lattice's, in its frame."""
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    for i in range(SIDE):
        for j in range(SIDE):
            x = pose[0] + cos * (i - RADIUS) - sin * (j - RADIUS)
            y = pose[1] + sin * (i - RADIUS) + cos * (j - RADIUS)
            a = np.uint32(min(max(x, -_REACH), _REACH) + _REACH + 0.5)
            b = np.uint32(min(max(y, -_REACH), _REACH) + _REACH + 0.5)
            for kind in range(2):
                planes[2 * kind, i, j] += weights[0] * pictures[kind, a, b]
                planes[2 * kind + 1, i, j] += weights[1] * pictures[kind, a, b]
