"""The metric map: obstacles, seen floor and recognised things, in the frame of its poses.

A search gives it poses in the frame of the search's start.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from avlen_core.agent.mapping import map_kernels
from avlen_core.agent.mapping.depth_filter import denoised
from avlen_core.agent.mapping.map_kernels import (
    BUMPED,
    LAST_SEEN,
    PIXELS,
    SEEN_FROM,
    STRENGTH,
    VOTES,
    X0,
    Y1,
    row_at,
)
from avlen_core.agent.mapping.sparse_grid import SparseGrid
from avlen_core.agent.perception.sight import MAX_DEPTH, SIZE, View
from avlen_core.categories import DOORWAY, FLOOR, LANDMARKS, WALL
from avlen_core.floor_plans.plan import FREE, OCCUPIED, UNSEEN, FloorPlan
from avlen_core.types import Array, Camera, Pose

_MIN_SOLID_STRENGTH = 2
"""A single pixel may be noise."""
_BUMP_AHEAD_METRES = 0.5
_PIXELS_OF_A_SCORE = 19
"""A score that is set counts as this many pixels, as of a thing that was seen well."""


@lru_cache(maxsize=64)
def _optics(camera: Camera) -> Array:
    """As `clear_obstacles` takes them, for the sampled picture."""
    small = camera.resized(SIZE, SIZE)
    return np.array([small.fx, small.fy, small.cx, small.cy, small.mount_height, small.pitch])


class MetricMap:
    def __init__(self) -> None:
        self.obstacles = SparseGrid.empty(size=0.125, capacity=16_384, columns=SEEN_FROM + 1)
        self.seen = SparseGrid.empty(size=0.5, capacity=8_192, columns=1)
        """How well each place was seen: 1 from close by, 0 from the limit of depth."""
        self.things = SparseGrid.empty(size=0.25, capacity=4_096, columns=VOTES + len(LANDMARKS))
        self.sought: Array | None = None
        """In a search for a thing by its name: how well each row of `things` matches, 0 to 1."""
        self.known_walls = np.zeros((0, 2))
        """Points of a known map, where the camera has not been."""
        self.views = 0

    def add_view(self, view: View, pose: Pose, camera: Camera, off_grid: bool = False) -> None:
        """A robot that is `off_grid` needs the width of a passage, and not only which are open."""
        self.views += 1
        pose = pose.then(camera.offset)
        picture = denoised(view.picture, camera) if off_grid else view.picture
        _, depth, (forward, left, height) = picture
        x, y = pose.to_world(forward, left)
        eye, pixels = np.array(pose), (x, y, height, depth)
        map_kernels.clear_obstacles(
            self.obstacles, depth, eye, _optics(camera), MAX_DEPTH, off_grid
        )
        map_kernels.add_obstacles(self.obstacles, *pixels, view.labels, WALL, off_grid)
        map_kernels.add_seen(self.seen, *pixels, eye, MAX_DEPTH)
        map_kernels.add_things(
            self.things, *pixels, view.labels, (WALL, FLOOR), MAX_DEPTH, self.views
        )

    def rows_of(self, boxes: Array) -> Array:
        """The rows of `things` for (N, 4) boxes x0, y0, x1, y1, each of which is within a cell."""
        rows = map_kernels.rows_at(self.things, (boxes[:, :2] + boxes[:, 2:]).astype(float) / 2)
        new = self.things.values[rows, PIXELS] == 0
        self.things.values[rows[new], X0 : Y1 + 1] = boxes[new]
        return rows

    def set_objects(self, boxes: Array, scores: Array) -> None:
        """Put (N, OBJECTS) scores in place of the votes of these cells. Doorways keep theirs."""
        rows, values = self.rows_of(boxes), self.things.values
        doorway = values[rows, VOTES + DOORWAY] / (values[rows, PIXELS] + 1)
        shares = np.c_[scores, np.minimum(doorway, 1 - scores.sum(axis=1))]
        values[rows, X0 : Y1 + 1], values[rows, PIXELS] = boxes, _PIXELS_OF_A_SCORE
        values[rows, VOTES:] = shares * (_PIXELS_OF_A_SCORE + 1)

    def note_in_view(self, boxes: Array) -> None:
        self.things.values[self.rows_of(boxes), LAST_SEEN] = self.views

    def spread(self, boxes: Array, scores: Array) -> Array:
        """A score for every row that `things` can have, from those of some cells."""
        spread = np.zeros(len(self.things.values), "f4")
        spread[self.rows_of(boxes)] = scores
        return spread

    def add_bump(self, pose: Pose) -> None:
        """Mark the way ahead as closed by something that the camera did not show."""
        row = row_at(self.obstacles, *pose.to_world(_BUMP_AHEAD_METRES, 0.0), True)
        self.obstacles.values[row, STRENGTH] = BUMPED

    def seen_at(self, points: Array) -> Array:
        """How well each of (N, 2) points was seen."""
        return map_kernels.values_at(self.seen, np.ascontiguousarray(points, float))

    @property
    def solid(self) -> Array:
        """For each row of `obstacles`, whether it is to be believed."""
        return self.obstacles.rows[:, STRENGTH] >= _MIN_SOLID_STRENGTH

    @property
    def obstacle_points(self) -> Array:
        """(rows of `obstacles`, 2). On the grid they are the cells' centres."""
        return map_kernels.obstacle_points(self.obstacles)

    @property
    def solid_points(self) -> Array:
        """(N, 2) the obstacles that are to be believed, and the known walls."""
        return np.r_[self.obstacle_points[self.solid], self.known_walls]

    def floor_plan(self) -> FloorPlan:
        size, solid = self.obstacles.size, self.solid
        walls = self.obstacles.keys[: len(solid)][solid]
        half = round(self.seen.size / size / 2)
        patch = np.mgrid[-half:half, -half:half].reshape(2, -1).T
        floor = ((self.seen.centres / size).round().astype(int)[:, None] + patch).reshape(-1, 2)
        everything = np.r_[walls, floor, [[0, 0]]]
        corner = everything.min(axis=0)
        cells = np.full(np.ptp(everything, axis=0)[::-1] + 1, UNSEEN, "i1")
        for keys, value in ((floor, FREE), (walls, OCCUPIED)):
            cells[tuple((keys - corner).T[::-1])] = value
        return FloorPlan(cells, size, Pose(*((corner - 0.5) * size).tolist()))

    def thing_scores(self) -> Array:
        """(rows of `things`, landmarks) confidence from 0 to 1, which grows with pixels seen."""
        rows = self.things.rows
        return rows[:, VOTES:] / (rows[:, PIXELS, None] + 1)
