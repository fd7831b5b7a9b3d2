"""Getting sound into the agent's format: float32 at 16 kHz."""

import math
from pathlib import Path

import numpy as np
import soundfile

from avlen_core.errors import UserError
from avlen_core.types import SAMPLE_RATE, Array

MAX_SECONDS = 600
_RATES = (1_000, 384_000)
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
    """From the header. It is 0 for a file that `read_audio` would refuse as damaged."""
    try:
        return float(soundfile.info(path).duration)
    except soundfile.LibsndfileError:
        return 0.0


def read_audio(path: Path) -> Array:
    """(channels, samples) of any file that libsndfile reads, up to ten minutes long."""
    if not path.is_file():
        raise UserError(f"{path}: no such file")
    try:
        with soundfile.SoundFile(path) as file:
            if file.frames > MAX_SECONDS * file.samplerate:
                raise UserError(f"{path} is longer than the limit of {MAX_SECONDS} s")
            if not _RATES[0] <= file.samplerate <= _RATES[1]:
                rates = "{} Hz, not {} to {}".format(file.samplerate, *_RATES)
                raise UserError(f"{path} has a sample rate of {rates}")
            samples, rate = file.read(dtype="float32", always_2d=True).T, file.samplerate
    except soundfile.LibsndfileError as error:
        raise UserError(
            f"{path} is not WAV, FLAC, Ogg or MP3 audio: {error.error_string}"
        ) from None
    if samples.size == 0:
        raise UserError(f"{path} holds no samples")
    if fault := fault_of_samples(samples):
        raise UserError(f"{path} holds samples that are {fault}")
    return resample(samples, rate)
