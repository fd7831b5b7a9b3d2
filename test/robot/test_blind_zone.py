"""What the local map assumes below the lower edge of a high camera's picture."""

import numpy as np
import pytest

from avlen_core.robot.local_map import LocalMap
from avlen_core.types import Camera, Pose

RADIUS = 0.18
CAMERAS = [Camera(), Camera.from_fov(640, 480, 87.0, 1.0)]


def depth_of_step(camera, begins, height, rng):
    """The floor rises by `height` from `begins` metres ahead on."""
    forward, _, up = camera.rays()
    to_floor, to_top = ((camera.mount_height - z) / -up.clip(None, -1e-6) for z in (0, height))
    depth = np.minimum(to_floor, np.maximum(to_top, begins / forward)).clip(None, 6)
    return depth + 0.003 * depth**2 * rng.standard_normal(depth.shape)


def free_ahead(camera, rng, begins, height, seen_from=(0.0,)):
    """Metres from the robot's centre, after a picture from each x."""
    local_map = LocalMap(RADIUS, 1.35)
    for x in seen_from:
        local_map.add_depth(depth_of_step(camera, begins - x, height, rng), camera, Pose(x))
    return local_map.free_ahead(Pose(), 0) + RADIUS


@pytest.mark.parametrize("camera", CAMERAS)
def test_a_tray_whose_near_edge_is_out_of_view_is_not_driven_into(camera, rng):
    assert RADIUS < free_ahead(camera, rng, begins=0.5, height=0.14) < 0.5


@pytest.mark.parametrize("camera", CAMERAS)
def test_it_ends_at_floor_that_was_seen_earlier(camera, rng):
    free = free_ahead(camera, rng, 0.9, 0.14, seen_from=np.arange(-1.5, 0.01, 0.05))
    assert free == pytest.approx(0.9, abs=0.06)


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("begins", [1.1, 1.2, 1.3])
def test_the_foot_of_a_wall_is_no_platform(camera, rng, begins):
    assert free_ahead(camera, rng, begins, 3.0) == pytest.approx(begins, abs=0.04)


def test_a_picture_at_a_wrong_scale_leaves_nothing_in_the_blind_zone(rng):
    camera, local_map = Camera(), LocalMap(RADIUS, 1.35)
    for scale in 2, 1:
        local_map.add_depth(scale * depth_of_step(camera, 3.0, 3.0, rng), camera, Pose())
    assert local_map.free_ahead(Pose(), 0) > 1


def test_what_it_assumed_is_cleared_by_a_view_from_farther_away(rng):
    camera, local_map = Camera(), LocalMap(RADIUS, 1.35)
    local_map.add_depth(depth_of_step(camera, 1.0, 0.14, rng), camera, Pose())
    assert local_map.free_ahead(Pose(), 0) + RADIUS < 0.5
    local_map.add_depth(depth_of_step(camera, 2.0, 0.14, rng), camera, Pose(-1.0))
    assert local_map.free_ahead(Pose(), 0) + RADIUS > 0.8
