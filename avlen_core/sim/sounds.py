"""Banks of sounds by category: synthesised ones, and a user's recordings."""

from __future__ import annotations

import logging
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np

from avlen_core.audio.resampling import read_audio, seconds_of
from avlen_core.categories import CATEGORIES, SOUNDS_OF_OBJECT, category_of
from avlen_core.errors import UserError
from avlen_core.sim.audio.sound_recipes import RECIPES
from avlen_core.sim.audio.synthesis import Synth, normalised
from avlen_core.terminal import printable
from avlen_core.types import Array

__all__ = [
    "HEARD_VARIANTS",
    "UNHEARD_VARIANTS",
    "MixedSounds",
    "RecordedSounds",
    "SoundBank",
    "SynthesisedSounds",
    "synthesise",
]

HEARD_VARIANTS = range(80)
UNHEARD_VARIANTS = range(80, 100)
_AUDIO_SUFFIXES = (".wav", ".flac", ".ogg", ".mp3", ".aif", ".aiff")
_UNREAD_SUFFIXES = (".aac", ".amr", ".m4a", ".oga", ".opus", ".webm", ".wma")
_MOST_HOURS = 24
_log = logging.getLogger(__name__)


class SoundBank(Protocol):
    @property
    def categories(self) -> tuple[str, ...]: ...

    def draw(self, category: str, rng: np.random.Generator) -> Array:
        """A mono clip at 16 kHz with unit RMS, to be looped."""


@lru_cache(maxsize=4096)
def synthesise(sound: str, variant: int) -> Array:
    rng = np.random.default_rng([variant, *sound.encode()])
    return normalised(RECIPES[sound](Synth(rng))).astype("f4")


class SynthesisedSounds:
    """Training draws only from the heard variants of each recipe."""

    categories = CATEGORIES

    def __init__(self, heard: bool) -> None:
        self._variants = HEARD_VARIANTS if heard else UNHEARD_VARIANTS

    def draw(self, category: str, rng: np.random.Generator) -> Array:
        sounds = SOUNDS_OF_OBJECT[category]
        return synthesise(sounds[rng.integers(len(sounds))], int(rng.choice(self._variants)))


class RecordedSounds:
    """The audio files in `folder`/<object or sound name>/, mixed down to mono."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise UserError(f"{folder}: no such folder of sounds")
        self._clips: dict[str, list[Array]] = defaultdict(list)
        for path in _audio_files(folder):
            try:
                category = category_of(path.parent.name)
            except UserError as error:
                raise UserError(f"{path.parent}: {error}") from None
            clip = read_audio(path).mean(axis=0)
            if not clip.any():
                raise UserError(f"{path} is silent")
            self._clips[category].append(normalised(clip))
        self.categories = tuple(self._clips)

    def draw(self, category: str, rng: np.random.Generator) -> Array:
        clips = self._clips[category]
        return clips[rng.integers(len(clips))]


def _audio_files(folder: Path) -> list[Path]:
    """It warns of those that it leaves out, as their owner would think that they are played."""
    files, left_out = [], []
    for path in sorted(path for depth in ("*", "*/*", "*/*/*") for path in folder.glob(depth)):
        parts, suffix = path.relative_to(folder).parts, path.suffix.lower()
        if any(part.startswith(".") for part in parts):
            continue
        if len(parts) == 2 and suffix in _AUDIO_SUFFIXES:
            files.append(path)
        elif suffix in _AUDIO_SUFFIXES + _UNREAD_SUFFIXES:
            left_out.append(path)
    wanted = "a sound is WAV, FLAC, Ogg, MP3 or AIFF, right in its category's folder"
    if not files:
        cause = f". {left_out[0]} does not count: {wanted}" if left_out else ""
        raise UserError(f"{folder} has no audio in category folders, such as dog/bark.wav{cause}")
    if left_out:
        _log.warning(
            "Left out %d files, such as %s: %s.", len(left_out), printable(str(left_out[0])), wanted
        )
    if sum(map(seconds_of, files)) > _MOST_HOURS * 3600:
        raise UserError(f"{folder} is over the limit of {_MOST_HOURS} hours of sound")
    return files


class MixedSounds:
    """`base`, with half of the draws from `extra` in the categories that it has."""

    def __init__(self, base: SoundBank, extra: SoundBank) -> None:
        self._base, self._extra = base, extra
        self.categories = base.categories

    def draw(self, category: str, rng: np.random.Generator) -> Array:
        use_extra = category in self._extra.categories and rng.random() < 0.5
        return (self._extra if use_extra else self._base).draw(category, rng)
