"""What picks a simulated world: the same names as flags, launch arguments and ROS parameters."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from avlen_core.choices import PACES, PLANNERS
from avlen_core.errors import UserError, unknown_name
from avlen_core.seams import WORLD, is_factory

__all__ = ["ACOUSTICS", "BACKENDS", "HABITAT_PYTHON", "RAYS", "MotionOptions", "WorldOptions"]

BACKENDS = ("builtin", "habitat", "soundspaces1")
ACOUSTICS = ("builtin", "soundspaces2", "soundspaces1")
RAYS = (50, 100_000)
NOISE_FLOORS = (-120.0, -10.0)
SOUND_SECONDS = (1, 500)
HABITAT_PYTHON = "AVLEN_HABITAT_PYTHON"

Options = TypeVar("Options", bound="WorldOptions")

# For each source of scenes: what it is called, then its back ends and its acoustics, default first.
_OFFERS = {
    "": ("generated houses", ("builtin", "habitat"), ("builtin", "soundspaces2")),
    "map": ("a map", ("builtin",), ("builtin",)),
    "scene": ("a scene", ("habitat",), ("soundspaces2",)),
    "data": ("SoundSpaces data", ("soundspaces1", "habitat"), ("soundspaces1", "soundspaces2")),
}


def check_sound(noise_floor: float | None, sound_seconds: int | None) -> None:
    for name, value, (low, high) in (
        ("noise_floor", noise_floor, NOISE_FLOORS),
        ("sound_seconds", sound_seconds, SOUND_SECONDS),
    ):
        if value is not None and not low <= value <= high:
            raise UserError(f"{name} must be from {low:g} to {high:g}, not {value:g}")


def option(default: Any, description: str, metavar: str | None = None) -> Any:
    return field(default=default, metadata={"description": description, "metavar": metavar})


def _paths_as_text(options: Any) -> None:
    for item in fields(options):
        if isinstance(value := getattr(options, item.name), Path):
            object.__setattr__(options, item.name, str(value))


@dataclass(frozen=True, kw_only=True)
class WorldOptions:
    """With no `map`, `scene` or `data`, the houses are generated. Empty text is the default."""

    backend: str = option(
        "",
        f"What makes the pictures: {', '.join(BACKENDS)}. Or your own world's module:factory",
        "NAME",
    )
    acoustics: str = option("", f"What makes the sound: {', '.join(ACOUSTICS)}", "NAME")
    map: str = option("", "A Nav2 map's YAML file, to furnish and search in", "FILE")
    scene: str = option("", "A scene for habitat-sim, or a folder of GLB files", "PATH")
    scene_dataset: str = option("", "The scene's scene_dataset_config.json, if it has one", "FILE")
    sources: str = option("", "Where the scene's sounds are, if not in SCENE.sources.yaml", "FILE")
    data: str = option("", "A folder of SoundSpaces 1.0 data, with its episodes", "DIR")
    habitat_python: str = option(
        "", f"The Python that has habitat-sim, if not ${HABITAT_PYTHON}", "FILE"
    )
    materials: str = option("", "For soundspaces2: a JSON database of materials", "FILE")
    response_cache: str = option("", "For soundspaces2: a folder to keep responses in", "DIR")
    rays: int = option(500, "For soundspaces2: rays for each response", "N")

    def __post_init__(self) -> None:
        _paths_as_text(self)
        if is_factory(self.backend):
            # The other options mean what that world makes of them.
            return
        if len(given := [_OFFERS[name][0] for name in self._places]) > 1:
            raise UserError(f"give {given[0]} or {given[1]}, not both")
        place, backends, acoustics = self._offer
        for name, known, offered in (
            ("backend", BACKENDS, backends),
            ("acoustics", ACOUSTICS, acoustics),
        ):
            if (value := getattr(self, name)) and value not in known:
                raise unknown_name(name, value, known)
            if value and value not in offered:
                raise UserError(f"for {place}, {name} is {' or '.join(offered)}, not {value}")
        if not RAYS[0] <= self.rays <= RAYS[1]:
            raise UserError(f"rays must be from {RAYS[0]} to {RAYS[1]}, not {self.rays}")
        traced = self.sound == "soundspaces2"
        for name, stated, used, need in (
            ("scene_dataset", self.scene_dataset, self.scene, "a scene"),
            ("sources", self.sources, self.scene, "a scene"),
            ("materials", self.materials, traced, "the acoustics soundspaces2"),
            ("response_cache", self.response_cache, traced, "the acoustics soundspaces2"),
            ("rays", self.rays != WorldOptions.rays, traced, "the acoustics soundspaces2"),
        ):
            if stated and not used:
                raise UserError(f"{name} needs {need}")

    @property
    def world_name(self) -> str:
        """Of the seam WORLD."""
        return self.backend if is_factory(self.backend) else next(iter(self._places), WORLD.default)

    @property
    def renderer(self) -> str:
        return self.backend or self._offer[1][0]

    @property
    def sight(self) -> str:
        """An older name of `renderer`. It is not the agent's sight."""
        return self.renderer

    @property
    def sound(self) -> str:
        return self.acoustics or self._offer[2][0]

    @property
    def built_in(self) -> bool:
        return self.renderer == self.sound == "builtin"

    @property
    def real_pictures(self) -> bool:
        """Whether its things are other than the generated furniture that the segmenter knows."""
        return self.world_name in ("scene", "data")

    @property
    def real_sounds(self) -> bool:
        """Whether it brings recordings of its own."""
        return self.world_name == "data"

    @property
    def interpreter(self) -> str:
        """For habitat-sim. Empty if none is named."""
        named = self.habitat_python or os.environ.get(HABITAT_PYTHON, "")
        return named and str(Path(named).expanduser())

    def world_values(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(WorldOptions)}

    def with_full_paths(self: Options) -> Options:
        """A bare name stays as it is: that of a program on the PATH, or of a dataset's scene."""
        paths: dict[str, Any] = {}
        for item in fields(WorldOptions):
            text = getattr(self, item.name)
            if text and item.metadata["metavar"] in ("PATH", "FILE", "DIR"):
                path = Path(text).expanduser()
                named = item.name == "habitat_python" or item.name == "scene" and self.scene_dataset
                if not named or path.name != text or path.exists():
                    paths[item.name] = str(path.absolute())
        return replace(self, **paths)

    @property
    def _offer(self) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
        return _OFFERS[next(iter(self._places), "")]

    @property
    def _places(self) -> list[str]:
        return [name for name in _OFFERS if name and getattr(self, name)]


