"""WAV files that a program wrote, and that are of no use unless they are whole."""

import struct
import warnings
from pathlib import Path

from scipy.io import wavfile

from avlen_core.errors import UserError
from avlen_core.types import Array


class Damaged(UserError):
    pass


def read_whole_wav(path: Path) -> tuple[int, Array]:
    """The rate, and (samples, channels). libsndfile would take a cut file for a whole one."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", wavfile.WavFileWarning)
            warnings.filterwarnings("error", "Reached EOF")
            rate, samples = wavfile.read(path)
    except (ValueError, UserWarning, struct.error, ArithmeticError, UnboundLocalError) as error:
        raise Damaged(f"{path} is damaged or cut short: {error}") from None
    return rate, samples
