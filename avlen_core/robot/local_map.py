"""The obstacles near the robot, remembered because a camera is blind to the sides and up close."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from avlen_core.kernels import njit
from avlen_core.robot.blind_zone import BlindZone
from avlen_core.robot.plausibility import blindness
from avlen_core.robot.scanned_legs import legs_in
from avlen_core.types import Array, Camera, Pose
from avlen_core.wall_direction import WallDirection

_RANGE = 4.5
_COLUMNS = 96
_VOXEL = (0.04, 0.04, 0.3)
_WRAP = 256
_LAYERS = 8
_BLIND = 0.35
_DROP_MARK = 0.15
_NEITHER, _FLOOR, _OBSTACLE = range(3)
_kernel = njit(fastmath=True, error_model="numpy")


class LocalMap:
    """Points are in the odometry frame. What is above `height` is no obstacle."""

    def __init__(self, radius: float, height: float) -> None:
        self._radius, self._height = radius, height
        self._taken = np.zeros((_WRAP, _WRAP, _LAYERS), bool)
        self.updates = 0
        self.forget()

    def forget(self) -> None:
        self._seen, self._scanned = np.zeros((0, 3)), np.zeros((0, 2))
        self.points = np.zeros((0, 2))
        """(N, 2)"""
        self.overhangs = np.zeros((0, 2))
        """(N, 2) that may be obstacles too. They are to be avoided if there is another way."""
        self._walls, self._blind_zone = WallDirection(), BlindZone(self._radius)
        self.blindness = ""
        """Why the last picture shows nothing to drive by, or empty text."""

    def add_depth(self, depth: Array, camera: Camera, pose: Pose) -> None:
        """`depth` is (H, W) metres, taken with the robot at `pose`."""
        self.blindness = blindness(depth, camera)
        stride, rays, optics = _coarse(camera)
        depth = np.nan_to_num(depth[::stride, ::stride].astype(float), posinf=0.0, neginf=0.0)
        eye = np.array(pose.then(camera.offset))
        points, kinds = _classified(depth, rays, eye, camera.mount_height, self._height)
        fresh, suspected = points[is_obstacle := kinds == _OBSTACLE], np.zeros((0, 3))
        if not self.blindness:
            self._blind_zone.note_floor(points[kinds == _FLOOR], pose)
            suspected = self._blind_zone.obstacles(points, is_obstacle, eye, camera.fy / stride)
        # A picture that may be at a wrong scale must not clear what was seen before.
        kept = self._seen[_still_there(self._seen, depth, eye, optics) | bool(self.blindness)]
        self._seen = _thinned(np.concatenate([fresh, kept, suspected]), self._taken)
        self.updates += 1
        self._gather()

    def add_scan(self, points: Array, pose: Pose) -> None:
        """(N, 2) in the robot's frame. They replace the last scan's."""
        ranges = np.hypot(*points.T)
        # What is within the robot's own outline is the robot.
        outside = points[(ranges > self._radius - 0.02) & (ranges < _RANGE)]
        self._scanned = np.stack(pose.to_world(*outside.T), axis=1)
        legs = np.stack(pose.to_world(*legs_in(outside).T), axis=1)
        self.overhangs = self._blind_zone.overhangs(legs)
        self._gather()

    def _gather(self) -> None:
        self.points = np.concatenate([self._seen[:, :2], self._scanned])

    def nearest(self, pose: Pose) -> float:
        """Metres from the robot's outline to the nearest point, up to the map's range."""
        return _nearest(self.points, pose.x, pose.y) - self._radius

    def free_ahead(self, pose: Pose, margin: float) -> float:
        """Metres that the robot can drive straight on before it is within `margin` of a point.

        There are none while the camera is blind, as something may be right before the lens.
        """
        if self.blindness:
            return 0.0
        return _free_ahead(self.points, np.array(pose), self._radius, margin)

    def free_of_overhangs(self, pose: Pose) -> float:
        """Metres that the robot can drive straight on before it touches one of the `overhangs`."""
        return _free_ahead(self.overhangs, np.array(pose), self._radius, 0.0)

    def wall_direction(self) -> float | None:
        """See `WallDirection.update`."""
        return self._walls.update(self.points)


@lru_cache(maxsize=4)
def _coarse(camera: Camera) -> tuple[int, Array, Array]:
    """The stride that thins a picture out, with the rays and the optics of what is left."""
    stride = -(-camera.width // _COLUMNS)
    small = camera.subsampled(stride)
    optics = np.array([small.fx, small.fy, small.cx, small.cy, small.mount_height, small.pitch])
    return stride, small.rays().astype(float, "C"), optics


@_kernel
def _classified(
    depth: Array, rays: Array, eye: Array, mount_height: float, top: float
) -> tuple[Array, Array]:
    """Each pixel's point in the odometry frame, as (H, W, 3), and its kind.

    Obstacles are the pixels above the floor and up to `top`, and the edges of drops.
    """
    points, kinds = np.zeros((*depth.shape, 3)), np.full(depth.shape, _NEITHER, np.uint8)
    cos, sin = math.cos(eye[2]), math.sin(eye[2])
    for v in range(depth.shape[0]):
        for u in range(depth.shape[1]):
            d = depth[v, u]
            z = mount_height + d * rays[2, v, u]
            # The allowance grows with distance, as an error of pitch does.
            allowance = 0.04 + 0.02 * d
            if d > 0 and z < -2 * allowance:
                # Stairs down: mark where the floor should have been.
                d, z = -mount_height / rays[2, v, u], _DROP_MARK
            if 0 < d < _RANGE and z < top + 0.03:
                forward, left = d * rays[0, v, u], d * rays[1, v, u]
                points[v, u, 0] = eye[0] + cos * forward - sin * left
                points[v, u, 1] = eye[1] + sin * forward + cos * left
                points[v, u, 2] = z
                kinds[v, u] = _OBSTACLE if z > allowance else _FLOOR
    return points, kinds


@_kernel
def _still_there(points: Array, depth: Array, eye: Array, optics: Array) -> Array:
    """False for the points that are far behind, or that the camera now sees through."""
    fx, fy, cx, cy, mount_height, pitch = optics
    cos, sin, level, down = math.cos(eye[2]), math.sin(eye[2]), math.cos(pitch), math.sin(pitch)
    kept = np.ones(len(points), np.bool_)
    for k in range(len(points)):
        dx, dy, up = points[k, 0] - eye[0], points[k, 1] - eye[1], points[k, 2] - mount_height
        forward = cos * dx + sin * dy
        along = level * forward - down * up
        if dx * dx + dy * dy > _RANGE**2:
            kept[k] = False
        elif along > _BLIND:
            u = round(cx - fx * (cos * dy - sin * dx) / along)
            v = round(cy - fy * (down * forward + level * up) / along)
            if 0 < u < depth.shape[1] - 1 and 0 < v < depth.shape[0] - 1 and depth[v, u] > 0:
                kept[k] = False
                for row in range(v - 1, v + 2):
                    for column in range(u - 1, u + 2):
                        kept[k] |= 0 < depth[row, column] < along + 0.02 + 0.01 * along**2
    return kept


@_kernel
def _thinned(points: Array, taken: Array) -> Array:
    """The first point of each voxel. `taken` is scratch space, and is left clear."""
    voxels = np.empty((len(points), 3), np.int64)
    first = np.zeros(len(points), np.bool_)
    for k in range(len(points)):
        for axis in range(3):
            voxels[k, axis] = math.floor(points[k, axis] / _VOXEL[axis]) % taken.shape[axis]
        i, j, layer = voxels[k]
        first[k], taken[i, j, layer] = not taken[i, j, layer], True
    for i, j, layer in voxels:
        taken[i, j, layer] = False
    return points[first]


@_kernel
def _nearest(points: Array, x: float, y: float) -> float:
    """Metres to the nearest of (N, 2) points, up to _RANGE."""
    least = _RANGE**2
    for k in range(len(points)):
        least = min(least, (points[k, 0] - x) ** 2 + (points[k, 1] - y) ** 2)
    return math.sqrt(least)


@_kernel
def _free_ahead(points: Array, pose: Array, radius: float, margin: float) -> float:
    """Metres that a disc at `pose` can drive straight on among (N, 2) points, up to _RANGE."""
    cos, sin, free = math.cos(pose[2]), math.sin(pose[2]), _RANGE
    for k in range(len(points)):
        dx, dy = points[k, 0] - pose[0], points[k, 1] - pose[1]
        forward, left = cos * dx + sin * dy, abs(cos * dy - sin * dx)
        # A wall that is already close at the side must not pin the robot to the spot.
        reach = radius + (margin if forward > radius / 2 else 0.0)
        if forward > 0.02 and left < reach:
            free = min(free, forward - math.sqrt(reach**2 - left**2))
    return free
