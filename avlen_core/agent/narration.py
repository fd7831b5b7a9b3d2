"""From the true route's pictures and moves to a sentence."""

import zlib
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from avlen_core.agent.language.landmarks import sightings
from avlen_core.agent.language.speaker import Speaker, speaker_inputs
from avlen_core.agent.perception.segmenter import Segmenter
from avlen_core.agent.perception.sight import SightModel, View
from avlen_core.categories import LABELS, LANDMARKS
from avlen_core.types import Action, Array, Route

__all__ = ["describe"]

_SENTENCES_TO_TRY = 10
_OTHER_NOUNS = {
    "person": ("man", "woman"),
    "pet": ("dog", "cat", "animal"),
    "sink": ("basin", "tap"),
    "washing_machine": ("washing", "washer"),
    "tv": ("television",),
    "fireplace": ("fire",),
    "computer": ("desk",),
    "stove": ("oven", "cooker"),
    "fridge": ("refrigerator",),
    "sofa": ("couch",),
    "bookshelf": ("bookcase", "shelves"),
    "doorway": ("opening",),
}
LANDMARK_OF_NOUN = {noun: x for x in LANDMARKS for noun in (x, *_OTHER_NOUNS.get(x, ()))}
"""The speaker's words for things."""
_MOVES_IN_WORDS = {
    Action.STOP: "stop",
    Action.FORWARD: "go forward one step",
    Action.LEFT: "turn left",
    Action.RIGHT: "turn right",
}


class SpeakerNetworks(Protocol):
    """A `SpeakerOracle`, or an agent's `model`."""

    segmenter: Segmenter
    speaker: Speaker


def describe(
    route: Route,
    model: SpeakerNetworks,
    labels: Sequence[Array] = (),
    sight: SightModel | None = None,
    tuned: bool = False,
) -> str:
    """The speaker's instruction. The route seeds its wording, so one route gives one sentence.

    Given each frame's true `labels`, it names only things that it sees and that are there.
    A `sight` takes the place of the model's segmenter. If `tuned`, it speaks in ONNX Runtime.
    """
    views = (sight or model.segmenter).look(route.frames, [route.camera] * len(route.frames))
    if labels:
        views = [_confirmed(*pair) for pair in zip(views, labels, strict=True)]
    inputs = speaker_inputs(route.actions, [sightings(view) for view in views])
    rng = np.random.default_rng([zlib.crc32(route.frames[0].colour.tobytes()), *route.actions])
    if not labels:
        return model.speaker.say(inputs, rng, tuned)
    # Now and then the network names a thing that it was not shown.
    shown = {LANDMARKS[k] for k in np.flatnonzero(inputs["landmarks"][..., 0].any(axis=0))}
    for _ in range(_SENTENCES_TO_TRY):
        if named_in(text := model.speaker.say(inputs, rng, tuned)) <= shown:
            return text
    return ", then ".join(_MOVES_IN_WORDS[action] for action in route.actions)


def named_in(text: str) -> set[str]:
    """The landmarks in a sentence of the speaker's."""
    words = text.replace(",", " ").split()
    return {LANDMARK_OF_NOUN[word] for word in words if word in LANDMARK_OF_NOUN}


def _confirmed(view: View, truth: Array) -> View:
    """Each pixel keeps only the probability of its true label."""
    # The pixels of a view: the even ones, of a picture that was sampled to twice its size.
    rows, columns = (
        (4 * np.arange(side) + 1) * pixels // (4 * side)
        for side, pixels in zip(view.labels.shape[:2], truth.shape, strict=True)
    )
    true = truth[rows][:, columns, None] == np.arange(len(LABELS))
    return view._replace(labels=view.labels * true)
