"""The goal estimate of the global planner: calibrated, smoothed, and lowered where denied."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from avlen_core.agent.default.memory import MapMemory
from avlen_core.agent.default.planes import thing_planes
from avlen_core.agent.default.seen_things import chance_of_no_thing, misses_things
from avlen_core.agent.default.smoothed_estimate import SmoothedEstimate
from avlen_core.agent.mapping.ego_grid import FORWARD, LEFT, RADIUS, SIDE
from avlen_core.agent.search import Search
from avlen_core.types import Array

RIM = np.hypot(FORWARD, LEFT).ravel() > RADIUS - 1.5
"""These places stand for all that lie beyond the grid."""
_SILENT_SECONDS = 2
_IF_FORGONE, _FORGONE_METRES = 0.2, 1.5

# A conditional logit of the true goal, fitted on validation houses.
_POWER_IF_SEEN, _POWER_IF_UNSEEN, _IF_UNSEEN = 0.6, 0.8, -1.0
_BY_MATCH, _LEAST_MATCH, _BY_METRE_UNSEEN = 1.5, 0.03, -0.12


def is_silent(memory: MapMemory) -> bool:
    """Whether the sound counts as over."""
    return memory.sound.seconds_silent >= _SILENT_SECONDS


class PlannerEstimate:
    def __init__(self, search: Search[MapMemory]) -> None:
        self._search, self._memory = search, search.memory
        self._smoothed, self._answers = SmoothedEstimate(), 0
        self._denied: list[tuple[Array, float]] = []

    def update(self) -> None:
        """Take in the estimate of this step. A sound or an answer outdates the earlier ones."""
        memory = self._memory
        if not is_silent(memory) or memory.answers.count != self._answers:
            self.forget_earlier_steps()
        self._answers = memory.answers.count
        self._smoothed.add(memory.steps, memory.ego_grid, _calibrated(self._search))

    def forget_earlier_steps(self) -> None:
        self._smoothed = SmoothedEstimate()

    def deny(self, rows: Array, share: float) -> None:
        """Leave only a `share` of the probability beside these `rows` of the map's things."""
        self._denied.append((rows, share))

    def chances(self) -> Array:
        """Of each flat place of the grid, up to a factor."""
        self.update()
        grid, shares = self._memory.ego_grid, np.ones(SIDE * SIDE)
        for weight, point in self._memory.answers.weighted_forgone_stops:
            forward, left = grid.pose.to_local(*point)
            near = np.hypot(FORWARD - forward, LEFT - left).ravel() < _FORGONE_METRES
            shares[near] = 1 - weight * (1 - _IF_FORGONE)
        for rows, share in self._denied:
            places = grid.places_near(rows)[1]
            shares[places] = np.minimum(shares[places], share)
        return self._smoothed.chances() * shares


def _calibrated(search: Search[MapMemory]) -> Array:
    """The goal estimate, flat.

    It allows for a source that has no label, and so underrates a matching thing if there is one.
    """
    memory = search.memory
    estimate, grid = memory.estimate, memory.ego_grid
    assert estimate
    unseen, own = np.maximum(estimate.surroundings.unseen.ravel(), RIM), estimate.unadvised + 1e-5
    match = thing_planes(grid, memory.category).match_in_reach.ravel() / 2
    logits = np.log(own) * (_POWER_IF_SEEN + (_POWER_IF_UNSEEN - _POWER_IF_SEEN) * unseen)
    logits += _IF_UNSEEN * unseen + _BY_MATCH * np.log(match + _LEAST_MATCH) * (1 - unseen)
    share = _reliance_on_labels(search)
    logits = share * logits + (1 - share) * np.log(own)
    if not memory.building:
        logits += _BY_METRE_UNSEEN * ndimage.distance_transform_edt(grid.seen == 0).ravel()
    chances: Array = np.exp(logits) * (estimate.chances + 1e-5) / own
    return chances / chances.sum()


def _reliance_on_labels(search: Search[MapMemory]) -> float:
    """From 0 to 1. A sound that goes on leads to its source, whether that has a label or not."""
    if misses_things(search) or not is_silent(search.memory):
        return 0.0
    return 1 - chance_of_no_thing(search)
