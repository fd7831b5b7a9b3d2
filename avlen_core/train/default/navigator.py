"""Training `default`'s πg and goal estimator: by imitation, then by PPO with the paper's reward."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from avlen_core.agent.default.model import DefaultModel
from avlen_core.agent.default.navigator import TEMPERATURE, Navigator
from avlen_core.agent.inference.tensors import batch_for, full_precision
from avlen_core.train.data import TrainingData
from avlen_core.train.default.critic import LearnerWithCritic, critic_features, goal_places
from avlen_core.train.default.goal_loss import goal_loss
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
_IMITATION = ImitationConfig(learning_rate=1.5e-3, batch=24)
_AFTER_IMITATION = PpoConfig(learning_rate=1.5e-4, entropy=0.01, epochs=3, minibatches=6)
_FROM_SCRATCH = PpoConfig(learning_rate=7e-4, entropy=0.03, minibatches=12)
_ROWS_FOR_ESTIMATOR = 32
"""Of each of PPO's minibatches. A row costs the estimator a hundred times what it costs πg."""


def _example(step: RolloutStep) -> Example:
    """What `goal_loss` reads, and πg's features. πg so learns from the rollout's goal estimate."""
    output = step.output
    return {
        # They are most of an example's bytes. NumPy makes half floats ten times slower.
        "planes": torch.from_numpy(output.inputs["planes"]).half().numpy(),
        "scalars": output.inputs["scalars"],
        "goal": goal_places(step),
        "estimate": output.goal,
        "features": output.features,
    }


def _columns(network: nn.Module, rows: Sequence[Example], *names: str) -> list[Tensor]:
    return list(batch_for(network, [{x: row[x] for x in names} for row in rows]).values())


def _estimator_loss(navigator: Navigator, rows: Sequence[Example]) -> Tensor:
    planes, *others = _columns(navigator, rows, "planes", "scalars", "goal", "estimate")
    return goal_loss(navigator, planes.float(), *others)


def _logits(navigator: Navigator, rows: Sequence[Example]) -> Tensor:
    [features] = _columns(navigator, rows, "features")
    with full_precision(features):
        logits: Tensor = navigator.policy(features)
    return logits


class _ImitationLearner:
    def __init__(self, model: DefaultModel) -> None:
        self._navigator = model.navigator
        self.policy: nn.Module = model.navigator
        self.parts = [self.policy]

    def example(self, step: RolloutStep) -> Example:
        return _example(step)

    def attempt(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        return _logits(self._navigator, examples), _estimator_loss(self._navigator, examples)


class _Learner(LearnerWithCritic):
    policy: Navigator

    def __init__(self, model: DefaultModel) -> None:
        super().__init__(model.navigator)
        self.register_buffer("pretrained", torch.tensor(int("navigator" in model.trained)))

    def act(self, step: RolloutStep, rng: np.random.Generator) -> tuple[Action, Decision]:
        inputs, logits = _example(step), step.output.logits / TEMPERATURE
        chances = np.exp(logits - np.logaddexp.reduce(logits))
        inputs["truth"] = critic_features(step, chances, inputs["goal"])
        inputs["penalty"] = np.asarray(step.output.penalty)
        decision = decide(inputs, logits, math.nan, rng)
        return step.with_true_advice(Action(decision.choice), rng), decision

    def complete(self, decisions: Sequence[Decision]) -> None:
        values = self.critic(*_columns(self, [decision.inputs for decision in decisions], "truth"))
        for decision, value in zip(decisions, values.tolist(), strict=True):
            decision.value = value

    def evaluate(self, rows: Sequence[Example]) -> Evaluation:
        penalty, truth = _columns(self, rows, "penalty", "truth")
        logits = (_logits(self.policy, rows) - penalty) / TEMPERATURE
        placing = _estimator_loss(self.policy, rows[:_ROWS_FOR_ESTIMATOR])
        return Evaluation(logits, self.critic(truth), placing)


def _collector(model: DefaultModel, data: TrainingData) -> partial[SimulatedSensesCollector]:
    return partial(SimulatedSensesCollector, model, data, _BUDGETS, networks_from=0.5)


def train_by_imitation(job: Job, model: DefaultModel, data: TrainingData) -> None:
    imitate(job, _ImitationLearner(model), _collector(model, data), _IMITATION)


def train_by_ppo(job: Job, model: DefaultModel, data: TrainingData) -> None:
    learner = _Learner(model)
    # A resumed run finds its own navigator in the checkpoint, so the state file has the last word.
    pretrained = job.state().get("network", learner.state_dict())["pretrained"]
    settings = _AFTER_IMITATION if pretrained else _FROM_SCRATCH
    if not pretrained:
        learner.warm_up = 0.0
    run_ppo(job, learner, settings, _collector(model, data))
