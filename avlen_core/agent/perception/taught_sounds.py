"""Sounds that a user teaches with a few clips. Each is a direction among YAMNet's features."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from avlen_core.types import Array

_EVEN_FOR_A_SECOND, _EVEN_FOR_A_CLIP = 0.35, 0.39
"""The cosines at which the odds are even. Pooling a clip's seconds raises every cosine."""
_SLOPE = 20.0
_USUAL_COHESION, _COHESION_WEIGHT, _MOST_LOWERED = 0.6, 0.4, 0.15
_NEAR_A_COUNTEREXAMPLE, _COUNTEREXAMPLE_WEIGHT = 0.4, 0.6


class _Prototype(NamedTuple):
    directions: Array
    """(ways, FEATURES) unit vectors."""
    margin: float
    """Added to its cosines. If its clips differ a lot, a new one will differ from them too."""

    @classmethod
    def of(cls, clips: Array) -> _Prototype:
        total, own = clips.sum(axis=0), clips[:, 0]
        if len(clips) == 1:
            return cls(unit(total), 0.0)
        cohesion = (own * unit(total[0] - own)).sum(axis=1).mean()
        margin = np.clip(_COHESION_WEIGHT * (_USUAL_COHESION - cohesion), 0, _MOST_LOWERED)
        return cls(unit(total), float(margin))


class TaughtSounds:
    """Each sound is scored alone, so a new one changes no other's score.

    `mean` (FEATURES,) and `whitening` (K, FEATURES) describe the features of sounds at large. The
    directions in which those vary most are shrunk, so that what is special to a sound counts.
    """

    def __init__(self, mean: Array, whitening: Array) -> None:
        self._mean, self._whitening = mean, whitening
        self._clips: dict[str, list[Array]] = {}
        self._prototypes: dict[str, _Prototype] = {}
        self._counterexamples = np.zeros((0, len(mean)), "f4")

    def embedded(self, features: Array) -> Array:
        """Unit vectors for (..., FEATURES)."""
        centred = unit(np.sqrt(features)) - self._mean
        return unit(centred - centred @ self._whitening.T @ self._whitening)

    def pooled(self, features: Array, weights: Array) -> Array:
        """The unit vector of a clip, from (seconds, versions, FEATURES)."""
        return unit(unit(np.tensordot(weights, self.embedded(features), 1)).sum(axis=0))

    @property
    def names(self) -> list[str]:
        return list(self._prototypes)

    def learn(self, name: str, clips: Array) -> None:
        """Add (clips, ways, FEATURES): each clip's vector for each way of hearing it."""
        self._clips.setdefault(name, []).extend(clips)
        self._prototypes[name] = _Prototype.of(np.array(self._clips[name]))

    def add_counterexamples(self, clips: Array) -> None:
        """Likewise, for clips that are none of the taught sounds."""
        self._counterexamples = np.concatenate([self._counterexamples, *clips])

    def chances(self, features: Array, weights: Array) -> dict[str, float]:
        """That a clip, or one second, is of each sound."""
        if not self._prototypes:
            return {}
        vector = self.pooled(features, weights)
        even = _EVEN_FOR_A_CLIP + (_EVEN_FOR_A_SECOND - _EVEN_FOR_A_CLIP) * (weights @ weights)
        nearness = (self._counterexamples @ vector - _NEAR_A_COUNTEREXAMPLE).max(initial=0)
        even += _COUNTEREXAMPLE_WEIGHT * nearness
        return {
            name: float(expit(_SLOPE * ((directions @ vector).max() + margin - even)))
            for name, (directions, margin) in self._prototypes.items()
        }


def unit(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
