"""The things on a search's map that could be the source, one by one."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fclusterdata

from avlen_core.agent.default.memory import MapMemory
from avlen_core.agent.mapping.ego_grid import NEAR
from avlen_core.agent.mapping.map_kernels import THING_HEIGHT
from avlen_core.agent.mapping.surroundings import SURE, Thing
from avlen_core.agent.search import Search
from avlen_core.categories import SOUNDING_OBJECTS
from avlen_core.types import Array

_GAP_METRES, _LEAST_CELLS = 0.55, 2
"""Cells of one kind that are farther apart are two things, and a lone cell is none."""
_LEAST_LIKENESS, _LEAST_LIKENESS_IF_MISSED, _LEAST_SHARE_OF_NO_THING = 0.003, 0.1, 0.2
_SHORT_METRES, _MEANT_METRES = 0.5, 2.5
"""By how much a stop usually misses the metre from its thing, and how far it may be at most."""


def names_of_source(search: Search[MapMemory]) -> dict[str, float]:
    """What the source may be, likeliest first, each with its probability over the first's."""
    if search.target.thing:
        return {search.target.thing: 1.0}
    chances = search.memory.category[: len(SOUNDING_OBJECTS)] + 1e-9
    return {SOUNDING_OBJECTS[k]: chances[k] / chances.max() for k in np.argsort(-chances)}


def misses_things(search: Search[MapMemory]) -> bool:
    """The detector misses about half of real things. The segmenter misses few generated ones."""
    return search.lookout is not None


def chance_of_no_thing(search: Search[MapMemory]) -> float:
    """That the sound, such as a smoke alarm's, is of no thing that the sight can name."""
    return 0.0 if search.target.thing else float(search.memory.category[-1])


def _likely_names(search: Search[MapMemory]) -> dict[str, float]:
    """The `names_of_source` that are worth leaving a stop for, as the source may have no label."""
    likeliest = search.memory.category[: len(SOUNDING_OBJECTS)].max() + 1e-9
    least = max(
        _LEAST_LIKENESS_IF_MISSED if misses_things(search) else _LEAST_LIKENESS,
        _LEAST_SHARE_OF_NO_THING * chance_of_no_thing(search) / likeliest,
    )
    return {name: x for name, x in names_of_source(search).items() if x > least}


def things_named(search: Search[MapMemory], name: str) -> list[Thing]:
    metric_map = search.memory.map
    cells, scores = metric_map.things, metric_map.sought
    if scores is None and name in SOUNDING_OBJECTS:
        scores = metric_map.thing_scores()[:, SOUNDING_OBJECTS.index(name)]
    if scores is None or len(rows := np.flatnonzero(scores[: len(cells.rows)] > SURE)) < 2:
        return []
    points = np.c_[cells.centres[rows], cells.rows[rows, THING_HEIGHT]]
    groups = fclusterdata(points[:, :2], _GAP_METRES, "distance")
    members = (groups == group for group in np.unique(groups))
    return [
        Thing(name, rows[x], points[x], float(np.sort(scores[rows[x]])[-_LEAST_CELLS]))
        for x in members
        if x.sum() >= _LEAST_CELLS
    ]


def thing_beside(search: Search[MapMemory], place: Sequence[float]) -> Thing | None:
    """Of the things beside a place of the map, that which is likeliest to make the sound."""
    for name in names_of_source(search):
        things = things_named(search, name)
        gaps = [gap(thing.points, place) for thing in things]
        if min(gaps, default=np.inf) <= NEAR:
            return things[int(np.argmin(gaps))]
    return None


def thing_found(search: Search[MapMemory]) -> Thing | None:
    """That which a stop is at: the one that the robot closed in on, or else one beside it."""
    if approach := search.memory.approach:
        for name in names_of_source(search):
            for thing in things_named(search, name):
                if np.isin(thing.rows, approach.rows).any():
                    return thing
    # A closer look may have shown that there is no such thing as it approached.
    return thing_beside(search, search.memory.stop_pose[:2])


def thing_meant(search: Search[MapMemory]) -> Thing | None:
    """By a stop here. Off the grid, steps of a metre may end well short of it."""
    here, names = search.memory.pose[:2], _likely_names(search)

    def fit(thing: Thing) -> float:
        metres = gap(thing.points, here)
        short = max(metres - 1, 0) / _SHORT_METRES
        return names[thing.name] * math.exp(-(short**2) - metres)

    things = (thing for name in names for thing in things_named(search, name))
    return max((x for x in things if gap(x.points, here) <= _MEANT_METRES), key=fit, default=None)


def rows_in_reach(search: Search[MapMemory], place: int) -> Array:
    """The cells of the likeliest thing that are beside a flat place of the grid, and in sight."""
    for name in _likely_names(search):
        for thing in things_named(search, name):
            which, places, _ = search.memory.ego_grid.places_near(thing.rows)
            if place in places:
                return thing.rows[which[places == place]]
    return np.zeros(0, int)


def gap(points: Array, place: Sequence[float]) -> float:
    """Metres over the floor, from a place to the nearest of (N, 2 or 3) points."""
    return float(np.hypot(*(points[:, :2] - place[:2]).T).min())
