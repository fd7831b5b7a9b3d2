"""All that deployment needs: load, reset, act, and tell or instruct."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch

from avlen_core.agent.belief import Belief
from avlen_core.agent.checkpoint import Checkpoint
from avlen_core.agent.conversation import Conversation, Outlook, Response, Said, Source
from avlen_core.agent.dialogue.questions import Inquiry
from avlen_core.agent.hierarchy import Hierarchy, Move, Planner, Question
from avlen_core.agent.language.goals import name_in
from avlen_core.agent.mapping import FloorPlan
from avlen_core.agent.mapping.known_map import KnownMap
from avlen_core.agent.model import Viewer
from avlen_core.agent.options import Option
from avlen_core.agent.perception.detector import DetectorSight
from avlen_core.agent.perception.detector.lookout import Lookout
from avlen_core.agent.perception.loudest_second import LoudestSecond
from avlen_core.agent.perception.sight import View
from avlen_core.agent.report import Report
from avlen_core.agent.search import Search
from avlen_core.agent.target import Target
from avlen_core.agent.triggers import Trigger, trigger_factory
from avlen_core.agent.validation import check_audio, check_frame, check_observation, check_rig
from avlen_core.categories import category_of, category_of_label
from avlen_core.errors import UserError
from avlen_core.files import as_path
from avlen_core.seams import HEARING, SIGHT
from avlen_core.types import (
    ANSWER_STEPS,
    QUERY_BUDGET,
    Action,
    Array,
    Frame,
    Observation,
    Pose,
    Rig,
)

__all__ = ["Agent", "Move", "Outlook", "Question"]


class Agent:
    """Call `act` once a step, and carry out each `Move` until its action is STOP.

    A `Question` takes no step. Pass its answer, if one comes, to `tell` or `instruct`, then call
    `act` again from the same place.

    `trigger` is when to ask: a built-in name, or a function of a `TriggerInput`. By default it is
    πq, or `before-stop` if the checkpoint has no πq.
    With `tuned` false, every network runs in PyTorch: slower, but hooks and debuggers see it.
    `sight` and `hearing` are built-in names, or your own `module:factory`.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        trigger: str | Trigger | None = None,
        *,
        tuned: bool = True,
        sight: str = SIGHT.default,
        hearing: str = HEARING.default,
    ) -> None:
        self.model, self._tuned = checkpoint.model, tuned
        self.trigger = trigger
        self.perception = self.model.perception(sight, hearing, tuned)
        self.realtime = False
        """Whether later searches leave the detector to a thread, and go on without waiting."""
        self.dialogue = False
        """Whether it chooses among four questions, where the paper's only asks the way."""
        self.known_map: KnownMap | None = None
        """A search uses it once it has been told to `localise`."""
        self._lookout: Lookout | None = None
        self.reset()

    @classmethod
    def load(
        cls,
        folder: Path | str | None = None,
        trigger: str | Trigger | None = None,
        *,
        sight: str = SIGHT.default,
        hearing: str = HEARING.default,
    ) -> Agent:
        """The agent of a checkpoint's folder, or the shipped one."""
        return cls(Checkpoint.load(folder), trigger, sight=sight, hearing=hearing)

    @property
    def trigger(self) -> str | Trigger:
        """When to ask. A new one takes effect at the next `reset`."""
        return self._trigger

    @trigger.setter
    def trigger(self, trigger: str | Trigger | None) -> None:
        has_asker = "asker" in self.model.trained
        if trigger is None or trigger == "":
            trigger = "learned" if has_asker else "before-stop"
        if trigger == "learned" and not has_asker:
            raise UserError("this checkpoint has no learned trigger: choose a fixed one")
        self._trigger, self._make_trigger = trigger, trigger_factory(trigger)

    def reset(
        self,
        rig: Rig | None = None,
        category: str | None = None,
        budget: int = QUERY_BUDGET,
        seed: int = 0,
    ) -> None:
        """Begin a search. `category` names the target, as an object or as its sound.

        With the detector it may be any thing's name, such as `the red armchair`.
        """
        check_rig(rig := rig or Rig())
        target = self.target(category)
        self._search = self.model.begin(rig, target.category, budget)
        self._search.target, self._search.tuned = target, self._tuned
        self.close()
        detector = self._detector
        self._lookout = detector.begin(target.thing, self.realtime) if detector else None
        self._search.lookout = self._lookout
        self._conversation = Conversation(self.model, self._search)
        self._hierarchy = Hierarchy(
            self.model, self._search, self._conversation, self._make_trigger, seed
        )
        self._loudest = LoudestSecond()
        self._localisation: Pose | None = None
        self._stood_at = -1

    def target(self, name: str | None) -> Target:
        """What a search for `name` looks for. A name that no sense knows raises `UserError`."""
        if name and self.perception and (sound := self.perception.sound_target(name)):
            return sound
        if not (name and (detector := self._detector)):
            return Target(self.model.target(name))
        thing = detector.check_name(name)
        if self.perception and (sound := self.perception.sound_target(thing)):
            return sound
        with suppress(UserError):
            return Target(category_of_label(thing) or category_of(thing))
        return Target(thing=thing)

    def name_in(self, words: str) -> str:
        """The name for `reset` of what a phrase asks for, such as "find the barking dog"."""
        name = name_in(words, any_thing=self._detector is not None)
        self.target(name)
        return name

    def close(self) -> None:
        """End the detector's thread, if there is one. A later `reset` starts another."""
        if self._lookout:
            self._lookout.close()

    @property
    def picture_size(self) -> int | None:
        """The least width in pixels that its sight wants, if that is more than the benchmark's."""
        return getattr(self.perception and self.perception.sight, "picture_size", None)

    @property
    def misses_target(self) -> bool:
        """Whether the search is for a thing by its name, and none has been seen close by."""
        return bool(self._lookout and self._lookout.misses_thing())

    @property
    def _detector(self) -> DetectorSight | None:
        sight = self.perception and self.perception.sight
        return sight if isinstance(sight, DetectorSight) else None

    def teach(self, folder: Path | str) -> None:
        """Learn a sound from the clips in each subfolder, whose name then works as a target."""
        if self.perception is None:
            raise UserError(f"the {self.model.config.preset} preset cannot be taught sounds")
        self.perception.teach(as_path(folder))

    @property
    def search(self) -> Search[Any]:
        """The state of the search, for a `Pilot`."""
        return self._search

    @property
    def queries_left(self) -> int:
        return self._search.queries_left

    @property
    def inquiry(self) -> Inquiry | None:
        """What the open `Question` asks, with any picture to show."""
        return self._conversation.inquiry

    @property
    def refusal(self) -> str:
        """Why the last `act` did not follow the instruction given before it. Otherwise empty."""
        return self._conversation.refusal

    @torch.no_grad()
    def tell(
        self,
        answer: Said,
        horizon: int = ANSWER_STEPS,
        *,
        preview: bool = False,
        source: Source = Source.PERSON,
    ) -> Response:
        """Take a person's words, a `Meaning` or moves, asked for or not, and say what came of it.

        A route is followed from the next `act` on, for at most `horizon` steps. A place, a yes and
        a no shift the goal estimate. To pause or to end the search is for the caller, by the
        response's `meaning`. What is not `accepted` changes nothing, and neither does a `preview`.
        """
        return self._conversation.tell(answer, horizon, source, preview)

    @torch.no_grad()
    def instruct(
        self, text: str, horizon: int = ANSWER_STEPS, *, source: Source = Source.PROGRAM
    ) -> None:
        """Like `tell`, for a program: "stop" ends the search, and there is no response.

        If it is not understood, the next `act` goes on as before, and `refusal` says why.
        """
        if text.strip():
            self._conversation.order(text, horizon, source)

    def demonstrate(self, actions: Sequence[Action], horizon: int = ANSWER_STEPS) -> None:
        """Like `instruct`, with moves in place of words."""
        self._conversation.order(actions, horizon, Source.PROGRAM)

    def note_interruption(self) -> None:
        """The last move was called off, so that its falling short is no sign of an obstacle."""
        self._search.interrupted = True

    def act(self, observation: Observation) -> Move | Question:
        """The next move, or a question, which takes no step: answer it or not, and act again."""
        return self.act_together([self], [observation])[0]

    @staticmethod
    @torch.no_grad()
    def act_together(
        agents: Sequence[Agent], observations: Sequence[Observation], beliefs: bool = True
    ) -> list[Move | Question]:
        """`act` for shallow copies of one agent, each `reset` to a search of its own.

        Each stage runs for all of them while its weights and code are in the CPU's cache.
        Without `beliefs` the actions are the same, but a `Move` may have an earlier step's belief.
        That saves running πg while the robot follows an answer.
        """
        pairs = list(zip(agents, observations, strict=True))
        if moved := [(agent, seen) for agent, seen in pairs if agent._hierarchy.held is None]:
            Agent._perceive(*zip(*moved, strict=True))
        searches = [agent._search for agent in agents if agent._hierarchy.begin_step(beliefs)]
        outputs = agents[0].model.run_policy(searches) if searches else []
        output_of, decisions = dict(zip(searches, outputs, strict=True)), []
        for agent, seen in pairs:
            output = output_of.get(agent._search)
            decision = agent._hierarchy.end_step(output, seen.odometry, agent.dialogue)
            assert decision
            decisions.append(decision)
        return decisions

    @torch.no_grad()
    def see(self, frame: Frame, odometry: Pose) -> View:
        """With `hear` and `decide`, this is `act` in parts that each run at their own rate."""
        check_frame(frame, odometry, self._search.rig)
        assert self.perception
        view = self.model.see(self._search, frame, pose := self._own(odometry), self.perception)
        self._conversation.dialogue.see(frame, pose)
        return view

    @torch.no_grad()
    def hear(self, audio: Array, odometry: Pose) -> None:
        """Take in the last second of sound, (channels, 16000), as heard at `odometry`."""
        check_audio(audio, odometry, self._search.rig)
        assert self.perception
        self.model.hear(self._search, audio, self._own(odometry), self.perception)
        self._loudest.add(audio, self.bearing is not None)

    @torch.no_grad()
    def decide(
        self, odometry: Pose, deferred: Collection[Action] = (), planner: Planner | None = None
    ) -> Move | Question | None:
        """The step from `odometry`, which may be ahead of the robot.

        If any moves are `deferred`, it gives None for those of πg, and for a question. Call it
        again when the robot is there. A `Pilot` passes its `planner`.
        """
        search = self._search
        if self._hierarchy.held is None:
            self.model.stand(search, self._own(odometry), again=self._stood_at == search.step)
            self._stood_at = search.step
        output = self.model.run_policy([search])[0] if self._hierarchy.begin_step() else None
        return self._hierarchy.end_step(output, odometry, self.dialogue, deferred, planner)

    def localise(self, odometry_in_map: Pose) -> None:
        """Where the odometry's frame is in the `known_map`'s: TF's transform from map to odom."""
        self._localisation = odometry_in_map

    def remember(self) -> None:
        """Add what this search has seen to the `known_map`'s things."""
        self.model.remember(self._search)

    def _own(self, odometry: Pose) -> Pose:
        """In the search's frame, over which this also lays the known map."""
        search, known = self._search, self.known_map
        pose = search.own_pose(odometry)
        if known and self._localisation and search.origin:
            self.model.localise(search, known, self._localisation.then(search.origin))
            search.room_names = tuple(filter(None, known.room_names))
        return pose

    @torch.no_grad()
    def watch(self, observation: Observation) -> Belief:
        """In place of `act`, while someone else drives: perceive, and give the goal estimate."""
        search = self._search
        self._perceive([self], [observation])
        [output] = self.model.run_policy([search])
        return self.model.belief(search, output, observation.odometry)

    @property
    def obstacles(self) -> Array:
        """(N, 2) points of the agent's map, in the odometry frame. The paper preset has none."""
        origin, points = self._search.origin or Pose(), self._search.memory.obstacles
        return np.stack(origin.to_world(*points.T), axis=1)

    @property
    def floor_plan(self) -> FloorPlan | None:
        """The agent's map, in the odometry frame. The paper preset has none."""
        plan, origin = self.model.floor_plan(self._search), self._search.origin or Pose()
        return plan and plan._replace(origin=origin.then(plan.origin))

    @property
    def bearing(self) -> float | None:
        """Radians to the left, from which the sound came. None in silence, and for `paper`."""
        return self.model.bearing(self._search)

    @property
    def ran_out_of_steps(self) -> bool:
        """Whether the last instruction was cut off by its horizon."""
        return self._search.ran_out_of_steps

    def viewer(self) -> Viewer | None:
        """What πl would see of an instruction given now, for a `DialogueLog`."""
        return self.model.viewer(self._search)

    @torch.no_grad()
    def foresee(self, answer: str | Sequence[Action], horizon: int = ANSWER_STEPS) -> Outlook:
        """What an answer would make it do, if it saw nothing new on the way. Nothing changes."""
        response = self.tell(answer, horizon, preview=True, source=Source.PROGRAM)
        here = (self._search.origin or Pose()).then(self._search.memory.pose)
        refusal = "" if response.actions else response.warning or response.message
        return Outlook(response.actions, response.path or [here], refusal)

    def report(self, stopped: bool | None = None) -> Report:
        """What came of the search. By default it has `stopped` if its last move was STOP."""
        last = self._hierarchy.last
        stopped = last.action == Action.STOP if stopped is None else stopped
        told = last.option == Option.LANGUAGE
        report = self._conversation.dialogue.report(stopped, told, last.belief)
        category, sound, thing = self._search.target
        name = sound or thing or self._loudest.name(self.perception, category or report.name)
        return report._replace(name=name)

    @staticmethod
    def _perceive(agents: Sequence[Agent], observations: Sequence[Observation]) -> None:
        poses, searches = [], [agent._search for agent in agents]
        for agent, observation in zip(agents, observations, strict=True):
            check_observation(observation, agent._search.rig)
            poses.append(agent._own(observation.odometry))
        agents[0].model.perceive(searches, observations, agents[0].perception)
        for agent, (frame, audio, _), pose in zip(agents, observations, poses, strict=True):
            agent._conversation.dialogue.see(frame, pose)
            agent._loudest.add(audio, agent.bearing is not None)
