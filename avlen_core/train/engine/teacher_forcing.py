"""Hierarchical rollouts for πl: πg walks and now and then asks, and the true moves answer."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from avlen_core.train.engine.rollouts import RolloutCollector, RolloutStep
from avlen_core.types import Action, Array

Scenes = list[dict[str, Array]]
ASKING_CHANCE = 0.08


class Teacher:
    """Takes the true moves, and notes what πl would see. `look` is given the move before."""

    refusal = ""

    def __init__(
        self, actions: Sequence[Action], look: Callable[[Action | None], dict[str, Array]]
    ) -> None:
        self.scenes: Scenes = []
        self._actions, self._look = actions, look

    def next_action(self) -> Action | None:
        step = len(self.scenes)
        if step == len(self._actions):
            return None
        self.scenes.append(self._look(self._actions[step - 1] if step else None))
        return self._actions[step]


def step_with_teachers(
    collector: RolloutCollector,
    ask: Callable[[RolloutStep], Teacher],
    rng: np.random.Generator,
    chance: float = ASKING_CHANCE,
) -> None:
    """One step of every search. One that is free asks with `chance`, and in place of stopping."""

    def act(step: RolloutStep) -> Action:
        action = collector.model.draw(step.output.logits, rng)
        if action == Action.STOP or rng.random() < chance:
            step.search.spend_query()
            step.search.start_option(ask(step))
            return step.answer_or(action)
        return action

    collector.step([x if isinstance(x, Action) else act(x) for x in collector.observe()])
