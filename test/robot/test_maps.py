import math

import numpy as np
import pytest

from avlen_core.sim.gridding import PER_METRE
from avlen_core.sim.hrtf import model_head
from avlen_core.sim.maps.acoustics import MapAcoustics
from avlen_core.sim.maps.occupancy import read_map
from avlen_core.sim.maps.world import MapWorld
from avlen_core.sim.seeds import Stream
from avlen_core.types import Camera, Pose


@pytest.mark.parametrize(
    "variant",
    [
        {},
        {"resolution": 0.02},
        {"resolution": 0.1},
        {"negate": 1, "change": np.invert},
        {"name": "map.png", "change": lambda grey: np.stack([grey] * 3, axis=-1)},
    ],
)
def test_free_space_is_where_the_map_has_it(save_map, variant):
    free, origin = read_map(save_map(**variant))
    places = origin + np.argwhere(free) / PER_METRE
    assert np.allclose([places.min(axis=0), places.max(axis=0)], [(0, 0), (8, 5)], atol=0.09)
    gap = places[np.abs(places[:, 0] - 4) < 0.03, 1]
    assert (gap.min(), gap.max()) == pytest.approx((3.5, 4.4), abs=0.09)


def test_an_episode_has_the_maps_walls_and_a_goal_that_can_be_reached(save_map):
    world = MapWorld(save_map())
    for index in range(4):
        episode = world.episode("heard", 0, index, None, Stream.VALIDATION)
        assert 4 <= episode.paths.metres[episode.start.node] < 20
    high = Camera(mount_height=2.5)
    assert episode.scene.sight.render(Pose(1, 1), high).depth[32, 32] == pytest.approx(
        2.95, abs=0.03
    )


def test_sound_comes_through_the_door_and_is_weaker_there(save_map):
    acoustics, source = MapAcoustics(*read_map(save_map()), 2.6), (5.0, 1.0, 1.2)

    def onset_and_lead(pose):
        response = acoustics.impulse_response(source, pose, 1.25, model_head())
        onset = np.argmax(np.abs(response).max(axis=0) > np.abs(response).max() / 3)
        left, right = (response[:, : onset + 30] ** 2).sum(axis=1)
        return onset * 343 / 16_000, 10 * math.log10(left / right), (response**2).sum()

    (near, side, loud), (far, door, faint) = map(onset_and_lead, (Pose(5, 3), Pose(3, 1)))
    assert side < -5 and door > 2 and loud > 3 * faint
    assert far - near == pytest.approx(2 * math.hypot(1, 2.5) - 2, abs=1)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"image": "absent.pgm"}, "cannot read its image"),
        ({"image": "map.yaml"}, "cannot read its image"),
        ({"origin": [0, 0]}, "origin must be"),
        ({"free_thresh": "low"}, "free_thresh must be"),
        ({"change": np.zeros_like}, "no free space"),
        ({"resolution": 0.25, "change": lambda grey: np.full((9, 400), 254, "u1")}, "limit of 80"),
        ({"change": lambda grey: np.full((30, 30), 254, "u1")}, "too little free space"),
    ],
)
def test_a_faulty_map_is_named(refusal, save_map, keys, cause):
    message = refusal("eval", "--map", path := save_map(**keys))
    assert str(path) in message and cause in message
