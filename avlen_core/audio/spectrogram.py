"""The paper's magnitude spectrogram."""

from __future__ import annotations

import numpy as np
from scipy import fft

from avlen_core.audio.framing import windowed_frames
from avlen_core.kernels import njit
from avlen_core.types import Array

SHAPE = (65, 26, 2)
"""For one second at 16 kHz."""
_FFT, _HOP, _BLOCK = 512, 160, 4
_WINDOW = np.pad(np.hanning(401)[:-1], (_FFT - 400) // 2).astype("f4")


def spectrogram(audio: Array) -> Array:
    """(frequency, time, ear) float32 of (2, samples): log(1 + the mean of 4×4 STFT magnitudes)."""
    padded = _mirrored_at_the_ends(audio.astype("f4", "C", copy=False))
    spectra = fft.rfft(windowed_frames(padded, _WINDOW, _HOP))
    return np.log1p(_block_means(spectra.view("f4")))


@njit()
def _mirrored_at_the_ends(audio: Array) -> Array:
    """`np.pad(mode="reflect")` by half a frame, which in NumPy takes a tenth of the whole time."""
    half, length = _FFT // 2, audio.shape[1]
    padded, period = np.empty((len(audio), length + _FFT), np.float32), max(2 * length - 2, 1)
    for ear in range(len(audio)):
        for k in range(length):
            padded[ear, half + k] = audio[ear, k]
        for k in range(1, half + 1):
            inward = min(k % period, period - k % period)
            padded[ear, half - k] = audio[ear, inward]
            padded[ear, half + length - 1 + k] = audio[ear, length - 1 - inward]
    return padded


@njit(fastmath=True, error_model="numpy")
def _block_means(spectra: Array) -> Array:
    """Of the magnitudes of (ear, time, real and imaginary parts). Zeros fill the last blocks."""
    ears, times, bins = spectra.shape[0], spectra.shape[1], spectra.shape[2] // 2
    means = np.empty((-(-bins // _BLOCK), -(-times // _BLOCK), ears), np.float32)
    sums = np.empty(len(means) * _BLOCK, np.float32)
    for ear in range(ears):
        for block in range(means.shape[1]):
            sums[:] = 0
            for time in range(block * _BLOCK, min((block + 1) * _BLOCK, times)):
                parts = spectra[ear, time]
                for k in range(bins):
                    sums[k] += np.sqrt(parts[2 * k] ** 2 + parts[2 * k + 1] ** 2)
            for row in range(len(means)):
                total = np.float32(0)
                for k in range(_BLOCK):
                    total += sums[row * _BLOCK + k]
                means[row, block, ear] = total / _BLOCK**2
    return means
