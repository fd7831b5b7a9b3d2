import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.utils import rnn
from torch.utils.flop_counter import FlopCounterMode

from avlen_core.agent.paper.descriptor import GoalEstimate
from avlen_core.agent.paper.memory import SceneMemory
from avlen_core.agent.paper.policies import MemoryPolicy, query_numbers
from avlen_core.agent.paper.transformer import GoalTransformer, relative_poses
from avlen_core.categories import CATEGORIES
from avlen_core.types import Pose

FEATURES = 272


@pytest.fixture(scope="module")
def policy():
    torch.manual_seed(0)
    policy = MemoryPolicy(FEATURES, 4, width=256, heads=8, memory=150).requires_grad_(False)
    policy.actor.reset_parameters()
    policy.remembers.fill_(True)
    return policy


def episode(steps, frame=None, seed=0):
    """A random walk that hears its first ten seconds, laid out in `frame`."""
    rng, memory, frame = np.random.default_rng(seed), SceneMemory(FEATURES), frame or Pose()
    for step, (x, y, yaw) in enumerate(rng.normal(size=(steps, 3)).cumsum(0)):
        pose = Pose(*frame.to_world(x, y), frame.yaw + yaw)
        memory.add({}, rng.normal(size=FEATURES), pose)
        if step < 10:
            heard = GoalEstimate(rng.normal(size=len(CATEGORIES)), rng.normal(0, 5, 2))
            memory.hear(heard)
    return memory


def outputs(policy, *memories):
    logits, values = policy.evaluate(memories)
    return torch.cat([logits, values[:, None]], 1).numpy()


def test_a_past_pose_is_expressed_in_the_current_frame():
    poses = torch.tensor([[2.0, 4.0, 0.0, 1.0], [2.0, 3.0, math.pi / 2, 2.0]])
    past, current = relative_poses(poses, torch.tensor([2])).tolist()
    assert past == pytest.approx([1, 0, 0, -1, math.exp(-1)], abs=1e-6)
    assert current == pytest.approx([0, 0, 1, 0, math.exp(-2)], abs=1e-6)


@given(st.floats(-1000, 1000), st.floats(-1000, 1000), st.floats(-10, 10))
def test_moving_and_rotating_a_whole_episode_changes_nothing(policy, x, y, yaw):
    here, there = (episode(40, frame).recall(150) for frame in (Pose(), Pose(x, y, yaw)))
    assert outputs(policy, there) == pytest.approx(outputs(policy, here), abs=1e-4)


def test_moving_only_the_past_does_change_it(policy):
    memory = episode(40).recall(150)
    before = outputs(policy, memory)
    memory["poses"][:-1, 0] += 20
    assert np.abs(outputs(policy, memory) - before).max() > 0.01


def test_it_keeps_150_steps_and_the_current_one(policy):
    steps = episode(200).recall(policy.past)["poses"][:, 3]
    assert steps.tolist() == list(range(49, 200))
    assert MemoryPolicy(FEATURES, 4, width=32, heads=8, memory=150).past == 0


def test_packed_rows_give_what_pytorchs_transformer_gives_with_padding():
    torch.manual_seed(0)
    packed, lengths = GoalTransformer(width=64, heads=8), torch.tensor([1, 17, 5])
    for parameter in packed.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    tokens, goal = torch.randn(int(lengths.sum()), 64), torch.randn(3, 23)
    padding = torch.arange(17) >= lengths[:, None]
    expected = packed.layers(
        rnn.pad_sequence(tokens.split(lengths.tolist()), batch_first=True),
        torch.nn.functional.pad(goal, (0, 41))[:, None],
        src_key_padding_mask=padding,
        memory_key_padding_mask=padding,
    )
    torch.testing.assert_close(packed(tokens, lengths, goal), expected[:, 0], atol=1e-4, rtol=0)


def test_only_filled_rows_go_through_the_linear_layers(policy):
    def cost(*lengths):
        with FlopCounterMode(display=False) as counter:
            outputs(policy, *(episode(steps).recall(150) for steps in lengths))
        return counter.get_flop_counts()["Global"][torch.ops.aten.addmm]

    assert cost(151, 3, 3) == cost(151) + 2 * cost(3) and cost(3) < cost(151) / 30


def test_the_askers_rows_count_steps_since_a_query_once_there_are_two():
    assert query_numbers(np.arange(3), []).tolist() == [150, 150, 0]
    assert query_numbers(np.arange(3, 11), [1, 6]).tolist() == [150, 150, 150, 0, 1, 2, 3, 2]
