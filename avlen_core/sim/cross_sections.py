"""A mesh from above, between two heights: what a robot's body or its scanner meets there."""

from __future__ import annotations

from functools import cache

import numpy as np
from PIL import Image, ImageDraw
from trimesh.intersections import slice_faces_plane

from avlen_core.types import Array

# Lengths are in metres.
_CELL = 0.02
_ABOVE_RUGS = 0.05


class CrossSections:
    """Of (T, 3, 3) triangles, whose floor is at z = 0."""

    def __init__(self, triangles: Array) -> None:
        self._triangles = triangles
        self.between = cache(self._between)

    def _between(self, low: float, high: float) -> Array:
        """(K, 4) rectangles (x0, y0, x1, y1) that cover the mesh's surfaces at these heights."""
        low = max(low, _ABOVE_RUGS)
        high = max(high, low + _CELL)
        vertices = self._triangles.reshape(-1, 3).astype(float)
        faces = np.arange(len(vertices)).reshape(-1, 3)
        for height, kept in (low, 1), (high, -1):
            plane = np.array([0, 0, kept]), np.array([0, 0, height])
            vertices, faces, _ = slice_faces_plane(vertices, faces, *plane)
        if not len(faces):
            return np.zeros((0, 4))
        origin = vertices[:, :2].min(axis=0) - 2 * _CELL
        cells = painted((vertices[faces, :2] - origin) / _CELL, border=2)
        return rectangles(cells) * _CELL + np.tile(origin, 2)


def painted(triangles: Array, border: int) -> Array:
    """Whether each pixel [x, y] is on one of (T, 3, 2) triangles, with `border` more beyond."""
    image = Image.new("1", [int(n) + border for n in triangles.max(axis=(0, 1))])
    draw = ImageDraw.Draw(image)
    for corners in triangles.round().astype(int):
        draw.polygon(corners.ravel().tolist(), 1)
    return np.array(image).T


def rectangles(pixels: Array) -> Array:
    """(K, 4) that tile the true [x, y] pixels, whose centres are at whole numbers."""
    x, ends = np.nonzero(np.diff(np.pad(pixels, ((0, 0), (1, 1))), axis=1))
    runs = np.c_[x[::2], ends[::2], ends[1::2]]
    runs = runs[np.lexsort(runs.T)]
    # Equal runs in neighbouring columns make one rectangle.
    joined = np.r_[False, (np.diff(runs, axis=0) == (1, 0, 0)).all(axis=1)]
    first, last = runs[~joined], runs[np.r_[~joined[1:], True]]
    return np.c_[first[:, :2], last[:, 0] + 1, last[:, 2]] - 0.5
