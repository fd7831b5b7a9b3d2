"""Training πq by PPO over options, against the real speaker and πl."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np

from avlen_core.agent.default.model import DefaultModel
from avlen_core.agent.inference.tensors import batch_for
from avlen_core.agent.model import Model
from avlen_core.agent.narration import describe
from avlen_core.agent.triggers import TriggerInput
from avlen_core.train.data import TrainingData
from avlen_core.train.default.critic import LearnerWithCritic, critic_features
from avlen_core.train.engine.ppo import Evaluation, Learner, PpoConfig, run_ppo
from avlen_core.train.engine.rollouts import RolloutCollector, RolloutStep
from avlen_core.train.engine.trainer import Job
from avlen_core.train.engine.trajectories import Decision, decide
from avlen_core.types import ANSWER_STEPS, QUERY_BUDGET, Action, Array

ModelT = TypeVar("ModelT", bound=Model[Any])
_SETTINGS = PpoConfig(learning_rate=1.5e-3, entropy=0.002, epochs=6, minibatches=4)


@dataclass(frozen=True)
class Penalties:
    """The paper's Eq. 4, at its values. `scale` multiplies both terms."""

    scale: float = 1.0
    r_neg: float = -1.2
    r_f: float = -0.5
    tau: int = 11

    def for_count(self, k: int) -> float:
        """ζq for an episode's k-th query, from 1."""
        if k < QUERY_BUDGET:
            return self.scale * k * (self.r_neg + math.exp(-ANSWER_STEPS)) / ANSWER_STEPS
        return self.scale * (self.r_neg + math.exp(-k))

    def for_haste(self, j: int | None) -> float:
        """ζf for a query j steps after the one before."""
        return self.scale * self.r_f / j if j and j < self.tau else 0.0


class AskerLearner(Learner, Generic[ModelT]):
    def __init__(self, model: ModelT, penalties: Penalties) -> None:
        super().__init__(model.network("asker"))
        self.model, self._penalties = model, penalties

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
        decision.reward += self._penalties.for_haste(moment.steps_since_query)
        text = describe(step.environment.route(), self.model)
        search.start_option(self.model.guide(search, text))
        return step.answer_or(action), decision


class _DefaultLearner(AskerLearner[DefaultModel], LearnerWithCritic):
    def inputs(self, step: RolloutStep, moment: TriggerInput) -> dict[str, Array]:
        truth = critic_features(step, np.eye(len(Action))[moment.action])
        return {**super().inputs(step, moment), "truth": truth}

    def evaluate(self, rows: Sequence[dict[str, Array]]) -> Evaluation:
        batch = batch_for(self, rows)
        return Evaluation(self.policy(batch["features"]), self.critic(batch["truth"]))


def train_asker(job: Job, model: DefaultModel, data: TrainingData, penalties: Penalties) -> None:
    learner = _DefaultLearner(model, penalties)
    run_ppo(job, learner, _SETTINGS, partial(RolloutCollector, model, data, [QUERY_BUDGET]))
