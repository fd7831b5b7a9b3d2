"""Where the robot has been in its latest steps, and what it did there."""

from __future__ import annotations

import math

import numpy as np

from avlen_core.agent.mapping.ego_grid import RADIUS
from avlen_core.kernels import njit
from avlen_core.types import Action, Array, Pose

_KEPT = 500
_MOST_VISITS = 20
_SAME_PLACE_METRES = 0.5
_SAME_HEADING = math.radians(45)
_LOG_VISITS = np.log1p(np.arange(_MOST_VISITS + 1)) / 2
_STOP_SHARE = 0.7


def revisit_penalty(repeats: Array) -> Array:
    """(4,) what to take from πg's logits, given `VisitHistory.repeats`, so that no loop lasts."""
    cost = repeats.astype("f4")
    # Without a share for STOP, the first loop would end the search.
    cost[Action.STOP] = _STOP_SHARE * cost.max()
    return cost


class VisitHistory:
    def __init__(self) -> None:
        self._visited, self._tried = np.zeros((_KEPT, 2)), np.zeros((_KEPT, 4))
        self._visits = self._tries = 0

    def visit(self, pose: Pose) -> None:
        self._visited[self._visits % _KEPT] = pose[:2]
        self._visits += 1

    def attempt(self, pose: Pose, action: Action) -> None:
        self._tried[self._tries % _KEPT] = (*pose, action)
        self._tries += 1

    @property
    def trail(self) -> Array:
        """(N, 2) where each step began, oldest first."""
        return np.roll(self._visited, -self._visits, axis=0)[_KEPT - min(self._visits, _KEPT) :]

    def visits(self, pose: Pose) -> Array:
        """(SIDE, SIDE) around `pose`, growing with the logarithm of the steps spent there."""
        visited = self._visited[: self._visits]
        return _LOG_VISITS[_count_visits(visited, np.array(pose, float), RADIUS)]

    def repeats(self, pose: Pose) -> Array:
        """(4,) how often each action has been taken from this place and heading."""
        return _count_repeats(self._tried[: self._tries], np.array(pose, float), len(Action))


@njit()
def _count_visits(visited: Array, pose: Array, radius: int) -> Array:
    """How many of (N, 2) points are at each place of the egocentric grid, up to _MOST_VISITS."""
    side = 2 * radius + 1
    counts = np.zeros((side, side), np.int64)
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    for k in range(len(visited)):
        dx, dy = visited[k, 0] - pose[0], visited[k, 1] - pose[1]
        i = math.floor(cos * dx + sin * dy + 0.5) + radius
        j = math.floor(cos * dy - sin * dx + 0.5) + radius
        if 0 <= i < side and 0 <= j < side:
            counts[i, j] = min(counts[i, j] + 1, _MOST_VISITS)
    return counts


@njit()
def _count_repeats(tried: Array, pose: Array, actions: int) -> Array:
    """(actions,) counts among (N, 4) rows of x, y, yaw and action, of those at about `pose`."""
    counts = np.zeros(actions, np.int64)
    for k in range(len(tried)):
        near = (tried[k, 0] - pose[0]) ** 2 + (tried[k, 1] - pose[1]) ** 2 < _SAME_PLACE_METRES**2
        if near and math.cos(tried[k, 2] - pose[2]) > math.cos(_SAME_HEADING):
            counts[int(tried[k, 3])] += 1
    return counts
