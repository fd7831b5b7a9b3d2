"""`avlen ros robot` and `avlen ros check`, against a robot that behaves as real drivers do."""

import ctypes.util
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import yaml
from avlen_ros.action import FindSound
from avlen_ros.msg import BinauralAudio
from geometry_msgs.msg import PoseStamped
from graph import AVLEN, processes_in
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sound_card import start_capture
from stand_ins import claps
from turtlebot import TurtleBot
from upstream import environment_with

from avlen_core.robot.clap import clap_lead
from avlen_core.sim.sounds import UNHEARD_VARIANTS, synthesise
from avlen_ros import conversions

Result = FindSound.Result
DEPTH = "camera/camera/aligned_depth_to_color/image_raw"


def avlen_ros(robot, verb, *arguments, **popen):
    where = "--config", robot.file, "--namespace", robot.space
    return robot.launch(*AVLEN, "ros", verb, *where, *arguments, **popen)


def check(robot, *arguments, **popen):
    process = avlen_ros(robot, "check", "--json", *arguments, stdout=subprocess.PIPE, **popen)
    robot.wait_for(lambda: process.poll() is not None)
    findings = {finding["name"]: finding for finding in json.load(process.stdout)}
    assert process.returncode == (not all(finding["ok"] for finding in findings.values()))
    return findings


def without_the_detector(folder, environment=os.environ):
    """A machine with no network, that has never fetched it."""
    absent = {"HF_HUB_CACHE": str(folder / "hub"), "AVLEN_MODELS": str(folder / "models")}
    return {**environment, **absent, "HF_HUB_OFFLINE": "1"}


@pytest.fixture(scope="module")
def running(ros, tmp_path_factory):
    folder = tmp_path_factory.mktemp("robot")
    (folder / "quick.yaml").write_text("/**/agent: {ros__parameters: {sensor_timeout: 3.0}}")
    robot = TurtleBot(folder, guard=["door"], max_speed=0.1, max_turn_rate=0.3)
    robot.fit_microphones()
    robot.silent.add("heartbeat")
    options = "--oracle", "none", "--params-file", folder / "quick.yaml"
    options += "--hearing", "small"
    robot.process = avlen_ros(robot, "robot", *options, env=without_the_detector(folder))
    robot.meet(lambda: robot.steps.server_is_ready() and robot._agent.server_is_ready())
    yield robot
    robot.close()


@pytest.fixture
def robot(running):
    running.mend()
    running.silent.add("heartbeat")
    return running


@pytest.fixture
def bare(ros, tmp_path):
    """A robot with none of our nodes."""
    robot = TurtleBot(tmp_path)
    yield robot
    robot.close()


@pytest.mark.reflexes
def test_a_robot_that_cannot_have_the_detector_runs_and_says_so(robot):
    assert "is `segmenter`" in robot.complaint("agent: sight")


@pytest.mark.reflexes
def test_a_missing_and_a_badly_stamped_stream_are_named(robot):
    robot.silent.add("audio")
    robot.pause(0.3)
    result = robot.find(60)
    assert result.code == Result.SENSOR_SILENT and f"/{robot.space}/audio" in result.message
    assert "stale" in robot.complaint("agent: audio")
    robot.silent.remove("audio")
    robot.lag = -90.0
    robot.pause(0.3)
    result = robot.find(60)
    assert result.code == Result.SENSOR_INVALID and f"{DEPTH}: its stamps are" in result.message
    assert "ahead of this computer's clock" in robot.complaint(f"agent: {DEPTH}")
    assert not robot.commands


@pytest.mark.reflexes
def test_a_knock_starts_a_search_and_a_hung_agent_stops_the_robot(robot):
    estimates = []
    robot.create_subscription(PoseStamped, "goal_estimate_pose", estimates.append, 5)
    robot.pause(3.5)
    assert not robot.commands
    clip = synthesise("door_wood_knock", UNHEARD_VARIANTS[0])
    knock = 0.02 * clip[max(np.abs(clip).argmax() - 3000, 0) :][:16_000]
    robot.sound = np.stack([knock, np.roll(knock, 5)])
    robot.pause(0.6)
    robot.sound = np.zeros((2, 16_000))
    robot.wait_for(lambda: any(robot.velocity) and estimates)
    # Channel 0 leads, and the robot faces along x.
    assert estimates[0].header.frame_id == "odom" and estimates[0].pose.position.y > 6
    [agent] = [
        pid
        for pid in processes_in(robot.space)
        if b"\0agent\0" in Path(f"/proc/{pid}/cmdline").read_bytes()
    ]
    os.kill(agent, signal.SIGSTOP)
    try:
        event = time.monotonic()
        assert robot.stopped_at() - event < robot.config.heartbeat_timeout + 0.3
    finally:
        os.kill(agent, signal.SIGCONT)


