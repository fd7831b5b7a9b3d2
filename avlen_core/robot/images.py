"""Pictures from `sensor_msgs/Image` and `CompressedImage`, and cameras from `CameraInfo`."""

from __future__ import annotations

import io
import math
import struct
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image

from avlen_core.errors import UserError
from avlen_core.types import Array, Camera

# By encoding: the channels in a pixel, and which of them are red, green and blue.
_COLOURS = {
    "rgb8": (3, [0, 1, 2]),
    "bgr8": (3, [2, 1, 0]),
    "rgba8": (4, [0, 1, 2]),
    "bgra8": (4, [2, 1, 0]),
    "mono8": (1, [0, 0, 0]),
}
# By encoding: the type of a pixel, and its unit in metres (REP 118).
_DEPTHS = {"32FC1": ("f4", 1.0), "16UC1": ("u2", 0.001), "mono16": ("u2", 0.001)}
_MOST_PIXELS = 4096 * 4096
_DEPTH_HEADER = struct.Struct("<iff")
_LEVEL = math.radians(0.5)


class UncommonEncoding(UserError):
    """A colour encoding that only `cv_bridge` reads."""


def colour_of(image: Any) -> Array:
    """(H, W, 3) uint8 RGB."""
    if hasattr(image, "format"):
        if image.format.startswith("bayer"):
            raise UserError("compressed Bayer pictures are not read: use the raw topic")
        return np.array(_decompressed(image.data, image.format).convert("RGB"))
    if image.encoding in ("mono16", "16UC1"):
        return (_pixels(image, "u2", 1) >> 8).astype("u1").repeat(3, axis=2)
    if image.encoding not in _COLOURS:
        known = ", ".join([*_COLOURS, "mono16"])
        raise UncommonEncoding(f"the encoding is {image.encoding!r}, not one of {known}")
    channels, order = _COLOURS[image.encoding]
    pixels = _pixels(image, "u1", channels)
    return pixels if image.encoding == "rgb8" else pixels[..., order]


def depth_of(image: Any) -> Array:
    """(H, W) float32 metres."""
    if hasattr(image, "format"):
        return _compressed_depth(image)
    if image.encoding not in _DEPTHS:
        raise UserError(f"the encoding is {image.encoding!r}, not one of {', '.join(_DEPTHS)}")
    kind, unit = _DEPTHS[image.encoding]
    return np.multiply(_pixels(image, kind, 1)[..., 0], np.float32(unit), dtype="f4")


def camera_of(info: Any, mount_height: float, pitch: float) -> Camera:
    fx, _, cx, _, fy, cy = map(float, info.k[:6])
    if not (fx > 0 and fy > 0 and info.width and info.height and np.isfinite(info.k).all()):
        raise UserError("the camera is not calibrated: it has no focal length or no size")
    return Camera(info.width, info.height, fx, fy, cx, cy, mount_height, pitch)


def upright_camera(camera: Camera, roll: float) -> Camera:
    """The stand-in for a camera that is turned by `roll`, clockwise as seen from behind."""
    if abs(math.remainder(roll, math.tau)) < _LEVEL:
        return camera
    width, height, fx, fy = camera.width, camera.height, camera.fx, camera.fy
    if abs(math.sin(roll)) > abs(math.cos(roll)):
        width, height, fx, fy = height, width, fy, fx
    cx, cy = (width - 1) / 2, (height - 1) / 2
    return replace(camera, width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy)


def upright(picture: Array, camera: Camera, roll: float) -> Array:
    """A picture of `camera`'s view, of any size, as `upright_camera` takes it. The rest is 0."""
    if (
        picture.shape[:2] == (camera.height, camera.width)
        and upright_camera(camera, roll) is camera
    ):
        return picture
    rows, columns, inside = _sources(camera, roll, *picture.shape[:2])
    turned = picture[rows, columns]
    turned[~inside] = 0
    return turned


@lru_cache(maxsize=4)
def _sources(camera: Camera, roll: float, height: int, width: int) -> tuple[Array, Array, Array]:
    """For each upright pixel: the nearest row and column of the picture, and whether it has one."""
    level, real = upright_camera(camera, roll), camera.resized(width, height)
    rows, columns = np.mgrid[: level.height, : level.width]
    right, down = (columns - level.cx) / level.fx, (rows - level.cy) / level.fy
    cos, sin = (1.0, 0.0) if level is camera else (math.cos(roll), math.sin(roll))
    u = np.round(real.cx + real.fx * (cos * right + sin * down)).astype(int)
    v = np.round(real.cy + real.fy * (cos * down - sin * right)).astype(int)
    inside = (u >= 0) & (u < width) & (v >= 0) & (v < height)
    return v.clip(0, height - 1), u.clip(0, width - 1), inside


def _pixels(image: Any, kind: str, channels: int) -> Array:
    dtype = np.dtype((">" if image.is_bigendian else "<") + kind)
    pixel, size = channels * dtype.itemsize, len(image.data)
    if not 0 < image.width * pixel <= image.step or not 0 < image.height * image.step <= size:
        raise UserError(
            f"{size} bytes in rows of {image.step} do not make "
            f"a {image.width}x{image.height} {image.encoding} image"
        )
    shape, strides = (image.height, image.width, channels), (image.step, pixel, dtype.itemsize)
    return np.ndarray(shape, dtype, image.data, strides=strides)


def _compressed_depth(image: Any) -> Array:
    """`compressedDepth` is a header and a PNG: of millimetres, or for 32FC1 of inverse depth."""
    encoding, _, method = image.format.partition(";")
    if "rvl" in method:
        raise UserError("the depth is compressed as rvl: set the publisher's format to png")
    skipped = _DEPTH_HEADER.size if "compressedDepth" in method else 0
    picture = _decompressed(image.data[skipped:], image.format)
    if not picture.mode.startswith("I"):
        raise UserError("this compression has lost the depth: use the topic …/compressedDepth")
    values = np.array(picture).astype("f4")
    if skipped and encoding == "32FC1":
        _, scale, shift = _DEPTH_HEADER.unpack_from(image.data)
        return np.divide(scale, values - shift, out=np.zeros_like(values), where=values > 0)
    return values * np.float32(0.001)


def _decompressed(data: Any, name: str) -> Image.Image:
    try:
        picture = Image.open(io.BytesIO(data), formats=["JPEG", "PNG", "TIFF"])
        if picture.width * picture.height <= _MOST_PIXELS:
            picture.load()
            return picture
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise UserError(f"the data of format {name!r} is no whole JPEG, PNG or TIFF") from None
    raise UserError(f"a picture of {picture.width}x{picture.height} is over 4096x4096 pixels")
