"""All that deployment needs: load, reset, act and instruct."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from avlen_core.agent.belief import Belief
from avlen_core.agent.checkpoint import Checkpoint
from avlen_core.agent.language.text_encoders import check_instruction
from avlen_core.agent.mapping import FloorPlan
from avlen_core.agent.model import PolicyOutput, Viewer
from avlen_core.agent.options import DemonstrationOption, Option, OptionPolicy
from avlen_core.agent.perception.detector import DetectorSight
from avlen_core.agent.perception.detector.lookout import Lookout
from avlen_core.agent.search import Search
from avlen_core.agent.target import Target
from avlen_core.agent.triggers import TRIGGERS
from avlen_core.agent.validation import check_observation, check_rig
from avlen_core.categories import category_of, category_of_label
from avlen_core.choices import TRIGGER_NAMES
from avlen_core.errors import UserError, unknown_name
from avlen_core.files import as_path
from avlen_core.seams import HEARING, SIGHT
from avlen_core.types import ANSWER_STEPS, QUERY_BUDGET, Action, Array, Observation, Pose, Rig

__all__ = ["Agent", "Move", "Outlook", "Question"]


class Move(NamedTuple):
    action: Action
    option: Option
    belief: Belief


class Question(NamedTuple):
    text: str
    belief: Belief


class Outlook(NamedTuple):
    actions: list[Action]
    path: list[Pose]
    """In the odometry frame: the last observation's pose, and then that after each action."""
    refusal: str
    """Why there is no action."""


class Agent:
    """Call `act` once a step, and carry out each `Move` until its action is STOP.

    A `Question` takes no step. Pass its answer, if one comes, to `instruct`, then call `act`
    again from the same place.

    `trigger` is when to ask. By default that is πq, or `before-stop` if the checkpoint has no πq.
    With `tuned` false, every network runs in PyTorch: slower, but hooks and debuggers see it.
    `sight` and `hearing` are built-in names, or your own `module:factory`.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        trigger: str | None = None,
        *,
        tuned: bool = True,
        sight: str = SIGHT.default,
        hearing: str = HEARING.default,
    ) -> None:
        has_asker = "asker" in checkpoint.model.trained
        self.trigger = trigger or ("learned" if has_asker else "before-stop")
        if self.trigger not in TRIGGER_NAMES:
            raise unknown_name("trigger", self.trigger, TRIGGER_NAMES)
        if self.trigger == "learned" and not has_asker:
            raise UserError("this checkpoint has no learned trigger: choose a fixed one")
        self.model, self._tuned = checkpoint.model, tuned
        self.perception = self.model.perception(sight, hearing, tuned)
        self.realtime = False
        """Whether later searches leave the detector to a thread, and go on without waiting."""
        self._lookout: Lookout | None = None
        self.reset()

    @classmethod
    def load(
        cls,
        folder: Path | str | None = None,
        trigger: str | None = None,
        *,
        sight: str = SIGHT.default,
        hearing: str = HEARING.default,
    ) -> Agent:
        """The agent of a checkpoint's folder, or the shipped one."""
        return cls(Checkpoint.load(folder), trigger, sight=sight, hearing=hearing)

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
        # Separate streams: with one seed, πg acts alike under every trigger until the first query.
        self._rng, self._trigger_rng = np.random.default_rng(seed).spawn(2)
        make_trigger = TRIGGERS.get(self.trigger)
        self._fixed_trigger = make_trigger(budget, self._trigger_rng) if make_trigger else None
        self._held: Move | None = None
        self._answer: str | Sequence[Action] | None = None
        self._horizon = ANSWER_STEPS
        self.refusal = ""
        """Why the last `act` did not follow the instruction given before it. Otherwise empty."""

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
    def queries_left(self) -> int:
        return self._search.queries_left

    def instruct(self, text: str, horizon: int = ANSWER_STEPS) -> None:
        """Follow `text` from the next `act` on, for at most `horizon` steps.

        If πl does not understand it, that `act` gives a move of the option AUDIO_GOAL, and
        `refusal` says why.
        """
        check_instruction(text)
        if text.strip():
            self._answer, self._horizon = text, horizon

    def demonstrate(self, actions: Sequence[Action], horizon: int = ANSWER_STEPS) -> None:
        """Like `instruct`, with moves in place of words."""
        self._answer, self._horizon = tuple(actions), horizon

    @torch.no_grad()
    def act(self, observation: Observation) -> Move | Question:
        search, held, self._held = self._search, self._held, None
        if held is None:
            check_observation(observation, search.rig)
            self.model.perceive([search], [observation], self.perception)
        answer, self._answer = self._answer, None
        if option := None if answer is None else self._option_for(search, answer):
            search.start_option(option, self._horizon)
        answered = search.option_action()
        self.refusal = option.refusal if option else ""
        if held is None:
            [output] = self.model.run_policy([search])
            belief = self.model.belief(search, output, observation.odometry)
            held = Move(self.model.draw(output.logits, self._rng), Option.AUDIO_GOAL, belief)
            if answered is None and search.may_ask and self._wants_to_ask(output, held.action):
                search.spend_query()
                self._held = held
                return Question(belief.question, belief)
        move = held if answered is None else Move(answered, Option.LANGUAGE, held.belief)
        search.memory.note_action(move.action)
        return move

    @torch.no_grad()
    def watch(self, observation: Observation) -> Belief:
        """In place of `act`, while someone else drives: perceive, and give the goal estimate."""
        search = self._search
        check_observation(observation, search.rig)
        self.model.perceive([search], [observation], self.perception)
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
        if isinstance(answer, str):
            check_instruction(answer)
        search = copy(self._search)
        search.memory = memory = copy(search.memory)
        option, poses = self._option_for(search, answer), [memory.pose]
        actions: list[Action] = []
        while len(actions) < horizon and Action.STOP not in actions:
            if (action := option.next_action()) is None:
                break
            memory.imagine(action)
            actions.append(action)
            poses.append(memory.pose)
        return Outlook(actions, list(map((search.origin or Pose()).then, poses)), option.refusal)

    def _option_for(self, search: Search[Any], answer: str | Sequence[Action]) -> OptionPolicy:
        return (
            self.model.language_option(search, answer)
            if isinstance(answer, str)
            else DemonstrationOption(answer)
        )

    def _wants_to_ask(self, output: PolicyOutput, action: Action) -> bool:
        moment = self._search.trigger_input(output.logits, action)
        if self._fixed_trigger:
            return self._fixed_trigger(moment)
        inputs = self.model.asker_inputs(self._search, output, moment)
        return self.model.wants_to_ask(inputs, self._trigger_rng, self._tuned)
