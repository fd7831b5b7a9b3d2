"""The controller and the simulated robot, without ROS."""

import math
from collections import Counter
from dataclasses import replace
from unittest.mock import Mock

import imageio.v2 as imageio
import numpy as np
import pytest

from avlen_core.evaluation.benchmark import read_results
from avlen_core.evaluation.continuous import ContinuousEnvironment
from avlen_core.robot import blind_zone, local_map
from avlen_core.robot.config import RobotConfig
from avlen_core.robot.controller import Controller
from avlen_core.robot.local_map import LocalMap
from avlen_core.seams import WORLD
from avlen_core.sim.driving.robot import TICK, SimulatedRobot
from avlen_core.sim.graph import State
from avlen_core.sim.seeds import Stream
from avlen_core.types import Action, Camera, Pose
from avlen_core.world_options import MotionOptions, WorldOptions

ON_WHEELS = MotionOptions(motion="continuous")


@pytest.mark.parametrize("scan_topic", ["scan", ""])
@pytest.mark.parametrize("aside", [-0.5, 0.5])
def test_forward_finds_a_doorway_half_a_metre_to_one_side(place, aside, scan_topic):
    robot = place(ContinuousEnvironment, Pose(1.5, 2.5 + aside, 0.35), scan_topic=scan_topic)
    for _ in range(3):
        robot.step(Action.FORWARD)
    assert robot.pose.x > 4.2 and abs(robot.pose.yaw) < 0.06 and not robot.drive.collisions


@pytest.mark.parametrize("module", [local_map, blind_zone])
def test_no_kernel_of_the_local_map_is_left_to_compile_during_the_first_move(monkeypatch, module):
    kernels = {k: Mock(wraps=x) for k, x in vars(module).items() if hasattr(x, "py_func")}
    for name, kernel in kernels.items():
        monkeypatch.setattr(module, name, kernel)
    Controller(RobotConfig()).warm_up()
    assert kernels and not [name for name, kernel in kernels.items() if not kernel.called]


def test_a_wall_ends_a_move_short_of_it(place):
    robot = place(ContinuousEnvironment, Pose(2.2, 1.0), scan_topic="")
    for _ in range(4):
        robot.step(Action.FORWARD)
    assert 3.0 < robot.pose.x < 3.77 and not robot.drive.collisions and not robot.done


def test_speeds_and_accelerations_keep_to_the_limits(place, monkeypatch):
    robot, commands = place(ContinuousEnvironment, Pose(1.5, 2.0, 0.6)), []
    tick = robot.tick
    monkeypatch.setattr(robot, "tick", lambda *command: (commands.append(command), tick(*command)))
    for action in (Action.FORWARD, Action.RIGHT, Action.FORWARD):
        robot.step(action)
    assert np.abs(commands).max(axis=0) == pytest.approx((0.22, 1.2))
    assert (np.abs(np.diff(commands, axis=0)).max(axis=0) / TICK < (0.501, 2.001)).all()


def test_the_simulated_robot_collides_and_its_odometry_drifts(place):
    robot = place(SimulatedRobot, start := Pose(2, 1))
    for _ in range(300):
        robot.tick(0.22, 0.0)
    assert robot.pose.x == pytest.approx(3.95 - 0.18, abs=0.03) and robot.drive.collisions == 1
    assert 0 < math.dist(robot.odometry[:2], robot.pose.relative_to(start)[:2]) < 0.1
    assert robot.scan()[0] == pytest.approx(0.18, abs=0.05) and not robot.frame().depth[32].any()


@pytest.mark.parametrize(("unit", "heard"), [("seconds", False), ("steps", True)])
def test_the_sound_lasts_in_seconds_or_in_steps(place, unit, heard):
    robot = place(ContinuousEnvironment, Pose(5, 2.5), options=replace(ON_WHEELS, sound_lasts=unit))
    assert robot.observation.audio.std() > 1e-3
    for _ in range(3):
        robot.step(Action.LEFT)
    assert robot.seconds > 7 and (robot.observation.audio.std() > 1e-3) == heard


def test_stairs_down_are_an_obstacle():
    camera, local_map = Camera(mount_height=0.4, pitch=0.3), LocalMap(0.18, 0.5)
    forward, _, up = camera.rays()
    floor = np.where(up < -0.05, 0.4 / -up.clip(None, -0.05), 0)
    local_map.add_depth(np.where(floor * forward > 1, 2 * floor, floor), camera, Pose())
    assert local_map.free_ahead(Pose(), 0) == pytest.approx(1 - 0.18, abs=0.08)


def test_a_search_on_a_map_is_scored_recorded_and_drawn(avlen, save_map, tmp_path):
    options = "--map", save_map(), "--motion", "continuous", "--sound-lasts", "steps"
    summary = avlen("eval", *options, "--episodes", 3, "--out", tmp_path / "results.json")
    assert summary["success"] >= 2 / 3 and summary["collision_free"] == 1
    first = read_results(tmp_path / "results.json")[0]
    assert len(first.drive.stances) == first.outcome.actions + 1
    assert (
        avlen("demo", *options, "--out", tmp_path / "a.mp4")["mean_seconds"] == first.drive.seconds
    )
    with imageio.get_reader(tmp_path / "a.mp4") as frames:
        assert frames.count_frames() > first.outcome.actions


def test_directions_lead_on_through_a_gap_that_the_robots_own_grid_misses(save_map):
    world = WORLD.build("map", WorldOptions(map=save_map(door=(2.25, 2.75))))
    episodes = (world.episode("heard", 0, index, None, Stream.VALIDATION) for index in range(20))
    far = [x for x in episodes if x.paths.metres[x.start.node] > 4]
    assert len(far) > 3
    for episode in far:
        robot = SimulatedRobot(episode, ON_WHEELS, RobotConfig(robot_radius=0.3))
        for node in np.flatnonzero(episode.paths.metres > 5):
            robot.pose = episode.scene.graph.pose(State(node, 0))
            actions = robot.directions(4)[1]
            # The speaker takes a short route for an arrival.
            assert len(actions) == 4 and Action.STOP not in actions


def test_directions_say_stop_only_within_reach_also_where_the_robots_grid_has_no_way(save_map):
    world = WORLD.build("map", WorldOptions(map=save_map()))
    episode = world.episode("heard", 0, 0, None, Stream.VALIDATION)
    # Too wide for any place of its own grid.
    robot = SimulatedRobot(episode, ON_WHEELS, RobotConfig())
    robot._radius = 3.0
    points, ends = episode.scene.graph.points[episode.paths.metres == 0], Counter()
    for place in (points[:, None] + np.mgrid[-1:2, -1:2].reshape(2, -1).T * 0.45).reshape(-1, 2):
        robot.pose = Pose(*place.tolist(), 0.3)
        poses, actions = robot.directions(4)
        there = episode.scene.reaches(place[None], episode.goal)[0]
        assert (actions[0] == Action.STOP) == there and len(poses) == len(actions)
        ends[there] += 1
    assert ends[True] and ends[False]
