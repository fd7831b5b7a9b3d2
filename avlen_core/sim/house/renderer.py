"""RGB-D pictures of a house's solids, by ray casting."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from avlen_core.categories import WALL
from avlen_core.sim.house.ray_casting import (
    cast,
    shade,
    turn_rays,
)
from avlen_core.sim.house.solids import SolidArrays
from avlen_core.types import Array, Camera, Frame, Pose

_KEPT_PIXELS = 64 * 64**2
_rays = lru_cache(maxsize=64)(Camera.rays)


class LabelledFrame(NamedTuple):
    frame: Frame
    labels: Array
    """(H, W) index into LABELS."""
    owners: Array
    """(H, W) index of the landmark shown, or -1. Pieces of clutter come after the landmarks."""


class Renderer:
    def __init__(self, solids: SolidArrays, lamps: Array) -> None:
        self.solids = solids
        self.lamps = lamps
        # The last entry is for the pixels that hit nothing.
        self._labels = np.append(solids.label, np.uint8(WALL))
        self._owners = np.append(solids.owner, np.int32(-1))
        self._frames: dict[tuple[Pose, Camera], Frame] = {}

    def render(self, pose: Pose, camera: Camera) -> Frame:
        """On the grid a pose often comes again, so the latest frames are kept."""
        frame = self._frames.pop((pose, camera), None) or self._trace(pose, camera)[0]
        self._frames[pose, camera] = frame
        while len(self._frames) * frame.depth.size > _KEPT_PIXELS:
            del self._frames[next(iter(self._frames))]
        return Frame(frame.colour.copy(), frame.depth.copy())

    def render_labelled(self, pose: Pose, camera: Camera, shaded: bool = True) -> LabelledFrame:
        """Unless it is `shaded`, the colour is black, which halves the time."""
        frame, hit = self._trace(pose, camera, shaded)
        return LabelledFrame(frame, self._labels.take(hit), self._owners.take(hit))

    def _trace(self, pose: Pose, camera: Camera, shaded: bool = True) -> tuple[Frame, Array]:
        pose = pose.then(camera.offset)
        cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
        level, down = math.cos(camera.pitch), math.sin(camera.pitch)
        forward = np.array([cos * level, sin * level, -down])
        left, up = np.array([-sin, cos, 0]), np.array([cos * down, sin * down, level])
        projection = np.array(
            [camera.cx * forward - camera.fx * left, camera.cy * forward - camera.fy * up, forward],
            "f4",
        )
        eye = np.array([pose.x, pose.y, camera.mount_height], "f4")
        rays = turn_rays(_rays(camera), cos, sin)
        solids = self.solids
        depth, hit = cast(solids.shape, solids.extent, eye, projection, rays)
        if not shaded:
            return Frame(np.zeros((*depth.shape, 3), "u1"), depth), hit
        colour = shade(*solids[:5], solids.room, self.lamps, eye, rays, depth, hit)
        return Frame(colour, depth), hit
