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
from avlen_core.sim.seeds import Stream, generator
from avlen_core.train.data import TrainingData
from avlen_core.train.default.critic import LearnerWithCritic, critic_features, goal_places
from avlen_core.train.default.goal_replay import GoalReplay
from avlen_core.train.default.rollouts import SimulatedSensesCollector
from avlen_core.train.engine.config import ImitationConfig, PpoConfig
from avlen_core.train.engine.imitation import Example, imitate
from avlen_core.train.engine.ppo import Evaluation, run_ppo
from avlen_core.train.engine.rollouts import RolloutStep
from avlen_core.train.engine.trainer import Job
from avlen_core.train.engine.trajectories import Decision, decide
from avlen_core.types import QUERY_BUDGET, Action

_IMITATION_BUDGETS, _PPO_BUDGETS = (0, QUERY_BUDGET), (0, 0, QUERY_BUDGET)
"""πg learns to search alone, and also to make use of advice."""
_IMITATION = ImitationConfig(learning_rate=1.5e-3, batch=32, replay=200_000)
_AFTER_IMITATION = PpoConfig(learning_rate=1.5e-4, entropy=0.01, epochs=3, minibatches=6)
_FROM_SCRATCH = PpoConfig(learning_rate=7e-4, entropy=0.03, minibatches=12)
_GOALS_IN_IMITATION, _GOALS_IN_PPO = 16, 32
"""The estimator's examples in an update. Each costs a hundred times what one of πg's does."""


def _columns(network: nn.Module, rows: Sequence[Example], *names: str) -> list[Tensor]:
    return list(batch_for(network, [{x: row[x] for x in names} for row in rows]).values())


def _logits(navigator: Navigator, rows: Sequence[Example]) -> Tensor:
    [features] = _columns(navigator, rows, "features")
    with full_precision(features):
        logits: Tensor = navigator.policy(features)
    return logits


def _goal_replay(job: Job) -> GoalReplay:
    return GoalReplay(generator(Stream.TRAIN, job.seed, job.workers.rank, *b"goals"))


class _ImitationLearner:
    def __init__(self, model: DefaultModel, goals: GoalReplay) -> None:
        self._navigator, self._goals = model.navigator, goals
        self.policy: nn.Module = model.navigator
        self.parts = [self.policy]

    def example(self, step: RolloutStep) -> Example:
        """πg learns from the features of the rollout's goal estimate."""
        self._goals.offer(step)
        return {"features": np.array(step.output.features)}

    def attempt(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        navigator = self._navigator
        return _logits(navigator, examples), self._goals.loss(navigator, _GOALS_IN_IMITATION)


class _Learner(LearnerWithCritic):
    policy: Navigator

    def __init__(self, model: DefaultModel) -> None:
        super().__init__(model.navigator)
        self.register_buffer("pretrained", torch.tensor(int("navigator" in model.trained)))
        self.goals: GoalReplay | None = None
        """Without one the goal estimator is frozen."""

    def act(self, step: RolloutStep, rng: np.random.Generator) -> tuple[Action, Decision]:
        if self.goals is not None:
            self.goals.offer(step)
        output = step.output
        logits = output.logits / TEMPERATURE
        chances = np.exp(logits - np.logaddexp.reduce(logits))
        inputs = {
            "features": output.features,
            "truth": critic_features(step, chances, goal_places(step)),
            "penalty": np.asarray(output.penalty),
        }
        decision = decide(inputs, logits, math.nan, rng)
        return step.with_true_advice(Action(decision.choice), rng), decision

    def complete(self, decisions: Sequence[Decision]) -> None:
        values = self.critic(*_columns(self, [decision.inputs for decision in decisions], "truth"))
        for decision, value in zip(decisions, values.tolist(), strict=True):
            decision.value = value

    def evaluate(self, rows: Sequence[Example]) -> Evaluation:
        penalty, truth = _columns(self, rows, "penalty", "truth")
        logits = (_logits(self.policy, rows) - penalty) / TEMPERATURE
        placing = 0.0 if self.goals is None else self.goals.loss(self.policy, _GOALS_IN_PPO)
        return Evaluation(logits, self.critic(truth), placing)


def _collector(
    model: DefaultModel, data: TrainingData, budgets: Sequence[int]
) -> partial[SimulatedSensesCollector]:
    return partial(SimulatedSensesCollector, model, data, budgets, networks_from=0.5)


def train_by_imitation(job: Job, model: DefaultModel, data: TrainingData) -> None:
    learner = _ImitationLearner(model, _goal_replay(job))
    # The teacher's moves give the goal away, so a πg that can walk alone does so from the start.
    settings = _IMITATION.replace(teacher_until=0) if "navigator" in model.trained else _IMITATION
    imitate(job, learner, _collector(model, data, _IMITATION_BUDGETS), settings)


def train_by_ppo(job: Job, model: DefaultModel, data: TrainingData) -> None:
    """A trained goal estimator stays as it is, as this stage has too few episodes to better it."""
    learner = _Learner(model)
    # A resumed run finds its own navigator in the checkpoint, so the state file has the last word.
    pretrained = job.state().get("network", learner.state_dict())["pretrained"]
    settings = _AFTER_IMITATION if pretrained else _FROM_SCRATCH
    if not pretrained:
        learner.warm_up, learner.goals = 0.0, _goal_replay(job)
    run_ppo(job, learner, settings, _collector(model, data, _PPO_BUDGETS))
