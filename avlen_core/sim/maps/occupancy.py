"""Reading a map as Nav2's map_server does: a YAML file, and the image that it names."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from PIL import Image
from pydantic import AfterValidator, ConfigDict, Field
from scipy import ndimage

from avlen_core.config import Between, Config, expecting, one_of, parse
from avlen_core.errors import UserError
from avlen_core.files import read_yaml
from avlen_core.sim.gridding import PER_METRE
from avlen_core.types import Array

_LARGEST_FILE = 100_000
_MOST_PIXELS = 6000 * 6000
_WIDEST_METRES = 80
_MODES = ("trinary", "scale", "raw")
_BORDER = PER_METRE
_NARROWEST_PIXELS = 5
_UNKNOWN, _JPEG_NOISE = 255 - 205, 10


Coordinate = Annotated[float, Between(-10_000, 10_000)]


class MapConfig(Config):
    """The keys of map_server's file that matter here. It has others."""

    model_config = ConfigDict(extra="ignore")

    image: Annotated[str, Field(min_length=1), expecting("a file's name")]
    """Relative to the YAML file."""
    resolution: Annotated[float, Between(0.005, 0.25)]
    """Metres a pixel."""
    origin: Annotated[tuple[Coordinate, Coordinate, Any], expecting("a list of x, y and yaw")]
    """Of the lower left pixel. The yaw is not used."""
    free_thresh: Annotated[float, Between(0, 1)]
    """The occupancy up to which a pixel is free. The grey 205 is unknown, whatever this says."""
    mode: Annotated[str, AfterValidator(str.lower), one_of(_MODES)] = "trinary"
    """With `raw`, a pixel's value is its occupancy in percent."""
    negate: bool = False
    """Whether white is occupied."""


class Occupancy(NamedTuple):
    free: Array
    """[x, y] at PER_METRE: the largest free space, with a metre of border. Unknown is not free."""
    origin: Array
    """(2,) the centre of pixel [0, 0], in the map's frame."""


def read_map(path: Path) -> Occupancy:
    values = read_yaml(path, "Nav2 map", _LARGEST_FILE, 1)
    try:
        config = parse(MapConfig, values)
        free = _free_pixels(path.parent / Path(config.image).expanduser(), config)[::-1].T
        return _largest_space(free, np.array(config.origin[:2]), config.resolution)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def _free_pixels(path: Path, config: MapConfig) -> Array:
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
    if config.mode == "raw":
        return grey <= 100 * config.free_thresh
    occupancy, most = grey if config.negate else 255 - grey, 255 * config.free_thresh
    # Nav2's map saver long wrote a free_thresh of 0.25, which takes in its own grey for unknown.
    if most >= _UNKNOWN and (np.round(occupancy) == _UNKNOWN).any():
        most = _UNKNOWN - _JPEG_NOISE
    return (occupancy <= most) & (alpha == 255)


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
