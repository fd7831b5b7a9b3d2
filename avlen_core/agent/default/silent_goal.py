"""The goal estimate for a named thing that makes no sound: the nearest one that is on the map.

The estimator learned only from searches with a sound, and believes no thing without one.
"""

from __future__ import annotations

import numpy as np

from avlen_core.agent.default.memory import MapMemory
from avlen_core.agent.default.seen_things import names_of_source, things_named
from avlen_core.agent.dialogue.claims import at_cells
from avlen_core.agent.mapping.surroundings import Surroundings
from avlen_core.agent.search import Search
from avlen_core.types import Array

_SHARE, _PLAIN_TO_SEE = 0.95, 0.75
_REACH, _METRES = 1.0, 0.7


def is_silent_search(search: Search[MapMemory]) -> bool:
    """Of a robot, until an answer says more. The benchmark always has a sound."""
    memory, (_, sound, thing) = search.memory, search.target
    named = thing or (memory.sound.told and not sound)
    on_a_robot = search.rig.sidesteps or memory.building
    if not (named and on_a_robot) or memory.sound.seconds_heard:
        return False
    return not (memory.answers.shifts or memory.trusted_advice())


def with_nearest_thing(goal: Array, search: Search[MapMemory], there: Surroundings) -> Array:
    """Both goals are flat log-probabilities."""
    things = things_named(search, next(iter(names_of_source(search))))
    rows = [thing.rows for thing in things if thing.score > _PLAIN_TO_SEE]
    if not rows or not (beside := at_cells(np.concatenate(rows), _REACH).fit(there) > 0.5).any():
        return goal
    metres = there.grid.distances
    chances = (beside * np.exp((metres[beside].min() - metres).clip(None, 0) / _METRES)).ravel()
    chances = _SHARE * chances / chances.sum() + (1 - _SHARE) * np.exp(goal)
    return np.log(chances + 1e-30).astype("f4")
