"""Depth and scans that arrive on time, and cannot be true."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from avlen_core.types import Array, Camera, Pose

_COLUMNS = 48
_LEAST_VALID = 0.03
_NEAREST, _FARTHEST = 0.03, 30.0
_FLOOR_WITHIN, _BEYOND_THE_FLOOR, _LOWEST_SHARE = 4.5, 1.5, 0.08
_TELLING_METRES, _TELLING_SHARE, _STALE_RATIO = 0.04, 0.03, 0.3
# Metres and radians.
_FROZEN_OVER, _SCAN_FROZEN_OVER, _OUT_OF_VIEW = (0.12, 0.3), (0.3, 0.5), (1.0, 0.8)
_SCAN_RETURNS = 0.25


def unit_fault(depth: Array) -> str:
    """Of (H, W) metres: why no room could be so, or empty text."""
    coarse = _thinned(depth)
    if (coarse > 0).mean() < _LEAST_VALID:
        return ""
    near, middle, far = np.quantile(coarse[coarse > 0], [0.05, 0.5, 0.95])
    if near > _FARTHEST or far < _NEAREST:
        return (
            f"it puts everything about {middle:,.{0 if middle > 1 else 3}f} m away: "
            "32FC1 must be in metres, and 16UC1 in millimetres"
        )
    return ""


def blindness(depth: Array, camera: Camera | None = None) -> str:
    """Why (H, W) metres show nothing to drive by, or empty text. Turning away may end it."""
    coarse = _thinned(depth)
    if (valid := (coarse > 0).mean()) < _LEAST_VALID:
        return f"only {valid:.0%} of its pixels are valid: is the camera covered, or at a wall?"
    if camera is None:
        return ""
    down, lowest = _floor_rays(camera)
    below = (coarse * down)[lowest & (coarse > 0)]
    if len(below) and (below > _BEYOND_THE_FLOOR * camera.mount_height).mean() > 0.9:
        return (
            f"it has the floor {np.median(below):.2f} m below a camera that is "
            f"{camera.mount_height:.2f} m high: this is a drop, or its unit or mounting is wrong"
        )
    return ""


def nearest_floor(camera: Camera) -> float:
    """Metres ahead of the camera at which its view of the floor begins. It may be infinite."""
    forward, _, up = camera.rays()[:, -1, camera.width // 2].tolist()
    return max(camera.mount_height * forward / -up, 0.0) if up < 0 else math.inf


@lru_cache(maxsize=4)
def _floor_rays(camera: Camera) -> tuple[Array, Array]:
    """How far each thinned pixel's ray drops in a metre of depth, and which end on the floor."""
    down = -_thinned_camera(camera).rays()[2]
    least = max(np.quantile(down, 1 - _LOWEST_SHARE), camera.mount_height / _FLOOR_WITHIN)
    return down, down >= least


class _Picture(NamedTuple):
    depth: Array
    camera: Camera
    eye: Pose


class DepthWatch:
    """Whether depth changes as the odometry says that it must.

    A bare floor, or a long corridor, rightly stays the same, and so tells nothing.
    """

    def __init__(self) -> None:
        self._reference: _Picture | None = None
        self._last = np.zeros(0)
        self._stale_in_a_row = 0
        self.frozen = False

    def is_new(self, depth: Array, camera: Camera, pose: Pose) -> bool:
        """Take the next (H, W) metres. False if they show the view from an earlier place."""
        now = _Picture(_thinned(depth), _thinned_camera(camera), pose.then(camera.offset))
        repeated, self._last = np.array_equal(now.depth, self._last), now.depth
        if self._reference is None or self._reference.camera != now.camera:
            self._reference, self._stale_in_a_row, self.frozen = now, 0, False
            return True
        ratio, before = _share_of_due_change(self._reference, now), self._reference.eye
        stale = self.frozen and repeated or ratio is not None and ratio < _STALE_RATIO
        self._stale_in_a_row = self._stale_in_a_row + 1 if stale else 0
        far = self.frozen or _apart(before, now.eye, _FROZEN_OVER)
        self.frozen = self._stale_in_a_row > 1 and far
        if not stale and (ratio is not None or _apart(before, now.eye, _OUT_OF_VIEW)):
            self._reference = now
        return not (stale or repeated)


class ScanWatch:
    """Whether a scan repeats itself exactly as the robot moves."""

    def __init__(self) -> None:
        self._points, self._pose = np.zeros(0), Pose()
        self.frozen = False

    def is_new(self, points: Array, beams: int, pose: Pose) -> bool:
        """Take the next (N, 2) points. A few returns may be of the robot itself."""
        if len(points) > _SCAN_RETURNS * beams and np.array_equal(points, self._points):
            self.frozen |= _apart(self._pose, pose, _SCAN_FROZEN_OVER)
            return False
        self._points, self._pose, self.frozen = points, pose, False
        return True


def _share_of_due_change(before: _Picture, now: _Picture) -> float | None:
    """How much of the change that the move must cause has come. None if too little is due."""
    camera, valid = now.camera, before.depth > 0
    forward, left, up = (camera.rays() * before.depth)[:, valid]
    forward, left = before.eye.relative_to(now.eye).to_world(forward, left)
    cos, sin = math.cos(camera.pitch), math.sin(camera.pitch)
    due = np.maximum(cos * forward - sin * up, 1e-3)
    columns = np.round(camera.cx - camera.fx * left / due).astype(int)
    rows = np.round(camera.cy - camera.fy * (sin * forward + cos * up) / due).astype(int)
    inside = (columns > 0) & (columns < camera.width - 1) & (rows > 0) & (rows < camera.height - 1)
    pixels, due = (rows[inside], columns[inside]), due[inside]
    # A point falls between pixels, so it must differ from all those around it.
    nearest = ndimage.minimum_filter(np.where(valid, before.depth, np.inf), 3)[pixels]
    farthest = ndimage.maximum_filter(before.depth, 3)[pixels]
    old, new = before.depth[pixels], now.depth[pixels]
    telling = (np.maximum(nearest - due, due - farthest) > _TELLING_METRES) & (old > 0) & (new > 0)
    if telling.sum() < _TELLING_SHARE * valid.size:
        return None
    return float(np.quantile(np.abs(new - old)[telling] / np.abs(due - old)[telling], 0.75))


def _apart(a: Pose, b: Pose, least: tuple[float, float]) -> bool:
    x, y, yaw = b.relative_to(a)
    return math.hypot(x, y) > least[0] or abs(yaw) > least[1]


def _stride(width: int) -> int:
    return -(-width // _COLUMNS)


def _thinned(depth: Array) -> Array:
    stride = _stride(depth.shape[1])
    return np.nan_to_num(depth[::stride, ::stride], posinf=0.0, neginf=0.0)


def _thinned_camera(camera: Camera) -> Camera:
    """Without its offset, which belongs to the picture's pose."""
    return replace(camera.subsampled(_stride(camera.width)), offset=Pose())
