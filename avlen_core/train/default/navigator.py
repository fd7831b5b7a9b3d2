"""Training `default`'s πg and goal estimator: by imitation, then by PPO with the paper's reward."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from scipy import special
from torch import Tensor, nn

from avlen_core.agent.default.model import DefaultModel
from avlen_core.agent.default.navigator import INPUTS, TEMPERATURE
from avlen_core.agent.inference.tensors import batch_for
from avlen_core.train.data import TrainingData
from avlen_core.train.default.critic import LearnerWithCritic, critic_features, goal_places
from avlen_core.train.engine.config import PpoConfig
from avlen_core.train.engine.imitation import Example, imitate
from avlen_core.train.engine.ppo import Evaluation, run_ppo
from avlen_core.train.engine.rollouts import RolloutCollector, RolloutStep
from avlen_core.train.engine.trainer import Job
from avlen_core.train.engine.trajectories import Decision, decide
from avlen_core.types import QUERY_BUDGET, Action

_BUDGETS = (0, 0, QUERY_BUDGET)
"""πg mostly searches alone, and must also learn to make use of advice."""
_AFTER_IMITATION = PpoConfig(learning_rate=1e-4, entropy=0.01, minibatches=12)
_FROM_SCRATCH = PpoConfig(learning_rate=7e-4, entropy=0.03, minibatches=12)


def _forward(navigator: nn.Module, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
    """Logits, and the goal estimator's cross-entropy with the mask of where STOP succeeds."""
    logits, log_chances = navigator(*(batch[name].float() for name in INPUTS))
    return logits, -(log_chances * batch["goal"]).sum(1).div(batch["goal"].sum(1)).mean()


class _ImitationLearner:
    def __init__(self, model: DefaultModel) -> None:
        self.policy: nn.Module = model.navigator
        self.parts = [self.policy]

    def example(self, step: RolloutStep) -> Example:
        inputs = {name: value.astype("f2") for name, value in step.output.inputs.items()}
        return {**inputs, "goal": goal_places(step)}

    def attempt(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        return _forward(self.policy, batch_for(self.policy, examples))


class _Learner(LearnerWithCritic):
    def __init__(self, model: DefaultModel) -> None:
        super().__init__(model.navigator)
        self.register_buffer("pretrained", torch.tensor(int("navigator" in model.trained)))

    def act(self, step: RolloutStep, rng: np.random.Generator) -> tuple[Action, Decision]:
        output = step.output
        logits = output.logits / TEMPERATURE
        truth = critic_features(step, special.softmax(logits))
        inputs = {**output.inputs, "truth": truth, "goal": goal_places(step)}
        inputs["revisit_penalty"] = np.asarray(output.revisit_penalty)
        value = self.critic(**batch_for(self, [{"truth": truth}])).item()
        decision = decide(inputs, logits, value, rng)
        return step.with_true_advice(Action(decision.choice), rng), decision

    def evaluate(self, rows: Sequence[Example]) -> Evaluation:
        batch = batch_for(self, rows)
        logits, placing = _forward(self.policy, batch)
        logits = (logits - batch["revisit_penalty"]) / TEMPERATURE
        return Evaluation(logits, self.critic(batch["truth"]), placing)


def train_by_imitation(job: Job, model: DefaultModel, data: TrainingData) -> None:
    imitate(job, _ImitationLearner(model), partial(RolloutCollector, model, data, _BUDGETS))


def train_by_ppo(job: Job, model: DefaultModel, data: TrainingData) -> None:
    learner = _Learner(model)
    # A resumed run finds its own navigator in the checkpoint, so the state file has the last word.
    pretrained = job.state().get("network", learner.state_dict())["pretrained"]
    settings = _AFTER_IMITATION if pretrained else _FROM_SCRATCH
    if not pretrained:
        learner.warm_up = 0.0
    run_ppo(job, learner, settings, partial(RolloutCollector, model, data, _BUDGETS))
