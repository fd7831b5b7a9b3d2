"""Which pictures are worth the detector's time."""

from __future__ import annotations

import math
from collections import deque

import numpy as np

from avlen_core.agent.mapping import map_kernels
from avlen_core.agent.mapping.sparse_grid import SparseGrid
from avlen_core.agent.mapping.thing_evidence import RANGE, Viewpoint
from avlen_core.agent.perception.detector.surfaces import is_floor, is_valid
from avlen_core.types import Array, Pose

# Lengths are in metres.
_CEILING = 2.1
_CELL, _CAPACITY = 0.5, 4_096
_CLOSER = 0.55
"""A place is new again from this share of the distance at which it was last looked at."""
_NEAREST = 2.5
"""From closer than this, a look shows no more."""
_LEAST_NEW_PIXELS = 30
_LEAST_NEW_SHARE = 0.25
_EDGE = 30
"""A step in a channel of colour, from which a wall is not bare."""
_SAME_PLACE, _SAME_HEADING = 0.7, math.radians(25)
_POSES_KEPT = 256
_STALE_AFTER = 30
"""Pictures without a key frame, after which the room may have changed."""


class KeyFrames:
    def __init__(self) -> None:
        self._looked = SparseGrid.empty(_CELL, _CAPACITY, 1)
        """How near the closest key frame was to each place, as 1 / metres."""
        self._poses: deque[Pose] = deque(maxlen=_POSES_KEPT)
        self._passed = 0

    def takes(self, viewpoint: Viewpoint, walls: Array, in_doubt: bool) -> bool:
        """Whether this is a key frame. If so, it counts as looked at.

        It is one if it shows enough that is new, or from a new pose a thing that is `in_doubt`.
        """
        depth, shown = viewpoint.picture.depth, _worth_a_look(viewpoint, walls)
        rows = map_kernels.rows_at(self._looked, viewpoint.points()[:2, shown].T.astype(float))
        nearness = 1 / np.maximum(depth[shown], _NEAREST)
        new = (self._looked.values[rows, 0] < _CLOSER * nearness).sum()
        novel = new >= max(_LEAST_NEW_PIXELS, _LEAST_NEW_SHARE * len(rows))
        self._passed += 1
        stale = self._passed > _STALE_AFTER and len(rows) >= _LEAST_NEW_PIXELS
        if not (novel or stale or (in_doubt and self._has_moved(viewpoint.pose))):
            return False
        np.maximum.at(self._looked.values[:, 0], rows, nearness)
        self._poses.append(viewpoint.pose)
        self._passed = 0
        return True

    def _has_moved(self, pose: Pose) -> bool:
        moves = (pose.relative_to(earlier) for earlier in self._poses)
        return all(
            math.hypot(x, y) > _SAME_PLACE or abs(yaw) > _SAME_HEADING for x, y, yaw in moves
        )


def _worth_a_look(viewpoint: Viewpoint, walls: Array) -> Array:
    """(64, 64) all but floor, ceiling and bare wall."""
    picture = viewpoint.picture
    steps = np.abs(np.diff(picture.colour.astype("i2"), axis=0, prepend=picture.colour[:1]))
    marked = (steps.max(axis=2) > _EDGE) & np.roll(walls, 1, axis=0)
    near = is_valid(picture) & (picture.depth < RANGE) & (picture.points[2] < _CEILING)
    return near & ~is_floor(picture) & (~walls | marked)
