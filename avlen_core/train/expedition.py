"""A batch of searches in training houses, on the full path from pixels and waveforms."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from avlen_core.agent.model import Appraisal, Model
from avlen_core.agent.options import ShownGuide
from avlen_core.agent.search import Search
from avlen_core.sim.environment import BatchedEnvironment, Environment, Outcome
from avlen_core.train.material import Material
from avlen_core.train.progress import Progress
from avlen_core.types import ANSWER_STEPS, Action

UNLIMITED = 10**6
"""A budget of queries that no search can spend."""
_EPISODES_PER_HOUSE = 4


@dataclass(frozen=True)
class Party:
    environments: int = 24
    """For each worker."""
    step_limit: int = 160


class Survey(NamedTuple):
    """One search as a step begins."""

    search: Search[Any]
    environment: Environment
    appraisal: Appraisal

    def with_true_advice(self, action: Action, rng: np.random.Generator) -> Action:
        """Sometimes ask, mostly in place of stopping. Answers are true moves, with a few slips."""
        if not self.search.may_ask or rng.random() > (0.8 if action == Action.STOP else 0.015):
            return action
        steps = self.environment.episode.paths.follow(self.environment.state, ANSWER_STEPS)[1]
        if rng.random() < 0.08:
            steps[rng.integers(len(steps))] = Action(int(rng.integers(1, len(Action))))
        self.search.spend_query()
        self.search.be_guided(ShownGuide(steps))
        return self.answer_or(action)

    def answer_or(self, action: Action) -> Action:
        guided = self.search.guided_action()
        return action if guided is None else guided


class Expedition:
    """Each search draws its budget of queries from `budgets`."""

    def __init__(
        self, model: Model[Any], material: Material, budgets: Sequence[int], progress: Progress
    ) -> None:
        self.model, self._progress, self._budgets = model, progress, budgets
        party = progress.job.tuned(Party())
        self.size = party.environments
        episodes = material.searches(progress.rng, _EPISODES_PER_HOUSE)
        self._world = BatchedEnvironment(episodes, self.size, party.step_limit)
        self._searches = [self._begin(environment) for environment in self._world.environments]
        self._ended: deque[tuple[Outcome, int, int]] = deque(maxlen=300)

    @torch.no_grad()
    def survey(self) -> list[tuple[Survey, Action | None]]:
        """Perceive. Each survey comes with the move of the answer being followed, if any."""
        searches = self._searches
        with self._progress.job.autocast():
            self.model.perceive(searches, self._world.observations)
        guided = [search.guided_action() for search in searches]
        with self._progress.job.autocast():
            appraisals = self.model.appraise(searches)
        columns = zip(searches, self._world.environments, appraisals, strict=True)
        return list(zip(map(Survey._make, columns), guided, strict=True))

    def step(self, actions: Sequence[Action]) -> tuple[list[float], dict[int, Outcome]]:
        for search, action in zip(self._searches, actions, strict=True):
            search.memory.actions.append(action)
        rewards, ended = self._world.step(actions)
        for slot, outcome in ended.items():
            self._ended.append(
                (outcome, self._searches[slot].budget, len(self._searches[slot].query_steps))
            )
            self._searches[slot] = self._begin(self._world.environments[slot])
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

    def _begin(self, environment: Environment) -> Search[Any]:
        episode, budget = environment.episode, int(self._progress.rng.choice(self._budgets))
        target = self.model.target(episode.told_category)
        return self.model.begin(episode.conditions.rig, target, budget)
