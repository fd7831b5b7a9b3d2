"""The benchmark's own episodes, with habitat-sim's pictures or SoundSpaces 2.0's sound."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from avlen_core.sim.backends.habitat.sight import ExportedSight, habitat
from avlen_core.sim.backends.meshes import house_mesh
from avlen_core.sim.backends.soundspaces2.acoustics import MeshAcoustics, Tracing
from avlen_core.sim.episodes import Episode, benchmark_episode, sample_episode
from avlen_core.sim.house import House, generate_house
from avlen_core.sim.scene import Acoustics, Scene, Sight
from avlen_core.sim.seeds import Stream
from avlen_core.sim.sounds import SoundBank
from avlen_core.sim.world import Draw, World
from avlen_core.world_options import WorldOptions


class RenderedHouses(World):
    episodes_a_visit = 3

    def __init__(self, options: WorldOptions) -> None:
        self._options, self._tracing = options, Tracing.of(options)

    def episode(
        self, split: str, seed: int, index: int, sounds: SoundBank | None, stream: Stream
    ) -> Episode:
        episode = benchmark_episode(split, seed, index, sounds, stream)
        assert isinstance(episode.scene, House)
        return replace(episode, scene=self._scene(episode.scene, self._sight(episode.scene)))

    def visit(self, rng: np.random.Generator) -> Draw:
        house = generate_house(rng)
        sight = self._sight(house)
        return lambda sounds, *kinds: sample_episode(self._scene(house, sight), sounds, rng, *kinds)

    def _sight(self, house: House) -> Sight:
        if self._options.renderer == "habitat":
            return ExportedSight(habitat(self._options.interpreter), house.sight)
        return house.sight

    def _scene(self, house: House, sight: Sight) -> Scene:
        acoustics: Acoustics = house.acoustics
        if self._options.sound == "soundspaces2":
            mesh = house_mesh(house.sight.solids)
            acoustics = MeshAcoustics("a generated house", mesh, house.landmarks, self._tracing)
        return Scene(house.graph, house.landmarks, sight, acoustics, house.walls)
