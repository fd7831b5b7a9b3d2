"""Sounds that a user teaches with a few clips. Each is a direction among YAMNet's features."""

from __future__ import annotations

import numpy as np
from scipy.special import expit

from avlen_core.types import Array

_EVEN_FOR_A_SECOND, _EVEN_FOR_A_CLIP = 0.35, 0.39
"""The cosines at which the odds are even. Pooling a clip's seconds raises every cosine."""
_SLOPE = 20.0


class TaughtSounds:
    """Each sound is scored alone, so a new one changes no other's score.

    `mean` (FEATURES,) and `whitening` (K, FEATURES) describe the features of sounds at large. The
    directions in which those vary most are shrunk, so that what is special to a sound counts.
    """

    def __init__(self, mean: Array, whitening: Array) -> None:
        self._mean, self._whitening = mean, whitening
        self._sums: dict[str, Array] = {}

    def embedded(self, features: Array) -> Array:
        """Unit vectors for (..., FEATURES)."""
        centred = unit(np.sqrt(features)) - self._mean
        return unit(centred - centred @ self._whitening.T @ self._whitening)

    def pooled(self, features: Array, weights: Array) -> Array:
        """The unit vector of a clip, from (seconds, versions, FEATURES)."""
        return unit(unit(np.tensordot(weights, self.embedded(features), 1)).sum(axis=0))

    @property
    def names(self) -> list[str]:
        return list(self._sums)

    def learn(self, name: str, clips: Array) -> None:
        """Add (clips, ways, FEATURES): each clip's vector for each way of hearing it."""
        self._sums[name] = self._sums.get(name, 0) + clips.sum(axis=0)

    def chances(self, features: Array, weights: Array) -> dict[str, float]:
        """That a clip, or one second, is of each sound."""
        if not self._sums:
            return {}
        vector = self.pooled(features, weights)
        even = _EVEN_FOR_A_CLIP + (_EVEN_FOR_A_SECOND - _EVEN_FOR_A_CLIP) * (weights @ weights)
        return {
            name: float(expit(_SLOPE * ((unit(sums) @ vector).max() - even)))
            for name, sums in self._sums.items()
        }


def unit(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
