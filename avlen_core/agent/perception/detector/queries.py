"""Names as the detector is asked for them, and the boxes that answer."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from avlen_core.agent.perception.detector.proposals import Proposals
from avlen_core.agent.perception.detector.text_tower import MOST_TOKENS, TextTower
from avlen_core.agent.perception.detector.vocabulary import COLOURS
from avlen_core.errors import UserError
from avlen_core.types import Array

THRESHOLD = 0.15
_SAME_THING = 0.4
"""Of two boxes that overlap by more, as intersection over union, the weaker is dropped."""
_LONGEST_NAME = 100
_ARTICLE = re.compile(r"^(the|an?|my|our|your|that|this) (?=\S)")


class Detection(NamedTuple):
    label: str
    score: float
    box: tuple[float, float, float, float]
    """Left, top, right and bottom, in pixels."""


class Query(NamedTuple):
    """A name of the user's."""

    prompts: Array
    """(K, width) its embedding. If it has a colour, those with each other colour follow."""

    @classmethod
    def of(cls, name: str, text: TextTower) -> Query:
        words = check_name(name, text).replace("gray", "grey").split()
        names = [name]
        if len(words) > 1 and words[0] in COLOURS:
            names += [" ".join([colour, *words[1:]]) for colour in COLOURS if colour != words[0]]
        return cls(text([prompt(name) for name in names]))

    def scores(self, proposals: Proposals) -> Array:
        """(N,) A blue armchair scores well as a red one, but better as a blue one."""
        scores = proposals.scores(self.prompts)
        return np.where(scores[:, 0] >= 0.9 * scores.max(axis=1), scores[:, 0], 0)


def plain_name(name: str) -> str:
    """`The red_armchair` is `red armchair`."""
    return _ARTICLE.sub("", " ".join(name.lower().replace("_", " ").split()))


def prompt(name: str) -> str:
    return f"a photo of a {plain_name(name)}"


def check_name(name: str, text: TextTower) -> str:
    """The `plain_name`, if the detector can read all of it."""
    if len(name) > _LONGEST_NAME or len(text.tokens(prompt(name))) > MOST_TOKENS:
        raise UserError(f"the name {name[:_LONGEST_NAME]!r} is too long: use a few English words")
    if not name.isprintable() or not any(map(str.isalpha, name)):
        raise UserError(f"{name!r} is no name of a thing")
    return plain_name(name)


def distinct(boxes: Array, scores: Array, threshold: float) -> list[int]:
    """Non-maximum suppression: the best box of each thing that scores enough, best first."""
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    left = np.argsort(-scores, kind="stable")[: (scores >= threshold).sum()]
    kept = []
    while len(left):
        best, left = left[0], left[1:]
        kept.append(int(best))
        low = np.maximum(boxes[left, :2], boxes[best, :2])
        shared = (np.minimum(boxes[left, 2:], boxes[best, 2:]) - low).clip(0).prod(axis=1)
        left = left[shared <= _SAME_THING * (areas[left] + areas[best] - shared)]
    return kept


def detections(
    boxes: Array, scores: Array, names: Sequence[str], width: int, height: int
) -> list[Detection]:
    """Each thing by the best of `names`, from `Proposals.boxes` and their (N, names) scores."""
    found = []
    for k in distinct(boxes, scores.max(axis=1), THRESHOLD):
        left, top, right, bottom = (boxes[k] * (width, height, width, height)).tolist()
        name = names[scores[k].argmax()]
        found.append(Detection(name, float(scores[k].max()), (left, top, right, bottom)))
    return found
