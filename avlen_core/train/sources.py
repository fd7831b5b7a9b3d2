"""Sources that the benchmark has none of: those that pause, and those at no object."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from avlen_core.categories import UNKNOWN
from avlen_core.sim.episodes import MIN_START_METRES, Episode
from avlen_core.sim.graph import UNREACHABLE, Paths
from avlen_core.sim.house import House
from avlen_core.sim.scene import Landmark, in_reach
from avlen_core.types import SAMPLE_RATE, Array


def with_pauses(clip: Array, rng: np.random.Generator) -> Array:
    """A loop of 1 to 5 s of the clip, then as long a silence."""
    sounding, silent = (rng.uniform(1, 5, 2) * SAMPLE_RATE).astype(int)
    return np.pad(np.resize(clip, sounding), (0, silent))


def at_no_object(episode: Episode, rng: np.random.Generator) -> Episode:
    """The target moved to a spot of the floor or the ceiling, if the one drawn will do."""
    house = episode.scene
    if not isinstance(house, House):
        return episode
    x, y = (rng.choice(house.graph.points) + rng.uniform(-0.35, 0.35, 2)).tolist()
    position = x, y, float(rng.choice([0.05, house.plan.ceiling - 0.05]))
    goal = Landmark(UNKNOWN, position, (x, y, x, y), np.zeros(0, int))
    places = np.flatnonzero(in_reach(house.graph.points, goal, house.walls))
    if not len(places):
        return episode
    paths = Paths(house.graph, places)
    if not MIN_START_METRES <= paths.metres[episode.start.node] < UNREACHABLE:
        return episode
    target, *others = episode.sources
    return replace(
        episode,
        goal=goal._replace(view_points=places),
        category=UNKNOWN,
        paths=paths,
        sources=(target._replace(position=position), *others),
    )
