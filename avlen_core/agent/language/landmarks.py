"""Where the things are that an instruction may name, as πl and the speaker see them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from avlen_core.agent.mapping.ego_grid import RADIUS, EgoGrid
from avlen_core.agent.mapping.map_kernels import LAST_SEEN
from avlen_core.agent.perception.sight import View
from avlen_core.categories import LANDMARKS
from avlen_core.kernels import njit
from avlen_core.types import Action, Array

ANCHOR_FEATURES = 12
SURROUNDINGS = 2 * 6 * 6
SIGHTING_FEATURES = 5
SECTORS = 8
NO_LANDMARK = len(LANDMARKS)
SIDES = (Action.LEFT, Action.RIGHT)
_EXTENT = 1.3
_SURE, _POSSIBLE = 0.3, 0.12
_CROP = slice(RADIUS - 3, RADIUS + 3)
_Choice = dict[int, tuple[Array, bool]]
"""By label: rows of the map's things, and whether they are in view."""


def pointer_to(category: str, side: Action | None = None) -> int:
    """πl points at each kind of landmark, at none, and then at each kind on each side."""
    after_none = NO_LANDMARK + 1 + SIDES.index(side) * len(LANDMARKS) if side else 0
    return after_none + LANDMARKS.index(category)


def lies_to(side: Action, forward: Any, left: Any) -> Any:
    """Whether people would say of a point, in the robot's frame, that it is on that side."""
    aside = left if side == Action.LEFT else -left
    return (aside > 0.3) & (aside > 0.12 * forward) & (forward > -1) & (np.hypot(forward, left) < 7)


def _nearest_cluster(forward: Array, left: Array, weights: Array) -> Array:
    """Mask of the points around the nearest one that is not a stray."""
    order = np.argsort(np.hypot(forward, left))
    seed = order[np.searchsorted(np.cumsum(weights[order]), min(0.1 * weights.sum(), 1.5))]
    return np.hypot(forward - forward[seed], left - left[seed]) < _EXTENT


def sightings(view: View) -> tuple[Array, Array]:
    """What one picture shows.

    Returns (landmarks, SIGHTING_FEATURES) for the nearest of each kind, zero if there is none,
    and (SECTORS,) how open each part of the view is, from left to right.
    """
    forward, left = view.picture.points[:2, ::2, ::2].reshape(2, -1)
    labels = view.labels.reshape(len(forward), -1)
    best = labels.argmax(axis=1)
    confidence = np.where(forward > 0, labels[np.arange(len(best)), best], 0)
    features = np.zeros((len(LANDMARKS), SIGHTING_FEATURES), "f4")
    for label in np.unique(best[(best < len(LANDMARKS)) & (confidence > 0.5)]):
        pixels = np.flatnonzero((best == label) & (confidence > 0.5))
        pixels = pixels[_nearest_cluster(forward[pixels], left[pixels], confidence[pixels])]
        x, y = forward[pixels], left[pixels]
        features[label] = (
            confidence[pixels].mean(),
            np.log1p(len(pixels)) / 3,
            (x.min() + x.max()) / 4,
            (y.min() + y.max()) / 2,
            np.hypot(x, y).min() / 2,
        )
    openness = view.picture.depth[24:40].reshape(16, SECTORS, -1).mean(axis=(0, 2))
    return features, np.log1p(openness)


class Anchors:
    """For each kind of landmark, the map cells that an instruction means by it.

    That is the nearest one in view, or else the nearest one seen before. It is settled when the
    instruction is given ("turn away from the sofa") and again after each turn ("turn left and
    go to the sofa"). πl sees both, and the words tell it which to use.

    With `sides` there are also the nearest on the left and on the right. Where none is known,
    the robot turns to look, and the latest takes its place.

    To be told of a thing is evidence that it is there, so less is asked of the `named` label.
    `borrowed` is that of `OpenNames`.
    """

    def __init__(
        self,
        ego_grid: EgoGrid,
        sides: bool = False,
        named: int | None = None,
        borrowed: Mapping[int, Array] | None = None,
    ) -> None:
        self._named, self._borrowed = named, borrowed or {}
        self._first = self._latest = _choose(ego_grid, self._borrowed, named=named)
        self._beside = [_choose(ego_grid, self._borrowed, side) for side in SIDES if sides]

    def follower_inputs(self, ego_grid: EgoGrid, last_action: Action | None) -> dict[str, Array]:
        if last_action in SIDES:
            self._latest = _choose(ego_grid, self._borrowed, named=self._named)
        first, latest, *beside = _features([self._first, self._latest, *self._beside], ego_grid)
        pairs = [(first, latest), *((x, np.where(x[:, :1] > 0, x, latest)) for x in beside)]
        return {
            "anchors": np.concatenate([np.concatenate(pair, axis=1) for pair in pairs]),
            "surroundings": ego_grid.closed[:, _CROP, _CROP].ravel(),
        }


