"""One episode of the benchmark, played without ROS."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np

from avlen_core.agent import Agent, Belief, Move, Option, Question
from avlen_core.agent.oracle import GroundTruth, Oracle
from avlen_core.agent.policy import Policy
from avlen_core.agent.senses import SenseChoice
from avlen_core.choices import CONTROLS, FEEDBACKS
from avlen_core.errors import UserError, unknown_name
from avlen_core.evaluation.continuous import ContinuousEnvironment
from avlen_core.evaluation.label_controls import LABEL_CONTROLS, SpoiltSight
from avlen_core.evaluation.metrics import Exchange, Record
from avlen_core.evaluation.oracles import ScriptedOracle, TrueActionsOracle, ground_truth
from avlen_core.files import as_path
from avlen_core.seams import HEARING, ORACLE, POLICY, SIGHT
from avlen_core.sim.backends import open_world
from avlen_core.sim.driving.robot import equipped, simulated_config
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import Episode
from avlen_core.sim.overrides import with_pictures, with_sound
from avlen_core.sim.seeds import Stream
from avlen_core.sim.sounds import RecordedSounds
from avlen_core.types import QUERY_BUDGET, ROUTE_STEPS, Action, Observation
from avlen_core.world_options import MotionOptions, WorldOptions, check_sound

__all__ = ["Settings"]

_DONORS_TO_TRY = 20

Played = Environment | ContinuousEnvironment


@dataclass(frozen=True)
class Settings:
    """The options of `avlen eval`."""

    split: str = "heard"
    """Which sounds play: heard in training, unheard, or unheard beside a distractor."""
    feedback: str = "language"
    """What a question gets: the oracle's answer, the true actions, or none at all."""
    trigger: str | None = None
    """None is the checkpoint's default."""
    budget: int = QUERY_BUDGET
    """Queries for each episode."""
    seed: int = 0
    """Each seed draws other houses."""
    control: str | None = None
    """Ears muted or swapped, another episode's answers, random actions, or spoilt labels."""
    validation: bool = False
    """Houses for tuning, which are neither training nor test houses."""
    checkpoint: Path | None = None
    """The agent's weights and the oracle's. None is the shipped ones."""
    sounds: Path | None = None
    """A folder of recordings, in place of the split's sounds."""
    world: WorldOptions = WorldOptions()
    motion: MotionOptions = MotionOptions()
    agent: str = POLICY.default
    """Like the next three, a built-in name or `module:factory`."""
    sight: str | None = None
    """Like `hearing`, None is whichever suits the input."""
    hearing: str | None = None
    oracle: str = ORACLE.default
    taught: Path | None = None
    """A folder of clips for each sound that the hearing is to learn."""
    noise_floor: float | None = None
    """dBFS, in place of the episode's."""
    sound_seconds: int | None = None
    """How long the target sounds, in place of the drawn duration."""

    def __post_init__(self) -> None:
        for name in ("checkpoint", "sounds", "taught"):
            if (path := getattr(self, name)) is not None:
                object.__setattr__(self, name, as_path(path) if path else None)
        self.motion.check_motion(self.world)
        if self.feedback not in FEEDBACKS:
            raise unknown_name("feedback", self.feedback, FEEDBACKS)
        if self.control not in (None, *CONTROLS):
            raise unknown_name("control", str(self.control), CONTROLS)
        if self.control == "other-text" and self.feedback != "language":
            raise UserError("the control other-text needs language as the feedback")
        for seam in (POLICY, SIGHT, HEARING, ORACLE):
            seam.check(getattr(self, seam.kind) or seam.default)
        check_sound(self.noise_floor, self.sound_seconds)
        if self.oracle != ORACLE.default and self.feedback != "language":
            raise UserError(f"the oracle {self.oracle} needs language as the feedback")

    @property
    def stream(self) -> Stream:
        return Stream.VALIDATION if self.validation else Stream.TEST


class Turn(NamedTuple):
    """One step of a search, as the agent tells it."""

    action: Action
    option: Option
    belief: Belief
    question: str = ""
    answer: str = ""


def record_of(index: int, environment: Played, turns: Sequence[Turn]) -> Record:
    category, outcome = environment.episode.category, environment.outcome
    drive = environment.drive if isinstance(environment, ContinuousEnvironment) else None
    return Record(index, category, outcome, dialogue_of(turns), drive)


def dialogue_of(turns: Sequence[Turn]) -> tuple[Exchange, ...]:
    return tuple(Exchange(step, t.question, t.answer) for step, t in enumerate(turns) if t.question)


def load_agent(settings: Settings) -> Agent:
    """The agent `default`: that of the checkpoint, whichever its preset is."""
    return Agent.load(settings.checkpoint, settings.trigger)


