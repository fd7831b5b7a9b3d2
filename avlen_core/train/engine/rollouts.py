"""Collecting rollouts: a batch of searches in training houses, from pixels and waveforms."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from avlen_core.agent.model import Model, PolicyOutput
from avlen_core.agent.options import DemonstrationOption
from avlen_core.agent.search import Search
from avlen_core.sim.environment import BatchedEnvironment, Environment, Outcome
from avlen_core.train.data import TrainingData
from avlen_core.train.engine.config import RolloutConfig
from avlen_core.train.engine.trainer import Trainer
from avlen_core.types import ANSWER_STEPS, Action

UNLIMITED = 10**6
"""A budget of queries that no search can spend."""
_WRONG_ANSWERS, _SLIPS = 0.04, 0.05
"""Shares of the answers that lead any way, and that have one move changed."""


class RolloutStep(NamedTuple):
    """One search as a step begins."""

    search: Search[Any]
    environment: Environment
    output: PolicyOutput

    def with_true_advice(self, action: Action, rng: np.random.Generator) -> Action:
        """Sometimes ask, mostly in place of stopping. Answers are true moves, but for a few."""
        if not self.search.may_ask or rng.random() > (0.8 if action == Action.STOP else 0.015):
            return action
        steps = self.environment.episode.paths.follow(self.environment.state, ANSWER_STEPS)[1]
        if (chance := rng.random()) < _WRONG_ANSWERS:
            steps = [Action(int(rng.integers(1, len(Action)))), Action.FORWARD, Action.FORWARD]
        elif chance < _WRONG_ANSWERS + _SLIPS:
            steps[rng.integers(len(steps))] = Action(int(rng.integers(1, len(Action))))
        self.search.spend_query()
        self.search.start_option(DemonstrationOption(steps))
        return self.answer_or(action)

    def answer_or(self, action: Action) -> Action:
        guided = self.search.option_action()
        return action if guided is None else guided


class RolloutCollector:
    """Each search draws its budget of queries from `budgets`."""

    _environment_class = Environment
    _episodes_per_house = 4
    _policy_remembers = True
    """If so, it must also run on the steps that an answer decides."""

    def __init__(
        self, model: Model[Any], data: TrainingData, budgets: Sequence[int], trainer: Trainer
    ) -> None:
        self.model, self._trainer, self._budgets = model, trainer, budgets
        config = trainer.job.override(RolloutConfig())
        self.size = config.environments
        episodes = data.searches(trainer.rng, self._episodes_per_house)
        self._world = BatchedEnvironment(
            episodes, self.size, config.step_limit, self._environment_class
        )
        self._searches = [self._begin(slot) for slot in range(self.size)]
        self._ended: deque[tuple[Outcome, int, int]] = deque(maxlen=300)

    @torch.no_grad()
    def observe(self) -> list[RolloutStep | Action]:
        """Perceive. Each search gives the move of the answer being followed, or else its step."""
        searches, environments = self._searches, self._world.environments
        with self._trainer.job.autocast():
            self._perceive()
        guided = [search.option_action() for search in searches]
        slots = [k for k, move in enumerate(guided) if move is None or self._policy_remembers]
        with self._trainer.job.autocast():
            outputs = self.model.run_policy([searches[k] for k in slots]) if slots else []
        output_of = dict(zip(slots, outputs, strict=True))
        return [
            RolloutStep(searches[k], environments[k], output_of[k]) if move is None else move
            for k, move in enumerate(guided)
        ]

    def step(self, actions: Sequence[Action]) -> tuple[list[float], dict[int, Outcome]]:
        for search, action in zip(self._searches, actions, strict=True):
            search.memory.note_action(action)
        rewards, ended = self._world.step(actions)
        for slot, outcome in ended.items():
            self._ended.append(
                (outcome, self._searches[slot].budget, len(self._searches[slot].query_steps))
            )
            self._searches[slot] = self._begin(slot)
        return rewards, ended

    def figures(self) -> dict[str, float]:
        """Means over the latest episodes."""
        columns: dict[str, Sequence[float]] = {
            "success_alone": [o.success for o, budget, _ in self._ended if not budget],
            "success_asking": [o.success for o, budget, _ in self._ended if budget],
            "queries": [queries for _, budget, queries in self._ended if budget],
            "metres_gained": [o.geodesic - o.distance_left for o, _, _ in self._ended],
            "steps": [outcome.actions for outcome, _, _ in self._ended],
        }
        return {name: float(np.mean(column)) for name, column in columns.items() if column}

    def _perceive(self) -> None:
        self.model.perceive(self._searches, self._world.observations)

    def _begin(self, slot: int) -> Search[Any]:
        episode = self._world.environments[slot].episode
        budget = int(self._trainer.rng.choice(self._budgets))
        target = self.model.target(episode.told_category)
        return self.model.begin(episode.conditions.rig, target, budget)
