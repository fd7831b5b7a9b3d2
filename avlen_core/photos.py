"""Photographs as users have them."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from avlen_core.errors import UserError

MOST_PIXELS = 250_000_000
_FORMATS = "JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF"
_ORIENTATION = 0x0112
_SIDEWAYS = 5, 6, 7, 8


class Photo(NamedTuple):
    image: Image.Image
    """RGB and upright, as a viewer shows it."""
    size: tuple[int, int]
    """The upright width and height in the file, which `image` may be smaller than."""


def read_photo(path: Path, side: int) -> Photo:
    """A large one is reduced, so that each side keeps at least `side` pixels."""
    if not path.is_file():
        raise UserError(f"{path} is a folder" if path.is_dir() else f"there is no picture {path}")
    Image.init()
    # Pillow's own limit is below the 200 megapixels of some phones.
    limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MOST_PIXELS
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            with Image.open(path, formats=[x for x in _FORMATS if x in Image.OPEN]) as image:
                return _decoded(image, side)
    except (Image.DecompressionBombWarning, Image.DecompressionBombError):
        raise UserError(f"{path} has over {MOST_PIXELS:,} pixels") from None
    except Image.UnidentifiedImageError:
        raise UserError(f"{path} is no picture in any of {', '.join(_FORMATS)}") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise UserError(f"cannot read the picture {path}: {error}") from None
    finally:
        Image.MAX_IMAGE_PIXELS = limit


def _decoded(image: Image.Image, side: int) -> Photo:
    width, height = image.size
    # Pillow gives a TIFF's size as it will be once turned.
    if image.format != "TIFF" and image.getexif().get(_ORIENTATION) in _SIDEWAYS:
        width, height = height, width
    image.draft(None, (side, side))
    image = _as_rgb(ImageOps.exif_transpose(image) or image)
    return Photo(image.reduce(max(min(image.size) // side, 1)), (width, height))


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip these at 255. Cameras fill from 8 to 16 of their bits.
        values = np.nan_to_num(np.asarray(image, "f4"), posinf=0).clip(0)
        top = float(values.max())
        white = 1 if image.mode == "F" and top <= 1 else 2 ** max(int(top).bit_length(), 8) - 1
        image = Image.fromarray((values * (255 / white)).round().clip(0, 255).astype("u1"))
    if image.has_transparency_data:
        white_page = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white_page, image.convert("RGBA"))
    return image.convert("RGB")
