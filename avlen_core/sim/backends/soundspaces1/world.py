"""The paper's episodes, under the paper's rules."""

from __future__ import annotations

import math
from functools import cache, lru_cache
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from avlen_core.categories import SOUNDSPACES_CATEGORIES, nearest_category
from avlen_core.errors import UserError
from avlen_core.sim.backends.axes import from_z_up
from avlen_core.sim.backends.habitat.sight import HabitatSight, habitat
from avlen_core.sim.backends.meshes import Mesh, read_mesh
from avlen_core.sim.backends.soundspaces1.layout import Layout, present
from avlen_core.sim.backends.soundspaces1.listing import Entry, episode_files, read_entries
from avlen_core.sim.backends.soundspaces1.scan import EAR_HEIGHT, Component, Scan
from avlen_core.sim.backends.soundspaces1.stored import (
    CAMERA,
    Observations,
    StoredAcoustics,
    StoredSight,
    read_sound,
)
from avlen_core.sim.backends.soundspaces2.acoustics import MeshAcoustics, Tracing
from avlen_core.sim.conditions import Conditions
from avlen_core.sim.episodes import Episode
from avlen_core.sim.graph import Paths, State
from avlen_core.sim.scene import Acoustics, Landmark, Point, Scene, Sight
from avlen_core.sim.seeds import Stream, generator
from avlen_core.sim.sounds import SoundBank
from avlen_core.sim.soundscape import Source
from avlen_core.sim.world import Draw, World
from avlen_core.types import SAMPLE_RATE, Array, Camera, Frame, Pose
from avlen_core.world_options import WorldOptions

_CONDITIONS = Conditions(camera=CAMERA, noise_floor_db=-math.inf, full_scale=math.inf)
_SPLIT_OF_STREAM = {Stream.TRAIN: "train", Stream.VALIDATION: "val", Stream.TEST: "test"}


class SoundSpaces(World):
    """Files are read as episodes need them, and let go when no episode does."""

    episodes_a_visit = 16

    def __init__(self, options: WorldOptions) -> None:
        self.layout, self.options = Layout(Path(options.data).expanduser()), options
        self._tracing = Tracing.of(options)
        self.scan = cache(lambda name: Scan(self.layout, name))
        self._files = cache(lambda split: episode_files(self.layout, split))
        self._entries = lru_cache(4)(read_entries)
        self._listed = cache(self._list)
        self._mesh = lru_cache(2)(lambda scan: read_mesh(present(self.layout.mesh(scan))))
        self._eyes: WeakValueDictionary[str, Observations | HabitatSight] = WeakValueDictionary()
        self._eyes_of = lru_cache(4)(self._open_eyes)

    def count(self, split: str, stream: Stream) -> int:
        return len(self._listed(_folder(split == "distractor", stream)))

    def episode(
        self, split: str, seed: int, index: int, sounds: SoundBank | None, stream: Stream
    ) -> Episode:
        """The seed shuffles the split's episodes. After the last they begin again."""
        if sounds:
            raise UserError(
                "SoundSpaces' episodes name their own sounds, so no others can be given"
            )
        entries = self._listed(_folder(split == "distractor", stream))
        entry = entries[generator(stream, seed).permutation(len(entries))[index % len(entries)]]
        return self.build(entry, generator(stream, seed, index), heard=split == "heard")

    def visit(self, rng: np.random.Generator) -> Draw:
        lot = rng.random()

        def draw(_: SoundBank, distractor: bool, unknown: bool) -> Episode:
            entries = self._shard(_folder(distractor, Stream.TRAIN), lot)
            return self.build(entries[rng.integers(len(entries))], rng)

        return draw

    def training_sounds(self) -> SoundBank:
        return _TrainingSounds(self.layout)

    @property
    def has_distractors(self) -> bool:
        return self.layout.index("train_distractor").exists()

    def build(self, entry: Entry, rng: np.random.Generator, heard: bool = False) -> Episode:
        scan = self.scan(entry.scan)
        part, start, numbers, view_points = placed(entry, scan)
        places = [_above(scan, number, part) for number in numbers]
        x, y, _ = places[0]
        goal = Landmark(
            entry.category, places[0], (x - 0.2, y - 0.2, x + 0.2, y + 0.2), view_points
        )
        # The sound is still heard after `duration` steps, and a distractor stops with it.
        sources = [_source(self.layout.sound(entry.sound, heard), places[0], entry.duration + 1)]
        if entry.distractor:
            path = self.layout.distractor(entry.distractor[0])
            sources.append(_source(path, places[1], entry.duration + 1)._replace(period=1))
        return Episode(
            self.scene(scan, part, (goal,), dict(zip(places, numbers, strict=True))),
            goal,
            entry.category,
            Paths(part.graph, view_points),
            State(start, entry.heading),
            tuple(sources),
            int(rng.integers(2**31)),
            names_category=bool(entry.distractor),
            conditions=_CONDITIONS,
            stated={"fewest_actions": entry.fewest_actions, "sound_seconds": entry.duration},
        )

    def scene(
        self,
        scan: Scan,
        part: Component,
        landmarks: tuple[Landmark, ...],
        sources: dict[Point, int],
    ) -> Scene:
        """`sources` gives the node's number for each place that will sound."""
        eyes = self._eyes_of(scan.name)
        sight: Sight = (
            StoredSight(eyes, part) if isinstance(eyes, Observations) else _LiveSight(eyes, part)
        )
        acoustics: Acoustics = StoredAcoustics(self.layout, scan.name, part, sources)
        if self.options.sound == "soundspaces2":
            triangles, surfaces = self._mesh(scan.name)
            mesh = Mesh(from_z_up(triangles) - (0, 0, np.median(part.heights)), surfaces)
            acoustics = MeshAcoustics(self.layout.mesh(scan.name), mesh, (), self._tracing)
        return Scene(part.graph, landmarks, sight, acoustics, part.graph.outline())

    def _open_eyes(self, scan: str) -> Observations | HabitatSight:
        if (eyes := self._eyes.get(scan)) is None:
            if self.options.renderer == "habitat":
                mesh = present(self.layout.mesh(scan))
                eyes = HabitatSight(habitat(self.options.interpreter), str(mesh))
            else:
                eyes = Observations(self.layout.observations(scan))
            self._eyes[scan] = eyes
        return eyes

    def _list(self, split: str) -> list[Entry]:
        if entries := [entry for path in self._files(split) for entry in read_entries(path)]:
            return entries
        raise UserError(f"{self.layout.index(split)} and its shards hold no episodes")

    def _shard(self, split: str, lot: float) -> list[Entry]:
        """The episodes of the file that `lot`, from 0 to 1, picks, or of the next that has any."""
        files = self._files(split)
        for offset in range(len(files)):
            if entries := self._entries(files[(int(lot * len(files)) + offset) % len(files)]):
                return entries
        return self._list(split)


