"""A batch of searches in training houses, on the full path from pixels and waveforms."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from avlen_core.agent.checkpoint import Checkpoint
from avlen_core.agent.lattice import SIDE
from avlen_core.agent.navigator import boredom
from avlen_core.agent.options import ShownGuide
from avlen_core.agent.search import Search, perceive
from avlen_core.agent.tensors import batch_for
from avlen_core.sim.environment import BatchedEnvironment, Environment, Outcome
from avlen_core.train.material import Material
from avlen_core.train.progress import Progress
from avlen_core.types import ANSWER_STEPS, Action, Array

ENVIRONMENTS = 24
STEP_LIMIT = 160
_EPISODES_PER_HOUSE = 4
_IDEAL_SHARE = 0.55
_MUDDLED_SHARE = 0.25


class Survey(NamedTuple):
    """One search as a step begins."""

    search: Search
    environment: Environment
    inputs: dict[str, Array]
    logits: Array
    goal: Array
    """The navigator's inputs, and its two outputs."""

    @property
    def boredom(self) -> Array:
        return boredom(self.search.memory.repeats())

    def goal_places(self) -> Array:
        """(SIDE * SIDE,) true where STOP would succeed. Places beyond the lattice go to its rim."""
        memory, episode = self.search.memory, self.environment.episode
        places = np.zeros((SIDE, SIDE), bool)
        for point in episode.scene.graph.points[episode.goal.view_points]:
            ahead = self.environment.pose.to_local(*point)
            places[memory.lattice.place(*memory.pose.to_world(*ahead))] = True
        return places.ravel()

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
        self, progress: Progress, checkpoint: Checkpoint, material: Material, budgets: Sequence[int]
    ) -> None:
        self._progress, self._checkpoint, self._budgets = progress, checkpoint, budgets
        episodes = material.episodes(
            progress.rng, _EPISODES_PER_HOUSE, _IDEAL_SHARE, _MUDDLED_SHARE
        )
        self._world = BatchedEnvironment(episodes, ENVIRONMENTS, STEP_LIMIT)
        self._searches = [self._begin(environment) for environment in self._world.environments]
        self._ended: deque[tuple[Outcome, int, int]] = deque(maxlen=300)

    @torch.no_grad()
    def survey(self) -> list[tuple[Survey, Action | None]]:
        """Perceive. Each survey comes with the move of the answer being followed, if any."""
        checkpoint, searches = self._checkpoint, self._searches
        with self._progress.job.autocast():
            perceive(searches, self._world.observations, checkpoint)
        guided = [search.guided_action() for search in searches]
        rows = [search.memory.navigator_inputs() for search in searches]
        with self._progress.job.autocast():
            outputs = checkpoint.navigator(**batch_for(checkpoint.navigator, rows))
        arrays = (output.numpy(force=True) for output in outputs)
        columns = zip(searches, self._world.environments, rows, *arrays, strict=True)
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
            "steps": [outcome.actions for outcome, _, _ in self._ended],
        }
        return {name: float(np.mean(column)) for name, column in columns.items() if column}

    def _begin(self, environment: Environment) -> Search:
        episode, budget = environment.episode, int(self._progress.rng.choice(self._budgets))
        return Search(episode.conditions.rig, episode.told_category, budget)
