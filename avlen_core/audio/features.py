"""Time-frequency features of one second of binaural sound."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import fft

from avlen_core.audio.framing import windowed_frames
from avlen_core.kernels import njit
from avlen_core.types import SAMPLE_RATE, Array

FRAMES = 80
BINS = 128
BANDS = 32
_WINDOW = np.sin(np.pi * (np.arange(2 * BINS) + 0.5) / (2 * BINS)).astype("f4") / BINS**0.5
_HOP = 200
_SILENCE = 1e-12

FREQUENCIES = (np.arange(BINS) + 1) * SAMPLE_RATE / (2 * BINS)
# Bands are one bin wide at the bottom, and widen about as the mel scale does.
_EDGES = np.round(np.arange(BANDS + 1) + (BINS - BANDS) * np.linspace(0, 1, BANDS + 1) ** 3)
BAND_OF_BIN = np.searchsorted(_EDGES, np.arange(BINS), side="right") - 1
_BINS_IN_BAND = np.bincount(BAND_OF_BIN)[:, None].astype("f4")


class BinauralFeatures(NamedTuple):
    level: Array
    """(BANDS, FRAMES) power of both ears in dB, relative to full-scale white noise."""
    level_difference: Array
    """(BANDS, FRAMES) left less right, in dB."""
    phase: Array
    """(2, BINS, FRAMES) cosine and sine of the left ear's phase lead."""


def binaural_features(audio: Array) -> BinauralFeatures:
    """Features of (2, 16000) samples, from frames of 16 ms every 12.5 ms."""
    padded = np.zeros((2, (FRAMES - 1) * _HOP + len(_WINDOW)), "f4")
    padded[:, :SAMPLE_RATE] = audio
    spectra = fft.rfft(windowed_frames(padded, _WINDOW, _HOP))
    power, phase = _power_and_phase(spectra.view("f4"))
    left, right = power / _BINS_IN_BAND + _SILENCE
    return BinauralFeatures(10 * np.log10((left + right) / 2), 10 * np.log10(left / right), phase)


@njit(fastmath=True, error_model="numpy")
def _power_and_phase(spectra: Array) -> tuple[Array, Array]:
    """From (2, FRAMES, 2 * (BINS + 1)) real and imaginary parts."""
    power = np.zeros((2, BANDS, FRAMES), np.float32)
    phase = np.empty((2, BINS, FRAMES), np.float32)
    parts = np.empty((4, FRAMES), np.float32)
    for k in range(BINS):
        for frame in range(FRAMES):
            for part in range(4):
                parts[part, frame] = spectra[part // 2, frame, 2 * k + 2 + part % 2]
        band = BAND_OF_BIN[k]
        for frame in range(FRAMES):
            a, b, c, d = parts[0, frame], parts[1, frame], parts[2, frame], parts[3, frame]
            left, right = a * a + b * b, c * c + d * d
            power[0, band, frame] += left
            power[1, band, frame] += right
            scale = 1 / np.sqrt(1.0 * left * right + 1e-30)
            phase[0, k, frame], phase[1, k, frame] = (
                (a * c + b * d) * scale,
                (b * c - a * d) * scale,
            )
    return power, phase
