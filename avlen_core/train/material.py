"""What training episodes are made of, and the endless stream of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from avlen_core.categories import CATEGORIES
from avlen_core.sim.conditions import Conditions, random_conditions
from avlen_core.sim.episodes import Episode, sample_episode
from avlen_core.sim.house import generate_house
from avlen_core.sim.hrtf import Hrtf, read_sofa
from avlen_core.sim.sounds import MixedSounds, RecordedSounds, SoundBank, SynthesisedSounds
from avlen_core.sim.synthesis import normalised
from avlen_core.types import Array


@dataclass(frozen=True)
class Material:
    sounds: SoundBank = field(default_factory=lambda: SynthesisedSounds(heard=True))
    measured_ears: tuple[Hrtf, ...] = ()

    @classmethod
    def with_files(cls, sounds: Path | None, ears: Sequence[Path]) -> Material:
        """The built-in sounds and ears, with a folder of recordings and SOFA files mixed in."""
        bank: SoundBank = SynthesisedSounds(heard=True)
        if sounds:
            bank = MixedSounds(bank, RecordedSounds(sounds))
        return cls(bank, tuple(read_sofa(path) for path in ears))

    def searches(self, rng: np.random.Generator, per_house: int) -> Iterator[Episode]:
        """The episodes that policies train on."""
        return self.episodes(rng, per_house, ideal_share=0.55, muddled_share=0.25)

    def episodes(
        self,
        rng: np.random.Generator,
        per_house: int,
        ideal_share: float,
        muddled_share: float = 0.0,
    ) -> Iterator[Episode]:
        """Episodes in ever new houses. The share `ideal_share` has the benchmark's sensors.

        In the share `muddled_share` the target is hard to recognise, as real sounds often are.
        """
        while True:
            house = generate_house(rng)
            for _ in range(per_house):
                chances = 0.22, 0.04, 0.08, 0.1, ideal_share
                distractor, unknown, brief, named, ideal = rng.random(len(chances)) < chances
                episode = sample_episode(
                    house, self.sounds, rng, distractor, unknown and not distractor
                )
                if episode is None:
                    continue
                target, *others = episode.sources
                if brief:
                    target = target._replace(seconds=int(rng.integers(1, 4)))
                if muddled_share and not others and rng.random() < muddled_share:
                    target = target._replace(clip=self._muddled(target.clip, rng))
                yield replace(
                    episode,
                    sources=(target, *others),
                    names_category=bool(
                        rng.random() < 0.9 if distractor else named and not unknown
                    ),
                    conditions=Conditions()
                    if ideal
                    else random_conditions(rng, self.measured_ears),
                )

    def _muddled(self, clip: Array, rng: np.random.Generator) -> Array:
        """The clip, under two of other categories at about its level."""
        others = (self.sounds.draw(category, rng) for category in rng.choice(CATEGORIES, 2))
        return normalised(
            clip + sum(np.resize(x, len(clip)) * rng.uniform(0.5, 1.5) for x in others)
        )


@dataclass(frozen=True)
class PlainMaterial(Material):
    """Searches as the benchmark has them, all with a distractor or all without."""

    distractors: bool = False

    def searches(self, rng: np.random.Generator, per_house: int) -> Iterator[Episode]:
        while True:
            house = generate_house(rng)
            for _ in range(per_house):
                if episode := sample_episode(house, self.sounds, rng, self.distractors):
                    yield episode