def _choose(
    ego_grid: EgoGrid,
    borrowed: Mapping[int, Array],
    side: Action | None = None,
    named: int | None = None,
) -> _Choice:
    scores, things = ego_grid.map.thing_scores(), ego_grid.map.things
    for label, lent in borrowed.items():
        scores[lent[: len(scores)] > 0] = 0
        scores[:, label] = lent[: len(scores)]
    forward, left = ego_grid.pose.to_local(*things.centres.T)
    best = scores.argmax(axis=1)
    confidence = scores[np.arange(len(best)), best]
    if side:
        confidence = np.where(lies_to(side, forward, left), confidence, 0)
    in_view = things.rows[:, LAST_SEEN] == ego_grid.map.views
    chosen = {}
    found = {x: (best == x) & (confidence > _SURE) for x in np.unique(best[confidence > _SURE])}
    if named is not None and named not in found:
        likeness = scores[:, named]
        if (possible := likeness > max(_POSSIBLE, likeness.max(initial=0) / 2)).any():
            found[named] = possible
    for label, mask in found.items():
        known = np.flatnonzero(mask)
        visible = confidence[known[in_view[known]]].sum() > 0.6
        rows = known[in_view[known]] if visible else known
        chosen[label] = rows[_nearest_cluster(forward[rows], left[rows], confidence[rows])], visible
    return chosen


def _features(choices: Sequence[_Choice], ego_grid: EgoGrid) -> Array:
    """(choices, landmarks, ANCHOR_FEATURES), which are 0 where nothing is chosen."""
    points = np.stack(ego_grid.pose.to_local(*ego_grid.map.things.centres.T))
    cells = np.zeros((len(choices), len(LANDMARKS), points.shape[1]), bool)
    in_view = np.zeros(cells.shape[:2], bool)
    for k, chosen in enumerate(choices):
        for label, (rows, visible) in chosen.items():
            cells[k, label, rows], in_view[k, label] = True, visible
    rows = np.flatnonzero(cells.any(axis=(0, 1)))
    which, places, gaps = ego_grid.places_near(rows)
    departures = ego_grid.departures.reshape(4, -1)
    features: Array = _describe(cells, in_view, points, rows[which], places, gaps, departures)
    return features


@njit()
def _describe(
    cells: Array,
    in_view: Array,
    points: Array,
    rows: Array,
    places: Array,
    gaps: Array,
    departures: Array,
) -> Array:
    """For each anchor: certainty, position, and the first step of the way there.

    `cells` masks each anchor's rows of the map's things, whose (2, N) `points` are in the robot's
    frame. `rows`, `places` and `gaps` list the places near those rows.
    """
    features = np.zeros((*in_view.shape, ANCHOR_FEATURES), np.float32)
    for anchor in np.ndindex(in_view.shape):
        own, found = cells[anchor], features[anchor]
        if not own.any():
            continue
        forward, left, pairs = points[0][own], points[1][own], np.flatnonzero(own[rows])
        x, y = (forward.min() + forward.max()) / 2, (left.min() + left.max()) / 2
        found[0], found[1] = math.tanh(len(forward) / 3), in_view[anchor]
        found[2], found[3] = min(max(x / 3, -3), 3), min(max(y / 3, -3), 3)
        found[4], found[5] = math.tanh(x), math.tanh(1.5 * y)
        close, costs = pairs[gaps[pairs] <= 1], np.full(4, 40, np.float32)
        for place in places[close if len(close) else pairs]:
            found[6] = max(found[6], place == departures.shape[1] // 2)
            for way in range(4):
                costs[way] = min(costs[way], departures[way, place])
        found[7] = min(costs.min(), 12) / 4
        for way in range(4):
            found[8 + way] = math.exp(costs.min() - costs[way])
    return features