def _equip(policy: Policy, name: str, settings: Settings) -> Settings:
    """Give the policy its senses, and return the settings with those that it really got."""
    choice = SenseChoice(settings.sight, settings.hearing, settings.taught)
    if name == POLICY.default:
        real_sounds = settings.world.real_sounds or bool(settings.sounds)
        real_pictures = settings.world.real_pictures
        choice = replace(choice, real_pictures=real_pictures, real_sounds=real_sounds)
    elif choice == SenseChoice():
        return settings
    if not isinstance(policy, Agent):
        raise UserError(f"the agent {name} takes no sight, hearing or taught sounds")
    senses = choice.equip(policy)
    return replace(settings, sight=senses.sight, hearing=senses.hearing)


def _spoil_sight(policy: Policy, control: str) -> SpoiltSight:
    if not isinstance(policy, Agent) or policy.perception is None:
        raise UserError(f"the control {control} needs an agent whose sight names things")
    sight = SpoiltSight(policy.perception.sight, control)
    policy.perception = replace(policy.perception, sight=sight)
    return sight


class Trials:
    """Plays the episodes of one setting, each of which depends only on its index."""

    def __init__(self, settings: Settings) -> None:
        self._robot = simulated_config(settings.motion)
        self.world = open_world(settings.world)
        self._sounds = RecordedSounds(settings.sounds) if settings.sounds else None
        if settings.world.real_pictures:
            # A scene that will not do is refused before a model is fetched.
            self.world.episode(settings.split, settings.seed, 0, self._sounds, settings.stream)
        name = "random" if settings.control == "random-actions" else settings.agent
        self.agent: Policy = POLICY.build(name, settings)
        self.settings = _equip(self.agent, name, settings)
        """They name the senses that really run."""
        self._spoilt: SpoiltSight | None = None
        if settings.control in LABEL_CONTROLS:
            self._spoilt = _spoil_sight(self.agent, str(settings.control))
        self._oracle: Oracle = TrueActionsOracle()
        if settings.feedback == "language":
            self._oracle = ORACLE.build(settings.oracle, settings.checkpoint)

    def episode(self, index: int) -> Episode:
        settings = self.settings
        episode = self.world.episode(
            settings.split, settings.seed, index, self._sounds, settings.stream
        )
        episode = with_sound(episode, settings.noise_floor, settings.sound_seconds)
        return equipped(episode, settings.motion, self._robot)

    def play(self, index: int) -> tuple[Record, list[Turn]]:
        episode, agent, oracle, turns = self.episode(index), self.agent, self._oracle, []
        environment = self._environment(episode)
        if self.settings.control == "other-text":
            oracle = ScriptedOracle(self._borrowed_answers(index))
        if self._spoilt:
            self._spoilt.seed(episode.seed)
        queries_left = 0 if self.settings.feedback == "none" else self.settings.budget
        agent.reset(environment.rig, episode.told_category, queries_left, episode.seed)
        while not environment.done:
            observation = self._tampered(environment.observation)
            decision, question, answer = agent.act(observation), "", ""
            if isinstance(decision, Question) and queries_left:
                queries_left -= 1
                # A record counts a query by its words.
                question = decision.text or decision.belief.question
                way = environment.directions(ROUTE_STEPS)
                truth = ground_truth(episode, *way, self.settings.world.real_pictures)
                answer = self._ask(oracle, decision, truth)
                decision = agent.act(observation)
            if not isinstance(decision, Move):
                raise UserError(
                    f"the agent {self.settings.agent} gave a {type(decision).__name__} in place of "
                    "a Move: it may ask once a step, while its budget lasts"
                )
            turns.append(Turn(*decision, question, answer))
            environment.step(decision.action)
        return record_of(index, environment, turns), turns

    def _environment(self, episode: Episode) -> Played:
        """Its pictures are as large as the agent's sight wants. The oracle's stay as they are."""
        motion, width = self.settings.motion, getattr(self.agent, "picture_size", None)
        if motion.continuous:
            return ContinuousEnvironment(episode, motion, self._robot, width)
        return Environment(with_pictures(episode, width))

    def _ask(self, oracle: Oracle, question: Question, truth: GroundTruth) -> str:
        """Hand the answer to the agent, and return it in words."""
        answer = oracle.answer(question, truth)
        if answer.actions:
            self.agent.demonstrate(answer.actions)
        else:
            self.agent.instruct(answer.text)
        return answer.text or " ".join(action.word for action in answer.actions)

    def _borrowed_answers(self, index: int) -> Iterator[str]:
        """What the oracle said in the next episode that had a question."""
        for other in range(index + 1, index + 1 + _DONORS_TO_TRY):
            yield from cycle(exchange.answer for exchange in self._donor.play(other)[0].dialogue)

    @cached_property
    def _donor(self) -> Trials:
        return Trials(replace(self.settings, control=None))

    def _tampered(self, observation: Observation) -> Observation:
        if self.settings.control == "mute":
            return observation._replace(audio=np.zeros_like(observation.audio))
        if self.settings.control == "swap-ears":
            return observation._replace(audio=observation.audio[::-1])
        return observation
