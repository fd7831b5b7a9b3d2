"""Sight and sound from the data's files. Each is read when it is first needed."""

from __future__ import annotations

import logging
import math
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from avlen_core.audio.resampling import read_audio, resample
from avlen_core.audio.whole_wav import Damaged, read_whole_wav
from avlen_core.errors import UserError
from avlen_core.sim.backends.soundspaces1.layout import Layout, present
from avlen_core.sim.backends.soundspaces1.pickles import SensorReadings, read_pickle
from avlen_core.sim.backends.soundspaces1.scan import Component
from avlen_core.sim.hrtf import Hrtf
from avlen_core.sim.scene import Point
from avlen_core.types import SAMPLE_RATE, Array, Camera, Frame, Pose

CAMERA = Camera.from_fov(128, 128)
_RATES = (16_000, 44_100)
_FARTHEST_METRES = 10
_LARGEST_RESPONSE = 20_000_000


class Observations:
    """A scan's cached pictures, by node number and by degrees to the left."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def frame(self, number: int, degrees: int) -> Frame:
        pictures, size = self._pictures, (CAMERA.height, CAMERA.width)
        try:
            seen = pictures[number, degrees]
            colour, depth = np.asarray(seen["rgb"], "u1"), np.asarray(seen["depth"], "f4")
            if isinstance(seen, SensorReadings) and depth.max() <= 1:
                # Habitat's sensor has scaled it, and clipped what is farther.
                depth = np.where(depth < 1, depth * _FARTHEST_METRES, np.float32(0))
            return Frame(colour[..., [0, 1, 2]].reshape(*size, 3), depth.reshape(size))
        except (AttributeError, KeyError, IndexError, TypeError, ValueError, OverflowError):
            raise UserError(
                f"{self._path} has no 128×128 rgb and depth for node {number} at {degrees} degrees"
            ) from None

    @cached_property
    def _pictures(self) -> Any:
        return read_pickle(present(self._path))


class StoredSight:
    """Only the camera's size can change. The pictures are 90 degrees wide, from 1.25 m."""

    def __init__(self, observations: Observations, part: Component) -> None:
        self._observations, self._part = observations, part

    def render(self, pose: Pose, camera: Camera) -> Frame:
        number = int(self._part.numbers[self._part.node_under(pose)])
        colour, depth = self._observations.frame(number, _degrees(pose.yaw))
        rows = (2 * np.arange(camera.height) + 1) * CAMERA.height // (2 * camera.height)
        columns = (2 * np.arange(camera.width) + 1) * CAMERA.width // (2 * camera.width)
        return Frame(colour[rows][:, columns], depth[rows][:, columns])


class StoredAcoustics:
    """The ears are the data's own head, at the gain that it was stored with."""

    def __init__(
        self, layout: Layout, scan: str, part: Component, sources: dict[Point, int]
    ) -> None:
        self._layout, self._scan, self._part, self._sources = layout, scan, part, sources

    def impulse_response(self, source: Point, pose: Pose, ear_height: float, hrtf: Hrtf) -> Array:
        receiver = self._part.numbers[self._part.node_under(pose)]
        folder = self._layout.responses(self._scan, _degrees(-pose.yaw))
        return _response_or_silence(folder / f"{receiver}_{self._sources[source]}.wav")


def read_response(path: Path) -> Array:
    """(2, samples) at 16 kHz. A file with no samples is silence."""
    if present(path).stat().st_size > _LARGEST_RESPONSE:
        raise Damaged(f"{path} is too large for an impulse response")
    rate, samples = read_whole_wav(path)
    if not samples.size:
        return np.zeros((2, 1), "f4")
    usable = samples.shape[1:] == (2,) and samples.dtype.kind == "f" and rate in _RATES
    if not usable or not np.isfinite(samples).all():
        raise Damaged(f"{path} is not two channels of finite floats at 16 or 44.1 kHz")
    return resample(samples.T, rate)


@lru_cache(maxsize=128)
def read_sound(path: Path) -> tuple[Array, float]:
    """Its whole seconds at unit RMS, and the level in dB that gives them back with no gain."""
    clip = read_audio(present(path)).mean(axis=0)
    read_whole_wav(path)
    clip = np.pad(clip, (0, max(SAMPLE_RATE - len(clip), 0)))
    clip = clip[: len(clip) // SAMPLE_RATE * SAMPLE_RATE]
    if not (rms := float(np.sqrt(np.mean(clip**2)))):
        raise UserError(f"{path} is silent")
    return clip / rms, 20 * math.log10(rms)


@lru_cache(maxsize=512)
def _response_or_silence(path: Path) -> Array:
    try:
        return read_response(path)
    except Damaged as error:
        # The published data has some, and SoundSpaces plays them as silence.
        logging.getLogger(__name__).warning("avlen: %s. It is played as silence.", error)
        return np.zeros((2, 1), "f4")


def _degrees(angle: float) -> int:
    return round(angle / (math.pi / 2)) % 4 * 90
