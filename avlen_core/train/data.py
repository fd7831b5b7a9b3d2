"""What training episodes are made of, and the endless stream of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from avlen_core.agent.language.dialogue_log import LoggedExchange
from avlen_core.categories import UNKNOWN
from avlen_core.errors import UserError
from avlen_core.sim.conditions import random_conditions
from avlen_core.sim.episodes import MAX_STEPS, Episode
from avlen_core.sim.hrtf import Hrtf, read_sofa
from avlen_core.sim.sounds import MixedSounds, RecordedSounds, SoundBank, SynthesisedSounds
from avlen_core.sim.world import ClutteredHouses, Draw, Houses, World
from avlen_core.train.language.pairs import Pair
from avlen_core.train.sources import at_no_object, with_pauses

_BARREN_DRAWS = 2000


@dataclass(frozen=True)
class TrainingData:
    sounds: SoundBank = field(default_factory=lambda: SynthesisedSounds(heard=True))
    measured_ears: tuple[Hrtf, ...] = ()
    world: World = field(default_factory=Houses)
    pairs: Sequence[Pair] = ()
    """People's instructions, for πl and the speaker."""
    dialogue: Sequence[LoggedExchange] = ()
    """What the robot was told, for πl."""

    @classmethod
    def with_files(
        cls, sounds: Path | None, ears: Sequence[Path], world: World | None = None
    ) -> TrainingData:
        """The built-in sounds and ears, with a folder of recordings and SOFA files mixed in."""
        world = world or Houses()
        if ears and not world.takes_any_rig:
            raise UserError("measured ears need the built-in back end and acoustics")
        bank: SoundBank = SynthesisedSounds(heard=True)
        if own := world.training_sounds():
            if sounds:
                raise UserError("SoundSpaces data has its own sounds, so no others can be given")
            bank = MixedSounds(bank, own)
        if sounds:
            bank = MixedSounds(bank, RecordedSounds(sounds))
        return cls(bank, tuple(read_sofa(path) for path in ears), world)

    def in_houses(self) -> TrainingData:
        """For stages that need what only generated houses have: labels for every pixel."""
        return replace(self, world=Houses())

    def searches(self, rng: np.random.Generator, per_house: int) -> Iterator[Episode]:
        """The episodes that policies train on: also among clutter, and with harder sources."""
        data = replace(self, world=ClutteredHouses()) if type(self.world) is Houses else self
        for episode in data.episodes(rng, per_house, ideal_share=0.6):
            lasting, pausing, objectless = rng.random(3) < (0.15, 0.12, 0.09)
            target, *others = episode.sources
            if lasting:
                target = target._replace(seconds=MAX_STEPS)
            if pausing:
                target = target._replace(clip=with_pauses(target.clip, rng))
            episode = replace(episode, sources=(target, *others))
            yield (
                at_no_object(episode, rng) if objectless and not episode.names_category else episode
            )

    def episodes(
        self, rng: np.random.Generator, per_house: int, ideal_share: float
    ) -> Iterator[Episode]:
        """Episodes in ever new houses. The share `ideal_share` has the benchmark's sensors."""
        distractor_share = 0.22 if self.world.has_distractors else 0.0
        chances = distractor_share, 0.04, 0.08, 0.1, ideal_share

        def varied(draw: Draw) -> Episode | None:
            distractor, unknown, brief, named, ideal = rng.random(len(chances)) < chances
            episode = draw(self.sounds, bool(distractor), unknown and not distractor)
            if episode is None:
                return None
            target, *others = episode.sources
            if brief:
                target = target._replace(seconds=int(rng.integers(1, 4)))
            named = rng.random() < 0.9 if distractor else named and episode.category != UNKNOWN
            if not ideal and self.world.takes_any_rig:
                episode = replace(episode, conditions=random_conditions(rng, self.measured_ears))
            return replace(episode, sources=(target, *others), names_category=bool(named))

        return self._stream(rng, per_house, varied)

    def _stream(
        self, rng: np.random.Generator, per_house: int, make: Callable[[Draw], Episode | None]
    ) -> Iterator[Episode]:
        barren = 0
        while barren < _BARREN_DRAWS:
            draw = self.world.visit(rng)
            for _ in range(per_house * self.world.episodes_a_visit):
                barren += 1
                if episode := make(draw):
                    barren = 0
                    yield episode
        raise UserError(
            "the scenes give no episodes to train on: `avlen check` shows what they have"
        )


@dataclass(frozen=True)
class BenchmarkData(TrainingData):
    """Searches as the benchmark has them, all with a distractor or all without."""

    distractors: bool = False

    def searches(self, rng: np.random.Generator, per_house: int) -> Iterator[Episode]:
        return self._stream(rng, per_house, lambda draw: draw(self.sounds, self.distractors, False))
