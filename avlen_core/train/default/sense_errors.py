"""Sight and hearing made from the simulator's truth, with the errors that real ones make."""

from __future__ import annotations

import numpy as np
from scipy import special

from avlen_core.agent.perception.sight import View, sample_picture
from avlen_core.categories import CATEGORIES, DOORWAY, FLOOR, LABELS, OBJECTS, WALL
from avlen_core.sim.house import House
from avlen_core.sim.house.renderer import LabelledFrame
from avlen_core.types import Array, Camera

_ONE_HOT = np.eye(len(LABELS), dtype="f4")
_TALL_METRES = 1.5


def _one_hot(labels: Array) -> Array:
    return _ONE_HOT.take(labels, axis=0)


class TrueSight:
    """The renderer's own labels. A subclass changes them."""

    def look(self, truth: LabelledFrame, camera: Camera) -> View:
        """`truth` is of the agent's picture size, 64 × 64."""
        picture = sample_picture(truth.frame, camera)
        even = np.s_[::2, ::2]
        return View(
            picture, self._named(truth.labels[even], truth.owners[even], picture.depth[even])
        )

    def _named(self, labels: Array, owners: Array, depth: Array) -> Array:
        return _one_hot(labels)


class NamelessSight(TrueSight):
    def _named(self, labels: Array, owners: Array, depth: Array) -> Array:
        return _one_hot(np.where(labels == WALL, WALL, FLOOR))


class InconsistentSight(TrueSight):
    """Each picture gives `share` of the kinds of object another name."""

    def __init__(self, share: float, rng: np.random.Generator) -> None:
        self._share, self._rng = share, rng

    def _named(self, labels: Array, owners: Array, depth: Array) -> Array:
        names = np.arange(len(LABELS))
        changed = np.flatnonzero(self._rng.random(len(OBJECTS)) < self._share)
        names[changed] = self._rng.integers(len(OBJECTS), size=len(changed))
        return _one_hot(names[labels])


class DetectorLikeSight(TrueSight):
    """Things are missed, misnamed, imagined and named late, at rates drawn for the search.

    The ranges hold the detector's own rates, which docs/sight.md gives. Its errors repeat: what it
    takes for a sofa from here, it will from there.
    """

    def __init__(self, house: House, rng: np.random.Generator) -> None:
        self._rng, solids = rng, house.sight.solids
        never_named, misnamed, imagined = rng.uniform((0.05, 0, 0), (0.5, 0.25, 0.35))
        self._recall, self._ghosts, self._reach = rng.uniform((0.35, 0, 3.5), (0.9, 0.3, 9))
        # The last row is for pixels of no thing, whose owner is -1.
        count = solids.owner.max() + 2
        names, tops = np.full(count, FLOOR), np.zeros(count)
        names[solids.owner] = solids.label
        np.maximum.at(tops, solids.owner, solids.extent[:, 5])
        is_object = names < len(OBJECTS)
        wrong = rng.random(count) < np.where(is_object, misnamed, imagined * (names == FLOOR))
        self._names = np.where(wrong, rng.integers(len(OBJECTS), size=count), names)
        self._scores = rng.uniform(0.5, 1, count) * np.where(wrong, 0.8, 1)
        self._scores[(rng.random(count) < never_named) | (self._names >= WALL)] = 0
        self._scores[-1] = 0
        self._views_to_wait = rng.integers(3, size=count)
        # By its shape alone, a wardrobe or a fridge may be a wall.
        like_wall = (tops > _TALL_METRES) & (rng.random(count) < 0.6) | (names == DOORWAY)
        self._backgrounds = np.where(like_wall, WALL, FLOOR)

    def _named(self, labels: Array, owners: Array, depth: Array) -> Array:
        rng, near = self._rng, depth < self._reach
        self._views_to_wait[np.unique(owners[near])] -= 1
        found = (self._views_to_wait < 0) & (rng.random(len(self._names)) < self._recall)
        names, scores = self._names[owners], (self._scores * found)[owners] * near
        if rng.random() < self._ghosts:
            (top, left), (height, width) = rng.integers(26, size=2), rng.integers(2, 8, 2)
            box = np.s_[top : top + height, left : left + width]
            names[box], scores[box] = rng.integers(len(OBJECTS)), rng.uniform(0.4, 0.8)
        backgrounds = np.where(owners < 0, labels, self._backgrounds[owners])
        share, chances = scores.astype("f4").ravel(), np.zeros((*names.shape, len(LABELS)), "f4")
        flat, starts = chances.ravel(), np.arange(names.size) * len(LABELS)
        flat[starts + backgrounds.ravel()] = 1 - share
        flat[starts + names.ravel()] += share
        return chances


class SimulatedHearing:
    """Its evidence for the true category is `clarity` standard deviations above the others'.

    With a `confidence` of 1 it is calibrated. At a clarity of 2, it is right for three in five.
    """

    def __init__(
        self, category: str, clarity: float, confidence: float, rng: np.random.Generator
    ) -> None:
        evidence = rng.standard_normal(len(CATEGORIES))
        evidence[CATEGORIES.index(category)] += clarity
        # `SoundEvidence` counts ten seconds as two.
        self._logits, self._rng = confidence * clarity * evidence / 2, rng

    def classify(self) -> Array:
        """(len(CATEGORIES),) probabilities for one audible second."""
        return special.softmax(self._logits + self._rng.normal(0, 0.7, len(CATEGORIES)))
