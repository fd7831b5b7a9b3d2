"""What houses are built of: boxes, upright cylinders and ellipsoids, each with a material."""

from __future__ import annotations

import colorsys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from avlen_core.sim.house.ray_casting import GLOW, PLAIN, PLANKS, SPECKLE, STRIPES, TILES
from avlen_core.types import Array

Extent = tuple[float, float, float, float, float, float]


class Material(NamedTuple):
    colour: tuple[float, float, float]
    pattern: int = PLAIN
    period: float = 0.3
    """The pattern's size in metres."""


class Solid(NamedTuple):
    shape: int
    extent: Extent
    """(x0, y0, z0, x1, y1, z1) of the bounding box, which the shape fills."""
    material: Material
    label: int
    room: int
    owner: int = -1
    """Index of the landmark that this is a part of."""


class SolidArrays(NamedTuple):
    """Solids as columns, for the compiled renderer."""

    shape: Array
    extent: Array
    colour: Array
    pattern: Array
    period: Array
    label: Array
    room: Array
    owner: Array

    @classmethod
    def pack(cls, solids: Sequence[Solid]) -> SolidArrays:
        shape, extent, materials, label, room, owner = zip(*solids, strict=True)
        colour, pattern, period = zip(*materials, strict=True)
        return cls(
            np.array(shape, "i4"),
            np.array(extent, "f4"),
            np.array(colour, "f4"),
            np.array(pattern, "i4"),
            np.array(period, "f4"),
            np.array(label, "u1"),
            np.array(room, "i4"),
            np.array(owner, "i4"),
        )


# Ranges of hue, saturation and value, and the patterns to draw from.
_FINISHES = {
    "paint": ((0, 1), (0, 0.3), (0.7, 1), (PLAIN, PLAIN, PLAIN, STRIPES, SPECKLE)),
    "tile": ((0, 1), (0, 0.25), (0.6, 1), (TILES,)),
    "boards": ((0.04, 0.11), (0.25, 0.65), (0.35, 0.85), (PLANKS,)),
    "carpet": ((0, 1), (0.05, 0.4), (0.3, 0.75), (SPECKLE,)),
    "wood": ((0.03, 0.11), (0.2, 0.7), (0.3, 0.85), (PLAIN, PLANKS)),
    "fabric": ((0, 1), (0.1, 0.7), (0.3, 0.9), (PLAIN, SPECKLE, STRIPES)),
    "white": ((0, 1), (0, 0.07), (0.82, 1), (PLAIN,)),
    "metal": ((0.5, 0.65), (0, 0.1), (0.45, 0.8), (PLAIN,)),
    "dark": ((0, 1), (0, 0.3), (0.04, 0.18), (PLAIN,)),
    "bright": ((0, 1), (0.5, 0.95), (0.5, 0.95), (PLAIN,)),
    "books": ((0, 1), (0.3, 0.8), (0.4, 0.8), (STRIPES,)),
    "brick": ((0, 0.08), (0.1, 0.65), (0.4, 0.75), (TILES,)),
    "leaf": ((0.22, 0.4), (0.45, 0.85), (0.25, 0.65), (SPECKLE,)),
    "skin": ((0.04, 0.09), (0.25, 0.6), (0.3, 0.95), (PLAIN,)),
    "fur": ((0.04, 0.12), (0, 0.7), (0.12, 0.9), (PLAIN, SPECKLE)),
    "sky": ((0.52, 0.62), (0.1, 0.5), (0.75, 1), (GLOW,)),
    "screen": ((0, 1), (0.2, 0.8), (0.05, 0.6), (GLOW,)),
    "flame": ((0.02, 0.11), (0.8, 1), (0.85, 1), (GLOW,)),
}


def random_material(finish: str, rng: np.random.Generator) -> Material:
    *ranges, patterns = _FINISHES[finish]
    *draws, pick, size = rng.random(5).tolist()
    hsv = [low + (high - low) * draw for (low, high), draw in zip(ranges, draws, strict=True)]
    period = 0.08 if finish == "books" else 0.15 + 0.3 * size
    return Material(colorsys.hsv_to_rgb(*hsv), patterns[int(pick * len(patterns))], period)
