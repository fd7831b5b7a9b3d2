"""Episodes under the benchmark's rules, on the user's floor plan."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from avlen_core.errors import UserError
from avlen_core.sim.episodes import MIN_START_METRES, Episode, sample_episode, sounds_of_split
from avlen_core.sim.maps.building import Building
from avlen_core.sim.maps.occupancy import read_map
from avlen_core.sim.seeds import Stream, generator
from avlen_core.sim.sounds import SoundBank
from avlen_core.sim.world import Draw, World
from avlen_core.world_options import WorldOptions

_FURNISHINGS_TO_TRY = 30


class MapWorld(World):
    """Each episode furnishes the map anew."""

    takes_any_rig = True

    def __init__(self, path: Path) -> None:
        self._path, occupancy = path, read_map(path)
        if not occupancy.free.any():
            raise self._too_small()
        self._building = Building(occupancy)

    def episode(
        self, split: str, seed: int, index: int, sounds: SoundBank | None, stream: Stream
    ) -> Episode:
        rng, sounds = generator(stream, seed, index), sounds or sounds_of_split(split)
        for _ in range(_FURNISHINGS_TO_TRY):
            if episode := self.visit(rng)(sounds, split == "distractor", False):
                return episode
        raise self._too_small()

    def visit(self, rng: np.random.Generator) -> Draw:
        if (scene := self._building.furnished(rng)) is None:
            raise self._too_small()
        return lambda sounds, *kinds: sample_episode(scene, sounds, rng, *kinds)

    def _too_small(self) -> UserError:
        needs = f"a source and a start {MIN_START_METRES} m of path from it"
        return UserError(f"{self._path} has too little free space for {needs}")


def open_map(options: WorldOptions) -> MapWorld:
    return MapWorld(Path(options.map))