@pytest.mark.reflexes
def test_ctrl_c_stops_the_robot_and_leaves_no_process(robot):
    robot.sound = 0.02 * np.tile(synthesise("vacuum_cleaner", UNHEARD_VARIANTS[0])[:16_000], (2, 1))
    robot.pause(1.0)
    robot.start()
    robot.wait_for(lambda: any(robot.velocity))
    event = time.monotonic()
    robot.process.send_signal(signal.SIGINT)
    assert robot.stopped_at() - event < 0.3
    assert robot.process.wait(20) == 130 and not processes_in(robot.space)


def test_check_names_a_wrong_topic_and_finds_swapped_ears(bare, tmp_path):
    environment = environment_with("ros-drivers", tmp_path)
    bare.start_stand_in("ros-drivers", "wave", -0.2, env=environment)
    bare.file.write_text(bare.file.read_text() + "odometry_topic: odometry/filtered\n")
    found = check(bare, "--clap", "--seconds", "4", env=environment)
    assert f"set odometry_topic to /{bare.space}/odom" in found["odometry"]["text"]
    assert found["audio"]["text"].startswith("S16LE, 2 channels, 48000 Hz")
    assert "ears are swapped" in found["clap"]["text"] and "0.200 m" in found["clap"]["text"]
    assert "80x60 16UC1" in found["depth"]["text"] and found["depth"]["rate_hz"] > 4
    assert found["base"]["text"] == "takes TwistStamped"
    assert [name for name, finding in found.items() if not finding["ok"]] == ["odometry", "clap"]


def test_check_warns_of_a_camera_that_sees_no_floor_nearby(bare):
    assert "floor" not in check(bare, "--seconds", "3")
    settings = yaml.safe_load(bare.file.read_text()) | {"use_tf": False, "camera_height": 1.2}
    bare.file.write_text(yaml.safe_dump(settings))
    floor = check(bare, "--seconds", "3")["floor"]
    assert floor["warning"] and "tilt the camera down" in floor["text"]


@pytest.mark.slow
def test_check_passes_a_good_robot_with_the_other_audio_common(bare, tmp_path):
    environment = environment_with("mgonzs13", tmp_path)
    bare.start_stand_in("mgonzs13", 2, 0.12, env=environment)
    environment = without_the_detector(tmp_path, environment)
    found = check(bare, "--clap", "--hearing", "small", env=environment)
    assert all(finding["ok"] for finding in found.values()), found
    assert [name for name, finding in found.items() if finding["warning"]] == ["sight"]
    assert "0.30 m above the floor" in found["depth"]["text"]


def test_the_agent_refuses_mp3_with_the_setting_that_fixes_it(bare, tmp_path):
    environment = environment_with("ros-drivers", tmp_path)
    bare.start_stand_in("ros-drivers", "mp3", 0, env=environment)
    bare.start_node("agent", env=environment)
    bare.meet(bare._agent.server_is_ready)
    result = bare.find(60)
    assert result.code == Result.SENSOR_INVALID and "format:=wave" in result.message
    assert "it is mp3" in bare.complaint("agent: audio")


@pytest.mark.skipif(not ctypes.util.find_library("portaudio"), reason="needs libportaudio2")
def test_the_capture_node_publishes_the_chosen_pair_of_a_sound_card(ros, tmp_path):
    robot = TurtleBot(tmp_path, microphone="ears", left_channel=1, right_channel=0)
    leads = []

    def note(message):
        leads.extend(filter(None, [clap_lead(conversions.audio_of(message), 16_000)]))

    robot.create_subscription(BinauralAudio, "audio", note, qos_profile_sensor_data)
    start_capture(robot, tmp_path, claps(44_100, 0.14))
    try:
        robot.wait_for(lambda: pytest.approx(-0.14, abs=0.01) in leads)
    finally:
        robot.close()
    assert np.median(leads) < 0


@pytest.mark.slow
def test_check_finds_tf_on_the_global_topic_and_names_simulated_time(ros, tmp_path):
    robot = TurtleBot(tmp_path, tf="/tf_static")
    try:
        assert "0.30 m above the floor" in check(robot, "--seconds", "6")["depth"]["text"]
        found = check(robot, "--seconds", "2", "--use-sim-time")
        assert "nothing publishes /clock" in found["odometry"]["text"]
        robot.create_publisher(Clock, "/clock", 1)
        robot.lag = time.time() - 100
        assert "add --use-sim-time" in check(robot, "--seconds", "3")["depth"]["text"]
    finally:
        robot.close()
