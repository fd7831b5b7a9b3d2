"""What OWL-ViT makes of a picture before any name is given: boxes, each with an embedding."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from avlen_core.types import Array


class Proposals(NamedTuple):
    boxes: Array
    """(N, 4) left, top, right and bottom, as shares of the picture's width and height."""
    embeddings: Array
    """(N, width), at any scale that `shift` and `scale` allow for."""
    shift: Array
    """(N, 1)"""
    scale: Array
    """(N, 1)"""

    @classmethod
    def from_centres(cls, boxes: Array, embeddings: Array, shift: Array, scale: Array) -> Proposals:
        centres, halves = boxes[:, :2], boxes[:, 2:] / 2
        corners = np.hstack([centres - halves, centres + halves]).clip(0, 1)
        return cls(corners, embeddings, shift, scale)

    def scores(self, prompts: Array) -> Array:
        """(N, K) from 0 to 1, for (K, width) embeddings of texts."""
        scores: Array = expit((self.embeddings @ prompts.T + self.shift) * self.scale)
        return scores

    def compact(self) -> Proposals:
        """With a byte for each number of the embeddings, to be kept."""
        step = np.abs(self.embeddings).max(axis=1, keepdims=True) / 127
        integers = np.round(self.embeddings / step).astype("i1")
        return Proposals(self.boxes, integers, self.shift / step, self.scale * step)
