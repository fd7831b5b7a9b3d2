"""A user's recordings, kept as a folder of clips for each sound."""

import logging
from pathlib import Path

from avlen_core.audio.resampling import seconds_of
from avlen_core.errors import UserError
from avlen_core.terminal import printable

_SUFFIXES = (
    *(".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff", ".caf"),
    *(".m4a", ".aac", ".3gp", ".amr", ".webm", ".wma"),
)
_log = logging.getLogger(__name__)


def clip_files(folder: Path, most_seconds: float) -> list[Path]:
    """It warns of those that it leaves out, as their owner would think that they are used."""
    if not folder.is_dir():
        raise UserError(f"{folder}: no such folder of sounds")
    files: list[Path] = []
    left_out: list[Path] = []
    for path in sorted(path for depth in ("*", "*/*", "*/*/*") for path in folder.glob(depth)):
        if _is_audio(relative := path.relative_to(folder)):
            (files if len(relative.parts) == 2 else left_out).append(path)
    wanted = "a sound's file goes right in its category's folder"
    if not files:
        cause = f". {left_out[0]} does not count: {wanted}" if left_out else ""
        raise UserError(f"{folder} has no audio in category folders, such as dog/bark.wav{cause}")
    if left_out:
        _log.warning(
            "Left out %d files, such as %s: %s.", len(left_out), printable(str(left_out[0])), wanted
        )
    _check_length(folder, files, most_seconds)
    return files


def audio_files(folder: Path, most_seconds: float) -> list[Path]:
    """Those at any depth, for recordings that need no labels."""
    if not folder.is_dir():
        raise UserError(f"{folder}: no such folder of sounds")
    files = sorted(path for path in folder.rglob("*") if _is_audio(path.relative_to(folder)))
    if not files:
        raise UserError(f"{folder} has no audio files")
    _check_length(folder, files, most_seconds)
    return files


def _is_audio(relative: Path) -> bool:
    hidden = any(part.startswith(".") for part in relative.parts)
    return relative.suffix.lower() in _SUFFIXES and not hidden


def _check_length(folder: Path, files: list[Path], most_seconds: float) -> None:
    if sum(map(seconds_of, files)) > most_seconds:
        hours, minutes = divmod(round(most_seconds / 60), 60)
        limit = f"{hours} hours" if hours else f"{minutes} minutes"
        raise UserError(f"{folder} is over the limit of {limit} of sound")
