import math

import numpy as np
import pytest

from avlen_core.categories import LABELS
from avlen_core.sim.graph import State
from avlen_core.sim.house import empty_room
from avlen_core.sim.house.floorplan import HALF_WALL
from avlen_core.types import Camera, Pose


@pytest.mark.parametrize(
    ("pose", "camera"),
    [
        (Pose(2.5, 3.5, 0), Camera()),
        (Pose(1.2, 4.9, 2.1), Camera.from_fov(160, 90, 69, mount_height=0.3, pitch=-0.2)),
        (Pose(5.5, 0.7, -0.6), Camera.from_fov(33, 47, 100, pitch=0.4)),
    ],
)
def test_depth_puts_every_pixel_on_a_surface(pose, camera):
    room = empty_room(7)
    frame = room.sight.render(pose, camera)
    assert frame.colour.shape == (camera.height, camera.width, 3) and frame.colour.dtype == "u1"
    forward, left, up = camera.rays() * frame.depth
    points = np.stack([*pose.to_world(forward, left), up + camera.mount_height], axis=-1)
    low, high = [HALF_WALL, HALF_WALL, 0], [7 - HALF_WALL, 7 - HALF_WALL, room.plan.ceiling]
    inside = np.minimum(points - low, high - points).min(axis=-1)
    assert np.abs(inside).max() < 1e-3


def test_a_wall_on_the_left_fills_the_left_of_the_picture():
    depth = empty_room(9).sight.render(Pose(1, 8.4, 0), Camera()).depth
    assert depth[32, 0] < 0.6 < 5 < depth[32, 40]


def test_labelled_pixels_lie_on_their_objects(houses):
    house, camera, seen = houses[0], Camera(), set()
    for x, y in house.graph.points[::9]:
        pose = Pose(x, y, (x + 3 * y) % math.tau)
        frame, labels, owners = house.sight.render_labelled(pose, camera)
        points = np.stack(pose.to_world(*(camera.rays() * frame.depth)[:2]), axis=-1)
        for owner in np.unique(owners[owners >= 0]):
            thing, mask = house.landmarks[owner], owners == owner
            assert {LABELS[label] for label in labels[mask]} == {thing.category}
            box = np.array(thing.footprint)
            assert np.abs(points[mask] - points[mask].clip(box[:2], box[2:])).max() < 0.01
            seen.add(thing.category)
    assert len(seen) >= 12


def test_an_unshaded_picture_differs_only_in_colour(houses):
    sight, pose = houses[0].sight, houses[0].graph.pose(State(0, 0))
    shaded, bare = (sight.render_labelled(pose, Camera(), shaded) for shaded in (True, False))
    assert shaded.frame.colour.any() and not bare.frame.colour.any()
    assert np.array_equal(bare.frame.depth, shaded.frame.depth)
    assert np.array_equal(bare[1:], shaded[1:])


def test_a_subsampled_camera_has_the_rays_of_the_pixels_that_are_kept():
    camera = Camera.from_fov(100, 70, 69, pitch=0.2)
    np.testing.assert_allclose(camera.subsampled(3).rays(), camera.rays()[:, ::3, ::3], atol=1e-6)


def test_a_picture_that_was_drawn_on_is_whole_when_its_pose_comes_again():
    sight, pose = empty_room(4).sight, Pose(1.5, 1.5)
    first = sight.render(pose, Camera())
    first.colour[:], first.depth[:] = 0, 0
    again, fresh = sight.render(pose, Camera()), sight.render_labelled(pose, Camera()).frame
    assert all(map(np.array_equal, again, fresh)) and again.depth.all()
