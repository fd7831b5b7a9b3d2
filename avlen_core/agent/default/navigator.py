"""The goal estimator, and the audio-goal policy πg that acts on its estimate."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from avlen_core.agent.default.memory import RECENT, SCALARS
from avlen_core.agent.default.planes import PLANES
from avlen_core.agent.default.reliability import RELIABILITY_SCALARS, UnnamedPlanes
from avlen_core.agent.inference.tensors import batch_for, full_precision
from avlen_core.agent.mapping.ego_grid import RADIUS, SIDE
from avlen_core.agent.mapping.sound_evidence import SoundEvidence
from avlen_core.types import Action, Array

_CENTRE = RADIUS * SIDE + RADIUS
_CROP = slice(RADIUS - 2, RADIUS + 3)
_LOCAL_PLACES = (_CROP.stop - _CROP.start) ** 2
_LOCAL_PLANES = PLANES.index("match_total")
"""πg itself reads the planes before that one, in the _CROP around the robot."""
TEMPERATURE = 0.3
"""πg is sharpened: chance is for breaking ties, not for wandering."""
_POOLING = 3
_SURE_OF_ARRIVAL, _PATIENCE_SECONDS, _UNSURE_STOP_PENALTY = 0.5, 150, 10.0
_DENIED, _UNLIKELY = 0.7, 0.2
# Ways to weigh a place: (power of its probability, discount for each metre to it).
_LOOKAHEADS = ((1.0, 0.05), (1.0, 0.25), (1.0, 0.8), (3.0, 0.5))
# For each of those, four first steps and the best. Then two for each place, and two of the peak.
_LOOKAHEAD_FEATURES = 5 * len(_LOOKAHEADS) + 2 * _LOCAL_PLACES + 2


def early_stop_penalty(goal: Array, sound: SoundEvidence) -> Array:
    """(4,) what to subtract from πg's logits, given the log-probabilities of the `goal`.

    While the sound goes on, each step tells more. So STOP waits until this place is likely, and
    asks for less as time passes, lest a sound that cannot be placed keep the search going.
    """
    cost = np.zeros(len(Action), "f4")
    if sound.seconds_heard and not sound.seconds_silent:
        needed = math.log(_SURE_OF_ARRIVAL) - sound.seconds_heard / _PATIENCE_SECONDS
        cost[Action.STOP] = _UNSURE_STOP_PENALTY * (goal[_CENTRE] < needed)
    return cost


def denied_stop_penalty(own: Array, shifted: Array) -> Array:
    """(4,) against stopping where the answers have taken most of the estimator's `own` belief."""
    cost = np.zeros(len(Action), "f4")
    denied = shifted[_CENTRE] < min(own[_CENTRE] + math.log(_DENIED), math.log(_UNLIKELY))
    cost[Action.STOP] = _UNSURE_STOP_PENALTY * denied
    return cost


class GoalFeatures(NamedTuple):
    fine: Tensor
    """(B, channels, SIDE, SIDE), channels last in memory."""
    coarse: Tensor
    """The same for blocks of places, each of which sees its surroundings."""
    shift: Tensor
    """(B, channels, 1, 1), from the scalars."""


