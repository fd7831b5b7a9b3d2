"""PPO over decisions of any length. Under `torchrun` it is DD-PPO."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from avlen_core.agent.inference.tensors import batch_for
from avlen_core.allocator import keep_freed_memory
from avlen_core.train.engine.config import OptimizerConfig, PpoConfig
from avlen_core.train.engine.rollouts import RolloutCollector, RolloutStep
from avlen_core.train.engine.trainer import Job, Trainer
from avlen_core.train.engine.trajectories import Decision, Trajectories
from avlen_core.types import Action, Array


class Evaluation(NamedTuple):
    logits: Tensor
    values: Tensor
    supervised_loss: Tensor | float = 0.0


class Learner(nn.Module, ABC):
    """A policy with a critic, and how its choices become moves."""

    def __init__(self, policy: nn.Module) -> None:
        super().__init__()
        self.policy = policy

    @property
    def parts(self) -> list[nn.Module]:
        return [self.policy]

    def rates(self, settings: PpoConfig, fraction: float) -> list[float | None]:
        """Of each of `parts` in PPO's updates, when `fraction` of the budget is spent."""
        return [settings.learning_rate]

    @abstractmethod
    def act(self, step: RolloutStep, rng: np.random.Generator) -> tuple[Action, Decision | None]:
        """The move for a search that is not following an answer, and the decision behind it."""

    def complete(self, decisions: Sequence[Decision]) -> None:
        """Fill in what `act` left out of one step's decisions, as it is cheaper in a batch."""

    @abstractmethod
    def evaluate(self, rows: Sequence[dict[str, Array]]) -> Evaluation:
        """For the inputs of some decisions."""

    def review(self, trainer: Trainer, rows: Sequence[dict[str, Array]]) -> dict[str, float]:
        """Learn anything else from a whole rollout, and give figures for the curves."""
        return {}


def run_ppo(
    job: Job,
    learner: Learner,
    settings: PpoConfig,
    make_collector: Callable[[Trainer], RolloutCollector],
) -> None:
    keep_freed_memory()
    settings = job.override(settings)
    trainer = Trainer(job, learner, learner.parts, OptimizerConfig(weight_decay=0))
    trainer.enable_validation()
    collector, workers = make_collector(trainer), job.workers
    trajectories = Trajectories(settings.gamma, settings.gae_lambda)
    while not trainer.finished:
        # The last rollout is cut to the budget, so that more workers do not take more steps.
        left = -((trainer.done - job.budget) // (collector.size * workers.size))
        steps = 0
        for _ in workers.count_steps(min(settings.rollout_steps, left), settings.quorum):
            _step(learner, collector, trajectories, trainer.rng)
            steps += collector.size
        decisions = trajectories.pop_finished()
        figures = _update(trainer, learner, decisions, settings)
        figures |= learner.review(trainer, [decision.inputs for decision in decisions])
        trainer.advance(steps, figures | collector.figures(), smoothing=0.5)
        # The next rollout reuses their memory.
        del decisions
    trainer.close()


@torch.no_grad()
def _step(
    learner: Learner,
    collector: RolloutCollector,
    trajectories: Trajectories,
    rng: np.random.Generator,
) -> None:
    actions, decisions = [], []
    for slot, step in enumerate(collector.observe()):
        action, decision = (step, None) if isinstance(step, Action) else learner.act(step, rng)
        if decision:
            trajectories.decide(slot, decision)
            decisions.append(decision)
        actions.append(action)
    if decisions:
        learner.complete(decisions)
    rewards, ended = collector.step(actions)
    for slot, reward in enumerate(rewards):
        trajectories.reward(slot, reward, slot in ended)


def _update(
    trainer: Trainer, learner: Learner, decisions: list[Decision], settings: PpoConfig
) -> dict[str, float]:
    advantages = np.array([decision.advantage for decision in decisions] or [0.0])
    if settings.normalises_advantages:
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-3)
    outcomes = [
        {
            "choice": np.array(decision.choice),
            "log_chance": np.array(decision.log_chance, "f4"),
            "advantage": np.array(advantages[k], "f4"),
            "value": np.array(decision.value, "f4"),
            "return": np.array(decision.advantage + decision.value, "f4"),
        }
        for k, decision in enumerate(decisions)
    ]
    figures: dict[str, Tensor] = {}
    for _ in range(settings.epochs):
        # Every worker makes the same number of updates, however much it collected.
        for part in np.array_split(trainer.rng.permutation(len(decisions)), settings.minibatches):
            loss = None
            if len(part):
                with trainer.job.autocast():
                    evaluation = learner.evaluate([decisions[k].inputs for k in part])
                    batch = batch_for(learner, [outcomes[k] for k in part])
                    loss, figures = ppo_loss(evaluation, batch, settings)
            trainer.update(loss, *learner.rates(settings, trainer.fraction))
    return {name: figure.item() for name, figure in figures.items()}


def ppo_loss(
    evaluation: Evaluation, batch: dict[str, Tensor], settings: PpoConfig
) -> tuple[Tensor, dict[str, Tensor]]:
    """The loss, and figures for the curves. `batch` is of the policy that made the rollout."""
    logits, values, supervised = evaluation
    policy = torch.distributions.Categorical(logits=logits)
    ratio = (policy.log_prob(batch["choice"]) - batch["log_chance"]).exp()
    clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
    gain = torch.minimum(ratio * batch["advantage"], clipped * batch["advantage"]).mean()
    entropy = policy.entropy().mean()
    errors = (values - batch["return"]).square()
    if settings.clips_value:
        near = batch["value"] + (values - batch["value"]).clamp(-settings.clip, settings.clip)
        errors = torch.maximum(errors, (near - batch["return"]).square())
    error = errors.mean()
    loss = -gain - settings.entropy * entropy + settings.value_weight * error / 2 + supervised
    figures = {"entropy": entropy, "value_error": error.sqrt()}
    return loss, {**figures, "clipped": (ratio != clipped).float().mean()}
