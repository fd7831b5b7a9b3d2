"""From the true route's pictures and moves to a sentence."""

import zlib
from typing import Protocol

import numpy as np

from avlen_core.agent.language.landmarks import sightings
from avlen_core.agent.language.speaker import Speaker, speaker_inputs
from avlen_core.agent.perception.segmenter import Segmenter
from avlen_core.types import Route

__all__ = ["describe"]


class SpeakerNetworks(Protocol):
    """A `SpeakerOracle`, or an agent's `model`."""

    segmenter: Segmenter
    speaker: Speaker


def describe(route: Route, model: SpeakerNetworks) -> str:
    """The speaker's instruction. The route seeds its wording, so one route gives one sentence."""
    views = model.segmenter.look(route.frames, [route.camera] * len(route.frames))
    inputs = speaker_inputs(route.actions, [sightings(view) for view in views])
    rng = np.random.default_rng([zlib.crc32(route.frames[0].colour.tobytes()), *route.actions])
    return model.speaker.say(inputs, rng)
