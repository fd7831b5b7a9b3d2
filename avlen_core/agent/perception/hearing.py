"""The seam of hearing, and all that the agent makes of one second of sound."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from avlen_core.types import Array

__all__ = ["HearingModel"]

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


class HearingModel(Protocol):
    def classify(self, audio: Sequence[Array], levels: Array) -> Array:
        """(B, len(CATEGORIES)) probabilities, for B audible seconds of (2, 16000) samples.

        `levels` is their (B, BANDS, FRAMES) spectrograms in dB, which the localiser has made.
        """
