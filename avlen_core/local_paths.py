"""Short paths of a round robot among points, which keep their distance where there is room."""

from __future__ import annotations

import heapq
import math
from typing import NamedTuple

import numpy as np

from avlen_core.kernels import njit
from avlen_core.types import Array, Pose

MARGIN = 0.05
"""Metres that a plan keeps between the robot and any obstacle."""
CELL = 0.05
_COMFORT = 0.2
_NEAREST_AIM = 0.1
_TOLERANCE, _AROUND, _DETOUR = 0.6, 1.5, 2.5
"""Metres: how far off its target a plan may end, how wide it may swing, and what it may add."""
_BESIDE_A_PATH, _AT_ITS_END = 0.1, 0.15
_KEPT_CLEARANCE, _KEPT_COST, _KEPT_END = 0.015, 0.75, 0.15
"""The last path gains these metres of clearance, this factor of cost, and metres for its end."""
_MOST_OF_THE_TRAIL = 40
_NO_POINTS = np.zeros((0, 2))
_kernel = njit(error_model="numpy")


class Plan(NamedTuple):
    aim: tuple[float, float]
    """The farthest point of the way that the robot can drive straight to."""
    beyond: float
    """Metres from there to the end."""


class Window:
    """The cells that a plan may use: so many behind, ahead of and to each side of a `frame`."""

    def __init__(
        self, frame: Pose, behind: int, ahead: int, aside: int, cell: float = CELL
    ) -> None:
        self._frame, self._centre, self._cell = frame, (behind, aside), cell
        self.forward, self.left = np.mgrid[-behind : ahead + 1, -aside : aside + 1] * cell

    def path(
        self,
        points: Array,
        now: Pose,
        radius: float,
        misses: Array,
        detour: float = math.inf,
        last_path: Array = _NO_POINTS,
        trail: Array = _NO_POINTS,
    ) -> tuple[Array, Plan] | None:
        """(K, 2) points from `now` to the best end, and their plan. None if every way is closed.

        `points` is (N, 2) obstacles. `misses` is what it costs to end in each cell, in metres.
        An end whose way costs `detour` more than the first that is found is left out.
        Cells beside the (K, 2) `last_path` are favoured, or else noise would flip between two ways.
        The (K, 2) `trail` gains the same clearance, so that the robot can leave the way it came.
        """
        frame, shape, cell = self._frame, self.forward.shape, self._cell
        clearance = self._metres_to(points, radius + _COMFORT) - radius
        kept = self.within(_BESIDE_A_PATH, last_path)
        clearance[kept | self.within(_BESIDE_A_PATH, trail)] += _KEPT_CLEARANCE
        factors = np.where(kept, _KEPT_COST, 1.0)
        here = np.round(np.divide(frame.to_local(now.x, now.y), cell) + self._centre).astype(int)
        i, j = here.clip(0, np.subtract(shape, 1)).tolist()
        ends = np.where(clearance >= MARGIN, misses, np.inf)
        costs, previous = _spread(clearance, factors, np.isfinite(ends), i, j, detour, cell)
        scores = ends - 1.5 * clearance + 0.04 * costs
        if np.isinf(scores.min()):
            return None
        flat = [int(scores.argmin())]
        while previous.flat[flat[-1]] >= 0:
            flat.append(previous.flat[flat[-1]])
        cells = np.stack(np.unravel_index(flat[::-1], shape), axis=1)
        aim, where = _farthest_in_sight(cells, clearance, cell), tuple(cells.T)
        path = np.stack(frame.to_world(self.forward[where], self.left[where]), axis=1)
        beyond = cell * path_length(cells[aim:])
        return path, Plan((path[aim, 0], path[aim, 1]), beyond)

    def within(self, metres: float, points: Array) -> Array:
        """A mask of the cells that are so near to one of (N, 2) points."""
        return self._metres_to(points, metres + self._cell) < metres

    def _metres_to(self, points: Array, most: float) -> Array:
        local = np.stack(self._frame.to_local(*points.T), axis=1) / self._cell + self._centre
        return cells_to_nearest(local, *self.forward.shape, most / self._cell) * self._cell


