"""The senses that an agent was set up with."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from avlen_core.agent.inference.runtime import Runner, run_rows
from avlen_core.agent.perception.array_localiser import Whereabouts, all_round
from avlen_core.agent.perception.hearing import (
    AUDIBLE_FROM,
    HearingModel,
    NamingHearing,
    SoundEstimate,
)
from avlen_core.agent.perception.sight import SIZE, SightModel, View
from avlen_core.agent.perception.sound_localiser import (
    BEARINGS,
    RANGES,
    SoundLocaliser,
    localiser_inputs,
)
from avlen_core.agent.target import Target
from avlen_core.audio.arrays import pairs_of
from avlen_core.categories import CATEGORIES, LABELS, UNKNOWN
from avlen_core.errors import UserError
from avlen_core.sound_names import OTHER, category_of_sound, sound_key
from avlen_core.types import Array, Camera, Ears, Frame

_POSSIBLE_FROM = 0.03


@dataclass(frozen=True)
class Perception:
    """Whichever `hearing` says what a sound is, the `localiser` says where it is."""

    sight: SightModel
    hearing: HearingModel
    localiser: SoundLocaliser
    run: Runner

    @property
    def sounds(self) -> Mapping[str, str]:
        """The category of each sound that the hearing names itself."""
        return self.hearing.sounds if isinstance(self.hearing, NamingHearing) else {}

    def sound_target(self, name: str) -> Target | None:
        """The target, if `name` is a sound that the hearing names itself.

        A hearing that names none takes a sound for its category. It refuses one that has no
        object, as it would go to any sound for it.
        """
        key, category = sound_key(name), category_of_sound(name)
        if key in CATEGORIES:
            return None
        if key in self.sounds and key != OTHER:
            return Target(self.sounds[key], key)
        if category == UNKNOWN and key != OTHER:
            raise UserError(f"this hearing cannot tell {key} from other sounds: choose `tagger`")
        return Target(category) if category else None

    def teach(self, folder: Path) -> None:
        """Learn a sound from each subfolder's clips."""
        if not isinstance(self.hearing, NamingHearing):
            raise UserError("this hearing cannot be taught: choose `tagger`")
        self.hearing.teach(folder)

    def look(self, frames: Sequence[Frame], cameras: Sequence[Camera]) -> list[View]:
        """One view for each frame. The map's kernels would read past labels of another shape."""
        views, shape = self.sight.look(frames, cameras), (SIZE // 2, SIZE // 2, len(LABELS))
        if [view.labels.shape for view in views] != [shape] * len(frames):
            raise UserError(f"the sight must give each frame a view with labels of shape {shape}")
        return views

    def hear(
        self, audio: Sequence[Array], ears: Sequence[Ears], targets: Sequence[str | None]
    ) -> list[SoundEstimate]:
        """One estimate for each (channels, 16000) waveform.

        A target is the category to listen for, or one of `sounds`. A second that is plainly not
        that sound counts as silence.
        """
        sought = [None if name in (None, *CATEGORIES) else name for name in targets]
        told = [self._told(name) if name else x for name, x in zip(sought, targets, strict=True)]
        pairs, levels, found = self._located(audio, ears, told, 0)
        for k in (k for k, own in enumerate(ears) if own.positions):
            one = slice(k, k + 1)
            across = range(1, len(pairs_of(ears[k])))
            others = [self._located(audio[one], ears[one], told[one], n)[2][0] for n in across]
            found[k] = all_round(audio[k], ears[k], [found[k], *others])
        audible, arrival, location, path = map(np.array, zip(*found, strict=True))
        category = np.full((len(audible), len(CATEGORIES)), 1 / len(CATEGORIES), "f4")
        for k, name in enumerate(sought):
            if name and audible[k] >= AUDIBLE_FROM and isinstance(self.hearing, NamingHearing):
                [tags] = self.hearing.tag([audio[k]])
                if tags.sounds[name] >= _POSSIBLE_FROM:
                    category[k] = tags.category
                else:
                    audible[k] = 0
        if heard := [k for k, name in enumerate(sought) if audible[k] >= AUDIBLE_FROM and not name]:
            category[heard] = self._classified([pairs[k] for k in heard], levels[heard])
        rows = zip(audible, category, arrival, location, path, strict=True)
        return [SoundEstimate(*row) for row in rows]

    def _located(
        self, audio: Sequence[Array], ears: Sequence[Ears], told: Sequence[str | None], number: int
    ) -> tuple[list[Array], Array, list[Whereabouts]]:
        """That pair of each waveform's ears: its two channels, their levels, and what it hears."""
        pairs = [pairs_of(own)[number] for own in ears]
        audio = [pair.of(second) for second, pair in zip(audio, pairs, strict=True)]
        rows = zip(audio, (pair.ears for pair in pairs), told, strict=True)
        inputs = [localiser_inputs(*row) for row in rows]
        found = [
            Whereabouts(audible, arrival, location.reshape(BEARINGS, len(RANGES)), path)
            for audible, arrival, location, path in run_rows(self.run, self.localiser, inputs)
        ]
        return audio, np.array([row["level"] for row in inputs]), found

    def _told(self, sound: str) -> str | None:
        """What the localiser is to pick out. It knows only the sounds of objects."""
        return None if self.sounds[sound] == UNKNOWN else self.sounds[sound]

    def _classified(self, audio: Sequence[Array], levels: Array) -> Array:
        """Logits, or one row for all, would broadcast into a confident and wrong belief."""
        chances = np.asarray(self.hearing.classify(audio, levels))
        shape = (len(audio), len(CATEGORIES))
        if chances.shape != shape or not 0 <= chances.min() <= chances.max() <= 1:
            raise UserError(f"the hearing must give probabilities, of shape {shape}")
        return chances
