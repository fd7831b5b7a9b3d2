"""Training `default`'s πg and goal estimator: by imitation, then by PPO with the paper's reward."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from scipy import special
from torch import Tensor, nn

from avlen_core.agent.default.model import DefaultModel
from avlen_core.agent.default.navigator import INPUTS, TEMPERATURE, Navigator
from avlen_core.agent.inference.tensors import batch_for, full_precision
from avlen_core.train.data import TrainingData
from avlen_core.train.default.critic import LearnerWithCritic, critic_features, goal_places
from avlen_core.train.default.rollouts import SimulatedSensesCollector
from avlen_core.train.engine.config import ImitationConfig, PpoConfig
from avlen_core.train.engine.imitation import Example, imitate
from avlen_core.train.engine.ppo import Evaluation, run_ppo
from avlen_core.train.engine.rollouts import RolloutStep
from avlen_core.train.engine.trainer import Job
from avlen_core.train.engine.trajectories import Decision, decide
from avlen_core.types import QUERY_BUDGET, Action

_BUDGETS = (0, 0, QUERY_BUDGET)
"""πg mostly searches alone, and must also learn to make use of advice."""
_IMITATION = ImitationConfig(learning_rate=1.5e-3, batch=40)
_AFTER_IMITATION = PpoConfig(learning_rate=1.5e-4, entropy=0.01, epochs=3, minibatches=6)
_FROM_SCRATCH = PpoConfig(learning_rate=7e-4, entropy=0.03, minibatches=12)
_ROWS_FOR_ESTIMATOR = 48
"""Of each of PPO's minibatches. A row costs the estimator a hundred times what it costs πg."""


def _placing_loss(log_chances: Tensor, goal: Tensor) -> Tensor:
    """The goal estimate's cross-entropy with the mask of where STOP succeeds."""
    return -(log_chances * goal).sum(1).div(goal.sum(1)).mean()


class _ImitationLearner:
    def __init__(self, model: DefaultModel) -> None:
        self.policy: nn.Module = model.navigator
        self.parts = [self.policy]

    def example(self, step: RolloutStep) -> Example:
        # NumPy makes half floats ten times slower.
        inputs = {k: torch.from_numpy(x).half().numpy() for k, x in step.output.inputs.items()}
        return {**inputs, "goal": goal_places(step)}

    def attempt(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        batch = batch_for(self.policy, examples)
        logits, log_chances = self.policy(*(batch[name].float() for name in INPUTS))
        return logits, _placing_loss(log_chances, batch["goal"])


class _Learner(LearnerWithCritic):
    """πg's updates reuse the goal estimates of the rollout."""

    policy: Navigator

    def __init__(self, model: DefaultModel) -> None:
        super().__init__(model.navigator)
        self.register_buffer("pretrained", torch.tensor(int("navigator" in model.trained)))

    def act(self, step: RolloutStep, rng: np.random.Generator) -> tuple[Action, Decision]:
        output = step.output
        logits = output.logits / TEMPERATURE
        truth = critic_features(step, special.softmax(logits))
        inputs = {**output.inputs, "truth": truth, "goal": goal_places(step)}
        inputs["penalty"] = np.asarray(output.penalty)
        inputs["estimate"] = output.goal
        value = self.critic(**batch_for(self, [{"truth": truth}])).item()
        decision = decide(inputs, logits, value, rng)
        return step.with_true_advice(Action(decision.choice), rng), decision

    def evaluate(self, rows: Sequence[Example]) -> Evaluation:
        batch = batch_for(self, rows)
        planes, scalars, goal = (
            batch[name][:_ROWS_FOR_ESTIMATOR] for name in ("planes", "scalars", "goal")
        )
        placing = _placing_loss(self.policy.estimate(planes, scalars), goal)
        with full_precision(planes):
            features = self.policy.policy_features(*(batch[x] for x in ("estimate", *INPUTS)))
            logits = (self.policy.policy(features) - batch["penalty"]) / TEMPERATURE
        return Evaluation(logits, self.critic(batch["truth"]), placing)


def train_by_imitation(job: Job, model: DefaultModel, data: TrainingData) -> None:
    collector = partial(SimulatedSensesCollector, model, data, _BUDGETS, networks_from=0.5)
    imitate(job, _ImitationLearner(model), collector, _IMITATION)


def train_by_ppo(job: Job, model: DefaultModel, data: TrainingData) -> None:
    learner = _Learner(model)
    # A resumed run finds its own navigator in the checkpoint, so the state file has the last word.
    pretrained = job.state().get("network", learner.state_dict())["pretrained"]
    settings = _AFTER_IMITATION if pretrained else _FROM_SCRATCH
    if not pretrained:
        learner.warm_up = 0.0
    run_ppo(job, learner, settings, partial(SimulatedSensesCollector, model, data, _BUDGETS))
