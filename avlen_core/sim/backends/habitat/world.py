"""Episodes under the benchmark's rules, in the user's own scenes."""

from __future__ import annotations

import logging
import shutil
import tempfile
import weakref
from functools import lru_cache
from pathlib import Path

import numpy as np

from avlen_core.errors import UserError
from avlen_core.sim.backends.habitat.orientation import upright_scene
from avlen_core.sim.backends.habitat.sight import HabitatSight, habitat
from avlen_core.sim.backends.habitat.sources import Sources, read_sources, sources_beside
from avlen_core.sim.backends.habitat.survey import ORIENTATION_HINT, Survey
from avlen_core.sim.backends.soundspaces2.acoustics import ENGINE, MeshAcoustics, Tracing
from avlen_core.sim.backends.workers.pool import Worker
from avlen_core.sim.episodes import MIN_START_METRES, Episode, sample_episode, sounds_of_split
from avlen_core.sim.scene import Scene
from avlen_core.sim.seeds import Stream, generator
from avlen_core.sim.sounds import SoundBank
from avlen_core.sim.world import Draw, World
from avlen_core.terminal import printable
from avlen_core.world_options import WorldOptions

EPISODES_IN_A_ROW = 10
_DRAWS_TO_TRY = 200
_GLB_HEADER = 12
_log = logging.getLogger(__name__)


class HabitatScenes(World):
    """A run plays EPISODES_IN_A_ROW in each scene in turn, as loading one takes a while."""

    episodes_a_visit = 8

    def __init__(self, options: WorldOptions) -> None:
        self._options = options = options.with_full_paths()
        self._tracing = Tracing.of(options)
        if options.scene_dataset and not Path(options.scene_dataset).is_file():
            raise UserError(f"{options.scene_dataset}: no such scene dataset")
        self.scenes = _scenes(Path(options.scene))
        if options.sources and len(self.scenes) > 1:
            raise UserError(f"{options.sources} is for one scene: put a file beside each")
        self._sources = {scene: self._given(scene) for scene in self.scenes}
        self._stages: dict[Path, Path] = {}
        self.up_axes: dict[Path, str] = {}
        """Of each bare mesh that has been surveyed, by its shape."""
        self.survey = lru_cache(1)(self._survey)

    def episode(
        self, split: str, seed: int, index: int, sounds: SoundBank | None, stream: Stream
    ) -> Episode:
        order = generator(stream, seed).permutation(len(self.scenes))
        path = self.scenes[order[index // EPISODES_IN_A_ROW % len(order)]]
        return self._sampled(path, split, sounds, generator(stream, seed, index))

    def check_playable(self, path: Path) -> None:
        self._sampled(path, "heard", None, np.random.default_rng(0))

    def versions(self) -> dict[str, str]:
        """Of the two simulators. Raises if either is not installed."""
        programs = habitat(self._options.interpreter), ENGINE
        return {x.name: Worker(x).call(x.name, "version")["version"] for x in programs}

    def visit(self, rng: np.random.Generator) -> Draw:
        path = self.scenes[rng.integers(len(self.scenes))]
        return lambda sounds, *kinds: sample_episode(self.scene(path), sounds, rng, *kinds)

    def scene(self, path: Path) -> Scene:
        survey = self.survey(path)
        acoustics = MeshAcoustics(path, survey.mesh, survey.landmarks, self._tracing)
        parts = survey.graph, survey.landmarks, survey.sight, acoustics, survey.walls
        return Scene(*parts, sections=survey.sections)

    def _sampled(
        self, path: Path, split: str, sounds: SoundBank | None, rng: np.random.Generator
    ) -> Episode:
        scene, sounds = self.scene(path), sounds or sounds_of_split(split)
        for _ in range(_DRAWS_TO_TRY):
            if episode := sample_episode(scene, sounds, rng, split == "distractor"):
                return episode
        kinds = "two kinds of source" if split == "distractor" else "a source"
        raise UserError(
            f"{path} needs {kinds} that a node sees from within 1 m, and a start "
            f"{MIN_START_METRES} m of path away: `avlen check --plan` shows what it has"
        )

    def _survey(self, path: Path) -> Survey:
        options = self._options
        _check_whole(path)
        stage = path if options.scene_dataset else self._stage(path)
        sight = HabitatSight(habitat(options.interpreter), str(stage), options.scene_dataset)
        return Survey(sight, self._sources[path], path)

    def _stage(self, path: Path) -> Path:
        """A stage config beside a glTF file says which way is up. Failing that, its shape does."""
        if path.suffix.lower() not in (".glb", ".gltf"):
            return path
        if (beside := path.with_suffix(".stage_config.json")).is_file():
            return beside
        if path not in self._stages:
            folder = tempfile.mkdtemp(prefix="avlen_stage_")
            weakref.finalize(self, shutil.rmtree, folder)
            self._stages[path], self.up_axes[path] = upright_scene(path, Path(folder))
            if not self.up_axes[path]:
                _log.warning("%s is taken to be Z-up. %s.", printable(str(path)), ORIENTATION_HINT)
        return self._stages[path]

    def _given(self, scene: Path) -> Sources:
        path = Path(self._options.sources) if self._options.sources else sources_beside(scene)
        return read_sources(path) if self._options.sources or path.exists() else Sources()


def _check_whole(path: Path) -> None:
    """habitat-sim takes a minute to give up on a GLB that is cut short."""
    if path.suffix.lower() == ".glb" and path.is_file():
        with path.open("rb") as file:
            head = file.read(_GLB_HEADER)
        whole = max(int.from_bytes(head[8:], "little"), _GLB_HEADER) <= path.stat().st_size
        if not (head.startswith(b"glTF") and whole):
            raise UserError(f"{path} is not a GLB file, or is cut short")


def _scenes(path: Path) -> list[Path]:
    if path.is_dir():
        found = [x for x in sorted(path.rglob("[!.]*.glb")) if not x.name.endswith(".semantic.glb")]
        if not found:
            raise UserError(f"{path} holds no GLB file")
        return found
    # What is not absolute by now is the name of a scene in the dataset.
    if path.is_absolute() and not path.is_file():
        raise UserError(f"{path}: no such scene")
    return [path]
