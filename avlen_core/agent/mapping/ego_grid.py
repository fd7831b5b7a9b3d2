"""The map as the policies read it: places one step apart, lined up with the robot.

Arrays are (SIDE, SIDE). Place [i, j] is i - RADIUS metres ahead and j - RADIUS to the left.
"""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np
from numba import njit

from avlen_core.agent.mapping.metric_map import BUMPED, IS_WALL, STRENGTH, X0, X1, Y0, Y1, MetricMap
from avlen_core.agent.mapping.sparse_grid import SparseGrid, find_row
from avlen_core.passages import CELLS, find_passages
from avlen_core.types import Array, Pose

RADIUS = 16
SIDE = 2 * RADIUS + 1
FORWARD, LEFT = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1].astype("f4")
NEAR = 1.3
_NEIGHBOURS = ((1, 0), (0, 1), (-1, 0), (0, -1))
_HALF_WIDTH = 0.2
_ROOM_TO_PASS = 0.24
_SOLID = 2.0
# Closed steps are dear but possible, so that one wrong obstacle cannot seal off a room.
_CLOSED_COST = 14.0
_UNSEEN_COST = 0.25
_kernel = njit(cache=True, fastmath=True, error_model="numpy")


class EgoGrid:
    def __init__(self, metric_map: MetricMap, pose: Pose, sidesteps: bool = False) -> None:
        self.map, self.pose = metric_map, pose
        closed_steps = _closed_with_sidesteps if sidesteps else _closed_steps
        self.closed = closed_steps(metric_map.obstacles, np.array(pose))
        """(2, SIDE, SIDE) from 0 to 1, for the step from each place ahead, and to the left."""
        self.seen = _seen(metric_map.seen, np.array(pose))
        self._costs = 1 + _CLOSED_COST * self.closed + _UNSEEN_COST * (self.seen == 0).astype("f4")

    def place(self, x: float, y: float) -> tuple[int, int]:
        """The place nearest to a point of the odometry frame."""
        i, j = (min(max(round(v) + RADIUS, 0), SIDE - 1) for v in self.pose.to_local(x, y))
        return i, j

    def distances_from(self, x: float, y: float) -> Array:
        """Cost, in about metres, of the way from a point to each place. Unseen floor is open."""
        return _spread(self._costs, *self.place(x, y))

    @cached_property
    def departures(self) -> Array:
        """(4, SIDE, SIDE) cost to each place after first stepping ahead, left, back or right."""
        return np.stack(
            [
                _spread(self._costs, RADIUS + di, RADIUS + dj)
                + self._costs[abs(dj), RADIUS + min(di, 0), RADIUS + min(dj, 0)]
                for di, dj in _NEIGHBOURS
            ]
        )

    @cached_property
    def distances(self) -> Array:
        """Cost of the way from the robot to each place."""
        distances = self.departures.min(axis=0)
        distances[RADIUS, RADIUS] = 0
        return distances

    def places_near(self, rows: Array) -> tuple[Array, Array, Array]:
        """The pairs of a row of `things` and a place within NEAR of it, with no wall between.

        Returns positions in `rows`, flat indices of places, and distances.
        """
        return _places_near(self.map.things.values, rows, self.map.obstacles, np.array(self.pose))


def _closed_with_sidesteps(obstacles: SparseGrid, pose: Array) -> Array:
    """Off the grid, a step is open if any way through the two places' squares is."""
    passages = find_passages(_free_floor(obstacles, pose))
    return np.maximum(~passages.joined, _closed_steps(obstacles, pose, BUMPED))


@_kernel
def _free_floor(obstacles: SparseGrid, pose: Array) -> Array:
    """Where the robot's centre can be, in CELLS to the metre."""
    size, reach = SIDE * CELLS, _ROOM_TO_PASS * CELLS
    weights = np.zeros((size, size), np.float32)
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    keys, values = obstacles.keys, obstacles.values
    for row in range(min(obstacles.made[0], len(keys))):
        if not 0 < values[row, STRENGTH] < BUMPED:
            continue
        dx, dy = keys[row, 0] * obstacles.size - pose[0], keys[row, 1] * obstacles.size - pose[1]
        a, b = (cos * dx + sin * dy) * CELLS + size // 2, (cos * dy - sin * dx) * CELLS + size // 2
        for i in range(max(math.ceil(a - reach), 0), min(math.floor(a + reach) + 1, size)):
            for j in range(max(math.ceil(b - reach), 0), min(math.floor(b + reach) + 1, size)):
                if (i - a) ** 2 + (j - b) ** 2 < reach**2:
                    weights[i, j] += values[row, STRENGTH]
    return weights < _SOLID


