"""The short plans of the smooth pace, among points that are drawn here."""

import numpy as np
import pytest

from avlen_core.local_paths import MARGIN, Leeway
from avlen_core.robot.config import MotionConfig
from avlen_core.robot.controller import Controller
from avlen_core.robot.waypoints import Waypoint
from avlen_core.types import Pose

RADIUS = 0.18


def wall(ys):
    return np.array([(x, y) for x in (0.95, 1.0, 1.05) for y in ys])


def gap(spare, middle=0.0):
    """In a wall, with `spare` metres more than the robot and its margins need."""
    sides = RADIUS + MARGIN + spare / 2 + np.arange(0, 2, 0.02)
    return wall(middle + np.r_[sides, -sides])


@pytest.mark.parametrize("middle", np.linspace(0, 0.05, 6))
@pytest.mark.parametrize(("spare", "passes"), [(0.03, True), (-0.01, False)])
def test_a_narrow_gap_is_planned_through_wherever_it_lies_on_the_grid(middle, spare, passes):
    assert bool(Leeway(Pose(), Pose(2, 0)).path(gap(spare, middle), Pose(), RADIUS)) == passes


@pytest.mark.parametrize(("spare", "passes"), [(-0.02, True), (-0.04, False)])
def test_a_gap_on_the_last_path_stays_open_while_it_measures_a_little_less(spare, passes):
    leeway = Leeway(Pose(), Pose(2, 0))
    assert leeway.path(gap(0.03), Pose(), RADIUS)
    assert bool(leeway.path(gap(spare), Pose(), RADIUS)) == passes


def test_the_robot_can_leave_by_the_gap_that_it_came_through():
    there = Leeway(Pose(), Pose(2, 0))
    for x in np.arange(0, 2.01, 0.13):
        there.path(gap(0.03), Pose(x), RADIUS)
    assert not Leeway(Pose(2, 0), Pose()).path(gap(-0.02), Pose(2, 0), RADIUS)
    assert Leeway(Pose(2, 0), Pose(), there).path(gap(-0.02), Pose(2, 0), RADIUS)


def test_noise_does_not_flip_the_side_on_which_it_passes_an_obstacle(rng):
    kept, sides = Leeway(Pose(), Pose(2, 0)), {"kept": set(), "new": set()}
    for _ in range(20):
        points = wall(np.arange(-0.3, 0.31, 0.02) + rng.normal(0, 0.02))
        for name, leeway in ("kept", kept), ("new", Leeway(Pose(), Pose(2, 0))):
            sides[name].add(leeway.path(points, Pose(), RADIUS)[0][:, 1].mean() > 0)
    assert len(sides["kept"]) == 1 and len(sides["new"]) == 2


@pytest.mark.parametrize(("half", "drives"), [(0.3, True), (1.2, False)])
def test_the_follower_leaves_a_long_detour_to_the_agent(half, drives):
    controller = Controller(MotionConfig())
    controller.local_map.add_scan(wall(np.arange(-half, half, 0.02)), Pose())
    assert Leeway(Pose(), Pose(2, 0)).path(controller.local_map.points, Pose(), RADIUS)
    follower = controller.follow(Waypoint(Pose(2, 0)), Pose(), 0.0)
    assert (follower.leg(Pose(), 1.0).metres > 0) == follower.driving == drives


@pytest.mark.parametrize(("halt", "gives_up"), [(1.0, True), (10.0, False)])
def test_short_halts_do_not_keep_a_follower_that_gets_no_nearer_from_giving_up(halt, gives_up):
    controller, now = Controller(MotionConfig()), 0.0
    for _ in range(5):
        follower = controller.follow(Waypoint(Pose(2, 0)), Pose(), now)
        for seconds in np.arange(0, 3, 0.05):
            follower.velocity(Pose(y=0.1 * seconds), now + seconds)
        if not follower.driving:
            break
        now += 3 + halt
    assert follower.driving != gives_up
