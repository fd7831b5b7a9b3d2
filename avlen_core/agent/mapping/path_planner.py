"""Waypoints along the cheapest paths of a search's costmap, which learns from the driving."""

from __future__ import annotations

import math
from collections import deque

import numpy as np

from avlen_core.agent.mapping.costmap import CELL, Costmap
from avlen_core.agent.mapping.metric_map import MetricMap
from avlen_core.types import Array, Pose

# Lengths are in metres.
AHEAD = 1.6
"""How far along its path a waypoint is."""
_MOST_OF_THE_TRAIL, _MOST_BLOCKED = 20_000, 64
_HEADING_CELLS = 5
_STANDS_AT, _IN_REACH, _ROOM_TO_STAND = 0.65, 0.9, 0.28
_AROUND_A_THING = 1.1
# What a place to stand loses, in metres of driving: for each metre by which it misses one of the
# three lengths above, and if the thing is hidden from it, or it has not been seen itself.
_PER_METRE_FAR, _PER_METRE_OUT_OF_REACH, _PER_METRE_CRAMPED = 12.0, 40.0, 30.0
_IF_HIDDEN, _IF_UNSEEN = 12.0, 6.0


class Plan:
    """The paths from the `robot` at one moment. Cells are the costmap's."""

    def __init__(self, costmap: Costmap, robot: Pose) -> None:
        self.costmap, self.robot = costmap, robot
        self.paths = costmap.paths_from(np.array(robot[:2]))

    def path(self, cell: int) -> Array:
        """(K, 2) points of the way to a cell, as far as its waypoint."""
        cells = self.paths.to(cell)
        return self.costmap.points[cells[self.paths.metres[cells] <= AHEAD]]

    def waypoint(self, cell: int) -> Pose:
        path = self.path(cell)
        dx, dy = path[-1] - path[-_HEADING_CELLS:][0]
        x, y = path[-1].tolist()
        return Pose(x, y, math.atan2(dy, dx) if len(path) > 1 else self.robot.yaw)

    def cell_before(self, thing: Array) -> int:
        """Where to stand and face the (N, 2) points of a thing."""
        costmap = self.costmap
        low, high = thing.min(axis=0) - _AROUND_A_THING, thing.max(axis=0) + _AROUND_A_THING
        around = np.mgrid[low[0] : high[0] : CELL, low[1] : high[1] : CELL].reshape(2, -1).T
        cells = np.unique(costmap.cells(around))
        gaps = np.linalg.norm(costmap.points[cells, None] - thing, axis=2)
        nearest, gap = thing[gaps.argmin(axis=1)], gaps.min(axis=1)
        costs = self.paths.costs[cells] + _PER_METRE_FAR * (gap - _STANDS_AT).clip(0)
        costs += _PER_METRE_OUT_OF_REACH * (gap - _IN_REACH).clip(0)
        costs += _PER_METRE_CRAMPED * (_ROOM_TO_STAND - costmap.clearance[cells]).clip(0)
        costs += _IF_HIDDEN * ~costmap.in_sight(costmap.points[cells], nearest)
        costs += _IF_UNSEEN * (costmap.seen[cells] == 0)
        return int(cells[costs.argmin()])


class PathPlanner:
    """That of one search. Poses are in the frame of its map."""

    def __init__(self, metric_map: MetricMap) -> None:
        self._map = metric_map
        self._trail: deque[tuple[float, float]] = deque(maxlen=_MOST_OF_THE_TRAIL)
        self._blocked: deque[Array] = deque(maxlen=_MOST_BLOCKED)

    def note_pose(self, robot: Pose) -> None:
        if not self._trail or math.dist(robot[:2], self._trail[-1]) > CELL / 2:
            self._trail.append(robot[:2])

    def note_stall(self, plan: Plan, cell: int) -> None:
        """The robot got nowhere on the way to a cell. The tightest spot ahead takes the blame."""
        if len(path := plan.path(cell)[2:]):
            self._blocked.append(path[plan.costmap.clearance[plan.costmap.cells(path)].argmin()])

    def plan(self, robot: Pose) -> Plan:
        trail, blocked = np.array([*self._trail, robot[:2]]), np.reshape(self._blocked, (-1, 2))
        return Plan(Costmap(self._map, trail, blocked), robot)
