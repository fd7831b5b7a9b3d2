"""One episode of the benchmark, played without ROS."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import cycle, islice

import numpy as np

from avlen_core.agent import Agent, Move, Question, Source
from avlen_core.agent.dialogue.questions import ASKINGS, Inquiry
from avlen_core.agent.language.speaker_oracle import SpeakerOracle
from avlen_core.agent.mapping.known_map import KnownMap
from avlen_core.agent.oracle import Answer, GroundTruth, Oracle
from avlen_core.agent.policy import Policy
from avlen_core.agent.senses import SenseChoice
from avlen_core.errors import UserError
from avlen_core.evaluation.cached_sight import cache_sight
from avlen_core.evaluation.continuous import ContinuousEnvironment, Played
from avlen_core.evaluation.label_controls import LABEL_CONTROLS, SpoiltSight
from avlen_core.evaluation.metrics import Finding, Record
from avlen_core.evaluation.oracles import ScriptedOracle, TrueActionsOracle, ground_truth
from avlen_core.evaluation.paces import SmoothDrive, Steps
from avlen_core.evaluation.person import SimulatedPerson
from avlen_core.evaluation.records import Turn, record_of
from avlen_core.evaluation.settings import Settings
from avlen_core.seams import HEARING, ORACLE, POLICY, SIGHT, WORLD, is_factory, name_of
from avlen_core.sim.driving.equipment import equipped, simulated_config
from avlen_core.sim.driving.survey import known_plan
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import Episode
from avlen_core.sim.overrides import with_pictures, with_sound
from avlen_core.sim.sounds import RecordedSounds
from avlen_core.sim.world import World
from avlen_core.types import ROUTE_STEPS, Action, Array
from avlen_core.world_options import WorldOptions

__all__ = ["Settings"]

_DONORS_TO_TRY = 20

Trial = Generator[Steps | SmoothDrive, Move | Question | None, tuple[Record, list[Turn]]]
"""An episode that yields its pace whenever the agent is to decide, and is sent the decision."""


def load_agent(settings: Settings) -> Agent:
    """The agent `default`: that of the checkpoint, whichever its preset is."""
    return Agent.load(settings.checkpoint, settings.trigger)


def _policy(choice: object, settings: Settings) -> Policy:
    policy: Policy = POLICY.build(choice, settings)
    if not isinstance(policy, Agent):
        if settings.trigger and policy is choice:
            raise UserError(
                f"the agent {name_of(choice)} decides when to ask, and takes no trigger"
            )
        return policy
    if policy is choice:
        # The run's trigger, senses and controls must not stay on the user's object.
        policy = copy(policy)
    if settings.trigger:
        policy.trigger = settings.trigger
    policy.dialogue = settings.feedback == "dialogue"
    return policy


def _equip(policy: Policy, name: str, settings: Settings) -> Settings:
    """Give the policy its senses, and return the settings with those that it really got."""
    choice = SenseChoice(settings.sight, settings.hearing, settings.taught)
    if name == POLICY.default:
        world = settings.world_options
        real_sounds = world.real_sounds or bool(settings.sounds)
        choice = replace(choice, real_pictures=world.real_pictures, real_sounds=real_sounds)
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
        options = settings.world_options
        source = options.world_name if isinstance(settings.world, WorldOptions) else settings.world
        self.world: World = WORLD.build(source, options)
        self._sounds = RecordedSounds(settings.sounds) if settings.sounds else None
        if options.real_pictures:
            # A scene that will not do is refused before a model is fetched.
            self.world.episode(settings.split, settings.seed, 0, self._sounds, settings.stream)
        choice = "random" if settings.control == "random-actions" else settings.agent
        self.agent = _policy(choice, settings)
        self.settings = _equip(self.agent, name_of(choice), settings)
        """They name the senses that really run."""
        self._labelled = options.real_pictures
        self._oracle: Oracle = TrueActionsOracle()
        if settings.feedback in ("language", "dialogue"):
            self._oracle = ORACLE.build(settings.oracle, settings.checkpoint)
        if choice == POLICY.default and not settings.motion.continuous:
            cache_sight(self.agent, self._oracle if self.built_in else None)
        self._spoilt: SpoiltSight | None = None
        if settings.control in LABEL_CONTROLS:
            self._spoilt = _spoil_sight(self.agent, str(settings.control))

    @property
    def built_in(self) -> bool:
        """Whether every part is our own, with the small senses and the built-in simulator."""
        settings = self.settings
        return (
            settings.world_options.built_in
            and settings.sight in (None, SIGHT.default)
            and settings.hearing in (None, HEARING.default)
            and name_of(settings.agent) in POLICY.built_in
            and name_of(settings.oracle) in ORACLE.built_in
            and not is_factory(name_of(settings.trigger))
        )

    def check_count(self, episodes: int) -> None:
        """Refuse more episodes than the world has."""
        self.world.check_count(episodes, self.settings.split, self.settings.stream)

    def episode(self, index: int) -> Episode:
        settings = self.settings
        episode = self.world.episode(
            settings.split, settings.seed, index, self._sounds, settings.stream
        )
        if not isinstance(episode, Episode):
            raise UserError(f"the world gave a {type(episode).__name__} in place of an Episode")
        episode = with_sound(episode, settings.noise_floor, settings.sound_seconds)
        return equipped(episode, settings.motion, self._robot)

    def play(self, index: int) -> tuple[Record, list[Turn]]:
        trial, decision = self.begin(index), None
        while True:
            try:
                pace = trial.send(decision)
            except StopIteration as end:
                result: tuple[Record, list[Turn]] = end.value
                return result
            decision = pace.next_decision()

    def begin(self, index: int) -> Trial:
        episode, agent, oracle, turns = self.episode(index), self.agent, self._oracle, []
        environment = self._environment(episode)
        if self.settings.control == "other-text":
            oracle = ScriptedOracle(self._borrowed_answers(index))
        person = SimulatedPerson(episode, oracle, self.settings.oracle_errors, self._labelled)
        if self._spoilt:
            self._spoilt.seed(episode.seed)
        queries_left = 0 if self.settings.feedback == "none" else self.settings.budget
        agent.reset(environment.rig, episode.told_category, queries_left, episode.seed)
        pace = self._pace(environment)
        while not environment.done and (decision := (yield pace)) is not None:
            question = answer = ""
            inquiry = (agent.inquiry if isinstance(agent, Agent) else None) or Inquiry()
            if isinstance(decision, Question) and queries_left:
                queries_left -= 1
                # A record counts a query by its words.
                question = decision.text or decision.belief.question
                if self.settings.feedback == "dialogue":
                    answer = self._converse(person.answer(decision, inquiry, environment))
                else:
                    way = environment.directions(ROUTE_STEPS)
                    answer = self._ask(
                        oracle, decision, ground_truth(episode, *way, self._labelled)
                    )
                decision = yield pace
            move = self._checked(decision)
            turns.append(Turn(*move, question, answer, inquiry.picture))
            pace.step(move.action)
        drive, aborted = None, False
        if isinstance(environment, ContinuousEnvironment):
            drive, aborted = environment.drive, environment.aborted
        record = record_of(index, episode, environment.outcome, turns, drive, aborted)
        if record.drive and isinstance(agent, Agent):
            report = agent.report(environment.stopped)
            record = replace(record, report=Finding.of(report.verdict, report.confidence))
        return record, turns

    def _checked(self, decision: object) -> Move:
        if isinstance(decision, Move) and decision.action in list(Action):
            return decision._replace(action=Action(int(decision.action)))
        if isinstance(decision, Move):
            fault = f"the action {decision.action!r}, which is no Action"
        elif isinstance(decision, Question):
            fault = "a Question in place of a Move: it may ask once a step, while its budget lasts"
        else:
            fault = f"{decision!r} in place of a Move(action, option, belief)"
        raise UserError(f"the agent {name_of(self.settings.agent)} gave {fault}")

    def _environment(self, episode: Episode) -> Played:
        """Its pictures are as large as the agent's sight wants. The oracle's stay as they are."""
        motion, width = self.settings.motion, getattr(self.agent, "picture_size", None)
        if motion.continuous:
            return ContinuousEnvironment(episode, motion, self._robot, width)
        return Environment(with_pictures(episode, width))

    def _pace(self, environment: Played) -> Steps | SmoothDrive:
        agent, known = self.agent, self.settings.motion.known_map
        smooth = isinstance(environment, ContinuousEnvironment) and self._robot.pace == "smooth"
        if not (known or smooth):
            return Steps(environment, agent, self._tampered)
        if not isinstance(agent, Agent):
            name = name_of(self.settings.agent)
            raise UserError(f"the agent {name} takes no known map, and only steps")
        assert isinstance(environment, ContinuousEnvironment)
        if known:
            plan = known_plan(environment.episode.scene, self.settings.world_options.map)
            agent.known_map = KnownMap(plan)
        return (SmoothDrive if smooth else Steps)(environment, agent, self._tampered)

    def _ask(self, oracle: Oracle, question: Question, truth: GroundTruth) -> str:
        """Hand the answer to the agent, and return it in words."""
        answer = oracle.answer(question, truth)
        if not isinstance(answer, Answer):
            raise UserError(f"the oracle gave a {type(answer).__name__} in place of an Answer")
        if answer.actions:
            self.agent.demonstrate(answer.actions)
        elif isinstance(self.agent, Agent) and type(self._oracle) is SpeakerOracle:
            self.agent.instruct(answer.text, source=Source.SPEAKER)
        else:
            self.agent.instruct(answer.text)
        return answer.text or " ".join(action.word for action in answer.actions)

    def _converse(self, wordings: Iterator[str]) -> str:
        """The person puts the one answer in other words while it is not understood."""
        agent = self.agent
        for text in islice(wordings, ASKINGS):
            if not isinstance(agent, Agent):
                agent.instruct(text)
                break
            if agent.tell(text).accepted:
                break
        return text

    def _borrowed_answers(self, index: int) -> Iterator[str]:
        """What the oracle said in the next episode that had a question."""
        for other in range(index + 1, index + 1 + _DONORS_TO_TRY):
            yield from cycle(exchange.answer for exchange in self._donor.play(other)[0].dialogue)

    @cached_property
    def _donor(self) -> Trials:
        """It plays in the middle of this one's episode, so it needs an agent of its own."""
        donor = Trials(replace(self.settings, control=None))
        if donor.agent is self.agent:
            raise UserError("the control other-text needs the agent's factory, not one object")
        return donor

    def _tampered(self, audio: Array) -> Array:
        if self.settings.control == "mute":
            return np.zeros_like(audio)
        return audio[::-1] if self.settings.control == "swap-ears" else audio
