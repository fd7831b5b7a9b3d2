"""The compiled loops that look up cells of the metric map.

They share a file because Numba's cache notices a change only in a kernel's own file, and each has
a lookup compiled into it. `x`, `y`, `height` and `depth` are (H, W) metres for each pixel, in the
map's frame. `labels` is (H / 2, W / 2, labels) probabilities. A `pose` is x, y and yaw.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from avlen_core.kernels import njit
from avlen_core.types import Array

if TYPE_CHECKING:
    from avlen_core.agent.mapping.sparse_grid import SparseGrid

WRAP = 512
"""Cells that are this far apart share a slot of the lookup table. It is a power of two."""

# Columns of `obstacles`. The strength counts the pixels that hit the cell.
STRENGTH, HEIGHT, IS_WALL = range(3)
# Off the grid: where its surface is, from the cell's centre, and the depth that it was seen at.
OFFSET_X, OFFSET_Y, SEEN_FROM = range(3, 6)
# Columns of `things`. One vote for each landmark follows from VOTES on.
PIXELS, LAST_SEEN, THING_HEIGHT, X0, Y0, X1, Y1, VOTES = range(8)

BUMPED = 100.0
"""The strength of an obstacle that was felt. No picture clears it."""
_MAX_SEEN_STRENGTH = 8

# Lengths are in metres.
_MIN_OBSTACLE_HEIGHT, _MAX_OBSTACLE_HEIGHT = 0.13, 1.75
# An error of pitch lifts the floor by this much for each metre of depth.
_FLOOR_TOLERANCE_PER_METRE = 0.015
# Wheels catch on low things too, which show from close by.
_MIN_EXACT_HEIGHT, _EXACT_TOLERANCE_PER_METRE = 0.05, 0.025
_OBSTACLE_RANGE = 7.5
_PLANARITY_TOLERANCE = 0.012
_MAX_GAP_TO_FILL = 1.5
_MIN_WALL_PROBABILITY = 0.8

_MIN_CLEARING_RANGE, _MAX_CLEARING_RANGE = 0.3, 4.5
_CLEARING_HALF_WIDTH = 0.08
_CLEARING_MARGIN = 0.25
_LEAST_MARGIN, _MARGIN_PER_SQUARE_METRE = 0.06, 0.006
_CLOSE_LOOK, _FARTHER_LOOK = 2.5, 1.0

_SEEN_RAY_STEP, _SEEN_RAY_MARGIN = 0.3, 0.1

_THING_RANGE_MARGIN = 1
_MAX_BACKGROUND_PROBABILITY = 0.6
_SAME_HEIGHT = 0.1
_BACKGROUND_VOTE = 0.5

_SIGHT_LINE_START, _SIGHT_LINE_STEP = 0.2, 0.08
# The last stretch of a line of sight is left out, as a thing may hang on the wall.
_SIGHT_LINE_MARGIN = 0.09

_kernel = njit(fastmath=True, error_model="numpy")


@_kernel
def row_at(cells: SparseGrid, x: float, y: float, create: bool) -> int:
    """The row of the cell that holds a point, or -1 if there is none and `create` is false."""
    size, row_of, keys, values, made = cells
    row = _find_row(row_of, keys, size, x, y)
    return _new_row(row_of, keys, values, made, size, x, y) if row < 0 and create else row


@_kernel
def rows_at(cells: SparseGrid, points: Array) -> Array:
    """The row for each of (N, 2) points, which is made if need be."""
    rows = np.empty(len(points), np.int64)
    for k in range(len(points)):
        rows[k] = row_at(cells, points[k, 0], points[k, 1], True)
    return rows


@_kernel
def _find_row(row_of: Array, keys: Array, size: float, x: float, y: float) -> int:
    """A cell's row, or -1. Bare arrays spare inner loops the tuple's reference counts."""
    i, j = math.floor(x / size + 0.5), math.floor(y / size + 0.5)
    row = row_of[np.uint32(i & WRAP - 1), np.uint32(j & WRAP - 1)]
    return int(np.int64(row)) if (keys[row, 0] == i) & (keys[row, 1] == j) else -1


@_kernel
def _new_row(
    row_of: Array, keys: Array, values: Array, made: Array, size: float, x: float, y: float
) -> int:
    """Give a point's cell a row of zeros, among the fields of a `SparseGrid`. Returns that row."""
    i, j, row = math.floor(x / size + 0.5), math.floor(y / size + 0.5), made[0] % len(keys)
    made[0] += 1
    row_of[i & WRAP - 1, j & WRAP - 1] = row
    keys[row, 0], keys[row, 1] = i, j
    for column in range(values.shape[1]):
        values[row, column] = 0
    return int(row)


