"""What was heard, summed over time as log-likelihoods of where and what the source is."""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

import numpy as np
from numba import njit

from avlen_core.agent.mapping.ego_grid import FORWARD, LEFT, SIDE, EgoGrid
from avlen_core.agent.perception.hearing import AUDIBLE_FROM, SoundEstimate
from avlen_core.agent.perception.sound_localiser import BEARINGS, PATH_LENGTHS, RANGES
from avlen_core.categories import CATEGORIES
from avlen_core.types import Array, Pose

PLANES = 7
_KEPT = 24
_REACH = 26
_FORWARD, _LEFT = np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1]
_BEARING = np.arctan2(_LEFT, _FORWARD) / math.tau * BEARINGS % BEARINGS
_RANGE = np.interp(np.hypot(_FORWARD, _LEFT), RANGES, np.arange(len(RANGES)))
_AHEAD, _ASIDE = FORWARD.ravel().astype(float), LEFT.ravel().astype(float)
_BIN_AREAS = RANGES * np.gradient(RANGES)


_PATH_BIN_WIDTHS = np.gradient(PATH_LENGTHS)
_FADING = np.array([0.9, 0.5])


class _Record(NamedTuple):
    pose: Pose
    path_length: Array


class SoundEvidence:
    """`category` is the target's, when the user names it."""

    def __init__(self, category: str | None) -> None:
        self._told = category
        self._records: deque[_Record] = deque(maxlen=_KEPT)
        self._pictures = np.zeros((_KEPT, *_BEARING.shape, 2), "f4")
        """A ring of log-likelihoods of the source, and of the way to it, at 1 m around `_poses`."""
        self._poses = np.zeros((_KEPT, 3))
        self._category_sum = np.zeros(len(CATEGORIES))
        self.seconds_heard = 0
        self.seconds_silent = 0

    def add(self, hearing: SoundEstimate, pose: Pose) -> None:
        if hearing.audible < AUDIBLE_FROM:
            self.seconds_silent += 1
            return
        slot = self.seconds_heard % _KEPT
        self.seconds_heard += 1
        self.seconds_silent = 0
        self._category_sum += np.log(hearing.category + 1e-3)
        density = np.log(hearing.location / _BIN_AREAS + 1e-7)
        way = np.log(hearing.arrival / hearing.arrival.max() + 0.02)
        _draw(self._pictures[slot], density, way)
        self._poses[slot] = pose
        self._records.append(_Record(pose, hearing.path_length))

    @property
    def category(self) -> Array:
        """Probability of each of CATEGORIES."""
        if self._told:
            return np.eye(len(CATEGORIES))[CATEGORIES.index(self._told)]
        # Seconds of one sound share their errors, so n of them count as fewer than n.
        logits = self._category_sum / max(self.seconds_heard, 1) ** 0.7
        chances = np.exp(logits - logits.max())
        return chances / chances.sum()

    @property
    def last_path_length(self) -> float:
        return float(self._records[-1].path_length @ PATH_LENGTHS) if self._records else 0.0

    def planes(self, ego_grid: EgoGrid) -> Array:
        """(PLANES, SIDE, SIDE), each of order 1.

        Location and way, each with a long and a short memory; agreement of the heard walking
        distance with the map's; the walk from the last hearing; and how much nearer the robot
        came while it listened.
        """
        planes = np.zeros((PLANES, SIDE, SIDE), "f4")
        if not self._records:
            return planes
        planes[:4] = _summed(
            self._pictures, self._poses, self.seconds_heard, np.array(ego_grid.pose, float)
        )
        last, earlier = self._records[-1], self._records[max(len(self._records) - 9, 0)]
        walks = [ego_grid.distances_from(r.pose.x, r.pose.y) for r in (last, earlier)]
        recent = sum(record.path_length for record in list(self._records)[-3:])
        density = recent / _PATH_BIN_WIDTHS
        planes[4] = (
            1 + np.interp(walks[0], PATH_LENGTHS, np.log(density / density.max() + 1e-3)) / 3
        )
        planes[5] = np.minimum(walks[0], 50) / 15 - 1
        planes[6] = (walks[1] - walks[0]).clip(-10, 10) / 5
        return planes


@njit(cache=True, fastmath=True)
def _draw(picture: Array, density: Array, way: Array) -> None:
    """Interpolate (BEARINGS, ranges) `density` and (BEARINGS,) `way` onto the floor."""
    for i in range(len(picture)):
        for j in range(len(picture)):
            bearing, ring = np.uint32(_BEARING[i, j]), np.uint32(_RANGE[i, j])
            turn, out = _BEARING[i, j] - bearing, _RANGE[i, j] - ring
            bearing, after = np.uint32(bearing % BEARINGS), np.uint32((bearing + 1) % BEARINGS)
            beyond = np.uint32(ring + (ring + 1 < len(RANGES)))
            near = (1 - turn) * density[bearing, ring] + turn * density[after, ring]
            far = (1 - turn) * density[bearing, beyond] + turn * density[after, beyond]
            picture[i, j, 0] = (1 - out) * near + out * far
            picture[i, j, 1] = (1 - turn) * way[bearing] + turn * way[after]
    picture[_REACH, _REACH, 0], picture[_REACH, _REACH, 1] = density[:, 0].max(), 0
    picture[..., 0] -= picture[..., 0].max()


@njit(cache=True, fastmath=True, error_model="numpy")
def _summed(pictures: Array, poses: Array, heard: int, pose: Array) -> Array:
    """(4, SIDE, SIDE) around `pose`: each kind of picture, with each rate of fading."""
    sums, count = np.zeros((4, SIDE * SIDE), np.float32), min(heard, _KEPT)
    totals = (1 - _FADING**count) / (1 - _FADING)
    pixels = np.empty(SIDE * SIDE, np.int32)
    for age in range(count - 1, -1, -1):
        slot = (heard - 1 - age) % _KEPT
        dx, dy, yaw = pose[0] - poses[slot, 0], pose[1] - poses[slot, 1], poses[slot, 2]
        x0, y0 = math.cos(yaw) * dx + math.sin(yaw) * dy, math.cos(yaw) * dy - math.sin(yaw) * dx
        cos, sin = math.cos(pose[2] - yaw), math.sin(pose[2] - yaw)
        for k in range(SIDE * SIDE):
            x, y = x0 + cos * _AHEAD[k] - sin * _ASIDE[k], y0 + sin * _AHEAD[k] + cos * _ASIDE[k]
            a = np.int32(min(max(x, -_REACH), _REACH) + _REACH + 0.5)
            b = np.int32(min(max(y, -_REACH), _REACH) + _REACH + 0.5)
            pixels[k] = a * np.int32(2 * _REACH + 1) + b
        slow, fast = (_FADING**age / totals).astype(np.float32)
        picture = pictures[slot].reshape(-1, 2)
        for k in range(SIDE * SIDE):
            source, way = picture[np.uint32(pixels[k]), 0], picture[np.uint32(pixels[k]), 1]
            sums[0, k] += slow * source
            sums[1, k] += fast * source
            sums[2, k] += slow * way
            sums[3, k] += fast * way
    for plane in sums:
        plane[:] = np.float32(1) + (plane - plane.max()) / np.float32(3)
    return sums.reshape(4, SIDE, SIDE)
