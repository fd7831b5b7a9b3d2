"""Telling miswired microphones from their sound. They would give a wrong bearing."""

from __future__ import annotations

from itertools import combinations

import numpy as np
from scipy import fft

from avlen_core.audio.delays import plane_wave_misfit
from avlen_core.types import SAMPLE_RATE, SPEED_OF_SOUND, Array, Ears

SILENT = "every channel is silent: are the microphones muted?"
_SIDES = ("left", "right")
_STEP_OF_16_BITS = 2.0**-15
_NOTHING = _STEP_OF_16_BITS / 100
# A head shadows one ear. Two bare microphones hear nearly the same level.
_DEAD_UNDER_DB = {"head": 35.0, "bare": 20.0}
# No room gives two microphones sound that is this alike, even from straight ahead.
_SAME_WITHIN_DB = 45.0
_HEAD_AS_SPACING = 0.26
_FRAME, _LOWEST_HZ, _OPPOSED = 1024, 40.0, -0.45
_MISFIT = 0.12
_LONGEST_DELAY = SAMPLE_RATE // 200


def certain_wiring_fault(audio: Array) -> str:
    """Of (channels, samples): a fault that no sound and no room could mimic, or empty text."""
    levels = audio.std(axis=1)
    if levels.max() < _NOTHING:
        return SILENT
    # Rounding alone can empty a channel of a faint sound, or make two equal.
    if _loudest_inner_level(audio) < 3 * _STEP_OF_16_BITS:
        return ""
    if levels.min() < _NOTHING:
        return _dead(levels)
    pairs = (list(pair) for pair in combinations(range(len(audio)), 2))
    return next((_same(audio, x) for x in pairs if _difference(audio[x]) < _NOTHING), "")


def likely_wiring_fault(audio: Array, ears: Ears) -> str:
    """Of (channels, samples) at 16 kHz: a likely fault of any ears, or empty text."""
    if ears.positions:
        return _array_fault(audio, np.array(ears.positions))
    return wiring_fault(audio, ears.spacing)


def wiring_fault(audio: Array, spacing: float | None) -> str:
    """Of (2, samples) at 16 kHz: a likely fault, or empty text. A `spacing` of None is a head."""
    levels = audio.std(axis=1)
    if (fault := certain_wiring_fault(audio)) or levels.max() < 3 * _STEP_OF_16_BITS:
        return fault
    if _has_dead_channel(audio, "bare" if spacing else "head"):
        return _dead(levels)
    if _difference(audio) < levels.min() * 10 ** (-_SAME_WITHIN_DB / 20):
        return _same(audio, [0, 1])
    if _bass_agreement(audio, max(spacing or 0, _HEAD_AS_SPACING)) < _OPPOSED:
        return "one channel is inverted: is a microphone wired the wrong way round?"
    return ""


def _array_fault(audio: Array, places: Array) -> str:
    levels = audio.std(axis=1)
    if levels.max() < 3 * _STEP_OF_16_BITS:
        return certain_wiring_fault(audio)
    if _has_dead_channel(audio, "bare"):
        return _dead(levels)
    pairs = [list(pair) for pair in combinations(range(len(audio)), 2)]
    gaps = [float(np.linalg.norm(np.subtract(*places[pair]))) for pair in pairs]
    opposed = [
        pair
        for pair, gap in zip(pairs, gaps, strict=True)
        if _bass_agreement(audio[pair], max(gap, _HEAD_AS_SPACING)) < _OPPOSED
    ]
    if opposed:
        odd = np.bincount(np.ravel(opposed)).argmax()
        return f"microphone {odd + 1} is inverted: is it wired the wrong way round?"
    alike = levels.min() * 10 ** (-_SAME_WITHIN_DB / 20)
    copies = [pair for pair in pairs if _difference(audio[pair]) < alike]
    misfit = plane_wave_misfit(audio, places) > _MISFIT
    # A sound from straight across two microphones is the same at both, but not at all of them.
    if len(copies) == len(pairs) or copies and misfit:
        return _same(audio, copies[0])
    if misfit:
        return "its delays fit no direction: are the microphones' positions and order right?"
    return ""


def _loudest_inner_level(audio: Array) -> float:
    """A clap at either end of the recording may have reached only one microphone within it."""
    edge = min(_LONGEST_DELAY, audio.shape[1] // 4)
    return float(audio[:, edge : audio.shape[1] - edge].std(axis=1).max())


def _has_dead_channel(audio: Array, ears: str) -> bool:
    least = _loudest_inner_level(audio) * 10 ** (-_DEAD_UNDER_DB[ears] / 20)
    return bool(audio.std(axis=1).min() < least)


def _dead(levels: Array) -> str:
    if len(levels) > 2:
        which = f"microphone {levels.argmin() + 1} of {len(levels)}"
        return f"{which} is dead: is it muted, or are these the wrong channels?"
    return f"the {_SIDES[int(levels.argmin())]} channel is dead: is it muted or unplugged?"


def _same(audio: Array, pair: list[int]) -> str:
    left, right = audio[pair] - audio[pair].mean(axis=1, keepdims=True)
    alike = "identical" if (left * right).sum() > 0 else "identical, but for one being inverted"
    if len(audio) > 2:
        return (
            f"microphones {pair[0] + 1} and {pair[1] + 1} are {alike}: each needs its own channel"
        )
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
