"""The seam of sight: what a `SightModel` gives, and the sampling of a frame that it starts from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from avlen_core.categories import FLOOR, LABELS
from avlen_core.errors import UserError, unknown_name
from avlen_core.types import Array, Camera, Frame

__all__ = ["SightModel", "View"]

SIZE = 64
"""Pictures are sampled to this many pixels a side, and labelled at every second pixel."""
MAX_DEPTH = 10.0


class Picture(NamedTuple):
    colour: Array
    """(64, 64, 3) uint8."""
    depth: Array
    """(64, 64) metres, at most MAX_DEPTH; 0 where invalid."""
    points: Array
    """(3, 64, 64) in the robot's frame, z from the floor."""


class View(NamedTuple):
    """A frame, downsampled for the map, with what each of its pixels shows."""

    picture: Picture
    labels: Array
    """(32, 32, len(LABELS)) probabilities, for the pixels of even row and column."""

    @classmethod
    def from_masks(cls, frame: Frame, camera: Camera, masks: Mapping[str, Array]) -> View:
        """From (H, W) scores of 0 to 1, by name in LABELS. What no mask covers is background."""
        pixels = _sampling(camera)[0][::2, ::2]
        labels = np.zeros((*pixels.shape, len(LABELS)), "f4")
        for name, mask in masks.items():
            if name not in LABELS:
                raise unknown_name("label", name, LABELS)
            if mask.shape != frame.depth.shape or not 0 <= mask.min() <= mask.max() <= 1:
                raise UserError(f"the mask of {name} must be {frame.depth.shape} scores of 0 to 1")
            labels[..., LABELS.index(name)] = mask.take(pixels)
        labels[..., FLOOR] += (1 - labels.sum(axis=2)).clip(0)
        return cls(sample_picture(frame, camera), labels / labels.sum(axis=2, keepdims=True))


class SightModel(Protocol):
    """Labels the objects in camera images."""

    def look(self, frames: Sequence[Frame], cameras: Sequence[Camera]) -> list[View]:
        """What each frame shows."""


@lru_cache(maxsize=256)
def _sampling(camera: Camera) -> tuple[Array, Array]:
    """Flat indices of the sampled pixels, and their rays."""
    rows, columns = (
        (2 * np.arange(SIZE) + 1) * n // (2 * SIZE) for n in (camera.height, camera.width)
    )
    pixels = rows[:, None] * camera.width + columns
    return pixels, camera.rays().reshape(3, -1).take(pixels, axis=1)


def usable_depth(depth: Array) -> Array:
    """float32 metres, at most MAX_DEPTH, and 0 where invalid."""
    depth = depth.astype("f4", "C")
    depth[~(np.isfinite(depth) & (depth > 0))] = 0
    return np.minimum(depth, MAX_DEPTH, out=depth)


def sample_picture(frame: Frame, camera: Camera) -> Picture:
    """Bring a frame of any size to the network's."""
    pixels, rays = _sampling(camera)
    if frame.depth.shape == pixels.shape:
        colour, depth = frame.colour.copy(), frame.depth
    else:
        colour, depth = frame.colour.reshape(-1, 3).take(pixels, axis=0), frame.depth.take(pixels)
    points = rays * (depth := usable_depth(depth))
    points[2] += camera.mount_height
    return Picture(colour, depth, points)
