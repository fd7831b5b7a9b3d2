"""The parameters that pick a simulation's episodes."""

from __future__ import annotations

from dataclasses import fields
from functools import lru_cache
from pathlib import Path

from rclpy.node import Node

from avlen_core.choices import MAX_SEED, SPLITS
from avlen_core.sim.backends import open_world
from avlen_core.sim.episodes import Episode
from avlen_core.sim.seeds import Stream
from avlen_core.sim.sounds import RecordedSounds
from avlen_core.world_options import WorldOptions
from avlen_ros.running import declare


class Episodes:
    """Call it with an index. `settings` are the parameters that it declared."""

    def __init__(self, node: Node) -> None:
        self._split = declare(node, "split", "heard", ", ".join(SPLITS))
        self._seed = declare(node, "seed", 0, "Each seed draws other unseen houses", (0, MAX_SEED))
        folder = declare(node, "sounds", "", "A folder of recordings. Empty for the split's sounds")
        self._sounds = RecordedSounds(Path(folder)) if folder else None
        values = {
            option.name: declare(node, option.name, option.default, option.metadata["description"])
            for option in fields(WorldOptions)
        }
        self.options = WorldOptions(**values)
        self.settings = {
            "split": self._split,
            "seed": self._seed,
            "sounds": folder,
            "world": values,
        }
        self._world = open_world(self.options)
        # The bridge begins the next episode unasked, and the runner then asks for that one.
        self._episode = lru_cache(1)(self._world.episode)

    def __call__(self, index: int) -> Episode:
        return self._episode(self._split, self._seed, index, self._sounds, Stream.TEST)

    def check_count(self, episodes: int) -> None:
        self._world.check_count(episodes, self._split, Stream.TEST)


def declare_world(node: Node) -> Episodes:
    """Declare `split`, `seed`, `sounds` and the world's options, and return the episodes."""
    return Episodes(node)
