"""One step of the hierarchy: πl while an answer lasts, or else πg, unless πq asks first."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple, Protocol

import numpy as np

from avlen_core.agent.belief import Belief
from avlen_core.agent.conversation import Conversation
from avlen_core.agent.dialogue.questions import Inquiry
from avlen_core.agent.model import Model, PolicyOutput
from avlen_core.agent.options import Option
from avlen_core.agent.search import Search
from avlen_core.agent.triggers import TriggerFactory, TriggerInput
from avlen_core.types import Action, Pose


class Move(NamedTuple):
    """The action to take, which option chose it, and the goal estimate at this step."""

    action: Action
    option: Option
    belief: Belief


class Question(NamedTuple):
    """A request for help. It uses one query of the budget, and takes no step."""

    text: str
    belief: Belief


class Planner(Protocol):
    """It may overrule πg and πq, but never an answer or a fixed trigger."""

    def steer(self, action: Action) -> Action | None:
        """A move in place of πg's `action`. None leaves the step to πg."""

    def asks(self, moment: TriggerInput, proposed: bool) -> bool:
        """Whether to ask now, given whether πq has `proposed` to."""

    def believes_arrival(self) -> bool:
        """Whether an answer that says to stop here may well be right."""


class Hierarchy:
    """That of one search."""

    def __init__(
        self,
        model: Model[Any],
        search: Search[Any],
        conversation: Conversation,
        trigger: TriggerFactory | None,
        seed: int,
    ) -> None:
        self._model, self._search, self._conversation = model, search, conversation
        # Separate streams: with one seed, πg acts alike under every trigger until the first query.
        self._rng, self._trigger_rng = np.random.default_rng(seed).spawn(2)
        self._fixed_trigger = trigger(search.budget, self._trigger_rng) if trigger else None
        self._wants_to_ask, self._beliefs = False, True
        self._answered: Action | None = None
        self.held: Move | None = None
        """πg's move, while a question is open."""
        self.last = Move(Action.FORWARD, Option.AUDIO_GOAL, Belief.empty())

    def begin_step(self, beliefs: bool = True) -> bool:
        """Take the next move of any answer. Returns whether `end_step` needs πg's output.

        Without `beliefs`, the step's `Move` may have an earlier belief.
        """
        held, conversation, self._beliefs = self.held, self._conversation, beliefs
        conversation.inquiry = None
        self._answered = conversation.next_action(held is not None and held.action == Action.STOP)
        if not beliefs and held is None and self._answered not in (None, Action.STOP):
            # πg has no say in this move. Its draw is still spent, so that later ones are the same.
            self._model.draw(np.zeros(len(Action)), self._rng)
            self.held = self.last
            return False
        return held is None or conversation.shifted

    def end_step(
        self,
        output: PolicyOutput | None,
        odometry: Pose,
        dialogue: bool,
        deferred: Collection[Action] = (),
        planner: Planner | None = None,
    ) -> Move | Question | None:
        """See `Agent.dialogue` and `Agent.decide`."""
        model, search, conversation = self._model, self._search, self._conversation
        held, self.held, answered = self.held, None, self._answered
        if output:
            needed = self._beliefs or self._fixed_trigger
            belief = model.belief(search, output, odometry) if needed else self.last.belief
            action = model.draw(output.logits, self._rng)
            if answered is None:
                action = self._steered(action, dialogue, planner)
            held, conversation.shifted = Move(action, Option.AUDIO_GOAL, belief), False
            if answered is None and action in deferred:
                return None
            may_ask = answered is None and search.may_ask
            if may_ask and (asked := self._inquiry(output, held, dialogue, planner)):
                self._wants_to_ask = bool(deferred)
                if deferred:
                    return None
                search.spend_query()
                belief = belief if needed else model.belief(search, output, odometry)
                self.held, conversation.inquiry = held._replace(belief=belief), asked
                words = conversation.dialogue.wording(belief, asked) if dialogue else ""
                return Question(words or belief.question, belief)
        assert held
        if answered == Action.STOP != held.action:
            believed = (planner and planner.believes_arrival()) or conversation.accepts_stop()
            answered = answered if believed else None
        self.last = held if answered is None else Move(answered, Option.LANGUAGE, held.belief)
        search.memory.note_action(self.last.action)
        self._wants_to_ask = False
        return self.last

    def _steered(self, action: Action, dialogue: bool, planner: Planner | None) -> Action:
        planned = planner.steer(action) if planner else None
        if planned is None:
            return self._conversation.dialogue.steer(action, dialogue)
        if planned == Action.STOP:
            # A person may have said that this is not the place.
            return self._conversation.dialogue.steer(planned, explores=False)
        return planned

    def _inquiry(
        self, output: PolicyOutput, move: Move, dialogue: bool, planner: Planner | None
    ) -> Inquiry | None:
        moment = self._search.trigger_input(output.logits, move.action)
        if self._wants_to_ask:
            proposed = True
        elif self._fixed_trigger:
            proposed = self._fixed_trigger(
                moment._replace(belief=move.belief, rng=self._trigger_rng)
            )
        else:
            inputs = self._model.asker_inputs(self._search, output, moment)
            proposed = self._model.wants_to_ask(inputs, self._trigger_rng, self._search.tuned)
            if planner and not dialogue:
                proposed = planner.asks(moment, proposed)
            proposed &= self._conversation.dialogue.worth_asking
        if dialogue:
            return self._conversation.dialogue.choose(moment, proposed, not self._fixed_trigger)
        return Inquiry() if proposed else None