class _TrainingSounds:
    """Under the categories of generated houses, for a network that has those."""

    def __init__(self, layout: Layout) -> None:
        self._paths: dict[str, list[Path]] = {}
        for name in SOUNDSPACES_CATEGORIES:
            if (path := layout.sound(f"train/{name}.wav")).exists():
                self._paths.setdefault(nearest_category(name), []).append(path)
        self.categories = tuple(self._paths)

    def draw(self, category: str, rng: np.random.Generator) -> Array:
        paths = self._paths[category]
        return read_sound(paths[rng.integers(len(paths))])[0]


class _LiveSight:
    """habitat-sim in place of the cached pictures. The floor's height may vary."""

    def __init__(self, sight: HabitatSight, part: Component) -> None:
        self._sight, self._part = sight, part

    def render(self, pose: Pose, camera: Camera) -> Frame:
        self._sight.floor = float(self._part.heights[self._part.node_under(pose)])
        return self._sight.render(pose, camera)


def placed(entry: Entry, scan: Scan) -> tuple[Component, int, list[int], Array]:
    """The start's part and its node in that, the sources' numbers, and the goal's nodes."""
    start, source = scan.number_at(entry.start), scan.number_at(entry.source)
    if start is None or source is None:
        raise UserError(f"{entry.name}: its start or its source is at no node of the graph")
    numbers = [source, *(entry.distractor[1:] if entry.distractor else ())]
    if not 0 <= numbers[-1] < len(scan.points):
        raise UserError(f"{entry.name}: its distractor is at no point of the scan")
    part = scan.part_around(start)
    wanted = {scan.number_at(point) for point in entry.view_points}
    view_points = np.flatnonzero([number in wanted for number in part.numbers])
    if not len(view_points):
        raise UserError(f"{entry.name}: no view point can be reached from its start")
    return part, int(np.searchsorted(part.numbers, start)), numbers, view_points


def _above(scan: Scan, number: int, part: Component) -> Point:
    x, y, z = scan.points[number].tolist()
    return x, y, z - float(np.median(part.heights)) + EAR_HEIGHT


def _folder(distractor: bool, stream: Stream) -> str:
    return _SPLIT_OF_STREAM[stream] + ("_distractor" if distractor else "")


def _source(path: Path, place: Point, seconds: int) -> Source:
    clip, level_db = read_sound(path)
    return Source(place, clip, level_db, seconds, period=len(clip) // SAMPLE_RATE)
