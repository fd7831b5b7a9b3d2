"""The real agent and motion nodes at the smooth pace, on a known map, with their reports."""

import json
import math
import subprocess
from contextlib import closing

import numpy as np
import pytest
from avlen_ros.action import Drive, FindSound
from avlen_ros.msg import Move, Report
from avlen_ros.srv import Instruct, Tell
from geometry_msgs.msg import TransformStamped
from graph import AVLEN, PATIENCE, fresh_namespace
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Header
from turtlebot import ROOM, TurtleBot

from avlen_core.evaluation.benchmark import read_results
from avlen_core.robot.geometry import pose_of
from avlen_core.sim.sounds import UNHEARD_VARIANTS, synthesise
from avlen_core.types import Pose
from avlen_ros import conversions
from avlen_ros.running import LATCHED

Result = FindSound.Result
ODOMETRY_IN_MAP = Pose(100, 50)


@pytest.fixture(scope="module")
def running(ros, tmp_path_factory):
    folder = tmp_path_factory.mktemp("smooth")
    (folder / "rooms.yaml").write_text("rooms: [{name: Atelier, point: [106, 56]}]")
    robot = TurtleBot(
        folder,
        format=2,
        rooms_file="rooms.yaml",
        things_file="things.json",
        guard=["door"],
        guard_returns=True,
        odometry_timeout=5.0,
        depth_timeout=5.0,
        heartbeat_timeout=5.0,
        max_stamp_error=0.0,
    )
    from tf2_msgs.msg import TFMessage

    robot.fit_microphones()
    cells = np.pad(np.zeros((10 * ROOM, 10 * ROOM), "i1"), 1, constant_values=100)
    header = Header(frame_id="map")
    grid = conversions.grid_message(cells, 0.1, ODOMETRY_IN_MAP.then(Pose(-0.1, -0.1)), header)
    robot.create_publisher(OccupancyGrid, "map", LATCHED).publish(grid)
    link = TransformStamped(header=header, child_frame_id="odom")
    link.transform.translation.x, link.transform.translation.y = map(float, ODOMETRY_IN_MAP[:2])
    robot.create_publisher(TFMessage, "tf_static", LATCHED).publish(TFMessage(transforms=[link]))
    robot.reports, robot.folder = [], folder
    robot.create_subscription(Report, "reports", lambda x: robot.reports.append(x), LATCHED)
    robot.instructions = robot.create_client(Instruct, "instruct")
    robot.words = robot.create_client(Tell, "tell")
    robot.start_node("agent", "-p", "ask:=true")
    robot.start_node("motion")
    robot.meet(lambda: robot.drives.server_is_ready() and robot._agent.server_is_ready())
    yield robot
    robot.close()


@pytest.fixture
def robot(running):
    # From the middle of the room, there is space whichever way it sets off.
    running.start_afresh()
    if running.pose.x != ROOM / 2:
        running.start_afresh()
    running.reports.clear()
    return running


def send(robot, client, **request):
    future = client.call_async(client.srv_type.Request(**request))
    robot.wait_for(future.done)
    assert future.result().success, future.result().message


def test_a_guard_reports_on_the_map_and_drives_back(robot):
    robot.pause(1.5)
    home, clip = robot.pose, synthesise("door_wood_knock", UNHEARD_VARIANTS[0])
    knock = 0.02 * clip[max(np.abs(clip).argmax() - 3000, 0) :][:16_000]
    robot.sound = np.stack([knock, np.roll(knock, 5)])
    robot.wait_for(lambda: any(robot.velocity))
    robot.sound = np.zeros((2, 16_000))
    robot.wait_for(lambda: math.dist(robot.pose[:2], home[:2]) > 1.3)
    send(robot, robot.instructions, moves=[Move(action=Move.STOP)])
    robot.wait_for(lambda: robot.reports)
    [report] = robot.reports
    assert (report.header.frame_id, report.room, report.name) == ("map", "Atelier", "door")
    assert math.dist(pose_of(report.robot)[:2], ODOMETRY_IN_MAP.then(robot.pose)[:2]) < 0.4
    assert report.code == Result.ARRIVED and [x.text for x in report.dialogue] == ["(stop)"]
    robot.wait_for(lambda: math.dist(robot.pose[:2], home[:2]) < 0.2)
    robot.stopped_at()
    assert json.loads((robot.folder / "things.json").read_bytes())["format"] == 1


