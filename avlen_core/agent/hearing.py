"""All that the agent makes of one second of sound."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import torch

from avlen_core.agent.listener import BEARINGS, RANGES, Listener, listener_inputs
from avlen_core.agent.recogniser import Recogniser
from avlen_core.agent.tensors import batch_for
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


@torch.no_grad()
def hear(
    listener: Listener,
    recogniser: Recogniser,
    audio: Sequence[Array],
    ears: Sequence[Ears],
    targets: Sequence[str | None],
) -> list[Hearing]:
    """One `Hearing` for each (2, 16000) waveform. A target is the category to listen for."""
    rows = [listener_inputs(*row) for row in zip(audio, ears, targets, strict=True)]
    batch = batch_for(listener, rows)
    logits, _, *where = listener(**batch)
    audible = logits.sigmoid()
    what = audible.new_zeros(len(rows), len(CATEGORIES))
    if (heard := audible >= AUDIBLE_FROM).any():
        what[heard] = recogniser(batch["level"][heard])
    category, arrival, location, path = (x.softmax(1).numpy(force=True) for x in (what, *where))
    location = location.reshape(len(rows), BEARINGS, len(RANGES))
    columns = audible.numpy(force=True), category, arrival, location, path
    return [Hearing(*row) for row in zip(*columns, strict=True)]
