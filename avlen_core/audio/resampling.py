"""Getting sound into the agent's format: float32 at 16 kHz."""

from pathlib import Path

import numpy as np
import soundfile

from avlen_core.errors import UserError
from avlen_core.types import SAMPLE_RATE, Array

MAX_SECONDS = 600


def resample(samples: Array, rate: int) -> Array:
    """(..., samples) at `rate` Hz to float32 at 16 kHz."""
    if rate == SAMPLE_RATE:
        return np.array(samples, "f4")
    # Importing it takes a second, which a robot that records at 16 kHz need not wait.
    from scipy.signal import resample_poly

    return resample_poly(samples, SAMPLE_RATE, rate, axis=-1).astype("f4")


def is_lossy(path: Path) -> bool:
    return soundfile.info(path).subtype.startswith(("VORBIS", "OPUS", "MPEG"))


def read_audio(path: Path) -> Array:
    """(channels, samples) of any file that libsndfile reads, up to ten minutes long."""
    if not path.is_file():
        raise UserError(f"{path}: no such file")
    try:
        with soundfile.SoundFile(path) as file:
            if file.frames > MAX_SECONDS * file.samplerate:
                raise UserError(f"{path} is longer than the limit of {MAX_SECONDS} s")
            samples, rate = file.read(dtype="float32", always_2d=True).T, file.samplerate
    except soundfile.LibsndfileError as error:
        raise UserError(
            f"{path} is not WAV, FLAC, Ogg or MP3 audio: {error.error_string}"
        ) from None
    if samples.size == 0:
        raise UserError(f"{path} holds no samples")
    if not np.isfinite(samples).all():
        raise UserError(f"{path} holds samples that are NaN or infinite")
    return resample(samples, rate)
