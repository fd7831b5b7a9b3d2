"""Getting sound into the agent's format: float32 at 16 kHz."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from avlen_core.audio import ffmpeg
from avlen_core.errors import UserError
from avlen_core.types import SAMPLE_RATE, Array

MAX_SECONDS = 600
_RATES = (1_000, 384_000)
_MEASURED_BY_SIZE = ("WAV", "WAVEX", "RF64", "W64", "AIFF")
# It lets whole numbers of 32 bits pass. The square of a sample must still fit a float32.
_LOUDEST = 1e10


def fault_of_samples(samples: Array) -> str:
    """What makes them unusable, to follow "samples that are". Empty if nothing does."""
    peak = max(abs(float(samples.max())), abs(float(samples.min())))
    if not math.isfinite(peak):
        return "NaN or infinite"
    return f"as large as {peak:.0e}, where full scale is 1" if peak > _LOUDEST else ""


def resample(samples: Array, rate: int) -> Array:
    """(..., samples) at `rate` Hz to float32 at 16 kHz."""
    if rate == SAMPLE_RATE:
        return np.array(samples, "f4")
    # Importing it takes a second, which a robot that records at 16 kHz need not wait.
    from scipy.signal import resample_poly

    return resample_poly(samples, SAMPLE_RATE, rate, axis=-1).astype("f4")


def seconds_of(path: Path) -> float:
    """Roughly, and quickly where the header has it. It may refuse the file as `read_audio` does."""
    if header := _plausible_header(path):
        return float(header.duration)
    samples, rate = _decoded(path)
    return samples.shape[1] / rate


def read_audio(path: Path) -> Array:
    """(channels, samples) of a recording of up to ten minutes."""
    if not path.is_file():
        raise UserError(f"{path}: no such file")
    samples, rate = _decoded(path)
    if not _RATES[0] <= rate <= _RATES[1]:
        raise UserError("{} has a sample rate of {} Hz, not {} to {}".format(path, rate, *_RATES))
    if samples.size == 0:
        raise UserError(f"{path} holds no samples")
    if fault := fault_of_samples(samples):
        raise UserError(f"{path} holds samples that are {fault}")
    return resample(samples, rate)


def _plausible_header(path: Path) -> Any:
    """None for one that libsndfile cannot read, or whose length is likely wrong.

    A recorder that streams, or is killed, leaves no length or the largest.
    """
    try:
        header = soundfile.info(path)
    except soundfile.LibsndfileError:
        return None
    if header.duration > MAX_SECONDS and header.format in _MEASURED_BY_SIZE:
        raise _too_long(path)
    return header if 0 < header.duration <= MAX_SECONDS else None


def _decoded(path: Path) -> tuple[Array, int]:
    # An MP3's length may be a guess from its first frame, at which libsndfile would stop.
    if (header := _plausible_header(path)) and header.format != "MP3":
        try:
            samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
        except soundfile.LibsndfileError as error:
            raise UserError(f"{path} is damaged or cut short: {error.error_string}") from None
        return samples.T, rate
    samples, rate = ffmpeg.decode(path, MAX_SECONDS + 1)
    if samples.shape[1] > MAX_SECONDS * rate:
        raise _too_long(path)
    return samples, rate


def _too_long(path: Path) -> UserError:
    return UserError(f"{path} is longer than the limit of {MAX_SECONDS} s")
