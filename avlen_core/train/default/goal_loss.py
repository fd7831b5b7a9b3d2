"""The goal estimator's loss: a sampled softmax over the grid's places."""

from __future__ import annotations

import torch
from torch import Tensor

from avlen_core.agent.default.navigator import Navigator

_SAMPLES = 64
_FLATTENING, _LEAST_PRIORITY = 0.75, 1e-3
"""The proposal is from older weights, so places that it finds unlikely must be drawn too."""
_GOAL_PRIORITY = 1e3


def goal_loss(
    navigator: Navigator, planes: Tensor, scalars: Tensor, goal: Tensor, proposal: Tensor
) -> Tensor:
    """An estimate of the cross-entropy with `goal`, from the logits of a few places.

    `goal` is a (B, SIDE * SIDE) mask of the places where STOP succeeds. `proposal` holds
    log-probabilities of that shape, such as the estimator gave in the rollout. The sample is the
    goal's places, and others that are drawn by `proposal`.
    """
    priorities = (_FLATTENING * proposal.clamp(min=-30)).exp() + _LEAST_PRIORITY
    places, weights = priority_sample(priorities + _GOAL_PRIORITY * goal, _SAMPLES)
    estimator = navigator.goal_map
    logits = estimator.decode_at(estimator.encode(planes, scalars), places)
    target = goal.gather(1, places) * weights
    at_goal = (target * logits).sum(1) / target.sum(1)
    return ((logits + weights.log()).logsumexp(1) - at_goal).mean()


def priority_sample(priorities: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """(B, count) distinct columns of (B, N) positive `priorities`, and their weights.

    A weighted sum over the columns is an unbiased estimate of the sum over all N.
    """
    ranks, columns = (priorities / (1 - torch.rand_like(priorities))).topk(count + 1)
    columns, threshold = columns[:, :-1], ranks[:, -1:]
    return columns, (threshold / priorities.gather(1, columns)).clamp(min=1)