@_kernel
def _closed_steps(obstacles: SparseGrid, pose: Array, weakest: float = 0.0) -> Array:
    closed = np.zeros((2, SIDE, SIDE), np.float32)
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    keys, values = obstacles.keys, obstacles.values
    for row in range(min(obstacles.made[0], len(keys))):
        dx, dy = keys[row, 0] * obstacles.size - pose[0], keys[row, 1] * obstacles.size - pose[1]
        a, b = cos * dx + sin * dy + RADIUS, cos * dy - sin * dx + RADIUS
        if not (0 < a < SIDE - 1 and 0 < b < SIDE - 1) or values[row, STRENGTH] < weakest:
            continue
        weight = values[row, STRENGTH] / 4
        for along in (-0.13, 0.13):
            if abs(b - round(b)) < _HALF_WIDTH:
                closed[0, max(int(a + along), 0), round(b)] += weight / 2
            if abs(a - round(a)) < _HALF_WIDTH:
                closed[1, round(a), max(int(b + along), 0)] += weight / 2
    return np.minimum(closed, np.float32(1))


@_kernel
def _seen(seen: SparseGrid, pose: Array) -> Array:
    plane = np.zeros((SIDE, SIDE), np.float32)
    size, row_of, keys, values, _ = seen
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    for i in range(SIDE):
        for j in range(SIDE):
            a, b = i - RADIUS, j - RADIUS
            x, y = pose[0] + cos * a - sin * b, pose[1] + sin * a + cos * b
            row = find_row(row_of, keys, size, x, y)
            if row >= 0:
                plane[i, j] = values[row, 0]
    return plane


@_kernel
def _spread(costs: Array, i0: int, j0: int) -> Array:
    """Shortest distances from one place, by sweeping to and fro until nothing improves."""
    distance = np.full((SIDE, SIDE), 1e4, np.float32)
    distance[i0, j0] = 0
    improved = True
    while improved:
        improved = False
        for step in (1, -1):
            behind = min(-step, 0)
            first, end = (0, SIDE) if step == 1 else (SIDE - 1, -1)
            for i in range(first, end, step):
                if i != first:
                    for j in range(SIDE):
                        way = distance[i - step, j] + costs[0, i + behind, j]
                        improved |= way < distance[i, j] - 1e-3
                        distance[i, j] = min(distance[i, j], way)
                for j in range(1, SIDE):
                    distance[i, j] = min(distance[i, j], distance[i, j - 1] + costs[1, i, j - 1])
                for j in range(SIDE - 2, -1, -1):
                    distance[i, j] = min(distance[i, j], distance[i, j + 1] + costs[1, i, j])
    return distance


@_kernel
def _places_near(
    things: Array, rows: Array, obstacles: SparseGrid, pose: Array
) -> tuple[Array, Array, Array]:
    indices, places = np.empty(16 * len(rows), np.int64), np.empty(16 * len(rows), np.int64)
    distances, count = np.empty(16 * len(rows), np.float32), 0
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    size, row_of, keys, values, _ = obstacles
    for index, thing in enumerate(rows):
        x0, y0, x1, y1 = things[thing, X0], things[thing, Y0], things[thing, X1], things[thing, Y1]
        dx, dy = x0 - pose[0], y0 - pose[1]
        i0, j0 = math.floor(cos * dx + sin * dy), math.floor(cos * dy - sin * dx)
        for a in range(max(i0 - 1, -RADIUS), min(i0 + 2, RADIUS) + 1):
            for b in range(max(j0 - 1, -RADIUS), min(j0 + 2, RADIUS) + 1):
                x, y = pose[0] + cos * a - sin * b, pose[1] + sin * a + cos * b
                to_x, to_y = min(max(x, x0), x1) - x, min(max(y, y0), y1) - y
                if to_x**2 + to_y**2 >= NEAR**2:
                    continue
                distance, along, clear = math.sqrt(to_x**2 + to_y**2), 0.2, True
                # The last stretch is left out: a thing may hang on the wall.
                while clear and along < distance - 0.09:
                    share = along / distance
                    row = find_row(row_of, keys, size, x + share * to_x, y + share * to_y)
                    clear = row < 0 or values[row, IS_WALL] == 0
                    along += 0.08
                if clear:
                    indices[count], distances[count] = index, distance
                    places[count] = (a + RADIUS) * SIDE + b + RADIUS
                    count += 1
    return indices[:count], places[:count], distances[:count]