class GoalEstimator(nn.Module):
    """Weighs sound, seen objects, advice and searched floor into one belief over places."""

    def __init__(self, channels: int, planes: int, scalars: int, reliability: bool) -> None:
        super().__init__()
        self._scalars = scalars
        self.embed = nn.Conv2d(planes, channels, 1)
        self.context = nn.Sequential(nn.Linear(scalars, 64), nn.ReLU(), nn.Linear(64, 2 * channels))
        self.trust = None
        if reliability:
            self.trust = nn.Sequential(nn.Linear(scalars, 64), nn.ReLU(), nn.Linear(64, planes))
        self.local = nn.Conv2d(channels, channels, 3, padding=1)
        self.wide = nn.Sequential(
            nn.AvgPool2d(_POOLING),
            nn.Conv2d(channels, channels, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(channels, channels, 3, padding=1),
        )
        self.mix = nn.Conv2d(channels, channels, 1)
        self.score = nn.Conv2d(channels, 1, 1)

    def forward(self, planes: Tensor, scalars: Tensor) -> Tensor:
        """(B, SIDE * SIDE) logits of the places."""
        return self.decode(self.encode(planes, scalars))

    def encode(self, planes: Tensor, scalars: Tensor) -> GoalFeatures:
        """Inputs beyond those that it was built for are left out."""
        planes = planes[:, : self.embed.in_channels]
        scalars = scalars[:, : self._scalars]
        first, second = self.context(scalars)[..., None, None].chunk(2, 1)
        weights = self.embed.weight.flatten(1).T.expand(planes.shape[0], -1, -1)
        if self.trust is not None:
            # Scaling the weights of a plane is cheaper than scaling its places.
            weights = weights * 2 * self.trust(scalars).sigmoid()[..., None]
        bias = (self.embed.bias + first.flatten(1))[:, None]
        hidden = torch.baddbmm(bias, planes.flatten(2).transpose(1, 2), weights).relu_()
        fine = hidden.unflatten(1, (SIDE, SIDE)).permute(0, 3, 1, 2)
        return GoalFeatures(fine, self.wide(fine), second)

    def decode(self, features: GoalFeatures) -> Tensor:
        """(B, SIDE * SIDE) logits of the places."""
        fine, coarse, shift = features
        wide = functional.interpolate(coarse, scale_factor=_POOLING)
        hidden = fine + self.local(fine).add_(wide).add_(shift).relu_()
        return 2 * self.score(self.mix(hidden).relu_()).flatten(1).float()

    def decode_at(self, features: GoalFeatures, places: Tensor) -> Tensor:
        """`decode`'s logits at (B, K) flat indices, without the work for the other places."""
        fine, coarse, shift = features
        rows, columns = places // SIDE, places % SIDE
        taps = torch.arange(9, device=places.device)
        patches = _gather(fine, rows[..., None] + taps // 3 - 1, columns[..., None] + taps % 3 - 1)
        wide = _gather(coarse + shift, rows // _POOLING, columns // _POOLING)
        hidden = patches[:, :, 4] + (_convolve(self.local, patches.flatten(2)) + wide).relu()
        return 2 * _convolve(self.score, _convolve(self.mix, hidden).relu()).flatten(1).float()


def _convolve(layer: nn.Conv2d, patches: Tensor) -> Tensor:
    """The layer's output at the centres of (..., taps * channels) patches."""
    return functional.linear(patches, layer.weight.permute(0, 2, 3, 1).flatten(1), layer.bias)


def _gather(image: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """(B, ..., channels) of a (B, channels, side, side) image, at (B, ...) pixels. Outside is 0."""
    side = image.shape[2]
    inside = (rows >= 0) & (rows < side) & (columns >= 0) & (columns < side)
    first = torch.arange(len(image), device=image.device)[:, None] * side**2
    pixels = first + ((rows * side + columns) * inside).flatten(1)
    found = image.permute(0, 2, 3, 1).flatten(0, 2).index_select(0, pixels.flatten())
    return found.unflatten(0, rows.shape) * inside[..., None]


class Navigator(nn.Module):
    def __init__(self, channels: int, width: int, reliability: bool = False) -> None:
        super().__init__()
        self.reliability = reliability
        planes = len(PLANES) + reliability * len(UnnamedPlanes._fields)
        self._scalars = SCALARS + reliability * RELIABILITY_SCALARS
        self.goal_map = GoalEstimator(channels, planes, self._scalars, reliability)
        inputs = _LOOKAHEAD_FEATURES + _LOCAL_PLACES * _LOCAL_PLANES + self._scalars + RECENT
        self.policy = nn.Sequential(
            nn.Linear(inputs, width),
            nn.ReLU(),
            nn.Linear(width, width),
            nn.ReLU(),
            nn.Linear(width, len(Action)),
        )

    def forward(
        self, planes: Tensor, departures: Tensor, scalars: Tensor, recent: Tensor
    ) -> tuple[Tensor, Tensor]:
        """(B, 4) logits of the actions, and (B, SIDE * SIDE) log-probabilities of the goal."""
        return self.infer(planes, departures, scalars, recent)[:2]

    def infer(
        self, planes: Tensor, departures: Tensor, scalars: Tensor, recent: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Those of `forward`, and the `policy_features`."""
        goal = self.estimate(planes, scalars)
        with full_precision(planes):
            features = self.policy_features(goal.detach(), planes, departures, scalars, recent)
            return self.policy(features), goal, features

    @torch.no_grad()
    def act_on(self, goal: Array, inputs: dict[str, Array]) -> Array:
        """(4,) πg's logits for log-probabilities of the goal other than the estimator's own."""
        batch = batch_for(self, [{"goal": goal, **inputs}])
        return self.policy(self.policy_features(**batch))[0].numpy(force=True)

    def estimate(self, planes: Tensor, scalars: Tensor) -> Tensor:
        return functional.log_softmax(self.goal_map(planes, scalars), 1)

    def policy_features(
        self, goal: Tensor, planes: Tensor, departures: Tensor, scalars: Tensor, recent: Tensor
    ) -> Tensor:
        """All that πg reads. No weight has a part in it but through `goal`."""
        around = planes[:, :_LOCAL_PLANES, _CROP, _CROP].flatten(1)
        lookahead = _lookahead_features(goal, departures.flatten(2))
        return torch.cat([lookahead, around, scalars[:, : self._scalars], recent], 1)


def _lookahead_features(goal: Tensor, departures: Tensor) -> Tensor:
    """How much of the belief lies soon after each first step, and how much is right here."""
    elsewhere = goal.clone()
    elsewhere[:, _CENTRE] = -30
    power, discount = goal.new_tensor(_LOOKAHEADS).T[..., None]
    terms = (power * elsewhere[:, None])[:, :, None] - discount[..., None] * departures[:, None]
    # The floor keeps exp() away from denormal numbers, which are slow.
    # No term is above 0, so the sum needs none of the passes that `logsumexp` adds.
    worth = terms.clamp_(min=-60).exp_().sum(3).log()
    best = worth.amax(2, keepdim=True)
    ahead = torch.cat([2 * ((worth - best) / (2 * discount)).exp(), best / (4 * power)], 2)
    nearby = goal.unflatten(1, (SIDE, SIDE))[:, _CROP, _CROP].flatten(1)
    peak = goal.amax(1, keepdim=True)
    parts = [
        ahead.flatten(1),
        4 * nearby.exp(),
        nearby.clamp(min=-9) / 3 + 2,
        peak / 2,
        2 * (goal[:, _CENTRE, None] - peak).exp(),
    ]
    return torch.cat(parts, 1)
