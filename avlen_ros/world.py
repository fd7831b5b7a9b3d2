"""The parameters that pick a simulation's episodes."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from rclpy.node import Node

from avlen_core.choices import MAX_SEED, SPLITS
from avlen_core.sim.episodes import Episode, benchmark_episode
from avlen_core.sim.sounds import RecordedSounds
from avlen_ros.running import declare


def declare_world(node: Node) -> Callable[[int], Episode]:
    """Declare `split`, `seed` and `sounds`, and return the episodes by index."""
    split = declare(node, "split", "heard", ", ".join(SPLITS))
    seed = declare(node, "seed", 0, "Each seed draws other unseen houses", (0, MAX_SEED))
    folder = declare(node, "sounds", "", "A folder of recordings. Empty for the split's sounds")
    sounds = RecordedSounds(Path(folder)) if folder else None
    return lambda index: benchmark_episode(split, seed, index, sounds)
