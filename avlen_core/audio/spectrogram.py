"""The paper's magnitude spectrogram."""

from __future__ import annotations

import numpy as np
from scipy import fft, signal

from avlen_core.types import Array

SHAPE = (65, 26, 2)
"""For one second at 16 kHz."""
_FFT, _HOP, _BLOCK = 512, 160, 4
_WINDOW = np.pad(signal.get_window("hann", 400), (_FFT - 400) // 2).astype("f4")


def spectrogram(audio: Array) -> Array:
    """(frequency, time, ear) float32 of (2, samples): log(1 + the mean of 4×4 STFT magnitudes)."""
    padded = np.pad(audio.astype("f4"), [(0, 0), (_FFT // 2, _FFT // 2)], mode="reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, _FFT, axis=1)[:, ::_HOP]
    magnitude = np.abs(fft.rfft(frames * _WINDOW))
    magnitude = np.pad(magnitude, [(0, 0), *((0, -n % _BLOCK) for n in magnitude.shape[1:])])
    blocks = magnitude.reshape(2, -1, _BLOCK, magnitude.shape[2] // _BLOCK, _BLOCK)
    pooled = np.einsum("etafb->fte", blocks) / _BLOCK**2
    return np.ascontiguousarray(np.log1p(pooled))