class Leeway:
    """The ways from about `start` to about `target`. Cells that stay put give steady plans.

    Each plan favours the path of the last, and the first that of the leeway `before` this one.
    """

    def __init__(self, start: Pose, target: Pose, before: Leeway | None = None) -> None:
        self._last_path: Array = before._last_path if before else _NO_POINTS
        self._trail: Array = before._trail if before else _NO_POINTS
        self._last_end = _NO_POINTS
        self._metres = math.dist(start[:2], target[:2])
        self._frame = start._replace(yaw=math.atan2(target.y - start.y, target.x - start.x))

    def path(
        self, points: Array, now: Pose, radius: float, longest: float = math.inf
    ) -> tuple[Array, Plan] | None:
        """As `Window.path`, but None too if the path is over `longest` metres.

        Before that, it tries finer cells: a narrow gap may lie between two rows.
        """
        if not len(self._trail) or math.dist(self._trail[-1], now[:2]) > CELL:
            self._trail = np.r_[self._trail, [now[:2]]][-_MOST_OF_THE_TRAIL:]
        for cell in CELL, CELL / 2:
            around, ahead = round(_AROUND / cell), round(self._metres / cell)
            window = Window(self._frame, around, ahead + around, around, cell)
            misses = np.hypot(window.forward - self._metres, window.left)
            misses[misses > _TOLERANCE] = np.inf
            misses[window.within(_AT_ITS_END, self._last_end)] -= _KEPT_END
            found = window.path(points, now, radius, misses, _DETOUR, self._last_path, self._trail)
            if found and path_length(found[0]) <= longest:
                self._last_path, self._last_end = found[0], found[0][-1:]
                return found
        return None


def path_length(points: Array) -> float:
    """Along (K, 2) points, in their unit."""
    return float(np.hypot(*np.diff(points, axis=0).T).sum())


@_kernel
def cells_to_nearest(points: Array, rows: int, columns: int, most: float) -> Array:
    """From each cell to the nearest of (N, 2) points, up to `most`. All are measured in cells."""
    squares = np.full((rows, columns), most**2)
    reach = math.ceil(most)
    for a, b in points:
        for i in range(max(round(a) - reach, 0), min(round(a) + reach + 1, rows)):
            for j in range(max(round(b) - reach, 0), min(round(b) + reach + 1, columns)):
                squares[i, j] = min(squares[i, j], (i - a) ** 2 + (j - b) ** 2)
    return np.sqrt(squares)


@_kernel
def _spread(
    clearance: Array, factors: Array, ends: Array, i0: int, j0: int, detour: float, cell: float
) -> tuple[Array, Array]:
    """Dijkstra's costs, and the flat index of the cell before each. `factors` scale a step's."""
    rows, columns = clearance.shape
    costs, previous = np.full((rows, columns), np.inf), np.full((rows, columns), -1)
    costs[i0, j0] = 0.0
    queue, most, unreached = [(0.0, i0, j0)], np.inf, ends.sum()
    while queue and unreached:
        cost, i, j = heapq.heappop(queue)
        if cost > most:
            break
        if cost > costs[i, j]:
            continue
        if ends[i, j]:
            most, unreached = min(most, cost + detour), unreached - 1
        for u in range(max(i - 1, 0), min(i + 2, rows)):
            for v in range(max(j - 1, 0), min(j + 2, columns)):
                # A robot that stands too close may still move away.
                if clearance[u, v] < MARGIN and clearance[u, v] <= clearance[i, j]:
                    continue
                unease = 1 - clearance[u, v] / _COMFORT
                step = cell * math.sqrt((u - i) ** 2 + (v - j) ** 2)
                way = cost + step * (1 + 6 * unease**2) * factors[u, v]
                if way < costs[u, v]:
                    costs[u, v], previous[u, v] = way, i * columns + j
                    heapq.heappush(queue, (way, u, v))
    return costs, previous


@_kernel
def _farthest_in_sight(cells: Array, clearance: Array, cell: float) -> int:
    """The last of a path's cells to which the straight line is nearly as clear as the path."""
    best, tightest = min(round(_NEAREST_AIM / cell), len(cells) - 1), np.inf
    for end in range(1, len(cells)):
        tightest = min(tightest, clearance[cells[end, 0], cells[end, 1]])
        clear = True
        for k in range(1, end):
            i = round(cells[0, 0] + (cells[end, 0] - cells[0, 0]) * k / end)
            j = round(cells[0, 1] + (cells[end, 1] - cells[0, 1]) * k / end)
            # Both the line and the path may begin in a tight spot.
            needed = tightest if k < 3 else max(tightest, MARGIN + 0.02)
            clear &= clearance[i, j] >= needed - cell / 2
        if clear:
            best = max(best, end)
    return best
