from copy import deepcopy

import numpy as np
import pytest
import torch

from avlen_core.agent import Agent
from avlen_core.agent.language.speaker_oracle import SpeakerOracle
from avlen_core.evaluation.cached_sight import CachedSight, cache_sight
from avlen_core.sim.house import empty_room
from avlen_core.types import Camera, Pose


def test_repeated_frames_get_the_views_of_the_sight_itself(checkpoint):
    sight, room = Agent(checkpoint).perception.sight, empty_room(4).sight
    cached = CachedSight(sight)
    for yaws in [0, 1, 0], [2, 1]:
        frames = [room.render(Pose(1, 1.5, yaw), Camera()) for yaw in yaws]
        views = (x.look(frames, [Camera()] * len(yaws)) for x in (cached, sight))
        assert all(np.array_equal(a.labels, b.labels) for a, b in zip(*views, strict=True))


@pytest.mark.parametrize("change", [0.0, 0.01])
def test_the_oracle_shares_only_a_segmenter_that_equals_its_own(checkpoint, change):
    agent, oracle = Agent(checkpoint), SpeakerOracle()
    oracle.segmenter = deepcopy(checkpoint.model.segmenter)
    with torch.no_grad():
        oracle.segmenter.fine_up[1].bias += change
    cache_sight(agent, oracle)
    assert (oracle.sight is agent.perception.sight) == (not change)
