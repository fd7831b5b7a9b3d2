"""Cutting sound into frames for a Fourier transform."""

import numpy as np

from avlen_core.kernels import njit
from avlen_core.types import Array


@njit()
def windowed_frames(audio: Array, window: Array, hop: int) -> Array:
    """(channels, frames, len(window)) float32, of (channels, samples)."""
    count = (audio.shape[1] - len(window)) // hop + 1
    frames = np.empty((len(audio), count, len(window)), np.float32)
    for channel in range(len(audio)):
        for frame in range(count):
            samples = audio[channel, frame * hop :]
            for k in range(len(window)):
                frames[channel, frame, k] = samples[k] * window[k]
    return frames
