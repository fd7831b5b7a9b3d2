"""The goal estimator's sampled softmax, against the full one."""

import pytest
import torch

from avlen_core.agent.default.memory import SCALARS
from avlen_core.agent.default.navigator import Navigator
from avlen_core.agent.default.planes import PLANES
from avlen_core.agent.mapping.ego_grid import SIDE
from avlen_core.train.default.goal_loss import goal_loss, priority_sample


@pytest.fixture
def navigator():
    torch.manual_seed(0)
    return Navigator(channels=6, width=8)


@pytest.fixture
def inputs(navigator):
    return 5 * torch.randn(2, len(PLANES), SIDE, SIDE), torch.randn(2, SCALARS)


def gradient(loss, navigator):
    parts = torch.autograd.grad(loss, list(navigator.goal_map.parameters()))
    return torch.cat([part.flatten() for part in parts])


def test_chosen_places_have_the_logits_of_the_whole_grid(navigator, inputs):
    estimator = navigator.goal_map
    places = torch.stack([torch.randperm(SIDE * SIDE) for _ in range(2)])
    chosen = estimator.decode_at(estimator.encode(*inputs), places)
    assert torch.allclose(chosen, estimator(*inputs).gather(1, places), atol=1e-4)


def test_a_priority_sample_estimates_sums_without_bias():
    torch.manual_seed(0)
    values, priorities = torch.rand(200) ** 4, torch.rand(200) + 0.05
    columns, weights = priority_sample(priorities.expand(4000, -1), 20)
    assert all(len(set(row)) == 20 for row in columns.tolist())
    assert torch.isclose((values[columns] * weights).sum(1).mean(), values.sum(), rtol=0.03)


@pytest.mark.parametrize("proposal", ["own", "uniform", "wrong"])
def test_the_loss_and_its_gradient_are_near_the_full_ones(navigator, inputs, proposal):
    goal = torch.zeros(2, SIDE * SIDE, dtype=torch.bool)
    goal[0, 0] = goal[1, 500:503] = True
    log_chances = navigator.estimate(*inputs)
    exact = -(log_chances[0, 0] + log_chances[1, 500:503].mean()) / 2
    logits = {"own": log_chances, "uniform": 0 * log_chances, "wrong": -3 * log_chances}
    drawn_by = logits[proposal].detach().log_softmax(1)
    sampled = sum(goal_loss(navigator, *inputs, goal, drawn_by) for _ in range(100)) / 100
    assert sampled.item() == pytest.approx(exact.item(), abs=0.05)
    wanted = gradient(exact, navigator)
    assert (gradient(sampled, navigator) - wanted).norm() < 0.06 * wanted.norm()
