"""The direction and level of one second of sound, by GCC-PHAT."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import fft, signal

from avlen_core.audio.arrays import Pair, pairs_of
from avlen_core.audio.framing import windowed_frames
from avlen_core.audio.noise_floor import level_db
from avlen_core.audio.steering import AZIMUTHS
from avlen_core.types import SAMPLE_RATE, SPEED_OF_SOUND, Array, Ears

_WINDOW, _HOP = np.hanning(130)[1:-1].astype("f4"), 64
_BINS = slice(1, 60)
_HERTZ = fft.rfftfreq(len(_WINDOW), 1 / SAMPLE_RATE)[_BINS, None]
_MEMORY, _RISE, _STEADY_WEIGHT = 0.6, 2.0, 0.01
_QUIET = 10 ** (-73 / 10) * np.square(_WINDOW).sum() * 2
"""The power of a cell, in both ears, of white noise at -73 dBFS. Fainter cells do not count."""
_HEAD_RADIUS = 0.0875
_SHADOW = 0.6 * (_HERTZ / 2000).clip(0, 1)
"""(left - right) / (left + right) in power, of a sound straight to the left of a head."""
_SHADOW_WEIGHT = 1.3


class Measurement(NamedTuple):
    response: Array
    """How well each of AZIMUTHS fits. Two ears give a direction and its mirror image alike."""
    level_db: float


def measure(audio: Array, ears: Ears) -> Measurement:
    """Of (channels, samples). An array counts by two pairs across each other."""
    responses = [_correlate(audio, pair) for pair in pairs_of(ears)]
    return Measurement(np.mean(responses, axis=0), level_db(audio))


def _correlate(audio: Array, pair: Pair) -> Array:
    frames = windowed_frames(pair.of(audio).astype("f4", "C", copy=False), _WINDOW, _HOP)
    spectra = fft.rfft(frames)[..., _BINS]
    left, right = np.square(np.abs(spectra)) + np.float32(1e-15)
    power = left + right
    weights = _onsets(power) * (1 - _QUIET / power).clip(0)
    counts = weights.sum(axis=0)
    # Between one vote for each cell and one for each frequency.
    scale = (counts + 1) ** -0.5
    scale /= counts @ scale + 1
    phases = (spectra[0] * spectra[1].conj() * (weights / np.sqrt(left * right))).sum(axis=0)
    steering, shadows = _tables(pair.ears.spacing, pair.yaw)
    correlation = ((scale * phases)[:, None] * steering).real.sum(axis=0)
    # The difference of level tells apart the delays that a tone leaves in doubt.
    imbalance = ((left - right) / power * weights).sum(axis=0)
    fit = (scale * imbalance) @ shadows - (scale * counts) @ shadows**2 / 2
    return correlation + _SHADOW_WEIGHT * fit


def _onsets(power: Array) -> Array:
    """Weights of (frames, bins) that favour a rise, as the direct sound comes before its echoes."""
    start = 2 * power[:4].mean(axis=0, keepdims=True)
    taps = np.array([[0, 1 - _MEMORY], [1, -_MEMORY]], "f4")
    before = signal.lfilter(*taps, power, axis=0, zi=start)[0]
    return (1 - _RISE * before / power).clip(0) ** 2 + _STEADY_WEIGHT


@lru_cache(maxsize=16)
def _tables(spacing: float | None, yaw: float) -> tuple[Array, Array]:
    """(bins, AZIMUTHS) steering phases, and the imbalance of power to expect."""
    side = np.sin(AZIMUTHS - yaw)
    if spacing is None:
        # The way round a sphere: 3 sin θ radii for long waves, and θ + sin θ for short ones.
        short = ((_HERTZ - 500) / 1500).clip(0, 1)
        metres = _HEAD_RADIUS * ((1 - short) * 3 * side + short * (np.arcsin(side) + side))
    else:
        metres = spacing * side
    return np.exp(-2j * np.pi * _HERTZ * metres / SPEED_OF_SOUND), _SHADOW * side * (
        spacing is None
    )
