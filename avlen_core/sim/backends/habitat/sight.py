"""Pictures from habitat-sim."""

from __future__ import annotations

import math
import sys
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any

from avlen_core.errors import UserError
from avlen_core.sim.backends.axes import habitat_quaternion, to_habitat
from avlen_core.sim.backends.habitat.export import write_glb
from avlen_core.sim.backends.workers.pool import Program, Worker, borrow
from avlen_core.sim.house.renderer import Renderer
from avlen_core.types import Camera, Frame, Pose
from avlen_core.world_options import HABITAT_PYTHON

_ADVICE = (
    "Install it with `conda create -n habitat -c conda-forge -c aihabitat python=3.9 habitat-sim "
    f"headless`, and name that environment's python in --habitat-python or {HABITAT_PYTHON}"
)


def habitat(python: str) -> Program:
    return Program("habitat-sim", python or sys.executable, "habitat_service", _ADVICE)


class HabitatSight:
    """The scene is loaded on first use. `floor` is the height in it that is z = 0."""

    def __init__(self, program: Program, scene: str, dataset: str = "", floor: float = 0.0) -> None:
        self._program, self.scene, self._dataset, self.floor = program, scene, dataset, floor

    def render(self, pose: Pose, camera: Camera) -> Frame:
        centre = (camera.width - 1) / 2, (camera.height - 1) / 2
        if (
            not math.isclose(camera.fx, camera.fy)
            or math.dist(centre, (camera.cx, camera.cy)) > 0.01
        ):
            raise UserError("habitat-sim's cameras have square pixels and a centred axis")
        pose = pose.then(camera.offset)
        seen = self.call(
            "render",
            position=to_habitat([pose.x, pose.y, self.floor + camera.mount_height]).tolist(),
            rotation=habitat_quaternion(pose.yaw, camera.pitch),
            width=camera.width,
            height=camera.height,
            hfov=round(math.degrees(2 * math.atan(camera.width / 2 / camera.fx)), 6),
        )
        return Frame(seen["colour"], seen["depth"])

    def call(self, call: str, **arguments: Any) -> dict[str, Any]:
        return self._worker.call(self.scene, call, **arguments)

    def reload(self, semantic: bool) -> None:
        self.call("load", scene=self.scene, dataset=self._dataset, semantic=semantic)

    @cached_property
    def _worker(self) -> Worker:
        worker = borrow(self._program, self)
        self._load(worker)
        return worker

    def _load(self, worker: Worker) -> None:
        worker.call(self.scene, "load", scene=self.scene, dataset=self._dataset)


class ExportedSight(HabitatSight):
    """Of a generated house."""

    def __init__(self, program: Program, house: Renderer) -> None:
        super().__init__(program, "a generated house")
        self._house = house

    def _load(self, worker: Worker) -> None:
        with tempfile.TemporaryDirectory() as folder:
            write_glb(self._house, path := Path(folder, "house.glb"))
            worker.call(self.scene, "load", scene=str(path), dataset="")
