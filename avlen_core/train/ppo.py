"""PPO over decisions of any length. Under `torchrun` it is DD-PPO."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from avlen_core.agent.tensors import batch_for
from avlen_core.train.critic import VALUE_SCALE, Critic
from avlen_core.train.expedition import ENVIRONMENTS, Expedition, Survey
from avlen_core.train.progress import Job, Progress
from avlen_core.train.trajectories import Decision, Trajectories
from avlen_core.types import Action, Array


@dataclass(frozen=True)
class PpoSettings:
    learning_rate: float
    entropy: float
    rollout_steps: int = 64
    epochs: int = 2
    minibatches: int = 8
    clip: float = 0.2
    gamma: float = 0.99
    gae_lambda: float = 0.9
    critic_warm_up: float = 0.08
    """Share of the budget in which the policy waits for its untrained critic."""
    critic_rate: float = 3e-3
    quorum: float = 0.6
    """Stragglers stop their rollout once this share of the workers has finished."""


class Learner(nn.Module, ABC):
    """A policy, its critic, and how its choices become moves."""

    def __init__(self, policy: nn.Module) -> None:
        super().__init__()
        self.policy, self.critic = policy, Critic()

    @abstractmethod
    def act(self, survey: Survey, rng: np.random.Generator) -> tuple[Action, Decision | None]:
        """The move for a search that is not following an answer, and the decision behind it."""

    @abstractmethod
    def evaluate(self, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor | float]:
        """Logits for a batch of decisions' inputs, and any supervised loss on them."""

    def choose(self, inputs: dict[str, Array], logits: Array, rng: np.random.Generator) -> Decision:
        """Sample a decision. `inputs` holds "truth" for the critic."""
        choice = int(np.argmax(logits + rng.gumbel(size=len(logits))))
        value = self.critic(**batch_for(self.critic, [{"truth": inputs["truth"]}])).item()
        return Decision(inputs, choice, float(logits[choice] - np.logaddexp.reduce(logits)), value)


def run_ppo(
    job: Job, learner: Learner, settings: PpoSettings, setting_out: Callable[[Progress], Expedition]
) -> None:
    progress = Progress(job, learner, [learner.policy, learner.critic], weight_decay=0)
    expedition, team = setting_out(progress), job.team
    trajectories = Trajectories(settings.gamma, settings.gae_lambda)
    while not progress.finished:
        # The last rollout is cut to the budget, so that more workers do not take more steps.
        left = -((progress.done - job.budget) // (ENVIRONMENTS * team.size))
        steps = 0
        for _ in team.race(min(settings.rollout_steps, left), settings.quorum):
            _step(learner, expedition, trajectories, progress.rng)
            steps += ENVIRONMENTS
        figures = _update(progress, learner, trajectories.harvest(), settings)
        progress.advance(steps, {**figures, **expedition.figures()}, smoothing=0.5)
    progress.close()


@torch.no_grad()
def _step(
    learner: Learner, expedition: Expedition, trajectories: Trajectories, rng: np.random.Generator
) -> None:
    actions = []
    for slot, (survey, action) in enumerate(expedition.survey()):
        if action is None:
            action, decision = learner.act(survey, rng)
            if decision:
                trajectories.decide(slot, decision)
        actions.append(action)
    rewards, ended = expedition.step(actions)
    for slot, reward in enumerate(rewards):
        trajectories.reward(slot, reward, slot in ended)


def _update(
    progress: Progress, learner: Learner, decisions: list[Decision], settings: PpoSettings
) -> dict[str, float]:
    advantages = np.array([decision.advantage for decision in decisions] or [0.0])
    mean, spread = advantages.mean(), advantages.std() + 1e-3
    rows = [
        {
            **decision.inputs,
            "choice": np.array(decision.choice),
            "log_chance": np.array(decision.log_chance, "f4"),
            "advantage": np.array((decision.advantage - mean) / spread, "f4"),
            "return": np.array(decision.advantage + decision.value, "f4"),
        }
        for decision in decisions
    ]
    acting = progress.fraction >= settings.critic_warm_up
    rates = [settings.learning_rate * acting, settings.critic_rate]
    figures: dict[str, Tensor] = {}
    for _ in range(settings.epochs):
        # Every worker makes the same number of updates, however much it collected.
        for part in np.array_split(progress.rng.permutation(len(rows)), settings.minibatches):
            loss = None
            if len(part):
                with progress.job.autocast():
                    batch = batch_for(learner, [rows[k] for k in part])
                    loss, figures = _losses(learner, batch, settings)
            progress.descend(loss, *rates)
    return {name: figure.item() for name, figure in figures.items()}


def _losses(
    learner: Learner, batch: dict[str, Tensor], settings: PpoSettings
) -> tuple[Tensor, dict[str, Tensor]]:
    logits, supervised = learner.evaluate(batch)
    policy = torch.distributions.Categorical(logits=logits)
    ratio = (policy.log_prob(batch["choice"]) - batch["log_chance"]).exp()
    clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
    gain = torch.minimum(ratio * batch["advantage"], clipped * batch["advantage"]).mean()
    entropy = policy.entropy().mean()
    error = (learner.critic(batch["truth"]) - batch["return"]).square().mean()
    loss = -gain - settings.entropy * entropy + error / VALUE_SCALE**2 + supervised
    figures = {"entropy": entropy, "value_error": error.sqrt()}
    return loss, {**figures, "clipped": (ratio != clipped).float().mean()}
