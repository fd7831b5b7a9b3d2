"""What a picture of a scene truly shows, by the boxes of the scene's landmarks."""

from __future__ import annotations

import math

import numpy as np

from avlen_core.categories import FLOOR, LABELS, LANDMARKS
from avlen_core.sim.scene import Landmark, Scene
from avlen_core.types import Array, Camera, Pose

_MARGIN = 0.05


def true_labels(scene: Scene, pose: Pose, camera: Camera, depth: Array) -> Array:
    """(H, W) indices into LABELS. What lies in no landmark's box is FLOOR, the background."""
    valid = np.isfinite(depth) & (depth > 0)
    forward, left, up = camera.rays() * np.where(valid, depth, 0)
    points = np.stack([*pose.then(camera.offset).to_world(forward, left), up], axis=-1)
    points[..., 2] += camera.mount_height
    labels = np.full(depth.shape, FLOOR, "u2")
    # The smallest comes last, so that a laptop is not lost in its table's box.
    for landmark in sorted(scene.landmarks, key=_volume, reverse=True):
        if landmark.category in LANDMARKS:
            labels[valid & landmark.holds(points, _MARGIN)] = LABELS.index(landmark.category)
    return labels


def _volume(landmark: Landmark) -> float:
    x0, y0, x1, y1 = landmark.footprint
    return math.prod((x1 - x0, y1 - y0, landmark.height))
