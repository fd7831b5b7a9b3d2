"""Telling a miswired pair of microphones from its sound. Such a pair gives a wrong bearing."""

from __future__ import annotations

import numpy as np
from scipy import fft

from avlen_core.types import SAMPLE_RATE, SPEED_OF_SOUND, Array

SILENT = "both channels are silent: are the microphones muted?"
_SIDES = ("left", "right")
_STEP_OF_16_BITS = 2.0**-15
_NOTHING = _STEP_OF_16_BITS / 100
# A head shadows one ear. Two bare microphones hear nearly the same level.
_DEAD_UNDER_DB = {"head": 35.0, "bare": 20.0}
# No room gives two microphones sound that is this alike, even from straight ahead.
_SAME_WITHIN_DB = 45.0
_HEAD_AS_SPACING = 0.26
_FRAME, _LOWEST_HZ, _OPPOSED = 1024, 40.0, -0.45


def certain_wiring_fault(audio: Array) -> str:
    """Of (2, samples): a fault that no sound and no room could mimic, or empty text."""
    levels = audio.std(axis=1)
    if levels.max() < _NOTHING:
        return SILENT
    # Rounding alone can empty a channel of a faint sound, or make two equal.
    if levels.max() < 3 * _STEP_OF_16_BITS:
        return ""
    if levels.min() < _NOTHING:
        return _dead(levels)
    return _same(audio) if _difference(audio) < _NOTHING else ""


def wiring_fault(audio: Array, spacing: float | None) -> str:
    """Of (2, samples) at 16 kHz: a likely fault, or empty text. A `spacing` of None is a head."""
    levels = audio.std(axis=1)
    if (fault := certain_wiring_fault(audio)) or levels.max() < 3 * _STEP_OF_16_BITS:
        return fault
    if levels.min() < levels.max() * 10 ** (-_DEAD_UNDER_DB["bare" if spacing else "head"] / 20):
        return _dead(levels)
    if _difference(audio) < levels.min() * 10 ** (-_SAME_WITHIN_DB / 20):
        return _same(audio)
    if _bass_agreement(audio, max(spacing or 0, _HEAD_AS_SPACING)) < _OPPOSED:
        return "one channel is inverted: is a microphone wired the wrong way round?"
    return ""


def _dead(levels: Array) -> str:
    return f"the {_SIDES[int(levels.argmin())]} channel is dead: is it muted or unplugged?"


def _same(audio: Array) -> str:
    left, right = audio - audio.mean(axis=1, keepdims=True)
    alike = "identical" if (left * right).sum() > 0 else "identical, but for one being inverted"
    return f"both channels are {alike}, so it is mono: a direction takes two microphones"


def _difference(audio: Array) -> float:
    """RMS of what the fainter channel has that a scaled copy of the other has not."""
    faint, loud = (x - x.mean() for x in audio[audio.std(axis=1).argsort()].astype(float))
    return float((faint - loud * (faint * loud).sum() / np.square(loud).sum()).std())


def _bass_agreement(audio: Array, spacing: float) -> float:
    """The mean cosine of the phase between the channels, in waves too long for it to be large."""
    frames = audio[:, : audio.shape[1] // _FRAME * _FRAME].reshape(2, -1, _FRAME)
    hertz = fft.rfftfreq(_FRAME, 1 / SAMPLE_RATE)
    bass = (hertz > _LOWEST_HZ) & (hertz < SPEED_OF_SOUND / spacing / 6)
    left, right = fft.rfft(frames * np.hanning(_FRAME).astype("f4"))[..., bass]
    powers = [np.square(np.abs(x)).sum(axis=0) for x in (left, right)]
    coherence = (left * right.conj()).real.sum(axis=0) / (np.sqrt(powers[0] * powers[1]) + 1e-30)
    # A few frames of unrelated noise agree or disagree by chance.
    return float(coherence.mean()) if frames.shape[1] >= 8 else 0.0
