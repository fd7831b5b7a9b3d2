"""`default`'s rollouts, in which the senses are often simulated: that is faster, and can err."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from avlen_core.agent.default.memory import MapMemory
from avlen_core.agent.default.model import DefaultModel
from avlen_core.agent.inference.runtime import run_frozen, run_plain
from avlen_core.agent.perception.hearing import SoundEstimate
from avlen_core.agent.perception.pipeline import Perception
from avlen_core.agent.perception.segmenter import SegmenterSight
from avlen_core.agent.perception.sight import View
from avlen_core.agent.perception.sound_classifier import SmallHearing
from avlen_core.agent.perception.sound_localiser import BEARINGS
from avlen_core.agent.search import Search
from avlen_core.categories import CATEGORIES, UNKNOWN, nearest_category
from avlen_core.sim.conditions import Conditions
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import MAX_STEPS, Episode
from avlen_core.sim.house import House
from avlen_core.sim.house.renderer import LabelledFrame, Renderer
from avlen_core.train.data import TrainingData
from avlen_core.train.default import sense_errors
from avlen_core.train.default.sense_errors import SimulatedHearing, TrueSight
from avlen_core.train.engine.rollouts import RolloutCollector
from avlen_core.train.engine.trainer import Job, Trainer
from avlen_core.types import Array, Frame, Observation, Pose

_FAULTLESS = 0.45
"""The share of searches in which neither sense is given errors. The others draw from these."""
_SIGHTS = {"exact": 0.25, "detector": 0.42, "nameless": 0.17, "inconsistent": 0.16}
_HEARINGS = {"exact": 0.42, "unsure": 0.42, "unknown": 0.16}
_BY_EAR = 0.3
"""The share of the sounds that never stop which are sought with no labels at all."""
_SLOW, _SLOW_STEPS, _SECONDS_A_SLOW_STEP = 0.5, 8, 3
"""On wheels a step takes seconds. So it does for this share of the sounds that last few steps."""
FROZEN_FROM_STEPS = 480
"""A shorter stage keeps its senses in PyTorch, as making their graphs takes seconds."""
_IDEAL = Conditions()
_SILENCE = SoundEstimate(np.zeros(()), np.zeros(0), np.zeros(BEARINGS), np.zeros(0), np.zeros(0))


class _Senses(NamedTuple):
    """None stands for the checkpoint's network."""

    sight: TrueSight | None
    hearing: SimulatedHearing | None
    seconds_a_step: int


class _LabelledEnvironment(Environment):
    truth: LabelledFrame | None = None
    """Of the latest picture, if the renderer knows it."""
    needs_colour = True

    def _observe(self) -> Observation:
        # The slot's next episode begins at once, so nothing sees how this one ends.
        return self.observation if self.done else super()._observe()

    def _render(self, pose: Pose) -> Frame:
        renderer = self.episode.scene.sight
        if not isinstance(renderer, Renderer):
            return super()._render(pose)
        camera = self.episode.conditions.camera
        self.truth = renderer.render_labelled(pose, camera, self.needs_colour)
        return self.truth.frame


class _NoClassifier:
    def classify(self, audio: Sequence[Array], levels: Array) -> Array:
        return np.full((len(audio), len(CATEGORIES)), 1 / len(CATEGORIES))


