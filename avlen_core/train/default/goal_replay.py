"""The goal estimator's training examples: a few steps from each of very many episodes.

All the steps of an episode have one goal. Given a short replay of every step, even this small
network memorises the latest goals, and does worse in a new house.
"""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from avlen_core.agent.default.navigator import Navigator
from avlen_core.agent.inference.tensors import device_of
from avlen_core.train.default.critic import goal_places
from avlen_core.train.default.goal_loss import goal_loss
from avlen_core.train.engine.replay_buffer import ReplayBuffer
from avlen_core.train.engine.rollouts import RolloutStep

_CAPACITY = 130_000
"""About 12,000 episodes, in 4 GB."""
_FIRST_SHARE, _HALVED_AT_STEP = 0.28, 70
"""Of the steps that are kept. It falls, or the few long searches would fill the replay."""
_LEVELS = 24
"""For each unit of a plane, which is stored as int8."""


class GoalReplay:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._rows = rng, ReplayBuffer(_CAPACITY)

    def __len__(self) -> int:
        return len(self._rows)

    def offer(self, step: RolloutStep) -> None:
        """Keep the step, by chance."""
        share = _FIRST_SHARE / (1 + step.environment.steps / _HALVED_AT_STEP)
        if len(self) and self._rng.random() > share:
            return
        inputs = step.output.inputs
        self._rows.add(
            planes=np.rint(inputs["planes"] * _LEVELS).clip(-127, 127).astype("i1"),
            scalars=inputs["scalars"],
            goal=goal_places(step),
            # NumPy makes half floats ten times slower.
            proposal=torch.from_numpy(step.output.goal).half().numpy(),
        )

    def loss(self, navigator: Navigator, count: int) -> Tensor:
        """`goal_loss` on `count` random examples."""
        device = device_of(navigator)
        batch = {name: x.to(device) for name, x in self._rows.sample(count, self._rng).items()}
        return goal_loss(navigator, batch.pop("planes") / _LEVELS, **batch)
