"""The metric map: obstacles, floor that was seen, and recognised things, in the odometry frame."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from avlen_core.agent.mapping.sparse_grid import SparseGrid, row_at
from avlen_core.agent.perception.segmenter import MAX_DEPTH, SIZE, View
from avlen_core.categories import LANDMARKS, WALL
from avlen_core.types import Array, Camera, Pose

# Columns of `obstacles`.
STRENGTH, HEIGHT, IS_WALL = range(3)
# Columns of `things`. One vote for each landmark follows from VOTES on.
PIXELS, LAST_SEEN, THING_HEIGHT, X0, Y0, X1, Y1, VOTES = range(8)

BUMPED = 100.0
"""The strength of an obstacle that was felt."""

_OBSTACLE_HEIGHTS = (0.13, 1.75)
_OBSTACLE_RANGE = 7.5
_CLEARING_RANGE = 4.5
_LANDMARKS = len(LANDMARKS)
_kernel = njit(cache=True, fastmath=True, error_model="numpy")


class FloorPlan(NamedTuple):
    """As ROS's OccupancyGrid has it."""

    cells: Array
    """(y, x) int8: -1 for unseen, 0 for floor and 100 for an obstacle."""
    resolution: float
    origin: Pose
    """Of the first cell's outer corner."""


class MetricMap:
    def __init__(self) -> None:
        self.obstacles = SparseGrid.empty(0.125, 16_384, 3)
        self.seen = SparseGrid.empty(0.5, 8_192, 1)
        """How well each place was seen: 1 from close by, 0 from the limit of depth."""
        self.things = SparseGrid.empty(0.25, 4_096, VOTES + _LANDMARKS)
        self.views = 0

    def add_view(self, view: View, pose: Pose, camera: Camera) -> None:
        self.views += 1
        pose = pose.then(camera.offset)
        _, depth, (forward, left, height) = view.picture
        x, y = pose.to_world(forward, left)
        small = camera.resized(SIZE, SIZE)
        optics = (small.fx, small.fy, small.cx, small.cy, small.mount_height, small.pitch)
        _clear_obstacles(self.obstacles, depth, np.array(pose), np.array(optics))
        _add_obstacles(self.obstacles, x, y, height, depth, view.labels)
        _add_seen(self.seen, x, y, height, depth, pose.x, pose.y)
        _add_things(self.things, x, y, height, depth, view.labels, self.views)

    def add_bump(self, pose: Pose) -> None:
        """Mark the way ahead as closed by something that the camera did not show."""
        row = row_at(self.obstacles, *pose.to_world(0.5, 0.0), True)
        self.obstacles.values[row, STRENGTH] = BUMPED

    def floor_plan(self) -> FloorPlan:
        size, solid = self.obstacles.size, self.obstacles.rows[:, STRENGTH] > 1
        walls = self.obstacles.keys[: len(solid)][solid]
        half = round(self.seen.size / size / 2)
        patch = np.mgrid[-half:half, -half:half].reshape(2, -1).T
        floor = ((self.seen.centres / size).round().astype(int)[:, None] + patch).reshape(-1, 2)
        everything = np.r_[walls, floor, [[0, 0]]]
        corner = everything.min(axis=0)
        cells = np.full(np.ptp(everything, axis=0)[::-1] + 1, -1, "i1")
        for keys, value in ((floor, 0), (walls, 100)):
            cells[tuple((keys - corner).T[::-1])] = value
        return FloorPlan(cells, size, Pose(*((corner - 0.5) * size).tolist()))

    def thing_scores(self) -> Array:
        """(rows of `things`, landmarks) confidence from 0 to 1, which grows with pixels seen."""
        rows = self.things.rows
        return rows[:, VOTES:] / (rows[:, PIXELS, None] + 1)