@_kernel
def values_at(cells: SparseGrid, points: Array) -> Array:
    """The first column at each of (N, 2) points, or 0 where there is no cell."""
    found = np.zeros(len(points), np.float32)
    size, row_of, keys, values, _ = cells
    for k in range(len(points)):
        row = _find_row(row_of, keys, size, points[k, 0], points[k, 1])
        if row >= 0:
            found[k] = values[row, 0]
    return found


@njit()
def obstacle_points(obstacles: SparseGrid) -> Array:
    """`MetricMap.obstacle_points`."""
    size, _, keys, values, made = obstacles
    points = np.empty((min(made[0], len(keys)), 2))
    for row in range(len(points)):
        points[row, 0] = keys[row, 0] * size + values[row, OFFSET_X]
        points[row, 1] = keys[row, 1] * size + values[row, OFFSET_Y]
    return points


@_kernel
def clear_obstacles(
    obstacles: SparseGrid, depth: Array, pose: Array, optics: Array, max_depth: float, exact: bool
) -> None:
    """Forget obstacles that the camera now sees through: noise, drift, or a person who left.

    If they are `exact`, a ray on either side is enough. A chair's leg fits between two rays, so
    that look must not be from much farther than the one that found it.
    """
    fx, fy, cx, cy, mount_height, pitch = optics
    cos, sin, level, down = math.cos(pose[2]), math.sin(pose[2]), math.cos(pitch), math.sin(pitch)
    keys, values = obstacles.keys, obstacles.values
    for row in range(min(obstacles.made[0], len(keys))):
        dx, dy = keys[row, 0] * obstacles.size - pose[0], keys[row, 1] * obstacles.size - pose[1]
        dx, dy = dx + values[row, OFFSET_X], dy + values[row, OFFSET_Y]
        forward, up = cos * dx + sin * dy, values[row, HEIGHT] - mount_height
        along = level * forward - down * up
        in_range = _MIN_CLEARING_RANGE < along < _MAX_CLEARING_RANGE
        if not (in_range and 0 < values[row, STRENGTH] < BUMPED):
            continue
        across = cx - fx * (cos * dy - sin * dx) / along
        line = round(cy - fy * (down * forward + level * up) / along)
        spread = 1 + int(_CLEARING_HALF_WIDTH * fx / along)
        first, last, margin = round(across) - spread, round(across) + spread, _CLEARING_MARGIN
        if exact and along < max(_CLOSE_LOOK, values[row, SEEN_FROM] + _FARTHER_LOOK):
            first, last = math.floor(across - 0.25), math.ceil(across + 0.25)
            margin = _LEAST_MARGIN + _MARGIN_PER_SQUARE_METRE * along**2
        if first >= 0 and last < depth.shape[1] and 1 <= line < depth.shape[0] - 1:
            nearest = max_depth
            for v in range(line - 1, line + 2):
                for u in range(first, last + 1):
                    if depth[v, u] > 0:
                        nearest = min(nearest, depth[v, u])
            if along + margin < nearest < max_depth:
                values[row, STRENGTH] = values[row, IS_WALL] = 0


