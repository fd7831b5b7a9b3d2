"""The smooth pace without ROS: following waypoints, listening on the move, and whole searches."""

import json
import math
import subprocess

import imageio_ffmpeg
import numpy as np
import pytest

from avlen_core.agent import Agent
from avlen_core.agent.listening import Listening, pose_when_heard
from avlen_core.audio.noise_floor import level_db
from avlen_core.evaluation.benchmark import read_results
from avlen_core.evaluation.continuous import ContinuousEnvironment
from avlen_core.evaluation.paces import SmoothDrive
from avlen_core.robot.config import TEMPLATE, RobotConfig
from avlen_core.robot.waypoints import SentWaypoint, Waypoint
from avlen_core.sim.driving.listener import MOTOR_DB
from avlen_core.sim.driving.robot import SimulatedRobot
from avlen_core.types import SAMPLE_RATE, Action, Pose

SMOOTH = "--motion", "continuous", "--pace", "smooth"


def follow(robot, *poses, people=()):
    """Each pose takes over 0.8 m before the last is reached. Gives the follower and the speeds."""
    first, *rest = (Waypoint(pose, people) for pose in poses)
    follower, speeds = robot.controller.follow(first, robot.odometry, robot.seconds), []
    while (command := follower.velocity(robot.odometry, robot.seconds)) is not None:
        robot.advance(command)
        speeds.append(command.forward)
        if rest and math.dist(robot.odometry[:2], follower.target[:2]) < 0.8:
            follower.retarget(rest.pop(0), robot.seconds)
    return follower, np.array(speeds)


def test_it_rounds_a_corner_and_passes_a_doorway_without_stopping(place):
    robot = place(ContinuousEnvironment, Pose(2.5, 0.7, math.pi / 2))
    follower, speeds = follow(robot, Pose(1.8, 0), Pose(1.8, -1.2), Pose(1.8, -3, -math.pi / 2))
    assert math.dist(robot.pose[:2], (5.5, 2.5)) < 0.15 and abs(robot.pose.yaw) < 0.05
    moving = np.flatnonzero(speeds > 0.1)
    assert speeds[moving[0] : moving[-1]].min() > 0.08 and speeds.max() == pytest.approx(0.22)
    assert not follower.blocked and not robot.drive.collisions


def test_a_waypoint_with_no_way_to_it_is_blocked(place):
    robot = place(ContinuousEnvironment, Pose(3, 0.7), door=(4.0, 4.9))
    assert follow(robot, Pose(2, 0))[0].blocked
    assert robot.pose.x < 3.77 and not robot.drive.collisions


def test_a_follower_that_gets_no_nearer_gives_up_before_the_move_times_out(place):
    robot = place(ContinuousEnvironment, Pose(1, 2.5))
    follower = robot.controller.follow(Waypoint(Pose(2, 0)), Pose(), 0.0)
    for seconds in np.arange(0, robot.config.move_timeout, 0.05):
        wavering = Pose(0.3 * math.sin(seconds), 0.0, 0.0)
        if follower.velocity(wavering, seconds) is None:
            break
    assert follower.blocked and seconds < robot.config.move_timeout - 1


def test_a_goal_is_renewed_only_after_a_while_and_with_progress():
    sent = SentWaypoint(Pose(3, 0), Pose(), 100.0)
    assert sent.needs_renewal(Pose(1, 0), 111.0)
    assert not sent.needs_renewal(Pose(1, 0), 105.0)
    assert not any(sent.needs_renewal(x, 124.0) for x in (Pose(0.3, 0), Pose(0, 2)))


@pytest.mark.parametrize(("timeout", "arrives"), [(12.0, True), (8.0, False)])
def test_a_slow_drive_outlasts_the_timeout_once_it_is_renewed(place, checkpoint, timeout, arrives):
    robot = place(ContinuousEnvironment, Pose(1, 2.5), max_speed=0.06, move_timeout=timeout)
    agent = Agent(checkpoint)
    agent.reset(robot.rig, budget=0)
    # In silence, as a halt to listen would start the time again.
    decide = SmoothDrive(robot, agent, np.zeros_like).next_decision
    agent.demonstrate([Action.FORWARD, Action.STOP])
    assert decide().action == Action.FORWARD
    assert bool(decide()) == arrives and robot.aborted != arrives
    assert (robot.pose.x > 1.9) == arrives


def test_it_slows_near_people_and_obstacles(place):
    def top_speed(y, people=()):
        speeds = follow(place(ContinuousEnvironment, Pose(1, y)), Pose(1.5, 0), people=people)[1]
        return speeds[10:20].max()

    assert top_speed(2.5) == pytest.approx(0.22)
    assert top_speed(2.5, people=((0.3, 0.6),)) < 0.12 and top_speed(0.22) < 0.2


def test_a_moving_listener_hears_no_clicks_and_its_own_motors(place):
    robot = place(SimulatedRobot, Pose(5, 1))
    tone = np.sin(2 * np.pi * 300 * np.arange(SAMPLE_RATE) / SAMPLE_RATE).astype("f4")
    source = robot.episode.sources[0]._replace(clip=tone, level_db=-10.0)
    object.__setattr__(robot.episode, "sources", (source,))
    seconds = []
    for _ in range(10):
        for _ in range(20):
            robot.tick(0.22, 1.2)
        seconds.append(robot.audio())
    # A tone of 300 Hz curves gently. A jump from one response to the next would not.
    sounding = np.concatenate(seconds[3:6], axis=1)
    assert np.abs(np.diff(sounding, 2)).max() < 0.1 * np.abs(sounding).max()
    assert level_db(seconds[-1]) == pytest.approx(MOTOR_DB, abs=1.5)


