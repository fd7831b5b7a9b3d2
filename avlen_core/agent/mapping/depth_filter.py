"""Less noise in depth, by averaging down each column where it shows one upright surface."""

from __future__ import annotations

import numpy as np

from avlen_core.agent.perception.sight import MAX_DEPTH, Picture
from avlen_core.kernels import njit
from avlen_core.types import Array, Camera

_ROWS = 6
_SAME_SURFACE, _PER_SQUARE_METRE = 0.01, 0.011
"""In metres. A depth camera's error grows with the square of the depth."""


def denoised(picture: Picture, camera: Camera) -> Picture:
    """Each point moves along its own ray, so edges stay where they are."""
    ratios = _ratios(picture.points[0], picture.depth, MAX_DEPTH)
    eye = np.array([0, 0, camera.mount_height], "f4")[:, None, None]
    return Picture(picture.colour, picture.depth * ratios, (picture.points - eye) * ratios + eye)


@njit(fastmath=True, error_model="numpy")
def _ratios(forward: Array, depth: Array, max_depth: float) -> Array:
    """(H, W) the mean of `forward` over the like pixels above and below, over each one's own."""
    ratios = np.ones_like(depth)
    for v in range(len(depth)):
        for u in range(depth.shape[1]):
            if not (0 < depth[v, u] < max_depth and forward[v, u] > 0):
                continue
            total, count = 0.0, 0
            tolerance = _SAME_SURFACE + _PER_SQUARE_METRE * depth[v, u] ** 2
            for row in range(max(v - _ROWS, 0), min(v + _ROWS + 1, len(depth))):
                if depth[row, u] > 0 and abs(forward[row, u] - forward[v, u]) < tolerance:
                    total, count = total + forward[row, u], count + 1
            ratios[v, u] = total / count / forward[v, u]
    return ratios
