"""Where a robot that drives may look next: an edge of the seen floor, or a likely place on it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from avlen_core.agent.default.memory import MapMemory
from avlen_core.agent.default.planner_estimate import RIM
from avlen_core.agent.mapping.ego_grid import FORWARD, LEFT
from avlen_core.agent.mapping.path_planner import Plan
from avlen_core.agent.search import Search
from avlen_core.types import Array

_SEEN = 0.5
"""From within 5 m."""
_TRAVEL_METRES, _BEYOND_METRES = 10, 10
_SAME_FRONTIER_METRES, _SAME_PLACE_METRES = 2.0, 1.6
_CLOSE_METRES, _FADING = 2.5, 0.9
_WAY_METRES, _SAME_WAY_METRES = 3.0, 2.0
_MOST_FRONTIERS, _MOST_PLACES, _NEGLIGIBLE = 40, 8, 1e-5
_CORNERS = np.array([(0, 0), (0.3, 0.3), (0.3, -0.3), (-0.3, 0.3), (-0.3, -0.3)])
_ROOM_TO_STAND, _UNDER_THE_ROBOT = 0.2, 0.6
_BY_OBSTACLES = -0.4
"""Fitted together with the planner's estimate."""


class SearchTarget(NamedTuple):
    worth: float
    cell: int
    """Of the costmap."""
    chance: float = 0.0
    """That the source is about there."""
    place: int | None = None
    """Flat on the egocentric grid. A frontier has none."""

    @property
    def is_frontier(self) -> bool:
        return self.place is None


class KeptTarget(NamedTuple):
    """A target that the robot has set off for. It outlasts the step's grid and costmap."""

    point: Array
    value: float
    """Its worth, without the cost of getting there."""
    is_frontier: bool


class SearchTargets:
    """Of one step. `chances` are of each flat place, up to a factor."""

    def __init__(self, search: Search[MapMemory], plan: Plan, chances: Array) -> None:
        costmap, paths, grid = plan.costmap, plan.paths, search.memory.ego_grid
        self._costmap, self._paths = costmap, paths
        points = np.stack(grid.pose.to_world(FORWARD.ravel(), LEFT.ravel()), axis=1)
        around = costmap.cells(points[:, None] + _CORNERS)
        room = costmap.clearance[around]
        best = np.where(room[:, 0] > _ROOM_TO_STAND, 0, room.argmax(axis=1))
        self._cells = cells = around[np.arange(len(around)), best]
        self._costs = paths.costs[cells] + np.hypot(*(costmap.points[cells] - points).T)
        self._seen = (grid.seen.ravel() >= _SEEN) & ~RIM
        hindrance = (paths.costs - 1.3 * paths.metres)[cells].clip(0)
        chances = chances * (1 + hindrance / 5) ** _BY_OBSTACLES
        chances *= np.exp(-(hindrance - 40).clip(0) / 20)
        self.chances = chances / chances.sum()

    def chance_around(self, place: int) -> float:
        """Of a flat place and those beside it, but for any beyond a wall."""
        cells = self._cells[place]
        return float(self.chances[self._gaps(self._cells, cells) < _SAME_PLACE_METRES].sum())

    def chance_of_way(self, cell: int) -> float:
        """That the path to the source begins as the one to this cell does."""
        paths = self._paths
        ends = paths.first_in(paths.metres > _WAY_METRES, np.r_[cell, self._cells])
        gaps = np.linalg.norm(
            self._costmap.points[ends[1:]] - self._costmap.points[ends[0]], axis=1
        )
        return float(self.chances[gaps < _SAME_WAY_METRES].sum())

    def places(self) -> Iterator[SearchTarget]:
        chances = self.chances * self._seen
        for _ in range(_MOST_PLACES):
            if chances[place := int(chances.argmax())] < _NEGLIGIBLE:
                break
            near = self._gaps(self._cells, self._cells[place]) < _SAME_PLACE_METRES
            worth = chances[near].sum() * np.exp(-self._costs[place] / _TRAVEL_METRES)
            yield SearchTarget(worth, self._cells[place], self.chance_around(place), place)
            chances[near] = 0

    def frontiers(self) -> Iterator[SearchTarget]:
        """Where the paths to the unseen places leave the seen floor, each worth what lies on."""
        paths = self._paths
        away = paths.metres > _UNDER_THE_ROBOT
        places = np.flatnonzero(~self._seen & (self.chances > _NEGLIGIBLE) & away[self._cells])
        edges = paths.first_in((self._costmap.seen < _SEEN) & away, self._cells[places])
        beyond = np.exp((paths.costs[edges] - self._costs[places]) / _BEYOND_METRES)
        edges, numbers = np.unique(edges, return_inverse=True)
        alike = np.exp(-np.square(self._gaps(edges[:, None], edges) / _SAME_FRONTIER_METRES))
        worth = alike @ np.bincount(numbers, self.chances[places] * beyond)
        worth *= np.exp(-paths.costs[edges] / _TRAVEL_METRES)
        for k in np.argsort(-worth)[:_MOST_FRONTIERS]:
            yield SearchTarget(worth[k], edges[k])

    def keep(self, target: SearchTarget, is_frontier: bool) -> KeptTarget:
        """Each call lowers the value, so a target that is only resumed fades away."""
        value = target.worth * float(np.exp(self._paths.costs[target.cell] / _TRAVEL_METRES))
        return KeptTarget(self._costmap.points[target.cell].copy(), _FADING * value, is_frontier)

    def resume(self, kept: KeptTarget) -> SearchTarget | None:
        """A target to drive to, but not to stop at. None once the robot has had a good look."""
        cell = int(self._costmap.cells(kept.point))
        seen, close = self._costmap.seen[cell] >= _SEEN, self._paths.metres[cell] < _CLOSE_METRES
        if seen if kept.is_frontier else close:
            return None
        return SearchTarget(kept.value * np.exp(-self._paths.costs[cell] / _TRAVEL_METRES), cell)

    def _gaps(self, cells: Array, others: Array) -> Array:
        """Metres apart. Two cells that a wall parts mostly differ in the cost of their paths."""
        points, costs = self._costmap.points, self._paths.costs
        straight = np.linalg.norm(points[cells] - points[others], axis=-1)
        return np.maximum(straight, np.abs(costs[cells] - costs[others]) / 2)
