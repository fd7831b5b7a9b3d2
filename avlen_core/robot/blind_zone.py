"""What may be near the robot, below the picture and outside the plane of a scanner."""

from __future__ import annotations

import math

import numpy as np

from avlen_core.kernels import njit
from avlen_core.local_paths import MARGIN
from avlen_core.types import Array, Pose

# Lengths are in metres.
_HIGHEST = 0.25
"""A scanner shows what is higher."""
_LEAST_SPAN, _STEEPEST = 0.06, 0.3
"""A platform's top spans so many focal lengths of a column, and has at most this slope."""
_LONGEST, _STEP = 0.9, 0.04
_FAN = np.radians(np.arange(-60, 61, 20))
_CELL, _WRAP = 0.1, 128
_AROUND_A_LEG = np.argwhere(np.hypot(*np.mgrid[-3:4, -3:4]) < 3.5) - 3
"""The cells that its body or its base may cover."""
_SEEN_SHARE = 0.25
"""With so much floor seen around a leg, the camera has also seen what the leg carries."""
_kernel = njit(fastmath=True, error_model="numpy")


class BlindZone:
    """It remembers the floor that the robot has seen or stood on, in the odometry frame."""

    def __init__(self, radius: float) -> None:
        self._radius = radius
        # Each entry holds the indices of the last floor cell that wrapped onto it.
        self._floor = np.full((_WRAP, _WRAP, 2), np.iinfo(np.int64).min)
        self._seen_floor = self._floor.copy()

    def note_floor(self, points: Array, robot: Pose) -> None:
        """(N, 3) points that were seen to be floor. So is the place where the `robot` stands."""
        _note_points(self._seen_floor, points)
        _note_points(self._floor, points)
        _note_disc(self._floor, robot.x, robot.y, self._radius + MARGIN)

    def obstacles(self, points: Array, is_obstacle: Array, eye: Array, fy: float) -> Array:
        """(N, 3) where a platform that is cut by the lower edge of (H, W, 3) `points` may go on.

        That is towards the camera at `eye`, as far as known floor. `fy` is in pixels.
        """
        rows = math.ceil(_LEAST_SPAN * fy) + 1
        return _extended(self._floor, points[-rows:], is_obstacle[-rows:], eye)

    def overhangs(self, legs: Array) -> Array:
        """(N, 2) the unknown floor around those of (K, 2) legs that the camera has not seen."""
        around = (legs[:, None] // _CELL).astype(int) + _AROUND_A_LEG
        unseen = around[_holds(self._seen_floor, around).mean(axis=1) < _SEEN_SHARE]
        return (unseen[~_holds(self._floor, unseen)] + 0.5) * _CELL


def _holds(floor: Array, cells: Array) -> Array:
    """Whether each of (..., 2) cells is marked."""
    held: Array = (floor[cells[..., 0] % _WRAP, cells[..., 1] % _WRAP] == cells).all(axis=-1)
    return held


@_kernel
def _note_points(floor: Array, seen: Array) -> None:
    """Mark the cells of (N, 3) points."""
    for k in range(len(seen)):
        i, j = math.floor(seen[k, 0] / _CELL), math.floor(seen[k, 1] / _CELL)
        floor[i % _WRAP, j % _WRAP, 0], floor[i % _WRAP, j % _WRAP, 1] = i, j


@_kernel
def _note_disc(floor: Array, x: float, y: float, radius: float) -> None:
    """Mark the cells that the disc at (x, y) touches."""
    for i in range(math.floor((x - radius) / _CELL), math.floor((x + radius) / _CELL) + 1):
        for j in range(math.floor((y - radius) / _CELL), math.floor((y + radius) / _CELL) + 1):
            if math.hypot((i + 0.5) * _CELL - x, (j + 0.5) * _CELL - y) < radius + _CELL / 2:
                floor[i % _WRAP, j % _WRAP, 0], floor[i % _WRAP, j % _WRAP, 1] = i, j


@_kernel
def _extended(floor: Array, points: Array, is_obstacle: Array, eye: Array) -> Array:
    """(N, 3) in a fan towards `eye`, from the last pixel of each column that lies on a platform."""
    steps, columns = round(_LONGEST / _STEP), points.shape[1]
    found, count = np.empty((steps * len(_FAN) * columns, 3)), 0
    for u in range(columns):
        top = points[:, u]
        x, y, z = top[-1]
        run, rise = math.hypot(top[0, 0] - x, top[0, 1] - y), top[:, 2].max() - top[:, 2].min()
        if not (is_obstacle[:, u].all() and z < _HIGHEST and rise < _STEEPEST * run):
            continue
        for angle in math.atan2(eye[1] - y, eye[0] - x) + _FAN:
            for k in range(1, steps + 1):
                a, b = x + k * _STEP * math.cos(angle), y + k * _STEP * math.sin(angle)
                i, j = math.floor(a / _CELL), math.floor(b / _CELL)
                if floor[i % _WRAP, j % _WRAP, 0] == i and floor[i % _WRAP, j % _WRAP, 1] == j:
                    break
                found[count, 0], found[count, 1], found[count, 2] = a, b, z
                count += 1
    return found[:count]
