"""A fine costmap of a search's whole map, and the cheapest paths across it.

Nothing on it is impassable, only dear. The map is noisy, so a gap that looks too narrow is worth a
try when no other way is left, and the motion node has the last word.
"""

from __future__ import annotations

import heapq
import math
from typing import NamedTuple

import numpy as np

from avlen_core.agent.mapping.metric_map import MetricMap
from avlen_core.kernels import njit
from avlen_core.local_paths import cells_to_nearest
from avlen_core.types import Array

CELL = 0.1
_BORDER, _REACH = 3.0, 22.0
"""Metres that it extends beyond what is known, and at most from the robot."""
_CLEARANCES, _COSTS = (0.09, 0.16, 0.2, 0.25, 0.55), (300.0, 25.0, 6.0, 1.8, 1.0)
"""The cost of a metre, by the metres from the robot's centre to the nearest obstacle."""
_UNSEEN, _ON_THE_TRAIL = 1.3, 1.6
_BLOCKED, _AROUND_A_BLOCK = 20.0, np.mgrid[-2:3, -2:3].reshape(2, -1).T * CELL
_THING_METRES = 0.25


class Paths(NamedTuple):
    """From one cell to each of the others. All are flat."""

    costs: Array
    metres: Array
    previous: Array
    """The cell before each, or -1."""

    def to(self, cell: int) -> Array:
        """The cells of one path, from its start."""
        cells = [cell]
        while (cell := self.previous[cell]) >= 0:
            cells.append(cell)
        return np.array(cells[::-1])

    def first_in(self, mask: Array, ends: Array) -> Array:
        """For the path to each of these cells, its first cell in the flat `mask`, or its end."""
        return _first_in(self.previous, mask, ends)


class Costmap:
    """Points are in the map's frame, and cells are flat indices.

    The robot has been at the (N, 2) points of the `trail`, the last of which is where it is. It
    could not get past those that are `blocked`.
    """

    def __init__(self, metric_map: MetricMap, trail: Array, blocked: Array) -> None:
        known = np.r_[metric_map.seen.centres, metric_map.known_walls, trail]
        low = np.maximum(known.min(axis=0) - _BORDER, trail[-1] - _REACH)
        high = np.minimum(known.max(axis=0) + _BORDER, trail[-1] + _REACH)
        self._corner = np.floor(low / CELL) * CELL
        self._shape = tuple(np.ceil((high - self._corner) / CELL).astype(int).tolist())
        self.points = np.indices(self._shape).reshape(2, -1).T * CELL + self._corner
        """(cells, 2)"""
        self.seen = metric_map.seen_at(self.points)
        self.clearance = self._metres_to(metric_map.solid_points, _CLEARANCES[-1])
        costs = np.exp(np.interp(self.clearance, _CLEARANCES, np.log(_COSTS)))
        costs[self.seen == 0] *= _UNSEEN
        np.add.at(costs, self.cells(blocked[:, None] + _AROUND_A_BLOCK), _BLOCKED)
        driven = self._metres_to(trail, 2 * CELL) < CELL
        costs[driven] = np.minimum(costs[driven], _ON_THE_TRAIL)
        self._costs = costs.reshape(self._shape)

    def cells(self, points: Array) -> Array:
        """The nearest to each of (..., 2) points."""
        indices = np.round((points - self._corner) / CELL).astype(int)
        return np.ravel_multi_index(tuple(np.moveaxis(indices, -1, 0)), self._shape, "clip")

    def paths_from(self, point: Array) -> Paths:
        return Paths(*_cheapest_paths(self._costs, int(self.cells(point))))

    def in_sight(self, starts: Array, ends: Array) -> Array:
        """Whether each of (N, 2) lines is clear. Its last stretch may be the thing looked at."""
        ways = ends - starts
        metres = np.maximum(np.hypot(*ways.T), CELL)
        last = (1 - _THING_METRES / metres).clip(0)
        shares = np.linspace(0, last, round(metres.max() / CELL) + 1)
        room: Array = self.clearance[self.cells(starts + shares[..., None] * ways)].min(axis=0)
        return room > _CLEARANCES[0]

    def _metres_to(self, points: Array, most: float) -> Array:
        cells = cells_to_nearest((points - self._corner) / CELL, *self._shape, most / CELL)
        return cells.ravel() * CELL


@njit(error_model="numpy")
def _cheapest_paths(per_metre: Array, start: int) -> tuple[Array, Array, Array]:
    """`Paths` over the (rows, columns) costs of a metre, by Dijkstra."""
    rows, columns = per_metre.shape
    costs, metres = np.full(per_metre.size, np.inf), np.zeros(per_metre.size)
    previous, queue = np.full(per_metre.size, -1), [(0.0, start)]
    costs[start] = 0.0
    while queue:
        cost, cell = heapq.heappop(queue)
        if cost > costs[cell]:
            continue
        i, j = cell // columns, cell % columns
        for u in range(max(i - 1, 0), min(i + 2, rows)):
            for v in range(max(j - 1, 0), min(j + 2, columns)):
                step, other = CELL * math.sqrt((u - i) ** 2 + (v - j) ** 2), u * columns + v
                way = cost + step * per_metre[u, v]
                if way < costs[other]:
                    costs[other], metres[other], previous[other] = way, metres[cell] + step, cell
                    heapq.heappush(queue, (way, other))
    return costs, metres, previous


@njit()
def _first_in(previous: Array, mask: Array, ends: Array) -> Array:
    """`Paths.first_in`, by walking back from each end."""
    firsts = ends.copy()
    for k, cell in enumerate(ends):
        while cell >= 0:
            if mask[cell]:
                firsts[k] = cell
            cell = previous[cell]
    return firsts
