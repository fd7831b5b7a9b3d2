from dataclasses import replace

import numpy as np
import pytest

from avlen_core.robot.plausibility import (
    DepthWatch,
    ScanWatch,
    blindness,
    nearest_floor,
    unit_fault,
)
from avlen_core.sim.conditions import Conditions
from avlen_core.sim.graph import State
from avlen_core.sim.house import empty_room
from avlen_core.types import Camera, Pose

CAMERA = Camera.from_fov(128, 72, 69, 0.3)
ROOM = empty_room(12).sight
DRIVE, TURN = Pose(0.04), Pose(yaw=0.1)


def depth_at(pose):
    return ROOM.render(pose, CAMERA).depth


def frozen_after(pictures, start, step, camera=CAMERA):
    """The number of steps until the watch finds them frozen, or None."""
    watch, pose = DepthWatch(), start
    for count in range(20):
        watch.is_new(pictures(pose), camera, pose)
        if watch.frozen:
            return count
        pose = pose.then(step)


@pytest.mark.parametrize("step", [DRIVE, TURN])
@pytest.mark.parametrize("noise", [0, 0.004])
def test_frozen_depth_is_found_within_16_cm_or_half_a_radian(rng, step, noise):
    still = depth_at(start := Pose(10, 6, 0.2))
    assert frozen_after(lambda _: still + rng.normal(0, noise, still.shape), start, step) <= 5


@pytest.mark.parametrize("step", [DRIVE, TURN])
def test_a_bare_floor_rightly_stays_the_same(step):
    down = -CAMERA.rays()[2]
    floor = np.where(down > 0.03, CAMERA.mount_height / down.clip(0.03), np.inf)
    assert frozen_after(lambda _: floor, Pose(), step) is None


def test_true_depth_in_furnished_houses_is_never_doubted(houses, rng):
    for house in houses:
        camera = Camera.from_fov(128, 72, 69, rng.uniform(0.15, 1.3), rng.uniform(0, 0.3))
        camera = replace(camera, offset=Pose(0.1, 0.03))
        faults = Conditions(depth_noise=rng.choice([0, 0.004]), depth_holes=0.05)

        def pictures(pose, house=house, camera=camera, faults=faults):
            depth = faults.degrade(house.sight.render(pose, camera), rng).depth
            assert not unit_fault(depth) and not blindness(depth, camera)
            return depth

        start = house.graph.pose(State(rng.integers(len(house.graph.points)), 0))
        assert frozen_after(pictures, start, TURN, camera) is None
        assert frozen_after(pictures, start, Pose(0.004, 0, 0.02), camera) is None


def test_the_fault_lasts_until_the_picture_changes():
    watch, still = DepthWatch(), depth_at(Pose(10, 6))
    for x in (10, 10.1, 10.2, 10.2, 10.2):
        watch.is_new(still, CAMERA, Pose(x, 6))
    assert watch.frozen
    assert watch.is_new(depth_at(Pose(10.2, 6)), CAMERA, Pose(10.2, 6)) and not watch.frozen


@pytest.mark.parametrize(("scale", "said"), [(1000, "2,9"), (0.001, "0.003 m")])
def test_a_wrong_unit_is_named(scale, said):
    assert said in unit_fault(scale * depth_at(Pose(9, 6)))


@pytest.mark.parametrize(("scale", "said"), [(0, "0%"), (np.nan, "0%"), (4, "floor 1.20 m below")])
def test_depth_that_shows_no_way_ahead_is_named(scale, said):
    assert said in blindness(scale * depth_at(Pose(9, 6)), CAMERA)


@pytest.mark.parametrize(("returns", "frozen"), [(300, True), (20, False)])
def test_a_scan_may_repeat_only_its_few_returns_from_the_robot_itself(returns, frozen):
    watch = ScanWatch()
    for x in (0, 0.2, 0.4):
        watch.is_new(np.ones((returns, 2)), 360, Pose(x))
    assert watch.frozen == frozen


@pytest.mark.parametrize(("height", "pitch"), [(0.25, 0), (1.25, 0), (1.25, 0.6)])
def test_the_nearest_floor_is_where_the_lowest_pixel_meets_it(height, pitch):
    camera = Camera.from_fov(128, 72, 69, height, pitch)
    ahead = ROOM.render(Pose(3, 6), camera).depth[-1, 64] * camera.rays()[0, -1, 64]
    assert nearest_floor(camera) == pytest.approx(ahead, rel=0.01)
    assert nearest_floor(replace(camera, pitch=-0.5)) == np.inf
