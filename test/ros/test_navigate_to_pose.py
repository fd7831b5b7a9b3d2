"""The driver `navigate_to_pose`, against a stand-in of Nav2's navigator."""

import math
import time
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from std_msgs.msg import String
from turtlebot import PROMPTLY, TurtleBot, end
from upstream import environment_with

from avlen_core.types import Action, Pose
from avlen_ros.drivers import Code
from avlen_ros.drivers.navigate_to_pose import failure_of
from avlen_ros.running import LATCHED

pytestmark = pytest.mark.reflexes
TOLERANCE = 0.3


@pytest.fixture(scope="module")
def running(ros, tmp_path_factory):
    folder = tmp_path_factory.mktemp("robot")
    environment = environment_with("nav2", folder)
    with closing(TurtleBot(folder, drive="navigate_to_pose", move_timeout=5.0)) as robot:
        robot.scripts = robot.create_publisher(String, "script", LATCHED)
        robot.nav2 = robot.start_stand_in("navigator", env=environment)
        robot.start_node("motion", env=environment)
        yield robot


@pytest.fixture
def robot(running):
    direct(running, "")
    running.start_afresh()
    return running


def direct(robot, script):
    robot.scripts.publish(String(data=str(script)))
    robot.pause(0.1)


def test_a_new_waypoint_preempts_and_is_not_taken_as_reached_at_the_old_one(robot):
    first, start = robot.set_off(1.0), robot.pose
    robot.commands.clear()
    second = robot.drive(start.then(Pose(x=1.1)))
    robot.pause(1.1)
    assert np.transpose(robot.commands)[1].min() == 0.5
    # Nav2 has just planned, and so ends its old path before it plans again.
    last = robot.drive(goal := start.then(Pose(1.6, 0.2, 0.6)))
    assert robot.code(last) == Code.REACHED and robot.pose == pytest.approx(goal, abs=TOLERANCE)
    assert robot.code(first) == robot.code(second) == Code.PREEMPTED


@pytest.mark.slow
def test_a_step_ends_within_nav2s_tolerance(robot):
    assert not robot.finish(robot.step(Action.LEFT))
    assert robot.pose.yaw == pytest.approx(math.pi / 2, abs=TOLERANCE)


def test_error_codes(robot):
    for number, code in ((206, Code.BLOCKED), (208, Code.BLOCKED), (105, Code.DRIVER_FAILED)):
        direct(robot, number)
        assert robot.code(call := robot.drive_on()) == code and call.result.driver_code == number
        assert call.succeeded == (code == Code.BLOCKED)
        assert robot.finish(step := robot.step(Action.FORWARD)) == call.result.message
        assert step.succeeded == call.succeeded


def test_a_goal_that_nav2_drops_is_sent_again_unless_it_never_runs(robot):
    direct(robot, "drop later")
    assert robot.code(robot.drive_on(2.0)) == Code.REACHED
    direct(robot, "drop")
    assert robot.code(call := robot.drive_on()) == Code.DRIVER_FAILED
    assert "default_server_timeout" in call.result.message


@pytest.mark.parametrize(("script", "speed"), [("orphan", 0), ("follow", 0.2)])
def test_the_controller_is_stopped_if_nav2_has_left_it_going_for_our_goal(robot, script, speed):
    direct(robot, script)
    robot.pause(0.2)
    assert robot.code(robot.drive_on()) == Code.DRIVER_FAILED
    robot.pause(0.3)
    assert robot.commands[-1][1] == speed


def test_another_client_keeps_the_robot(robot):
    call = robot.set_off()
    direct(robot, "take over")
    assert robot.code(call) == Code.DRIVER_FAILED and robot.stopped_at()


@pytest.mark.parametrize(
    ("status", "result", "code", "named"),
    [
        ("ABORTED", SimpleNamespace(), Code.BLOCKED, "gave up"),
        ("ABORTED", SimpleNamespace(error_code=0), Code.DRIVER_FAILED, "another client"),
        ("CANCELED", SimpleNamespace(), Code.DRIVER_FAILED, "cancelled"),
        ("ABORTED", SimpleNamespace(error_code=9002, error_msg="TF"), Code.DRIVER_FAILED, ": TF"),
        ("UNKNOWN", None, Code.BASE_UNAVAILABLE, "is Nav2 active?"),
    ],
)
def test_the_results_of_humble_and_kilted_and_those_with_no_code(status, result, code, named):
    halted = failure_of(getattr(GoalStatus, f"STATUS_{status}"), result)
    assert halted.code == code and named in str(halted)


def test_the_stop_service_cancels_a_goal_that_has_only_just_been_sent(robot):
    robot.set_off()
    call = robot.drive_on()
    robot.pause(0.03)
    event = robot.trigger("stop")
    assert robot.stopped_at() - event < PROMPTLY and robot.code(call) == Code.STOPPED
    robot.trigger("resume")


def test_an_obstacle_that_nav2_does_not_see(robot):
    call = robot.set_off()
    robot.ahead, event = 0.19, time.monotonic()
    assert robot.stopped_at() - event < 0.125 + PROMPTLY and robot.code(call) == Code.BLOCKED


def test_a_stuck_base_is_a_stall(robot):
    call = robot.set_off()
    robot.stuck, event = True, time.monotonic()
    assert robot.stopped_at() - event < robot.config.stall_timeout + PROMPTLY
    assert robot.code(call) == Code.STALLED


@pytest.mark.slow
def test_a_recovery_is_no_stall_and_a_stream_of_goals_does_not_make_it_endless(robot):
    direct(robot, "wait")
    result = robot.keep_driving(robot.drive_on())
    assert result.code == Code.BLOCKED and "got nowhere for 3 s" in result.message


@pytest.mark.slow
def test_a_path_that_leads_far_round_is_blocked(robot):
    direct(robot, "astray")
    call = robot.drive_on(1.0)
    assert "far round" in robot.finish(call) and call.result.code == Code.BLOCKED
    assert robot.stopped_at()


@pytest.mark.slow
def test_nav2_that_has_gone(robot):
    call = robot.set_off()
    end(robot.nav2)
    assert robot.code(call) in (Code.DRIVER_FAILED, Code.BASE_UNAVAILABLE)
    assert robot.code(call := robot.drive_on()) == Code.BASE_UNAVAILABLE
    assert "start Nav2's bt_navigator" in call.result.message
