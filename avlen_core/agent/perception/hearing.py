"""All that the agent makes of one second of sound."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from avlen_core.agent.inference.runtime import Runner, run_plain
from avlen_core.agent.inference.tensors import stacked
from avlen_core.agent.perception.sound_classifier import SoundClassifier
from avlen_core.agent.perception.sound_localiser import (
    BEARINGS,
    RANGES,
    SoundLocaliser,
    localiser_inputs,
)
from avlen_core.categories import CATEGORIES
from avlen_core.types import Array, Ears

AUDIBLE_FROM = 0.5


class SoundEstimate(NamedTuple):
    """Probabilities."""

    audible: Array
    category: Array
    """(len(CATEGORIES),) even, if nothing is audible."""
    arrival: Array
    """(BEARINGS,) the way that the sound comes from: the source, or a doorway that leads to it."""
    location: Array
    """(BEARINGS, len(RANGES)) where the source is."""
    path_length: Array
    """(len(PATH_LENGTHS),)"""


def hear(
    listener: SoundLocaliser,
    recogniser: SoundClassifier,
    audio: Sequence[Array],
    ears: Sequence[Ears],
    targets: Sequence[str | None],
    run: Runner = run_plain,
) -> list[SoundEstimate]:
    """One `SoundEstimate` for each (2, 16000) waveform. A target is the category to listen for."""
    batch = stacked([localiser_inputs(*row) for row in zip(audio, ears, targets, strict=True)])
    audible, arrival, location, path = run(listener, batch)
    category = np.full((len(audible), len(CATEGORIES)), 1 / len(CATEGORIES), "f4")
    if (heard := audible >= AUDIBLE_FROM).any():
        [category[heard]] = run(recogniser, {"level": batch["level"][heard]})
    location = location.reshape(len(audible), BEARINGS, len(RANGES))
    return [
        SoundEstimate(*row) for row in zip(audible, category, arrival, location, path, strict=True)
    ]
