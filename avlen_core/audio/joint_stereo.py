"""Lossy codecs at a low bit rate keep the ears' levels, but give high tones one phase in both."""

from __future__ import annotations

import numpy as np
from scipy import signal

from avlen_core.types import SAMPLE_RATE, Array, Ears

_KEPT_HZ = (150, 1000)
_FLATTENED_HZ = (4000, 7000)
_IN_PHASE = 0.5
_FRAME = 512
_DELAYS = np.linspace(-1.2e-3, 1.2e-3, 481)
_WIDEST_HEAD_DELAY = 0.75e-3


def with_delay_restored(audio: Array, ears: Ears) -> Array:
    """(2, samples) whose high tones, if they are flattened, get the delay of the low ones."""
    if audio.shape[1] < _FRAME:
        return audio
    hertz, _, spectra = signal.stft(audio, SAMPLE_RATE, nperseg=_FRAME)
    cross = spectra[0] * spectra[1].conj()
    weights = np.abs(cross) ** 0.5 + 1e-12
    phases = (cross / weights).sum(axis=1) / weights.sum(axis=1)
    low, high = ((hertz > a) & (hertz < b) for a, b in (_KEPT_HZ, _FLATTENED_HZ))
    if phases[high].real.mean() < _IN_PHASE:
        return audio
    fits = np.exp(-2j * np.pi * _DELAYS[:, None] * hertz[low]) @ phases[low]
    delay = _DELAYS[fits.real.argmax()]
    if not ears.spacing:
        # High tones go round a head sooner than low ones, by Woodworth's formula.
        sine = np.clip(delay / _WIDEST_HEAD_DELAY, -1, 1)
        delay = _WIDEST_HEAD_DELAY * (np.arcsin(sine) + sine) / (np.pi / 2 + 1)
    lost = hertz >= _KEPT_HZ[1]
    shift = 2 * np.pi * hertz[lost, None] * delay - np.angle(cross[lost])
    # The far ear is the one to change, which spares the near one's onsets.
    far = int(delay > 0)
    spectra[far, lost] *= np.exp(-1j * shift if far else 1j * shift)
    return signal.istft(spectra, SAMPLE_RATE, nperseg=_FRAME)[1][:, : audio.shape[1]].astype("f4")
