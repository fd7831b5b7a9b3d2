"""How cost grows: with the length of a search, and with the area of a house."""

from __future__ import annotations

import time
import tracemalloc
from itertools import islice

import numpy as np

from avlen_core.agent import Checkpoint
from avlen_core.evaluation.speed import Figures, agent_steps, sounding
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import sample_episode, sounds_of_split
from avlen_core.sim.house import generate_house
from avlen_core.sim.seeds import Stream, generator

_EARLY, _LATE, _AROUND = 50, 500, 20
_LARGER = 10


def measure_scaling(checkpoint: Checkpoint, houses: int) -> Figures:
    return _late_steps(checkpoint, houses) | _large_houses(2 * houses)


def _late_steps(checkpoint: Checkpoint, houses: int) -> Figures:
    """Two searches of each house, one far ahead of the other, take their steps in turn."""
    pairs: list[tuple[float, float]] = []
    for index in range(houses):
        early, late = (
            islice(
                agent_steps(checkpoint, sounding(128, index=index)), step - _AROUND, step + _AROUND
            )
            for step in (_EARLY, _LATE)
        )
        pairs += zip(early, late, strict=True)
    early_ms, late_ms = (1000 * np.median(pairs, axis=0)).tolist()
    return {"step_50_ms": early_ms, "step_500_ms": late_ms}


def _large_houses(houses: int) -> Figures:
    """Medians of each house's cost for its area, over those of houses of the usual size."""
    costs = [[_costs(index, scale) for scale in (1, _LARGER)] for index in range(houses)]
    usual, large = np.median(costs, axis=0)
    seconds, peak = (_LARGER * large / usual).tolist()
    return {"tenfold_house_time_ratio": seconds, "tenfold_house_memory_ratio": peak}


def _costs(index: int, scale: int) -> tuple[float, float]:
    """Seconds and the most bytes held, for each square metre."""
    # The first pass also makes the sound, which is cached and costs every house the same.
    _set_up(index, scale)
    began = time.perf_counter()
    area = _set_up(index, scale)
    seconds = time.perf_counter() - began
    tracemalloc.start()
    _set_up(index, scale)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds / area, peak / area


def _set_up(index: int, scale: int) -> float:
    """From a seed to the first observation. Returns the house's area."""
    house = generate_house(rng := generator(Stream.VALIDATION, index), scale)
    while (episode := sample_episode(house, sounds_of_split("heard"), rng)) is None:
        pass
    Environment(episode)
    return house.plan.area
