"""The senses that an agent was set up with."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from avlen_core.agent.inference.runtime import Runner
from avlen_core.agent.inference.tensors import stacked
from avlen_core.agent.perception.hearing import AUDIBLE_FROM, HearingModel, SoundEstimate
from avlen_core.agent.perception.sight import SIZE, SightModel, View
from avlen_core.agent.perception.sound_localiser import (
    BEARINGS,
    RANGES,
    SoundLocaliser,
    localiser_inputs,
)
from avlen_core.agent.target import Target
from avlen_core.categories import CATEGORIES, LABELS
from avlen_core.errors import UserError
from avlen_core.types import Array, Camera, Ears, Frame


@dataclass(frozen=True)
class Perception:
    """Whichever `hearing` says what a sound is, the `localiser` says where it is."""

    sight: SightModel
    hearing: HearingModel
    localiser: SoundLocaliser
    run: Runner

    def sound_target(self, name: str) -> Target | None:
        """The target, if `name` is a sound that the hearing names itself."""
        return None

    def teach(self, folder: Path) -> None:
        """Learn a sound from each subfolder's clips."""
        raise UserError("this hearing cannot be taught: choose `tagger`")

    def look(self, frames: Sequence[Frame], cameras: Sequence[Camera]) -> list[View]:
        """One view for each frame. The map's kernels would read past labels of another shape."""
        views, shape = self.sight.look(frames, cameras), (SIZE // 2, SIZE // 2, len(LABELS))
        if [view.labels.shape for view in views] != [shape] * len(frames):
            raise UserError(f"the sight must give each frame a view with labels of shape {shape}")
        return views

    def hear(
        self, audio: Sequence[Array], ears: Sequence[Ears], targets: Sequence[str | None]
    ) -> list[SoundEstimate]:
        """One estimate for each (2, 16000) waveform. A target is the category to listen for."""
        batch = stacked([localiser_inputs(*row) for row in zip(audio, ears, targets, strict=True)])
        audible, arrival, location, path = self.run(self.localiser, batch)
        category = np.full((len(audible), len(CATEGORIES)), 1 / len(CATEGORIES), "f4")
        if heard := np.flatnonzero(audible >= AUDIBLE_FROM).tolist():
            category[heard] = self._classified([audio[k] for k in heard], batch["level"][heard])
        location = location.reshape(len(audible), BEARINGS, len(RANGES))
        rows = zip(audible, category, arrival, location, path, strict=True)
        return [SoundEstimate(*row) for row in rows]

    def _classified(self, audio: Sequence[Array], levels: Array) -> Array:
        """Logits, or one row for all, would broadcast into a confident and wrong belief."""
        chances = np.asarray(self.hearing.classify(audio, levels))
        shape = (len(audio), len(CATEGORIES))
        if chances.shape != shape or not 0 <= chances.min() <= chances.max() <= 1:
            raise UserError(f"the hearing must give probabilities, of shape {shape}")
        return chances
