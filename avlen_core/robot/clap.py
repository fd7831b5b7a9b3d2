"""What a clap beside the left microphone tells of the pair."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import fft, signal

from avlen_core.choices import SPACINGS
from avlen_core.types import SPEED_OF_SOUND, Array

_OVER_THE_ROOM = 12.0
_BEFORE, _AFTER = 0.003, 0.005
_FINER = 16
_HEAD_AS_SPACING = (0.18, 0.3)
_TOLERANCE = 0.2


class Verdict(NamedTuple):
    good: bool
    text: str


def clap_lead(audio: Array, rate: int) -> float | None:
    """Metres by which the first clap in (2, samples) is nearer to channel 0. None without one."""
    audio = audio - np.median(audio, axis=1, keepdims=True)
    size = np.abs(audio).max(axis=0)
    onset = int(np.argmax(size > size.max() / 3))
    first, end = onset - round(_BEFORE * rate), onset + round(_AFTER * rate)
    quiet = np.median(size[:onset]) if first > rate // 20 else np.inf
    if size.max() <= _OVER_THE_ROOM * quiet + 1e-3 or end > len(size):
        return None
    # Only the first milliseconds count, as the echoes that follow come from everywhere.
    burst = audio[:, first:end] * signal.windows.tukey(end - first)
    left, right = fft.rfft(burst, 2 * (end - first))
    cross = left.conj() * right
    match = fft.irfft(
        cross / (np.abs(cross) + np.abs(cross).max() / 100), _FINER * 2 * (end - first)
    )
    metres = fft.fftfreq(len(match), 1 / len(match)) / (_FINER * rate) * SPEED_OF_SOUND
    return float(metres[np.where(np.abs(metres) < 1.2 * SPACINGS[1], match, -np.inf).argmax()])


def judge_claps(leads: list[float], spacing: float) -> Verdict:
    """`spacing` is the config's, with 0 for a head."""
    if not leads:
        return Verdict(False, "no clap was heard")
    apart = abs(lead := float(np.median(leads)))
    if apart < SPACINGS[0]:
        return Verdict(False, "both channels heard it at once: clap from the side, or they are one")
    found = f"the microphones are {apart:.3f} m apart"
    if lead < 0:
        return Verdict(
            False, f"the ears are swapped: exchange left_channel and right_channel; {found}"
        )
    low, high = (
        np.array([1 - _TOLERANCE, 1 + _TOLERANCE]) * spacing if spacing else _HEAD_AS_SPACING
    )
    if not low <= apart <= high:
        return Verdict(False, f"{found}: set microphone_spacing to that, not {spacing:g}")
    return Verdict(True, f"left is left, and {found if spacing else 'the delay is that of a head'}")
