import numpy as np
import pytest
import torch

from avlen_core.train.engine.asker import Penalties
from avlen_core.train.engine.config import PpoConfig
from avlen_core.train.engine.ppo import Evaluation, ppo_loss
from avlen_core.train.engine.trajectories import Decision, Trajectories

PAPERS = Penalties(scale=1)


@pytest.mark.parametrize(
    ("k", "expected"), [(1, -0.3834), (2, -0.7668), (3, -1.1502), (4, -1.1817), (10, -1.2)]
)
def test_the_penalty_for_the_kth_query(k, expected):
    assert PAPERS.for_count(k) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("j", "expected"), [(1, -0.5), (4, -0.125), (10, -0.05), (11, 0), (None, 0)]
)
def test_the_penalty_for_asking_again_soon(j, expected):
    assert PAPERS.for_frequency(j) == pytest.approx(expected)


def decision(value):
    return Decision({}, 0, 0.0, value)


def test_an_option_discounts_by_the_steps_that_it_lasted():
    trajectories = Trajectories(gamma=0.5, gae_lambda=0)
    trajectories.decide(0, decision(value=1))
    for reward in (1, 2, 4):
        trajectories.reward(0, reward, ended=False)
    trajectories.decide(0, decision(value=16))
    [option] = trajectories.pop_finished()
    assert option.advantage == (1 + 2 / 2 + 4 / 4) + 16 / 8 - 1


def test_with_lambda_1_the_target_is_the_return_of_the_episode_alone():
    trajectories = Trajectories(gamma=0.9, gae_lambda=1)
    for rewards, ends in (([1, 2], False), ([3], False), ([4, 5], True), ([100], True)):
        trajectories.decide(0, decision(value=7))
        for step, reward in enumerate(rewards, 1):
            trajectories.reward(0, reward, ends and step == len(rewards))
    first = trajectories.pop_finished()[-1]
    assert first.advantage + first.value == pytest.approx(np.arange(1, 6) @ 0.9 ** np.arange(5))


def test_an_option_cut_by_the_rollouts_end_goes_on_in_the_next():
    trajectories = Trajectories(gamma=0.5, gae_lambda=0.9)
    trajectories.decide(0, decision(value=0))
    trajectories.reward(0, 1, ended=False)
    assert trajectories.pop_finished() == []
    trajectories.reward(0, 8, ended=True)
    assert [option.advantage for option in trajectories.pop_finished()] == [5]


@pytest.mark.parametrize(("clips_value", "squared_error"), [(False, 1.0), (True, 1.8**2)])
def test_ppos_loss_on_worked_values(clips_value, squared_error):
    # The choice's chance has doubled to 0.5, and the value has gone from 0 to 1 of a return of 2.
    before = {"choice": 0, "log_chance": np.log(0.25), "advantage": 3.0, "value": 0, "return": 2}
    settings = PpoConfig(entropy=0.05, value_weight=0.5, clips_value=clips_value)
    batch = {name: torch.tensor([value]) for name, value in before.items()}
    loss, _ = ppo_loss(Evaluation(torch.zeros(1, 2), torch.ones(1)), batch, settings)
    assert loss.item() == pytest.approx(-1.2 * 3 - 0.05 * np.log(2) + 0.5 * squared_error / 2)