def test_locate_keeps_to_its_time_limit_and_refuses_what_it_cannot_seek(robot):
    report = robot.locate("Find the sink, please", time_limit=3)
    assert (report.verdict, report.code) == (Report.NOT_FOUND, Result.STEP_LIMIT)
    assert report.name == "sink" and report.seconds >= 3 and "3 s" in report.message
    robot.wait_for(lambda: robot.reports and not any(robot.velocity))
    refused = robot.locate("the zeppelin")
    assert refused.code == Result.INVALID_GOAL and "zeppelin" in refused.message


def test_a_stop_ends_the_search_with_its_code(robot):
    call = robot.start(category="sink")
    robot.wait_for(lambda: any(robot.velocity))
    robot.trigger("stop")
    try:
        assert robot.result(call, PATIENCE).code == Result.STEP_FAILED
    finally:
        robot.trigger("resume")
    robot.wait_for(lambda: robot.reports)
    assert robot.reports[-1].drive_code == Drive.Result.STOPPED


def test_it_waits_when_told_and_makes_a_route_from_where_it_stands(robot):
    call = robot.start(category="sink", budget=0)
    robot.wait_for(lambda: robot.velocity[0] > 0.1)
    send(robot, robot.words, text="wait")
    robot.stopped_at()
    start = robot.pose
    send(robot, robot.words, text="go forward two metres, then wait")
    robot.wait_for(lambda: math.dist(robot.pose[:2], start[:2]) > 1.7)
    robot.pause(4.0)
    assert math.dist(robot.pose[:2], start[:2]) == pytest.approx(2, abs=0.25)
    assert not any(robot.velocity) and not call.done
    call.cancel()
    assert robot.result(call, PATIENCE).code == Result.CANCELLED


def test_it_does_not_drive_on_when_it_goes_deaf(robot):
    call = robot.start(category="sink")
    robot.wait_for(lambda: any(robot.velocity))
    robot.silent.add("audio")
    robot.pause(3.0)
    robot.commands.clear()
    robot.pause(1.0)
    assert not any(any(velocity) for _, *velocity in robot.commands) and not call.done
    robot.silent.remove("audio")
    robot.wait_for(lambda: any(robot.velocity))
    call.cancel()
    assert robot.result(call, PATIENCE).code == Result.CANCELLED


@pytest.mark.slow
def test_a_slow_drive_outlasts_the_timeout(ros, tmp_path):
    with closing(TurtleBot(tmp_path, format=2, max_speed=0.07, move_timeout=12.0)) as robot:
        robot.fit_microphones()
        words = robot.create_client(Tell, "tell")
        robot.start_node("agent", "-p", "ask:=true")
        robot.start_node("motion")
        robot.meet(lambda: robot.drives.server_is_ready() and robot._agent.server_is_ready())
        call = robot.start(category="sink", budget=0)
        robot.wait_for(lambda: any(robot.velocity))
        send(robot, words, text="wait")
        robot.stopped_at()
        start = robot.pose
        send(robot, words, text="go forward one metre, then wait")
        robot.wait_for(lambda: call.done or math.dist(robot.pose[:2], start[:2]) > 0.92)
        assert not call.done


@pytest.mark.slow
def test_a_smooth_search_through_the_simulator(save_map, tmp_path):
    options = "--map", save_map(), "--motion", "continuous", "--pace", "smooth", "--known-map"
    options += "--planner", "explore", "--episodes", 2, "--results", tmp_path / "ros.json"
    command = [*AVLEN, "ros", "sim", "--namespace", fresh_namespace(), *map(str, options)]
    subprocess.run(command, timeout=3 * PATIENCE, check=True)
    for record in read_results(tmp_path / "ros.json"):
        assert record.outcome.success and record.drive.track and not record.drive.collisions
        assert record.report.verdict == "found"
    settings = json.loads((tmp_path / "ros.json").read_bytes())["settings"]
    assert settings["motion"]["planner"] == "explore"
