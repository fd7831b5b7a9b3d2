"""Where the sound in a recording comes from, for ears that stand still."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from avlen_core.agent.checkpoint import Checkpoint
from avlen_core.agent.default import DefaultModel
from avlen_core.agent.hearing import AUDIBLE_FROM
from avlen_core.agent.listener import BEARINGS, RANGES
from avlen_core.categories import CATEGORIES
from avlen_core.errors import UserError
from avlen_core.types import SAMPLE_RATE, Array, Ears

_BATCH = 32
_FAINTEST_RMS = 10 ** (-70 / 20)
_ANGLES = (np.arange(BEARINGS) * 360 / BEARINGS + 180) % 360 - 180
_MIRRORED = (BEARINGS // 2 - np.arange(BEARINGS)) % BEARINGS


class Location(NamedTuple):
    """All but `audible` are None for a recording with no sound."""

    audible: bool
    bearing_deg: float | None = None
    """Left is positive. Two bare microphones cannot tell front from back, and give the front."""
    distance_m: float | None = None
    category: str | None = None


def locate(audio: Array, ears: Ears, checkpoint: Checkpoint) -> Location:
    """Pool the audible seconds of (2, samples) at 16 kHz."""
    if not isinstance(model := checkpoint.model, DefaultModel):
        raise UserError(f"a {checkpoint.config.preset} checkpoint has no listener to locate with")
    audio = np.pad(audio, [(0, 0), (0, max(SAMPLE_RATE - audio.shape[1], 0))])
    starts = np.linspace(0, audio.shape[1] - SAMPLE_RATE, -(-audio.shape[1] // SAMPLE_RATE))
    seconds = [audio[:, start : start + SAMPLE_RATE] for start in starts.astype(int)]
    # The listener takes a recorder's own hiss for a far sound if its colour is unfamiliar.
    seconds = [second for second in seconds if second.std(axis=1).max() >= _FAINTEST_RMS]
    heard = []
    for first in range(0, len(seconds), _BATCH):
        batch = seconds[first : first + _BATCH]
        hearings = model.hear(batch, [ears] * len(batch), [None] * len(batch))
        heard += [hearing for hearing in hearings if hearing.audible >= AUDIBLE_FROM]
    if not heard:
        return Location(False)
    _, category, arrival, location, _ = (
        np.mean(column, axis=0) for column in zip(*heard, strict=True)
    )
    if ears.spacing:
        arrival = (arrival + arrival[_MIRRORED]) * (np.abs(_ANGLES) <= 90)
    around = (arrival.argmax() + np.arange(-1, 2)) % BEARINGS
    bearing = np.angle(arrival[around] @ np.exp(1j * np.radians(_ANGLES[around])), deg=True)
    distance = np.exp(location.sum(axis=0) @ np.log(RANGES))
    return Location(
        True, round(float(bearing), 1), round(float(distance), 1), CATEGORIES[category.argmax()]
    )