@_kernel
def add_obstacles(
    obstacles: SparseGrid,
    x: Array,
    y: Array,
    height: Array,
    depth: Array,
    labels: Array,
    wall: int,
    exact: bool,
) -> None:
    """Strengthen the cell under each pixel that is at a robot's height. `wall` is that label.

    An `exact` cell also keeps the point of its nearest look.
    """
    (size, row_of, keys, values, made), width = obstacles, depth.shape[1]
    for v in range(len(depth)):
        for u in range(width):
            d = depth[v, u]
            lowest = _MIN_OBSTACLE_HEIGHT + _FLOOR_TOLERANCE_PER_METRE * d
            if exact:
                lowest = _MIN_EXACT_HEIGHT + _EXACT_TOLERANCE_PER_METRE * d
            if not (0 < d < _OBSTACLE_RANGE and lowest < height[v, u] < _MAX_OBSTACLE_HEIGHT):
                continue
            # A wall seen edge-on leaves gaps between pixels. On a plane, 1 / depth is linear.
            parts = 1
            if (
                0 < u < width - 1
                and abs(d / depth[v, u - 1] + d / depth[v, u + 1] - 2) < _PLANARITY_TOLERANCE
            ):
                parts += int(min(abs(depth[v, u + 1] - d), _MAX_GAP_TO_FILL) / size)
            for part in range(parts):
                px, py = x[v, u], y[v, u]
                if part:
                    px += (x[v, u + 1] - px) * part / parts
                    py += (y[v, u + 1] - py) * part / parts
                row = _find_row(row_of, keys, size, px, py)
                if row < 0:
                    row = _new_row(row_of, keys, values, made, size, px, py)
                strength = values[row, STRENGTH]
                values[row, STRENGTH] = max(strength, min(strength + 1, _MAX_SEEN_STRENGTH))
                if exact and (strength == 0 or d < max(_CLOSE_LOOK, values[row, SEEN_FROM])):
                    values[row, OFFSET_X] = px - keys[row, 0] * size
                    values[row, OFFSET_Y] = py - keys[row, 1] * size
                    values[row, SEEN_FROM] = d
                values[row, HEIGHT] = height[v, u]
                if labels[v // 2, u // 2, wall] > _MIN_WALL_PROBABILITY:
                    values[row, IS_WALL] = 1


@_kernel
def add_seen(
    seen: SparseGrid, x: Array, y: Array, height: Array, depth: Array, pose: Array, max_depth: float
) -> None:
    """Mark the floor from the camera to the farthest point of each column of the picture."""
    size, row_of, keys, values, made = seen
    for u in range(depth.shape[1]):
        farthest, reach = 0, 0.0
        for v in range(len(depth)):
            if height[v, u] < _MAX_OBSTACLE_HEIGHT and depth[v, u] > reach:
                farthest, reach = v, depth[v, u]
        dx, dy = x[farthest, u] - pose[0], y[farthest, u] - pose[1]
        for along in np.arange(0.0, reach - _SEEN_RAY_MARGIN, _SEEN_RAY_STEP):
            px, py = pose[0] + dx * along / reach, pose[1] + dy * along / reach
            row = _find_row(row_of, keys, size, px, py)
            if row < 0:
                row = _new_row(row_of, keys, values, made, size, px, py)
            values[row, 0] = max(values[row, 0], 1 - along / max_depth)


@_kernel
def add_things(
    things: SparseGrid,
    x: Array,
    y: Array,
    height: Array,
    depth: Array,
    labels: Array,
    background: tuple[int, int],
    max_depth: float,
    now: int,
) -> None:
    """Add each labelled pixel's votes to its cell. `background` is the wall's and floor's label."""
    (size, row_of, keys, values, made), (wall, floor) = things, background
    for v in range(0, depth.shape[0], 2):
        for u in range(0, depth.shape[1], 2):
            if not 0 < depth[v, u] < max_depth - _THING_RANGE_MARGIN:
                continue
            i, j, px, py = v // 2, u // 2, x[v, u], y[v, u]
            row = _find_row(row_of, keys, size, px, py)
            if labels[i, j, wall] + labels[i, j, floor] >= _MAX_BACKGROUND_PROBABILITY:
                # A better look at the same spot outvotes a mistake.
                if row >= 0 and abs(height[v, u] - values[row, THING_HEIGHT]) < _SAME_HEIGHT:
                    values[row, PIXELS] += _BACKGROUND_VOTE
                continue
            if row < 0:
                row = _new_row(row_of, keys, values, made, size, px, py)
            if values[row, PIXELS] == 0:
                values[row, X0] = values[row, X1] = px
                values[row, Y0] = values[row, Y1] = py
            values[row, X0], values[row, X1] = min(values[row, X0], px), max(values[row, X1], px)
            values[row, Y0], values[row, Y1] = min(values[row, Y0], py), max(values[row, Y1], py)
            values[row, LAST_SEEN], values[row, THING_HEIGHT] = now, height[v, u]
            values[row, PIXELS] += 1
            for label in range(values.shape[1] - VOTES):
                values[row, VOTES + label] += labels[i, j, label]


@_kernel
def seen_around(seen: SparseGrid, pose: Array, radius: int) -> Array:
    """How well each place was seen, on the egocentric grid of that `radius`."""
    side = 2 * radius + 1
    plane = np.zeros((side, side), np.float32)
    size, row_of, keys, values, _ = seen
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    for i in range(side):
        for j in range(side):
            a, b = i - radius, j - radius
            x, y = pose[0] + cos * a - sin * b, pose[1] + sin * a + cos * b
            row = _find_row(row_of, keys, size, x, y)
            if row >= 0:
                plane[i, j] = values[row, 0]
    return plane


@_kernel
def places_near(
    things: Array, rows: Array, obstacles: SparseGrid, pose: Array, radius: int, reach: float
) -> tuple[Array, Array, Array]:
    """`EgoGrid.places_near`. It tries the 4 × 4 places around each thing, whatever `reach` is."""
    indices, places = np.empty(16 * len(rows), np.int64), np.empty(16 * len(rows), np.int64)
    lines, count = np.empty((4, 16 * len(rows))), 0
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    for index, thing in enumerate(rows):
        x0, y0, x1, y1 = things[thing, X0], things[thing, Y0], things[thing, X1], things[thing, Y1]
        dx, dy = x0 - pose[0], y0 - pose[1]
        i0, j0 = math.floor(cos * dx + sin * dy), math.floor(cos * dy - sin * dx)
        for a in range(max(i0 - 1, -radius), min(i0 + 2, radius) + 1):
            for b in range(max(j0 - 1, -radius), min(j0 + 2, radius) + 1):
                x, y = pose[0] + cos * a - sin * b, pose[1] + sin * a + cos * b
                to_x, to_y = min(max(x, x0), x1) - x, min(max(y, y0), y1) - y
                # The next pair overwrites one that is too far, which is faster than a branch.
                k = np.uint32(count)
                lines[0, k], lines[1, k], lines[2, k], lines[3, k] = x, y, to_x, to_y
                indices[k], places[k] = index, (a + radius) * (2 * radius + 1) + b + radius
                count += to_x**2 + to_y**2 < reach**2
    distances = np.sqrt(lines[2, :count] ** 2 + lines[3, :count] ** 2)
    clear = np.flatnonzero(~_cross_walls(obstacles, pose, lines, distances, reach))
    return indices[clear], places[clear], distances[clear].astype(np.float32)


# As a function of its own, it runs at a third of the speed once Numba loads it from the cache.
@njit(inline="always")
def _cross_walls(
    obstacles: SparseGrid, pose: Array, lines: Array, lengths: Array, longest: float
) -> Array:
    """Whether each line of sight around `pose` meets a wall. The lines advance together, in SIMD.

    The rows of `lines` are x and y of the starts, and x and y of the offsets to the ends.
    """
    size, _, keys, values, made = obstacles
    # A bit for each cell, as a byte for each would crowd the CPU's cache.
    walls = np.zeros(WRAP * WRAP // 32, np.uint32)
    for row in range(min(made[0], len(keys))):
        i, j = keys[row, 0], keys[row, 1]
        # A far cell would share its slot with a near one.
        near = max(abs(i - pose[0] / size), abs(j - pose[1] / size)) < WRAP / 2
        slot = np.uint32((i & WRAP - 1) * WRAP + (j & WRAP - 1))
        walls[slot >> 5] |= (near & (values[row, IS_WALL] > 0)) << (slot & 31)
    crossed, cells = np.zeros(len(lengths), np.bool_), np.empty(len(lengths), np.uint32)
    along = _SIGHT_LINE_START
    while along < longest - _SIGHT_LINE_MARGIN:
        for k in range(len(lengths)):
            share = along / max(lengths[k], along)
            i = np.int32(np.floor((lines[0, k] + share * lines[2, k]) / size + 0.5))
            j = np.int32(np.floor((lines[1, k] + share * lines[3, k]) / size + 0.5))
            cells[k] = (i & WRAP - 1) * WRAP + (j & WRAP - 1)
        for k in range(len(lengths)):
            is_wall = walls[cells[k] >> 5] >> (cells[k] & 31) & 1 == 1
            crossed[k] |= is_wall & (along < lengths[k] - _SIGHT_LINE_MARGIN)
        along += _SIGHT_LINE_STEP
    return crossed
