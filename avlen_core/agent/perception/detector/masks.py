"""From boxes to pixels: the depth says which part of a box is the thing, and if it can be one."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from avlen_core.agent.perception.detector.proposals import Proposals
from avlen_core.agent.perception.detector.queries import distinct
from avlen_core.agent.perception.detector.surfaces import is_floor, is_valid
from avlen_core.agent.perception.detector.vocabulary import (
    CHANCE_SCORES,
    FLUSH,
    KINDS,
    LABEL_OF_NAME,
    NAMES,
)
from avlen_core.agent.perception.sight import SIZE, Picture
from avlen_core.categories import OBJECTS
from avlen_core.types import Array, Camera

LEAST_SCORE = 0.04
_SURE_SCORE = 0.35
_GAINS = 0.1 / np.clip(list(CHANCE_SCORES.values()), 0.05, 0.25)
_DOOR, _WINDOW = OBJECTS.index("door"), OBJECTS.index("window")
_LOWEST_SILL = 0.3
_SIZES = np.array([kind.size for kind in KINDS.values()])
_LOWEST = np.array([kind.lowest for kind in KINDS.values()])
_IS_NAME_OF = np.array([LABEL_OF_NAME.get(name, -1) for name in NAMES]) == np.c_[: len(OBJECTS)]
_MAY_BE_FLUSH = np.isin(OBJECTS, FLUSH)
_EDGE = 0.02
_NARROW, _SHARE_OF_A_GLIMPSE = 1 / 3, 0.25
_LEAST_THICKNESS, _MOST_THICKNESS = 0.15, 1.0
_FLATNESS, _PIXELS_OF_A_PLANE = 0.04, 12


class _Solid(NamedTuple):
    pixels: Array
    """(64, 64) mask."""
    size: float
    """Metres along the longer side of its box."""
    bottom: float
    """Metres above the floor. The thing may go on below the picture."""
    cut_below: bool
    whole: bool
    flat: bool
    is_wall: bool


class Masker:
    """Gives evidence from 0 to 1 for each pixel of one picture."""

    def __init__(self, picture: Picture, camera: Camera, walls: Array) -> None:
        self._picture, self._walls = picture, walls
        self._camera = camera.resized(SIZE, SIZE)
        self._raised = is_valid(picture) & ~is_floor(picture)

    def landmarks(self, proposals: Proposals, scores: Array) -> Array:
        """(64, 64, OBJECTS), from the proposals' scores for NAMES."""
        evidence = np.zeros((SIZE, SIZE, len(OBJECTS)), "f4")
        scores = scores * _GAINS
        by_label = (scores[:, None] * _IS_NAME_OF).max(axis=2)
        others = scores[:, ~_IS_NAME_OF.any(axis=0)].max(axis=1)
        for k in distinct(proposals.boxes, scores.max(axis=1), LEAST_SCORE):
            if by_label[k].max() >= LEAST_SCORE and (solid := self._solid(proposals.boxes[k])):
                possible = by_label[k] * _fits(solid)
                weights = _evidence(possible, max(possible.max(), others[k]))
                weights *= _share_trusted(proposals.boxes[k])
                evidence[solid.pixels] = np.maximum(evidence[solid.pixels], weights)
        return evidence

    def named(self, proposals: Proposals, scores: Array, rivals: Array) -> Array:
        """(64, 64, 1), from each proposal's score for a name, and its best for any of NAMES."""
        evidence = np.zeros((SIZE, SIZE, 1), "f4")
        for k in distinct(proposals.boxes, scores, LEAST_SCORE):
            if solid := self._solid(proposals.boxes[k]):
                weight = _evidence(scores[k], max(scores[k], rivals[k]))
                weight *= _share_trusted(proposals.boxes[k])
                evidence[solid.pixels] = np.maximum(evidence[solid.pixels], weight)
        return evidence

    def _solid(self, box: Array) -> _Solid | None:
        """None where the depth shows only floor, or nothing."""
        depth, inside = self._picture.depth, _pixels_of(box) & self._raised
        # Between a table's legs there is wall, and a picture is nothing but wall.
        if (inside & ~self._walls).sum() > 0.25 * inside.sum():
            inside &= ~self._walls
        middle = _pixels_of((3 * box + box[[2, 3, 0, 1]]) / 4) & inside
        if not inside.any():
            return None
        distance = np.quantile(depth[middle if middle.any() else inside], 0.4, method="lower")
        focal = np.array([self._camera.fx, self._camera.fy])
        width, height = (box[2:] - box[:2]) * SIZE / focal * distance
        thickness = np.clip(0.6 * width, _LEAST_THICKNESS, _MOST_THICKNESS)
        pixels = inside & (np.abs(depth - distance) <= thickness)
        span = np.hypot(*np.ptp(self._picture.points[:2, pixels], axis=1))
        bottom = self._picture.points[2, pixels].min()
        whole = box[:2].min() > _EDGE and box[2:].max() < 1 - _EDGE
        # Seen edge-on a thing is longer than its box, but the mask may have caught more than it.
        size = max(height, width, min(span, 2 * width))
        return _Solid(
            pixels,
            size,
            bottom,
            box[3] > 1 - _EDGE,
            whole,
            self._is_flat(box),
            self._walls[pixels].mean() > 0.9,
        )

    def _is_flat(self, box: Array) -> bool:
        """Whether its middle is one plane with its sides, as an open doorway's is not."""
        wide = box + np.array([-1, 0, 1, 0]) / SIZE
        rows, columns = np.nonzero(_pixels_of(wide) & self._raised)
        if len(rows) < _PIXELS_OF_A_PLANE:
            return False
        # On a plane, 1 / depth is linear.
        terms = np.c_[rows, columns, np.ones(len(rows))] * self._picture.depth[rows, columns, None]
        errors = terms @ np.linalg.lstsq(terms, np.ones(len(rows)), rcond=None)[0] - 1
        return bool(np.quantile(np.abs(errors), 0.75) < _FLATNESS)


def _pixels_of(box: Array) -> Array:
    """(64, 64) those whose centres are in a box, and at least one."""
    mask = np.zeros((SIZE, SIZE), bool)
    left, top, right, bottom = (math.ceil(x * SIZE - 0.5) for x in box.clip(0, 1))
    mask[top : max(bottom, top + 1), left : max(right, left + 1)] = True
    return mask


def _fits(solid: _Solid) -> Array:
    """(OBJECTS,) whether each could be what the depth shows."""
    least = _SIZES[:, 0] * (1 if solid.whole else 0.5)
    fits = (least <= solid.size) & (solid.size <= _SIZES[:, 1])
    fits &= solid.cut_below | (solid.bottom <= _LOWEST)
    fits &= _MAY_BE_FLUSH | (not (solid.flat and solid.is_wall))
    # An open doorway looks like both.
    fits[_DOOR] &= solid.flat
    fits[_WINDOW] &= solid.flat or solid.bottom > _LOWEST_SILL
    return fits


def _share_trusted(box: Array) -> float:
    """A narrow box at the picture's side holds only a part of a thing, which could be of any."""
    at_a_side = box[0] < _EDGE or box[2] > 1 - _EDGE
    return _SHARE_OF_A_GLIMPSE if at_a_side and box[2] - box[0] < _NARROW else 1.0


def _evidence(scores: Array, best: float) -> Array:
    """A name counts for less where another suits the box better."""
    share = scores / max(best, LEAST_SCORE)
    return ((scores - LEAST_SCORE) / (_SURE_SCORE - LEAST_SCORE)).clip(0, 1) * share
