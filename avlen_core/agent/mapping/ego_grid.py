"""The egocentric grid: the map as places one step apart, lined up with the robot.

Arrays are (SIDE, SIDE). Place [i, j] is i - RADIUS metres ahead and j - RADIUS to the left.
"""

from __future__ import annotations

import math
from copy import copy
from functools import cached_property

import numpy as np

from avlen_core.agent.mapping import map_kernels
from avlen_core.agent.mapping.map_kernels import BUMPED, STRENGTH
from avlen_core.agent.mapping.metric_map import MetricMap
from avlen_core.kernels import njit
from avlen_core.passages import CELLS, find_passages
from avlen_core.types import Array, Pose

RADIUS = 16
SIDE = 2 * RADIUS + 1
FORWARD, LEFT = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1].astype("f4")
NEAR = 1.3
"""Metres within which a place counts as beside a thing."""
SHUT = 200.0
"""A distance that stands for no way at all."""
_NEIGHBOURS = ((1, 0), (0, 1), (-1, 0), (0, -1))
_HALF_WIDTH, _HALF_A_CELL = 0.2, 0.07
_ROOM_TO_PASS = 0.24
_SOLID = 2.0
_CLOSING_STRENGTH = 4
# An obstacle counts half on either side, so one that is on a place closes both of its steps.
_SMEAR = 0.13
# Closed steps are dear but possible, so that one wrong obstacle cannot seal off a room.
_CLOSED_COST = 14.0
_UNSEEN_COST = 0.25
_NARROW_COST = 8.0
_kernel = njit(fastmath=True, error_model="numpy")


class EgoGrid:
    def __init__(self, metric_map: MetricMap, pose: Pose, sidesteps: bool = False) -> None:
        self.map, self.pose, self._sidesteps = metric_map, pose, sidesteps
        self.closed = _closed(metric_map, np.array(pose), sidesteps)
        """(2, SIDE, SIDE) from 0 to 1, for the step from each place ahead, and to the left."""
        self.seen = map_kernels.seen_around(metric_map.seen, np.array(pose), RADIUS)
        self._costs = 1 + _CLOSED_COST * self.closed + _UNSEEN_COST * (self.seen == 0).astype("f4")

    def place(self, x: float, y: float) -> tuple[int, int]:
        """The place nearest to a point of the map's frame."""
        forward, left = self.pose.to_local(x, y)
        return _nearest_index(forward), _nearest_index(left)

    def distances_from(self, x: float, y: float) -> Array:
        """Cost, in about metres, of the way from a point to each place. Unseen floor is open."""
        return _shortest_distances(self._costs, *self.place(x, y))

    @property
    def shut(self) -> Array:
        """`closed`, as true or false."""
        return self.closed > 0.5

    @cached_property
    def open_costs(self) -> Array:
        """(2, SIDE, SIDE) metres for each step, and SHUT more for one that is shut."""
        return 1 + np.float32(SHUT) * self.shut

    def reopened(self, trail: Array) -> EgoGrid:
        """A copy whose `open_costs` doubt the map, as noisy depth from afar narrows doorways.

        A step between consecutive points of the (N, 2) `trail` is open, and one whose centre line
        is clear is only dear. A bump still shuts either. Off the grid, the map thins its own walls.
        """
        if self._sidesteps:
            return self
        cells, pose = _cells(self.map), np.array(self.pose)
        crossed = _closed_steps(*cells, pose, 0.0, _HALF_A_CELL) > 0.5
        costs = 1 + self.shut * np.where(crossed, SHUT, _NARROW_COST).astype("f4")
        places = np.round(np.stack(self.pose.to_local(*trail.T), axis=1)).astype(int) + RADIUS
        corners, moves = np.minimum(places[:-1], places[1:]), np.abs(np.diff(places, axis=0))
        made = (moves.sum(axis=1) == 1) & ((corners >= 0) & (corners < SIDE)).all(axis=1)
        costs[(moves[made, 1], *corners[made].T)] = 1
        costs[_closed_steps(*cells, pose, BUMPED, _HALF_WIDTH) > 0.5] = 1 + SHUT
        grid = copy(self)
        grid.open_costs = costs
        grid._costs = np.where(self.shut & (costs < SHUT), np.float32(1), self._costs)
        return grid

    def open_distances_from(self, x: float, y: float, within: Array | None = None) -> Array:
        """Like `distances_from`, but SHUT or more past a closed step, or outside a mask."""
        costs = self.open_costs
        if within is not None:
            inside = within & np.stack([np.roll(within, -1, axis) for axis in (0, 1)])
            costs = np.where(inside, costs, np.float32(1 + SHUT))
        return _shortest_distances(costs, *self.place(x, y))

    @cached_property
    def departures(self) -> Array:
        """(4, SIDE, SIDE) cost to each place after first stepping ahead, left, back or right."""
        return _departures(self._costs)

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
        things, obstacles = self.map.things.values, self.map.obstacles
        return map_kernels.places_near(things, rows, obstacles, np.array(self.pose), RADIUS, NEAR)


def scaled_distances(metres: Array) -> Array:
    """Of order 1, for a network."""
    return np.minimum(metres, 50) / 15 - 1


def _nearest_index(metres: float) -> int:
    # Rounding one of NumPy's scalars takes ten times as long.
    return min(max(round(float(metres)) + RADIUS, 0), SIDE - 1)


