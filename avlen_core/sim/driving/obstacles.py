"""A building's solids as a robot meets them: from above, as rectangles and ellipses."""

from __future__ import annotations

import math

import numpy as np

from avlen_core.kernels import njit
from avlen_core.passages import CELLS
from avlen_core.sim.house.ray_casting import BOX
from avlen_core.sim.house.renderer import Renderer
from avlen_core.sim.scene import Scene
from avlen_core.types import Array, Pose

_kernel = njit(fastmath=True, error_model="numpy")


class Obstacles:
    """What a scene has at the heights from `low` to `high`."""

    def __init__(self, scene: Scene, low: float, high: float) -> None:
        if scene.sections:
            lower, upper = np.hsplit(scene.sections.between(low, high), 2)
            is_round = np.zeros(len(lower))
        else:
            assert isinstance(scene.sight, Renderer)
            extent = scene.sight.solids.extent
            kept = (extent[:, 2] < high) & (extent[:, 5] > low)
            lower, upper = extent[kept, :2], extent[kept, 3:5]
            is_round = scene.sight.solids.shape[kept] != BOX
        shapes = (upper + lower) / 2, (upper - lower) / 2, is_round
        self._shapes = np.column_stack(shapes).astype(float)

    def clearance(self, x: float, y: float) -> float:
        """Metres to the nearest."""
        return _clearance(self._shapes, x, y)

    def ranges(self, pose: Pose, angles: Array, farthest: float) -> Array:
        """Metres along each of `angles` from the pose's heading, or infinity past `farthest`."""
        near = np.hypot(*(np.abs(self._shapes[:, :2] - pose[:2]) - self._shapes[:, 2:4]).clip(0).T)
        found = _ranges(self._shapes[near < farthest], pose.x, pose.y, pose.yaw + angles, farthest)
        return np.where(found < farthest, found, np.inf)

    def free_around(self, pose: Pose, squares: int, radius: float) -> Array:
        """For `find_passages`: where there is `radius` of room, in the frame of `pose`."""
        return _free_around(self._shapes, np.array(pose), squares * CELLS, CELLS, radius)


@_kernel
def _distance(shape: Array, x: float, y: float) -> float:
    """Metres from a point to a shape: its centre, its half sizes, and whether it is round."""
    dx, dy = abs(x - shape[0]), abs(y - shape[1])
    to_box = math.hypot(max(dx - shape[2], 0.0), max(dy - shape[3], 0.0))
    if not shape[4]:
        return to_box
    # To first order, which is exact for a circle.
    scale = math.hypot(dx / shape[2], dy / shape[3])
    slope = math.hypot(dx / shape[2] ** 2, dy / shape[3] ** 2)
    return max(to_box, scale * (scale - 1) / (slope + 1e-9))


@_kernel
def _clearance(shapes: Array, x: float, y: float) -> float:
    """Metres from a point to the nearest of (N, 5) shapes."""
    nearest = 1e6
    for shape in shapes:
        if max(abs(x - shape[0]) - shape[2], abs(y - shape[1]) - shape[3]) < nearest:
            nearest = min(nearest, _distance(shape, x, y))
    return nearest


@_kernel
def _ranges(shapes: Array, x: float, y: float, angles: Array, farthest: float) -> Array:
    """Metres from a point to the first shape along each of `angles`, at most `farthest`."""
    found = np.full(len(angles), farthest)
    cos, sin = np.cos(angles) + 1e-12, np.sin(angles) + 1e-12
    for cx, cy, half_x, half_y, is_round in shapes:
        # Scaled so that the shape is the unit square or the unit circle.
        ox, oy = (cx - x) / half_x, (cy - y) / half_y
        for k in range(len(angles)):
            dx, dy = cos[k] / half_x, sin[k] / half_y
            if is_round:
                a, b = dx * dx + dy * dy, ox * dx + oy * dy
                square = b * b - a * (ox * ox + oy * oy - 1)
                enter, hit = (b - math.sqrt(max(square, 0.0))) / a, square > 0
            else:
                enter = max(ox / dx - 1 / abs(dx), oy / dy - 1 / abs(dy))
                hit = enter < min(ox / dx + 1 / abs(dx), oy / dy + 1 / abs(dy))
            if hit and 0 < enter < found[k]:
                found[k] = enter
    return found


@_kernel
def _free_around(shapes: Array, pose: Array, size: int, per_metre: int, radius: float) -> Array:
    """(size, size) cells centred on `pose`: whether no shape is within `radius` metres."""
    free = np.ones((size, size), np.bool_)
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    for shape in shapes:
        dx, dy = shape[0] - pose[0], shape[1] - pose[1]
        a = (cos * dx + sin * dy) * per_metre + size // 2
        b = (cos * dy - sin * dx) * per_metre + size // 2
        long = (abs(cos) * shape[2] + abs(sin) * shape[3] + radius) * per_metre
        wide = (abs(sin) * shape[2] + abs(cos) * shape[3] + radius) * per_metre
        for i in range(max(math.ceil(a - long), 0), min(math.floor(a + long) + 1, size)):
            for j in range(max(math.ceil(b - wide), 0), min(math.floor(b + wide) + 1, size)):
                forward, left = (i - size // 2) / per_metre, (j - size // 2) / per_metre
                x, y = pose[0] + cos * forward - sin * left, pose[1] + sin * forward + cos * left
                free[i, j] &= _distance(shape, x, y) >= radius
    return free
