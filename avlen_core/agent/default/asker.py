"""The query policy πq: whether to ask now, or to let πg take the step."""

from __future__ import annotations

import math

import numpy as np
import torch
from scipy import special
from torch import Tensor, nn

from avlen_core.agent.default.memory import SCALARS
from avlen_core.agent.triggers import TriggerInput
from avlen_core.types import Action, Array

_REACHES = np.array([0.5, 1.5, 2.5, 4.5, 8.5])
_ONE_HOT = np.eye(len(Action))
FEATURES = 2 * len(Action) + len(_REACHES) + SCALARS + 9


def asker_features(moment: TriggerInput, goal: Array, distances: Array, hearing: Array) -> Array:
    """(FEATURES,), starting with πg's action as one-hot.

    `goal` and `distances` are the chance of each place and the way to it by the map. `hearing` is
    the navigator's scalars.
    """
    within = (distances < _REACHES[:, None]) @ goal
    since = moment.steps_since_query
    others = [
        -goal @ np.log(goal + 1e-30) / 3 - 1,
        goal.max(),
        math.log1p(min(float(goal @ distances), 50)) - 1.5,
        special.logit(min(max(within[0], 0.01), 0.99)) / 3,
        moment.queries_left == 1,
        moment.queries_left == 2,
        0 if since is None else 3 / max(since, 3),
        since is None,
        math.log1p(min(moment.step, 150)) / 2 - 1.5,
    ]
    parts = _ONE_HOT[moment.action], moment.chances, within, hearing[:SCALARS], others
    return np.concatenate(parts, dtype="f4")


class Asker(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        # Three queries in sixty steps leave little room to explore, so learning starts from
        # asking at most stops and rarely elsewhere.
        self.by_action = nn.Parameter(torch.tensor([1.0, -4.5, -4.0, -4.0]))
        last = nn.Linear(width, 1)
        nn.init.zeros_(last.weight)
        self.layers = nn.Sequential(
            nn.Linear(FEATURES, width), nn.Tanh(), nn.Linear(width, width), nn.Tanh(), last
        )

    def forward(self, features: Tensor) -> Tensor:
        """(B, 2) logits of going on and of asking."""
        ask = self.layers(features) + features[:, : len(Action)] @ self.by_action[:, None]
        return torch.cat([torch.zeros_like(ask), ask], 1).float()

    def infer(self, features: Tensor) -> tuple[Tensor]:
        """(B,) the chance of asking."""
        return (self(features).softmax(1)[:, 1],)