def _cells(metric_map: MetricMap) -> tuple[Array, Array]:
    """The (N, 2) points and the strengths of the obstacles' cells, and of the known walls."""
    obstacles = metric_map.obstacles
    # A view's layout would depend on its length, and Numba compiles for each layout.
    points, strengths = metric_map.obstacle_points, obstacles.rows[:, STRENGTH].copy()
    if len(walls := metric_map.known_walls):
        points = np.r_[walls, points]
        strengths = np.r_[np.full(len(walls), _CLOSING_STRENGTH, "f4"), strengths]
    return points, strengths


def _closed(metric_map: MetricMap, pose: Array, sidesteps: bool) -> Array:
    cells = _cells(metric_map)
    if not sidesteps:
        return _closed_steps(*cells, pose, 0.0, _HALF_WIDTH)
    # Off the grid, a step is open if any way through the two places' squares is.
    passages = find_passages(_free_floor(*cells, pose, BUMPED, CELLS))
    return np.maximum(~passages.joined, _closed_steps(*cells, pose, BUMPED, _HALF_WIDTH))


@_kernel
def _free_floor(
    points: Array, strengths: Array, pose: Array, ignored_from: float, per_metre: int
) -> Array:
    """Where the robot's centre can be, among the obstacles weaker than `ignored_from`."""
    size, reach = SIDE * per_metre, _ROOM_TO_PASS * per_metre
    weights = np.zeros((size, size), np.float32)
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    for row in range(len(strengths)):
        if not 0 < strengths[row] < ignored_from:
            continue
        dx, dy = points[row, 0] - pose[0], points[row, 1] - pose[1]
        a = (cos * dx + sin * dy) * per_metre + size // 2
        b = (cos * dy - sin * dx) * per_metre + size // 2
        for i in range(max(math.ceil(a - reach), 0), min(math.floor(a + reach) + 1, size)):
            for j in range(max(math.ceil(b - reach), 0), min(math.floor(b + reach) + 1, size)):
                if (i - a) ** 2 + (j - b) ** 2 < reach**2:
                    weights[i, j] += strengths[row]
    return weights < _SOLID


@_kernel
def _closed_steps(
    points: Array, strengths: Array, pose: Array, weakest: float, half_width: float
) -> Array:
    """`EgoGrid.closed`, by the obstacles on the line of each step that are not below `weakest`."""
    closed = np.zeros((2, SIDE, SIDE), np.float32)
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    for row in range(len(strengths)):
        dx, dy = points[row, 0] - pose[0], points[row, 1] - pose[1]
        a, b = cos * dx + sin * dy + RADIUS, cos * dy - sin * dx + RADIUS
        if not (0 < a < SIDE - 1 and 0 < b < SIDE - 1) or strengths[row] < weakest:
            continue
        weight = strengths[row] / _CLOSING_STRENGTH
        for along in (-_SMEAR, _SMEAR):
            if abs(b - round(b)) < half_width:
                closed[0, max(int(a + along), 0), round(b)] += weight / 2
            if abs(a - round(a)) < half_width:
                closed[1, round(a), max(int(b + along), 0)] += weight / 2
    return np.minimum(closed, np.float32(1))


@_kernel
def _departures(costs: Array) -> Array:
    """`EgoGrid.departures`, from the (2, SIDE, SIDE) costs of the steps."""
    departures = np.empty((len(_NEIGHBOURS), SIDE, SIDE), np.float32)
    for way, (di, dj) in enumerate(_NEIGHBOURS):
        first = costs[abs(dj), RADIUS + min(di, 0), RADIUS + min(dj, 0)]
        onward = _shortest_distances(costs, RADIUS + di, RADIUS + dj)
        for i, j in np.ndindex(SIDE, SIDE):
            departures[way, i, j] = onward[i, j] + first
    return departures


@_kernel
def _shortest_distances(costs: Array, i0: int, j0: int) -> Array:
    """Shortest distances from one place, by sweeping down and up until nothing improves."""
    distance = np.full((SIDE, SIDE), 1e4, np.float32)
    entering, scratch = distance[0].copy(), np.empty(SIDE, np.float32)
    entering[j0] = 0
    _spread_along_row(distance, costs, i0, entering, scratch)
    improved = True
    while improved:
        improved = False
        for step in (1, -1):
            for i in range(1, SIDE) if step == 1 else range(SIDE - 2, -1, -1):
                row, before, changed = np.uint32(i), np.uint32(i - step), False
                for j in range(SIDE):
                    way, known = (
                        distance[before, j] + costs[0, min(row, before), j],
                        distance[row, j],
                    )
                    entering[j] = min(way, known)
                    changed |= way < known
                    improved |= way < known - np.float32(1e-3)
                if changed:
                    _spread_along_row(distance, costs, row, entering, scratch)
    return distance


@njit(inline="always")
def _spread_along_row(
    distance: Array, costs: Array, row: int, entering: Array, scratch: Array
) -> None:
    """Set a row from the distances at which it is entered. Both directions overlap in the CPU."""
    up = distance[row, 0] = entering[0]
    down = scratch[SIDE - 1] = entering[SIDE - 1]
    for j in range(1, SIDE):
        k = np.uint32(SIDE - 1 - j)
        up = distance[row, j] = min(entering[j], up + costs[1, row, j - 1])
        down = scratch[k] = min(entering[k], down + costs[1, row, k])
    for j in range(SIDE):
        distance[row, j] = min(distance[row, j], scratch[j])
