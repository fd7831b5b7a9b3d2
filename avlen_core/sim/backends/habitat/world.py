"""Episodes under the benchmark's rules, in the user's own scenes."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

import numpy as np

from avlen_core.errors import UserError
from avlen_core.sim.backends.habitat.sight import HabitatSight, habitat
from avlen_core.sim.backends.habitat.sources import Sources, read_sources, sources_beside
from avlen_core.sim.backends.habitat.survey import Survey
from avlen_core.sim.backends.soundspaces2.acoustics import ENGINE, MeshAcoustics, Tracing
from avlen_core.sim.backends.workers.pool import Worker
from avlen_core.sim.episodes import MIN_START_METRES, Episode, sample_episode, sounds_of_split
from avlen_core.sim.scene import Scene
from avlen_core.sim.seeds import Stream, generator
from avlen_core.sim.sounds import SoundBank
from avlen_core.sim.world import Draw, World
from avlen_core.world_options import WorldOptions

EPISODES_IN_A_ROW = 10
_DRAWS_TO_TRY = 200
_GLB_HEADER = 12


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
        return Scene(survey.graph, survey.landmarks, survey.sight, acoustics, survey.walls)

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
        sight = HabitatSight(habitat(options.interpreter), str(path), options.scene_dataset)
        return Survey(sight, self._sources[path])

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