@dataclass(frozen=True, kw_only=True)
class MotionOptions:
    """How the simulated robot moves."""

    motion: str = option(
        "grid", "grid, or continuous: on wheels, with a real robot's faults", "NAME"
    )
    sound_lasts: str = option(
        "seconds", "For continuous: its length is in seconds or steps", "UNIT"
    )
    config: str = option("", "For continuous: a robot's YAML file, to simulate that robot", "FILE")
    pace: str = option("", "For continuous: steps, or smooth. By default the config's", "NAME")
    known_map: bool = option(False, "For continuous: the agent has the building's walls")
    planner: str = option(
        "", "For the smooth pace: recovery, or explore. By default the config's", "NAME"
    )

    def __post_init__(self) -> None:
        _paths_as_text(self)

    @property
    def continuous(self) -> bool:
        return self.motion == "continuous"

    def check_motion(self, world: WorldOptions) -> None:
        for name, known in (
            ("motion", ("grid", "continuous")),
            ("sound_lasts", ("seconds", "steps")),
        ):
            if getattr(self, name) not in known:
                raise unknown_name(name, getattr(self, name), known)
        for name, choices in (("pace", PACES), ("planner", PLANNERS)):
            if getattr(self, name) not in ("", *choices):
                raise unknown_name(name, getattr(self, name), choices)
        for name, stated in (
            ("a robot's config", self.config),
            ("a pace", self.pace),
            ("a planner", self.planner),
            ("a known map", self.known_map),
        ):
            if stated and not self.continuous:
                raise UserError(f"{name} needs the motion continuous")
        if self.continuous and world.renderer != "builtin" and world.world_name != "scene":
            raise UserError("continuous motion needs the built-in back end, or a scene")
        if self.config and world.sound == "soundspaces2":
            from avlen_core.robot.config import RobotConfig

            ears = RobotConfig.read(self.config).layout().ears
            if ears.spacing or ears.positions:
                raise UserError(
                    f"SoundSpaces 2.0 simulates only a head: in {self.config}, set "
                    'microphone_spacing to 0 and microphone_array to ""'
                )
