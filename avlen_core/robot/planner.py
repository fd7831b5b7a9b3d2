"""The short plan behind a move forward: to about 1 m ahead, through a doorway if one is near."""

from __future__ import annotations

import heapq
import math
from typing import NamedTuple

import numpy as np

from avlen_core.kernels import njit
from avlen_core.types import Array, Pose

MARGIN = 0.05
"""Metres that a plan keeps between the robot and any obstacle."""
_COMFORT = 0.2
_CELL = 0.05
_BEHIND, _AHEAD, _ASIDE = 10, 30, 18
_X, _Y = np.mgrid[-_BEHIND : _AHEAD + 1, -_ASIDE : _ASIDE + 1] * _CELL
_TO_TARGET = np.where((_X > 0.49) & (np.abs(_Y) < 0.61), np.hypot(_X - 1, _Y), np.inf)
_kernel = njit(error_model="numpy")


class Plan(NamedTuple):
    aim: tuple[float, float]
    """The farthest point of the way that the robot can drive straight to."""
    beyond: float
    """Metres from there to the end."""


def plan_forward(points: Array, start: Pose, now: Pose, radius: float) -> Plan | None:
    """The way on from `now`, for a move that began at `start`. None if it is closed.

    `points` is (N, 2) obstacles. All are in the odometry frame.
    """
    clearance = _clearance(np.stack(start.to_local(*points.T), axis=1), radius + _COMFORT) - radius
    forward, left = start.to_local(now.x, now.y)
    here = (
        min(max(round(forward / _CELL) + _BEHIND, 0), _X.shape[0] - 1),
        min(max(round(left / _CELL) + _ASIDE, 0), _X.shape[1] - 1),
    )
    costs, previous = _spread(clearance, *here)
    scores = np.where(clearance >= MARGIN, _TO_TARGET - 1.5 * clearance + 0.04 * costs, np.inf)
    if np.isinf(scores.min()):
        return None
    path = [int(scores.argmin())]
    while previous.flat[path[-1]] >= 0:
        path.append(previous.flat[path[-1]])
    cells = np.stack(np.unravel_index(path[::-1], _X.shape), axis=1)
    aim = _farthest_in_sight(cells, clearance)
    beyond = _CELL * np.hypot(*np.diff(cells[aim:], axis=0).T).sum()
    return Plan(start.to_world(_X[tuple(cells[aim])], _Y[tuple(cells[aim])]), float(beyond))


@_kernel
def _clearance(points: Array, most: float) -> Array:
    """Metres from each cell to the nearest point, up to `most`."""
    squares = np.full(_X.shape, (most / _CELL) ** 2)
    reach = math.ceil(most / _CELL)
    for x, y in points:
        a, b = x / _CELL + _BEHIND, y / _CELL + _ASIDE
        for i in range(max(round(a) - reach, 0), min(round(a) + reach + 1, _X.shape[0])):
            for j in range(max(round(b) - reach, 0), min(round(b) + reach + 1, _X.shape[1])):
                squares[i, j] = min(squares[i, j], (i - a) ** 2 + (j - b) ** 2)
    return np.sqrt(squares) * _CELL


@_kernel
def _spread(clearance: Array, i0: int, j0: int) -> tuple[Array, Array]:
    """Dijkstra's costs, and the flat index of the cell before each."""
    rows, columns = clearance.shape
    costs, previous = np.full((rows, columns), np.inf), np.full((rows, columns), -1)
    costs[i0, j0] = 0.0
    queue = [(0.0, i0, j0)]
    while queue:
        cost, i, j = heapq.heappop(queue)
        if cost > costs[i, j]:
            continue
        for u in range(max(i - 1, 0), min(i + 2, rows)):
            for v in range(max(j - 1, 0), min(j + 2, columns)):
                # A robot that stands too close may still move away.
                if clearance[u, v] < MARGIN and clearance[u, v] <= clearance[i, j]:
                    continue
                unease = 1 - clearance[u, v] / _COMFORT
                way = cost + _CELL * math.hypot(u - i, v - j) * (1 + 6 * unease**2)
                if way < costs[u, v]:
                    costs[u, v], previous[u, v] = way, i * columns + j
                    heapq.heappush(queue, (way, u, v))
    return costs, previous


@_kernel
def _farthest_in_sight(cells: Array, clearance: Array) -> int:
    """The last of a path's cells to which the straight line is nearly as clear as the path."""
    best, tightest = min(2, len(cells) - 1), np.inf
    for end in range(1, len(cells)):
        tightest = min(tightest, clearance[cells[end, 0], cells[end, 1]])
        clear = True
        for k in range(1, end):
            i = round(cells[0, 0] + (cells[end, 0] - cells[0, 0]) * k / end)
            j = round(cells[0, 1] + (cells[end, 1] - cells[0, 1]) * k / end)
            # Both the line and the path may begin in a tight spot.
            needed = tightest if k < 3 else max(tightest, MARGIN + 0.02)
            clear &= clearance[i, j] >= needed - 0.025
        if clear:
            best = max(best, end)
    return best
