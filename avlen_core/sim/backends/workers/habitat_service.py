"""habitat-sim 0.2.2 to 0.3.4, with one scene at a time. Axes are Habitat's."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import Any

import habitat_sim
import numpy as np

_KINDS = {
    "colour": habitat_sim.SensorType.COLOR,
    "depth": habitat_sim.SensorType.DEPTH,
    "semantic": habitat_sim.SensorType.SEMANTIC,
}
_FIRST_LENS = (64, 64, 90.0)
# An agent draws with all of its sensors at once, so each lens gets an agent while they last.
_AGENTS = 4
_WIDEST = 200
_MOST_KEPT_BYTES = 60_000_000
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))


class Service:
    def __init__(self) -> None:
        self._simulator: Any = None
        self._setup, self._kept_bytes = ("", False), 0

    def version(self) -> dict[str, Any]:
        return {"version": habitat_sim.__version__}

    def load(self, scene: str, dataset: str, semantic: bool = False) -> None:
        # Reconfiguring keeps every earlier scene's meshes, but on a CPU a new simulator of 0.3
        # takes many seconds to work out its lighting.
        same = (dataset, semantic) == self._setup
        if self._simulator is not None and (not same or self._kept_bytes > _MOST_KEPT_BYTES):
            self._simulator.close()
            self._simulator = None
        settings = habitat_sim.SimulatorConfiguration()
        settings.scene_id = scene
        if dataset:
            settings.scene_dataset_config_file = dataset
        # The first EGL device, be it a GPU or Mesa. The default, 0, needs CUDA.
        settings.gpu_device_id = -1
        kinds = ["colour", "depth", "semantic"] if semantic else ["colour", "depth"]
        agents = [habitat_sim.agent.AgentConfiguration() for _ in range(_AGENTS)]
        for agent in agents:
            agent.sensor_specifications = []
        agents[0].sensor_specifications = [_sensor(kind, _FIRST_LENS) for kind in kinds]
        configuration = habitat_sim.Configuration(settings, agents)
        if self._simulator is None:
            self._simulator, self._kept_bytes = habitat_sim.Simulator(configuration), 0
        else:
            self._simulator.reconfigure(configuration)
        self._agent_of, self._setup = {_FIRST_LENS: 0}, (dataset, semantic)
        small = scene.endswith(".glb") and not dataset
        self._kept_bytes += Path(scene).stat().st_size if small else _MOST_KEPT_BYTES + 1

    def render(
        self, position: list[float], rotation: list[float], width: int, height: int, hfov: float
    ) -> dict[str, Any]:
        """`rotation` is w, x, y, z."""
        lens = width, height, hfov
        if lens not in self._agent_of:
            self._agent_of[lens] = len(self._agent_of) % _AGENTS
            for kind in ("colour", "depth"):
                self._simulator.add_sensor(_sensor(kind, lens), self._agent_of[lens])
        state = habitat_sim.AgentState(np.array(position, "f4"), [*rotation[1:], rotation[0]])
        self._simulator.get_agent(self._agent_of[lens]).set_state(state)
        seen = self._simulator.get_sensor_observations(self._agent_of[lens])
        return {"colour": seen[f"colour{lens}"][..., :3], "depth": seen[f"depth{lens}"]}

    def navmesh(self, radius: float, height: float, climb: float) -> dict[str, Any]:
        """(T, 3, 3) triangles, on which a robot of this size has room."""
        bounds = self._simulator.get_active_scene_graph().get_root_node().compute_cumulative_bb()
        if not all(side <= _WIDEST for side in bounds.size()):
            raise ValueError(f"it spans over {_WIDEST} m: are its units metres?")
        settings = habitat_sim.NavMeshSettings()
        settings.set_defaults()
        settings.agent_radius, settings.agent_height = radius, height
        settings.agent_max_climb, settings.cell_height = climb, 0.05
        pathfinder = self._simulator.pathfinder
        found = self._simulator.recompute_navmesh(pathfinder, settings)
        corners = pathfinder.build_navmesh_vertices() if found else []
        return {"triangles": np.array([tuple(corner) for corner in corners]).reshape(-1, 3, 3)}

    def objects(self) -> dict[str, Any]:
        """The annotated objects' "names", and the (N, 8, 3) "corners" of their boxes."""
        found = getattr(self._simulator.semantic_scene, "objects", [])
        found = [item for item in found if item is not None and item.category is not None]
        # An OBB has the same interface in every release, and an AABB does not.
        corners = [
            [tuple(item.obb.center) + _turned(item.obb, corner) for corner in _CORNERS]
            for item in found
        ]
        return {
            "names": [item.category.name() for item in found],
            "corners": np.array(corners).reshape(-1, 8, 3),
        }

    def stage(self) -> dict[str, Any]:
        """The file of the scene's mesh, and which ways are up and ahead in it."""
        stage = self._simulator.get_stage_initialization_template()
        return {
            "file": getattr(stage, "render_asset_fullpath", "") or stage.render_asset_handle,
            "up": np.array(tuple(stage.orient_up)),
            "front": np.array(tuple(stage.orient_front)),
        }


def _turned(box: Any, corner: Any) -> Any:
    *axis, w = box.rotation
    offset = corner * tuple(box.sizes)
    return offset + 2 * np.cross(axis, np.cross(axis, offset) + w * offset)


def _sensor(kind: str, lens: tuple[int, int, float]) -> Any:
    spec = habitat_sim.CameraSensorSpec()
    spec.uuid, spec.sensor_type = f"{kind}{lens}", _KINDS[kind]
    spec.resolution, spec.hfov, spec.position = [lens[1], lens[0]], lens[2], [0.0, 0.0, 0.0]
    return spec
