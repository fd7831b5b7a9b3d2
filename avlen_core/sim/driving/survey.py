"""The map that a robot would have of a simulated building."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from scipy import ndimage

from avlen_core.floor_plans.nav2_map import read_floor_plan
from avlen_core.floor_plans.plan import FREE, OCCUPIED, UNSEEN, FloorPlan
from avlen_core.sim.driving.robot import SCAN_HEIGHT
from avlen_core.sim.scene import Scene
from avlen_core.types import Pose

_RESOLUTION = 0.05
_THICKNESS = np.array([-0.016, -0.016, 0.016, 0.016])


def known_plan(scene: Scene, map_file: str = "") -> FloorPlan:
    """In the scene's frame. A building that was raised from a `map_file` has that very map.

    A generated house has its walls alone. A mesh has all that the robot's scanner would meet.
    """
    if map_file:
        plan = read_floor_plan(Path(map_file))
        return plan._replace(origin=plan.origin._replace(yaw=0.0))
    walls = scene.walls
    if scene.sections:
        # A surface has no thickness, and must not be rounded away.
        walls = scene.sections.between(SCAN_HEIGHT, SCAN_HEIGHT) + _THICKNESS
    corner = walls[:, :2].min(axis=0) - 2 * _RESOLUTION
    boxes = np.round((walls - np.tile(corner, 2)) / _RESOLUTION).astype(int)
    cells = np.full(boxes[:, :1:-1].max(axis=0) + 2, UNSEEN, "i1")
    for x0, y0, x1, y1 in boxes:
        cells[y0:y1, x0:x1] = OCCUPIED
    parts = ndimage.label(cells == UNSEEN)[0]
    x, y = ((scene.graph.points[0] - corner) / _RESOLUTION).astype(int)
    cells[parts == parts[y, x]] = FREE
    return FloorPlan(cells, _RESOLUTION, Pose(*corner.tolist()))