@_kernel
def _clear_obstacles(obstacles: SparseGrid, depth: Array, pose: Array, optics: Array) -> None:
    """Forget obstacles that the camera now sees through: noise, drift, or a person who left."""
    fx, fy, cx, cy, mount_height, pitch = optics
    cos, sin, level, down = math.cos(pose[2]), math.sin(pose[2]), math.cos(pitch), math.sin(pitch)
    keys, values = obstacles.keys, obstacles.values
    for row in range(min(obstacles.made[0], len(keys))):
        dx, dy = keys[row, 0] * obstacles.size - pose[0], keys[row, 1] * obstacles.size - pose[1]
        forward, up = cos * dx + sin * dy, values[row, HEIGHT] - mount_height
        along = level * forward - down * up
        if not (0.3 < along < _CLEARING_RANGE and 0 < values[row, STRENGTH] < BUMPED):
            continue
        column = round(cx - fx * (cos * dy - sin * dx) / along)
        line = round(cy - fy * (down * forward + level * up) / along)
        spread = 1 + int(0.08 * fx / along)
        if spread <= column < SIZE - spread and 1 <= line < SIZE - 1:
            nearest = MAX_DEPTH
            for v in range(line - 1, line + 2):
                for u in range(column - spread, column + spread + 1):
                    if depth[v, u] > 0:
                        nearest = min(nearest, depth[v, u])
            if along + 0.25 < nearest < MAX_DEPTH:
                values[row, STRENGTH] = values[row, IS_WALL] = 0


@_kernel
def _add_obstacles(
    obstacles: SparseGrid, x: Array, y: Array, height: Array, depth: Array, labels: Array
) -> None:
    values = obstacles.values
    for v in range(SIZE):
        for u in range(SIZE):
            d = depth[v, u]
            lowest = _OBSTACLE_HEIGHTS[0] + 0.015 * d
            if not (0 < d < _OBSTACLE_RANGE and lowest < height[v, u] < _OBSTACLE_HEIGHTS[1]):
                continue
            # A wall seen edge-on leaves gaps between pixels. On a plane, 1 / depth is linear.
            parts = 1
            if 0 < u < SIZE - 1 and abs(d / depth[v, u - 1] + d / depth[v, u + 1] - 2) < 0.012:
                parts += int(min(abs(depth[v, u + 1] - d), 1.5) / obstacles.size)
            for part in range(parts):
                px, py = x[v, u], y[v, u]
                if part:
                    px += (x[v, u + 1] - px) * part / parts
                    py += (y[v, u + 1] - py) * part / parts
                row = row_at(obstacles, px, py, True)
                values[row, STRENGTH] = max(
                    values[row, STRENGTH], min(values[row, STRENGTH] + 1, 8)
                )
                values[row, HEIGHT] = height[v, u]
                if labels[v // 2, u // 2, WALL] > 0.8:
                    values[row, IS_WALL] = 1


@_kernel
def _add_seen(
    seen: SparseGrid, x: Array, y: Array, height: Array, depth: Array, eye_x: float, eye_y: float
) -> None:
    for u in range(SIZE):
        farthest, reach = 0, 0.0
        for v in range(SIZE):
            if height[v, u] < _OBSTACLE_HEIGHTS[1] and depth[v, u] > reach:
                farthest, reach = v, depth[v, u]
        dx, dy = x[farthest, u] - eye_x, y[farthest, u] - eye_y
        for along in np.arange(0.0, reach - 0.1, 0.3):
            row = row_at(seen, eye_x + dx * along / reach, eye_y + dy * along / reach, True)
            seen.values[row, 0] = max(seen.values[row, 0], 1 - along / MAX_DEPTH)


@_kernel
def _add_things(
    things: SparseGrid, x: Array, y: Array, height: Array, depth: Array, labels: Array, now: int
) -> None:
    values = things.values
    for v in range(0, SIZE, 2):
        for u in range(0, SIZE, 2):
            if not 0 < depth[v, u] < MAX_DEPTH - 1:
                continue
            votes = labels[v // 2, u // 2]
            is_thing = votes[WALL] + votes[WALL + 1] < 0.6
            px, py = x[v, u], y[v, u]
            row = row_at(things, px, py, is_thing)
            if not is_thing:
                # A better look at the same spot outvotes a mistake.
                if row >= 0 and abs(height[v, u] - values[row, THING_HEIGHT]) < 0.1:
                    values[row, PIXELS] += 0.5
                continue
            if values[row, PIXELS] == 0:
                values[row, X0] = values[row, X1] = px
                values[row, Y0] = values[row, Y1] = py
            values[row, X0], values[row, X1] = min(values[row, X0], px), max(values[row, X1], px)
            values[row, Y0], values[row, Y1] = min(values[row, Y0], py), max(values[row, Y1], py)
            values[row, LAST_SEEN], values[row, THING_HEIGHT] = now, height[v, u]
            values[row, PIXELS] += 1
            for label in range(_LANDMARKS):
                values[row, VOTES + label] += votes[label]
