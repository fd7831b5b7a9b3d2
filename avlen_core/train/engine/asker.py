"""Training πq by PPO over options, against the real speaker and πl."""

from __future__ import annotations

import math
from typing import Any, Generic, TypeVar

import numpy as np

from avlen_core.agent.language.speaker_oracle import SpeakerOracle
from avlen_core.agent.model import Model
from avlen_core.agent.narration import describe
from avlen_core.agent.triggers import TriggerInput
from avlen_core.config import NonNegative
from avlen_core.train.engine.config import PenaltyConfig
from avlen_core.train.engine.ppo import Learner
from avlen_core.train.engine.rollouts import RolloutStep
from avlen_core.train.engine.trajectories import Decision, decide
from avlen_core.types import ANSWER_STEPS, QUERY_BUDGET, Action, Array

ModelT = TypeVar("ModelT", bound=Model[Any])


class Penalties(PenaltyConfig):
    scale: NonNegative = 1.0
    """Multiplies both terms."""

    def for_count(self, k: int) -> float:
        """ζq for an episode's k-th query, from 1."""
        if k < QUERY_BUDGET:
            return self.scale * k * (self.r_neg + math.exp(-ANSWER_STEPS)) / ANSWER_STEPS
        return self.scale * (self.r_neg + math.exp(-k))

    def for_frequency(self, j: int | None) -> float:
        """ζf for a query j steps after the one before."""
        return self.scale * self.r_f / j if j and j < self.tau else 0.0


class AskerLearner(Learner, Generic[ModelT]):
    def __init__(self, model: ModelT, oracle: SpeakerOracle, penalties: Penalties) -> None:
        super().__init__(model.network("asker"))
        self.model, self._oracle, self._penalties = model, oracle, penalties

    def inputs(self, step: RolloutStep, moment: TriggerInput) -> dict[str, Array]:
        return self.model.asker_inputs(step.search, step.output, moment)

    def act(self, step: RolloutStep, rng: np.random.Generator) -> tuple[Action, Decision | None]:
        search, logits = step.search, step.output.logits
        action = self.model.draw(logits, rng)
        if not search.may_ask:
            return action, None
        moment = search.trigger_input(logits, action)
        inputs = self.inputs(step, moment)
        choice_logits, values, _ = self.evaluate([inputs])
        decision = decide(inputs, choice_logits[0].numpy(force=True), values.item(), rng)
        if not decision.choice:
            return action, decision
        search.spend_query()
        decision.reward = self._penalties.for_count(len(search.query_steps))
        decision.reward += self._penalties.for_frequency(moment.steps_since_query)
        text = describe(step.environment.route(), self._oracle)
        search.start_option(self.model.language_option(search, text))
        return step.answer_or(action), decision
