"""All that the agent makes of one second of sound."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from avlen_core.agent.listener import BEARINGS, RANGES, Listener, listener_inputs
from avlen_core.agent.recogniser import Recogniser
from avlen_core.agent.runtime import Runner, run_plain
from avlen_core.agent.tensors import stacked
from avlen_core.categories import CATEGORIES
from avlen_core.types import Array, Ears

AUDIBLE_FROM = 0.5


class Hearing(NamedTuple):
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
    listener: Listener,
    recogniser: Recogniser,
    audio: Sequence[Array],
    ears: Sequence[Ears],
    targets: Sequence[str | None],
    run: Runner = run_plain,
) -> list[Hearing]:
    """One `Hearing` for each (2, 16000) waveform. A target is the category to listen for."""
    batch = stacked([listener_inputs(*row) for row in zip(audio, ears, targets, strict=True)])
    audible, arrival, location, path = run(listener, batch)
    category = np.full((len(audible), len(CATEGORIES)), 1 / len(CATEGORIES), "f4")
    if (heard := audible >= AUDIBLE_FROM).any():
        [category[heard]] = run(recogniser, {"level": batch["level"][heard]})
    location = location.reshape(len(audible), BEARINGS, len(RANGES))
    return [Hearing(*row) for row in zip(audible, category, arrival, location, path, strict=True)]