class SimulatedSensesCollector(RolloutCollector):
    """The sound localiser is always the real one.

    From the share `networks_from` of the budget on, so are the senses that are given no errors.
    """

    _environment_class = _LabelledEnvironment
    _episodes_per_house = 8
    _policy_remembers = False

    def __init__(
        self,
        model: DefaultModel,
        data: TrainingData,
        budgets: Sequence[int],
        trainer: Trainer,
        networks_from: float = 0.0,
    ) -> None:
        self._networks_from = networks_from
        self._networks = _frozen_senses(model, trainer.job)
        self._localiser = replace(self._networks, hearing=_NoClassifier())
        self._senses: dict[int, _Senses] = {}
        super().__init__(model, data, budgets, trainer)

    def _begin(self, slot: int) -> Search[MapMemory]:
        environment, rng = self._world.environments[slot], self._trainer.rng
        networks = self._trainer.fraction >= self._networks_from
        self._senses[slot] = _draw_senses(environment.episode, networks, rng)
        assert isinstance(environment, _LabelledEnvironment)
        environment.needs_colour = self._senses[slot].sight is None
        return super()._begin(slot)

    def _perceive(self) -> None:
        rows = zip(self._searches, self._world.observations, strict=True)
        views, sounds = self._views(), self._sounds()
        for slot, (search, observation) in enumerate(rows):
            search.memory.see(views[slot], search.own_pose(observation.odometry))
            heard = sounds.get(slot, _SILENCE)
            audible = search.memory.sound.is_audible(heard)
            for _ in range(self._senses[slot].seconds_a_step if audible else 1):
                search.memory.hear(heard)

    def _views(self) -> dict[int, View]:
        frames = [observation.frame for observation in self._world.observations]
        cameras, views = [search.rig.camera for search in self._searches], {}
        for slot, environment in enumerate(self._world.environments):
            assert isinstance(environment, _LabelledEnvironment)
            if (sight := self._senses[slot].sight) and environment.truth:
                truth = environment.truth._replace(frame=frames[slot])
                views[slot] = sight.look(truth, cameras[slot])
        if slots := [slot for slot in range(self.size) if slot not in views]:
            seen = self._networks.look([frames[k] for k in slots], [cameras[k] for k in slots])
            views.update(zip(slots, seen, strict=True))
        return views

    def _sounds(self) -> dict[int, SoundEstimate]:
        """Silent seconds are left out, unless the real hearing might mistake their noise."""
        real, simulated = [], {}
        for slot, environment in enumerate(self._world.environments):
            episode, hearing = environment.episode, self._senses[slot].hearing
            sounding = any(environment.steps < source.seconds for source in episode.sources)
            if hearing is None and (sounding or episode.conditions != _IDEAL):
                real.append(slot)
            elif hearing and sounding:
                simulated[slot] = hearing
        sounds: dict[int, SoundEstimate] = {}
        observations, searches = self._world.observations, self._searches
        for perception, slots in ((self._networks, real), (self._localiser, list(simulated))):
            if slots:
                heard = perception.hear(
                    [observations[k].audio for k in slots],
                    [searches[k].rig.ears for k in slots],
                    [searches[k].category for k in slots],
                )
                sounds.update(zip(slots, heard, strict=True))
        for slot, hearing in simulated.items():
            sounds[slot] = sounds[slot]._replace(category=hearing.classify())
        return sounds


def _frozen_senses(model: DefaultModel, job: Job) -> Perception:
    """In ONNX Runtime, where PyTorch has neither threads nor bfloat16 to be faster with."""
    plain_cpu = torch.get_num_threads() == 1 and not job.bfloat16
    run = run_frozen if plain_cpu and job.budget >= FROZEN_FROM_STEPS else run_plain
    return Perception(SegmenterSight(model, run), SmallHearing(model, run), model.listener, run)


def _draw(shares: dict[str, float], rng: np.random.Generator) -> str:
    return str(rng.choice(list(shares), p=list(shares.values())))


def _draw_senses(episode: Episode, networks: bool, rng: np.random.Generator) -> _Senses:
    faultless = rng.random() < _FAULTLESS
    sight, hearing = ("exact" if faultless else _draw(x, rng) for x in (_SIGHTS, _HEARINGS))
    if episode.sources[0].seconds >= MAX_STEPS and rng.random() < _BY_EAR:
        sight = "nameless"
    slow = episode.sources[0].seconds <= _SLOW_STEPS and rng.random() < _SLOW
    return _Senses(
        _sight(sight, episode, networks, rng),
        _hearing(hearing, episode, networks, rng),
        _SECONDS_A_SLOW_STEP if slow else 1,
    )


def _sight(
    kind: str, episode: Episode, networks: bool, rng: np.random.Generator
) -> TrueSight | None:
    if not isinstance(episode.scene, House):
        return None
    match kind:
        case "detector":
            return sense_errors.DetectorLikeSight(episode.scene, rng)
        case "nameless":
            return sense_errors.NamelessSight()
        case "inconsistent":
            return sense_errors.InconsistentSight(min(rng.uniform(0.3, 1.5), 1), rng)
    # The segmenter never meets clutter outside training, and its errors there would mislead.
    cluttered = episode.scene.sight.solids.owner.max() >= len(episode.scene.landmarks)
    return None if networks and not cluttered else TrueSight()


def _hearing(
    kind: str, episode: Episode, networks: bool, rng: np.random.Generator
) -> SimulatedHearing | None:
    category = nearest_category(episode.category)
    match kind:
        case "unsure":
            return SimulatedHearing(category, rng.uniform(0.5, 3.2), rng.uniform(0.7, 1.4), rng)
        case "unknown":
            return SimulatedHearing(UNKNOWN, rng.uniform(1.5, 4), 1, rng)
    # A source at no object still plays the clip of one, which the classifier would name.
    real = networks and episode.goal.category != UNKNOWN
    return None if real else SimulatedHearing(category, 4.5, 0.6, rng)
