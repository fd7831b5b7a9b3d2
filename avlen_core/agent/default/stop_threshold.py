"""The probability that the global planner needs for a stop. It falls, so that a search ends."""

from __future__ import annotations

import math

from avlen_core.agent.default.memory import MapMemory
from avlen_core.agent.default.planner_estimate import is_silent
from avlen_core.agent.search import Search

_WITH_A_QUERY, _WITH_NONE = 0.15, 0.6
"""A query that is left can confirm the stop."""
_PATIENCE_STEPS = 300
_NEW_CELLS, _STEPS_IF_NOTHING_NEW = 4, 4
"""A silent step that shows under a square metre of new floor counts as several."""


class StopThreshold:
    def __init__(self, search: Search[MapMemory]) -> None:
        self._search = search
        self._step, self._cells_seen, self._steps_counted = -1, 0, 0

    def update(self) -> None:
        """Count this step, once."""
        if (memory := self._search.memory).steps != self._step:
            cells = int(memory.map.seen.made[0])
            nothing_new = is_silent(memory) and cells - self._cells_seen < _NEW_CELLS
            self._steps_counted += _STEPS_IF_NOTHING_NEW if nothing_new else 1
            self._step, self._cells_seen = memory.steps, cells

    @property
    def chance(self) -> float:
        chance = _WITH_NONE * math.exp(-self._steps_counted / _PATIENCE_STEPS)
        return min(chance, _WITH_A_QUERY) if self._search.queries_left else chance
