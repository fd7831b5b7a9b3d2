"""Legs that only the scanner has seen, and the room that the robot leaves around them."""

import math

import numpy as np
import pytest

from avlen_core.robot.config import RobotConfig
from avlen_core.robot.controller import Controller
from avlen_core.robot.scanned_legs import legs_in
from avlen_core.robot.waypoints import Waypoint
from avlen_core.types import Camera, Pose

ORIGIN, ANGLES = Pose(), np.radians(np.arange(360))
WAYS = np.c_[np.cos(ANGLES), np.sin(ANGLES)]


def scan_of(legs, pose=ORIGIN, aside=1.0):
    """In the robot's frame: posts 6 cm wide, between walls at y = ±`aside`."""
    sines = np.sin(ANGLES + pose.yaw) + 1e-9
    ranges = (np.sign(sines) * aside - pose.y) / sines
    for leg in legs:
        x, y = pose.to_local(*leg)
        along, off = WAYS @ (x, y), WAYS @ (-y, x)
        ranges = np.where((along > 0) & (np.abs(off) < 0.03), np.minimum(ranges, along), ranges)
    return WAYS * ranges[:, None]


def depth_of_floor(camera):
    return (camera.mount_height / -camera.rays()[2].clip(None, -1e-6)).clip(None, 6)


def drive_past(leg, aside=1.0, seen_from=None):
    """The least metres between the robot's centre and a leg that only the scan shows."""
    controller, camera, pose = Controller(RobotConfig()), Camera(), Pose()
    local_map, floor, gap = controller.local_map, depth_of_floor(camera), math.inf
    if seen_from:
        local_map.add_depth(floor, camera, seen_from)
    follower = controller.follow(Waypoint(Pose(1.8)), pose, 0.0)
    for tick in range(500):
        if tick % 4 == 0:
            local_map.add_depth(floor, camera, pose)
            local_map.add_scan(scan_of([leg], pose, aside), pose)
        if (command := follower.velocity(pose, 0.05 * tick)) is None:
            break
        pose = pose.then(Pose(0.05 * command.forward, 0, 0.05 * command.turn))
        gap = min(gap, math.dist(pose[:2], leg))
    assert pose.x > 1.6
    return gap


@pytest.mark.parametrize("leg", [(0.6, 0.0), (-0.7, 0.0), (0.1, -0.5)])
def test_a_leg_is_found_on_any_side(leg):
    assert legs_in(scan_of([leg])) == pytest.approx(np.array([leg]), abs=0.02)


def test_a_piece_of_wall_between_two_shadows_is_no_leg():
    scan = scan_of([(-0.06, 0.22), (0.06, 0.22)])
    assert legs_in(scan)[:, 1].max() < 0.3
    without_legs = scan[np.abs(scan[:, 1]) > 0.9]
    assert legs_in(without_legs) == pytest.approx(np.array([(0, 1)]), abs=0.02)


@pytest.mark.parametrize("scan", [np.zeros((0, 2)), scan_of([]), scan_of([(1.6, 0.0)])])
def test_walls_and_distant_legs_do_not_count(scan):
    assert legs_in(scan).shape == (0, 2)


def test_it_leaves_room_for_the_body_of_a_leg_that_the_camera_has_not_seen():
    assert drive_past((0.55, 0.4)) > 0.52


def test_it_passes_close_to_a_leg_whose_floor_it_has_seen():
    assert drive_past((0.55, 0.4), seen_from=Pose(-1.5)) < 0.45


def test_it_passes_close_if_there_is_no_other_way():
    assert 0.21 < drive_past((0.8, 0.2), aside=0.45) < 0.45
