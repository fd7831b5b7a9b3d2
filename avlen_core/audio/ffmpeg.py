"""Decoding with ffmpeg what libsndfile cannot: phones' formats, and files with no true length."""

import io
import subprocess
from pathlib import Path

import imageio_ffmpeg
import soundfile

from avlen_core.errors import UserError
from avlen_core.types import Array

FORMATS = "WAV, FLAC, Ogg, Opus, MP3, M4A, AAC, AMR, WebM, WMA or AIFF"
# Among those left out are playlists, which would make ffmpeg open other files and addresses.
_CONTAINERS = "aac,aiff,amr,asf,caf,flac,matroska,mov,mp3,ogg,w64,wav"


def decode(path: Path, most_seconds: float) -> tuple[Array, int]:
    """(channels, samples) of the first `most_seconds`, and their rate."""
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-nostdin", "-v", "error"]
    command += ["-format_whitelist", _CONTAINERS, "-i", f"file:{path}", "-map", "0:a:0"]
    # Sun's format needs no length in its header, so it can go through a pipe.
    command += ["-t", str(most_seconds), "-c:a", "pcm_f32be", "-f", "au", "-"]
    done = subprocess.run(command, capture_output=True)
    if done.returncode:
        raise UserError(f"{path} is damaged, or is not {FORMATS} audio")
    samples, rate = soundfile.read(io.BytesIO(done.stdout), dtype="float32", always_2d=True)
    return samples.T, rate
