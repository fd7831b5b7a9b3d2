"""What habitat-sim can tell of a scene: a floor's graph, the objects on it, and its mesh."""

from __future__ import annotations

import math
from functools import cached_property
from pathlib import Path

import numpy as np

from avlen_core.categories import UNKNOWN, category_of_label
from avlen_core.errors import UserError
from avlen_core.sim.backends.axes import from_habitat
from avlen_core.sim.backends.habitat.floors import lay_floor, main_floor_height
from avlen_core.sim.backends.habitat.sight import HabitatSight
from avlen_core.sim.backends.habitat.sources import Sources, boxed
from avlen_core.sim.backends.meshes import Mesh, named_after, read_mesh
from avlen_core.sim.cross_sections import CrossSections
from avlen_core.sim.graph import ROBOT_RADIUS
from avlen_core.sim.scene import REACH, Landmark
from avlen_core.types import Array, Camera, Pose

_ROBOT = {"radius": ROBOT_RADIUS, "height": 1.4, "climb": 0.1}
_NAVMESH_FLOATS = 0.05
_HEIGHTS_OF_THIS_FLOOR = (-0.3, 2.3)
ORIENTATION_HINT = "If it lies on its side or is not in metres, a stage_config.json can say so"


class Survey:
    """Sets the sight's `floor`. Heights here are above that."""

    def __init__(self, sight: HabitatSight, given: Sources, name: Path) -> None:
        self.sight = sight
        navmesh, floor = from_habitat(sight.call("navmesh", **_ROBOT)["triangles"]), None
        if len(navmesh):
            asked = given.floor
            sight.floor = main_floor_height(navmesh) if asked is None else asked + _NAVMESH_FLOATS
            floor = lay_floor(navmesh, sight.floor, given.node)
        if floor is None:
            where = "" if given.floor is None else f" at a height of {given.floor:g} m"
            raise UserError(f"{name} has no floor to walk on{where}. {ORIENTATION_HINT}")
        self.graph, self.walls = floor
        sight.floor += self._ground()
        self._annotations = self._annotated()
        found = given.landmarks or self._sounding_objects()
        self.landmarks = tuple(map(self._with_view_points, found)) or self._bare_places()

    @cached_property
    def mesh(self) -> Mesh:
        stage = self.sight.call("stage")
        triangles, surfaces = read_mesh(Path(stage["file"]))
        up, front = (stage[name] / np.linalg.norm(stage[name]) for name in ("up", "front"))
        upright = triangles @ np.c_[front, np.cross(up, front), up] - (0, 0, self.sight.floor)
        return named_after(Mesh(upright.astype("f4"), surfaces), self._annotations)

    @cached_property
    def sections(self) -> CrossSections:
        return CrossSections(self.mesh.triangles)

    def _ground(self) -> float:
        """How far the real floor is above the navmesh, which only comes near it."""
        down, points = Camera(pitch=math.pi / 2), self.graph.points
        frames = (self.sight.render(Pose(x, y), down) for x, y in points[:: len(points) // 9 + 1])
        depths = [depth for frame in frames if (depth := frame.depth[32, 32]) > 0]
        return down.mount_height - float(np.median(depths)) if depths else 0.0

    def _annotated(self) -> list[Landmark]:
        """Each has the scene's own label in place of a category."""
        found = self.sight.call("objects")
        if found["names"] and not np.ptp(found["corners"], axis=1).any():
            # HM3D's boxes come from its semantic mesh, which would slow every picture.
            self.sight.reload(semantic=True)
            found = self.sight.call("objects")
            self.sight.reload(semantic=False)
        corners = from_habitat(found["corners"]) - (0, 0, self.sight.floor)
        return [
            boxed(name, box.mean(axis=0), np.ptp(box, axis=0))
            for name, box in zip(found["names"], corners, strict=True)
            if np.isfinite(box).all() and np.ptp(box, axis=0).any()
        ]

    def _sounding_objects(self) -> list[Landmark]:
        low, high = _HEIGHTS_OF_THIS_FLOOR
        return [
            item._replace(category=category)
            for item in self._annotations
            if (category := category_of_label(item.category)) and low < item.position[2] < high
        ]

    def _with_view_points(self, landmark: Landmark) -> Landmark:
        points, box = self.graph.points, landmark.footprint
        near = np.linalg.norm(points - points.clip(box[:2], box[2:]), axis=1) <= REACH
        nodes = [node for node in np.flatnonzero(near) if self._sees(points[node], landmark)]
        return landmark._replace(view_points=np.array(nodes, int))

    def _sees(self, point: Array, landmark: Landmark) -> bool:
        """Whether no wall is in between: the camera sees some of the box, or past its centre."""
        eye = np.array([*point, Camera.mount_height])
        dx, dy, dz = offset = landmark.position - eye
        pose = Pose(point[0], point[1], math.atan2(dy, dx))
        camera = Camera(pitch=math.atan2(-dz, math.hypot(dx, dy)))
        depth = self.sight.render(pose, camera).depth
        forward, left, up = camera.rays() * depth
        seen = np.stack([*pose.to_world(forward, left), up + eye[2]], axis=-1)[depth > 0]
        unblocked = not 0 < depth[32, 32] < np.linalg.norm(offset)
        return bool(unblocked or landmark.holds(seen, 0.02).any())

    def _bare_places(self) -> tuple[Landmark, ...]:
        """With no object to make a sound, it comes from 1 m above any node."""
        return tuple(
            boxed(UNKNOWN, np.array([*point, 1.0]), np.zeros(3))._replace(
                view_points=np.append(around[around >= 0], node)
            )
            for node, (point, around) in enumerate(
                zip(self.graph.points, self.graph.neighbours, strict=True)
            )
        )
