"""Reading a map as Nav2's map_server does: a YAML file, and the image that it names."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from avlen_core.errors import UserError, unknown_name
from avlen_core.files import read_yaml
from avlen_core.sim.gridding import PER_METRE
from avlen_core.types import Array

_LARGEST_FILE = 100_000
_MOST_PIXELS = 6000 * 6000
_WIDEST_METRES = 80
_MODES = ("trinary", "scale", "raw")
_BORDER = PER_METRE
_NARROWEST_PIXELS = 5


class Occupancy(NamedTuple):
    free: Array
    """[x, y] at PER_METRE: the largest free space, with a metre of border. Unknown is not free."""
    origin: Array
    """(2,) the centre of pixel [0, 0], in the map's frame."""


def read_map(path: Path) -> Occupancy:
    values = read_yaml(path, "Nav2 map", _LARGEST_FILE, 1)
    try:
        if not isinstance(values.get("image"), str) or not values["image"]:
            raise UserError("it names no image")
        resolution = _number(values.get("resolution"), "resolution", 0.005, 0.25)
        if not isinstance(origin := values.get("origin"), list) or len(origin) != 3:
            raise UserError("origin must be a list of x, y and yaw")
        corner = np.array([_number(x, "origin", -1e4, 1e4) for x in origin[:2]])
        free = _free_pixels(path.parent / Path(values["image"]).expanduser(), values)[::-1].T
        return _largest_space(free, corner, resolution)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def _number(value: Any, name: str, low: float, high: float) -> float:
    try:
        if low <= float(value) <= high:
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise UserError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")


def _free_pixels(path: Path, values: dict[str, Any]) -> Array:
    threshold = _number(values.get("free_thresh"), "free_thresh", 0, 1)
    if (mode := str(values.get("mode", "trinary")).lower()) not in _MODES:
        raise unknown_name("mode", mode, _MODES)
    negated = _number(values.get("negate", 0), "negate", 0, 1)
    try:
        with Image.open(path) as image:
            if image.width * image.height > _MOST_PIXELS:
                raise ValueError("it has over 6000x6000 pixels")
            if image.mode.startswith("I"):
                grey, alpha = np.array(image) / 257, np.array(255)
            else:
                grey, alpha = np.moveaxis(np.array(image.convert("RGBA").convert("LA")), -1, 0)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise UserError(f"cannot read its image {path}: {error}") from None
    if mode == "raw":
        return grey <= 100 * threshold
    return ((grey if negated else 255 - grey) <= 255 * threshold) & (alpha == 255)


def _largest_space(free: Array, corner: Array, resolution: float) -> Occupancy:
    if not free.any():
        raise UserError("it has no free space: see free_thresh and negate")
    [box] = ndimage.find_objects(_largest(free).astype("u1"))
    free, scale = free[box], resolution * PER_METRE
    if (metres := max(free.shape) * resolution) > _WIDEST_METRES:
        raise UserError(f"its free space spans {metres:.0f} m, over the limit of {_WIDEST_METRES}")
    if scale < 1:
        # Thin walls must survive the coarser grid.
        free = ndimage.minimum_filter(free, math.ceil(1 / scale))
    sources = [(np.arange(0.5, size * scale) / scale).astype(int) for size in free.shape]
    free = np.pad(free[np.ix_(*sources)], _BORDER)
    # A laser's rays through a window or a crack leave streaks that no robot can follow.
    free = _largest(ndimage.binary_opening(free, np.ones((_NARROWEST_PIXELS,) * 2)))
    start = np.array([part.start for part in box]) * resolution
    return Occupancy(free, corner + start + (0.5 - _BORDER) / PER_METRE)


def _largest(free: Array) -> Array:
    parts, count = ndimage.label(free)
    return parts == 1 + np.bincount(parts.ravel(), minlength=count + 2)[1:].argmax()
