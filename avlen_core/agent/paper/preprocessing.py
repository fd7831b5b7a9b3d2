"""An observation, in the form that the paper's networks take."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from avlen_core.agent.perception.segmenter import MAX_DEPTH, usable_depth
from avlen_core.audio.spectrogram import SHAPE, spectrogram
from avlen_core.categories import CATEGORIES, SOUNDSPACES_CATEGORIES
from avlen_core.types import Action, Array, Observation


@dataclass(frozen=True)
class Preprocessor:
    picture: int = 64
    """Pixels a side."""
    gate_db: float = -72.0
    """A second below this level is made exact silence, as SoundSpaces' is."""
    gain_db: float = 50.0
    """At full scale 1, most sounds are too faint for log(1 + x) to compress them."""
    distractors: bool = False
    """Whether the networks are told the target's category."""
    soundspaces: bool = False
    """Whether the categories are the paper's 21, or those of generated houses."""

    @property
    def categories(self) -> tuple[str, ...]:
        return SOUNDSPACES_CATEGORIES if self.soundspaces else CATEGORIES

    @property
    def told(self) -> int:
        return len(self.categories) * self.distractors

    def __call__(
        self, observation: Observation, previous: Action | None, category: str | None
    ) -> dict[str, Array]:
        """The sound, the "previous" move as one-hot, and RGB-D from 0 to 1 in "picture"."""
        colour, depth = observation.frame
        depth = usable_depth(depth) / MAX_DEPTH
        planes = np.concatenate([colour.transpose(2, 0, 1) / 255, depth[None]], dtype="f4")
        picture = functional.adaptive_avg_pool2d(torch.from_numpy(planes), self.picture).numpy()
        moves = np.array([action == previous for action in Action], "f4")
        return {"picture": picture, "previous": moves, **self.of_sound(observation.audio, category)}

    def of_sound(self, audio: Array, category: str | None) -> dict[str, Array]:
        """A (65, 26, 2) "spectrogram", and the category as one-hot, or zeros, in "told"."""
        audible = audio.std(axis=1).max() >= 10 ** (self.gate_db / 20)
        heard = spectrogram(audio * 10 ** (self.gain_db / 20)) if audible else np.zeros(SHAPE, "f4")
        told = np.array([name == category for name in self.categories[: self.told]], "f4")
        return {"spectrogram": heard, "told": told}