def test_a_knock_in_a_turn_is_placed_by_the_heading_of_its_moment(rng):
    audio = rng.normal(0, 1e-3, (2, SAMPLE_RATE))
    audio[:, 1700:3000] *= 30
    poses = [Pose(yaw=yaw) for yaw in np.linspace(3.0, 3.9, 10)]
    assert pose_when_heard(audio, poses).yaw == pytest.approx(3.1, abs=0.01)


def test_it_halts_for_a_faint_sound_until_that_is_over(rng):
    faint, loud = (rng.normal(0, 10 ** (db / 20), (2, SAMPLE_RATE)) for db in (-54, -35))
    listening, driving, halts = Listening(-55), [Pose(), Pose(0.2)], 0
    for audible in (True, True):
        assert listening.halts and listening.believes(faint, [Pose()])
        listening.note(audible)
    assert listening.believes(loud, driving)
    for _ in range(30):
        assert not listening.believes(faint, driving)
        if listening.halts:
            halts += 1
            listening.note(audible=halts == 1)
    assert halts == 3


@pytest.mark.parametrize(("metres", "halts"), [(3.0, True), (8.0, False)])
def test_it_halts_to_listen_near_a_loud_source(rng, metres, halts):
    listening, loud = Listening(MOTOR_DB), rng.normal(0, 0.1, (2, SAMPLE_RATE))
    for _ in range(2):
        listening.note(True, metres)
    believed = [listening.believes(loud, [Pose(), Pose(0.2)]) for _ in range(3)]
    assert believed == [not halts] * 3 and listening.halts == halts


def test_a_config_from_before_the_smooth_pace_keeps_its_steps(tmp_path):
    (old := tmp_path / "old.yaml").write_text("max_speed: 0.3\n")
    assert RobotConfig.read(TEMPLATE).pace == "smooth"
    assert (RobotConfig.read(old).pace, RobotConfig.read(old).map_topic) == ("steps", "")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--known-map",), "needs the motion continuous"),
        ((*SMOOTH, "--sound-lasts", "steps"), "--pace steps"),
        ((*SMOOTH, "--agent", "random"), "only steps"),
        (("--motion", "continuous", "--planner", "explore"), "--pace smooth"),
        ((*SMOOTH, "--planner", "explor"), "explore"),
        ((*SMOOTH, "--backend", "habitat"), "the built-in back end, or a scene"),
        ((*SMOOTH, "--acoustics", "soundspaces2", "--config", TEMPLATE), "microphone_spacing to 0"),
    ],
)
def test_what_cannot_drive_smoothly_is_refused(refusal, options, cause):
    assert cause in refusal("eval", *options, "--episodes", 1)


def mean_speed(results):
    return np.mean([x.outcome.travelled / x.drive.seconds for x in read_results(results)])


def test_smooth_searches_drive_faster_than_steps_and_are_reported(avlen, save_map, tmp_path):
    options = "eval", "--map", save_map(), "--known-map", "--episodes", 3
    avlen(*options, "--motion", "continuous", "--out", tmp_path / "steps.json")
    smooth = avlen(*options, *SMOOTH, "--out", tmp_path / "results.json")
    assert smooth["success"] == smooth["collision_free"] == smooth["found_precision"] == 1
    # By the metre, as one detour that πg happens to draw would outweigh the pace in three searches.
    assert mean_speed(tmp_path / "steps.json") < 0.85 * mean_speed(tmp_path / "results.json")
    assert json.loads((tmp_path / "results.json").read_bytes())["format"] == 2
    for record in read_results(tmp_path / "results.json"):
        assert len(record.drive.track) == pytest.approx(2 * record.drive.seconds + 4, abs=2)


def test_the_planner_explores_to_a_source_that_has_fallen_silent(avlen, save_map):
    options = "--map", save_map(), "--sound-seconds", 3, "--feedback", "none", "--episodes", 3
    found = avlen("eval", *options, *SMOOTH, "--planner", "explore")
    assert found["success"] > 0.6 and found["collision_free"] == 1


@pytest.mark.slow
def test_the_video_runs_in_real_time_with_its_sound(avlen, save_map, tmp_path):
    seconds = avlen("demo", "--map", save_map(), *SMOOTH, "--out", tmp_path / "a.mp4")[
        "mean_seconds"
    ]
    assert imageio_ffmpeg.count_frames_and_secs(str(tmp_path / "a.mp4"))[0] / 4 - seconds < 4.1
    decode = [imageio_ffmpeg.get_ffmpeg_exe(), "-i", tmp_path / "a.mp4", "-f", "f32le", "-"]
    sound = np.frombuffer(subprocess.run(decode, capture_output=True).stdout, "f4")
    assert len(sound) / 2 / SAMPLE_RATE == pytest.approx(seconds + 3.5, abs=1)
    assert sound[: 8 * SAMPLE_RATE].std() > 10 * sound[-2 * SAMPLE_RATE :].std()
