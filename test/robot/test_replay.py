"""Bags that are written here, as `ros2 bag record` on Humble or Jazzy would have."""

import math
import shutil
import sqlite3
import subprocess
import sys

import imageio.v2 as imageio
import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from avlen_core.evaluation.video import bag_replay
from avlen_core.robot.bags import known_types
from avlen_core.sim.house import empty_room
from avlen_core.sim.hrtf import microphones
from avlen_core.sim.sounds import UNHEARD_VARIANTS, synthesise
from avlen_core.sim.soundscape import heard_second
from avlen_core.types import Camera, Pose

ROBOT, SOURCE = Pose(4, 3), (5.0, 6.0, 1.0)


def recording(driver):
    """(topic, type, fields) for each of 5 s. The sound begins after 2."""
    room, camera = empty_room(8), Camera.from_fov(48, 32)
    depth = (1000 * room.sight.render(ROBOT, camera).depth).astype("<u2")
    response = room.acoustics.impulse_response(SOURCE, ROBOT, 1.25, microphones(0.15))
    clip, rng = synthesise("vacuum_cleaner", UNHEARD_VARIANTS[0]), np.random.default_rng(0)
    picture = {
        "height": 32,
        "width": 48,
        "encoding": "16UC1",
        "step": 96,
        "data": depth.view("u1").ravel(),
    }
    k = np.array([camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1])
    for second in range(5):
        audio = 1000 * heard_second(clip, second, response) * (second >= 2)
        samples = (audio.T + 6 * rng.standard_normal((16_000, 2))).astype("<i2").ravel()
        if driver == "mgonzs13":
            info = {"format": 8, "channels": 2, "rate": 16_000}
            sound = [
                (
                    "/mic",
                    "AudioStamped",
                    {"audio": {"info": info, "audio_data": {"int16_data": samples}}},
                )
            ]
        else:
            info = {
                "channels": 2,
                "sample_rate": 16_000,
                "sample_format": "S16LE",
                "coding_format": "wave",
            }
            sound = [
                ("/mic", "AudioData", {"data": samples.view("u1")}),
                ("/mic_info", "AudioInfo", info),
            ]
        yield [
            ("/oak/stereo/image_raw", "sensor_msgs/msg/Image", picture),
            (
                "/oak/stereo/camera_info",
                "sensor_msgs/msg/CameraInfo",
                {"height": 32, "width": 48, "k": k},
            ),
            ("/bot/odom", "nav_msgs/msg/Odometry", {"pose": {"pose": {"orientation": {"w": 1.0}}}}),
            *((topic, f"audio_common_msgs/msg/{kind}", fields) for topic, kind, fields in sound),
        ]


def build(store, kind, given):
    """A message with zeros for all that is not given."""
    values = {}
    for name, (node, detail) in store.fielddefs[kind][1]:
        if node.name == "NAME":
            values[name] = build(store, detail, given.get(name, {}))
        elif node.name == "BASE":
            values[name] = given.get(name, "" if detail[0] == "string" else 0)
        else:
            values[name] = given.get(name, np.zeros(detail[1], detail[0][1][0]))
    return store.types[kind](**values)


@pytest.fixture
def bag(tmp_path):
    def write(driver="mgonzs13", storage=StoragePlugin.MCAP, without=None):
        store, connections = known_types(driver == "mgonzs13"), {}
        with Writer(folder := tmp_path / "bag", version=8, storage_plugin=storage) as writer:
            for second, messages in enumerate(recording(driver)):
                for topic, kind, fields in (x for x in messages if x[0] != without):
                    if topic not in connections:
                        connections[topic] = writer.add_connection(topic, kind, typestore=store)
                    data = store.serialize_cdr(build(store, kind, fields), kind)
                    writer.write(connections[topic], (100 + second) * 10**9, data)
        return folder

    return write


@pytest.mark.parametrize("driver", ["mgonzs13", "ros-drivers"])
@pytest.mark.parametrize("storage", [StoragePlugin.MCAP, StoragePlugin.SQLITE3])
def test_replay_finds_the_topics_and_the_sound(avlen, bag, tmp_path, driver, storage):
    folder, video = bag(driver, storage), tmp_path / "replay.mp4"
    for file in folder.glob("*.db3"):
        with sqlite3.connect(file) as humble:
            humble.execute("DELETE FROM message_definitions")
    found = avlen("replay", folder, "--spacing", 0.15, "--hearing", "small", "--out", video)
    # The bag has no colour, in which the detector could find anything.
    assert (found["sight"], found["hearing"]) == ("segmenter", "small")
    assert (found["seconds"], found["audible_seconds"], found["category"]) == (4, 2, "vacuum")
    assert found["goal"][1] > 0 and math.hypot(*found["goal"]) < 7
    with imageio.get_reader(video) as frames:
        assert frames.count_frames() == 4


def test_a_bag_that_lacks_a_topic_or_its_end_is_named(refusal, bag, tmp_path):
    folder, out = bag(without="/mic"), ("--out", tmp_path / "replay.mp4")
    assert "has no topic for the audio" in refusal("replay", folder, *out)
    [file] = folder.glob("*.mcap")
    file.write_bytes(file.read_bytes()[:-500])
    assert f"{folder} is not a whole rosbag2" in refusal("replay", folder, *out)
    assert "no such bag" in refusal("replay", tmp_path / "absent", *out) and not out[1].exists()


def rewritten(folder, path, change=lambda time, count: time, compression=None, storage="MCAP"):
    """The bag in `folder` again, with other times or compressed."""
    store = known_types()
    writer = Writer(path, version=8, storage_plugin=StoragePlugin[storage])
    if compression:
        writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    with AnyReader([folder]) as reader, writer:
        links = {
            c.id: writer.add_connection(c.topic, c.msgtype, typestore=store)
            for c in reader.connections
        }
        for count, (connection, time, data) in enumerate(reader.messages()):
            writer.write(links[connection.id], change(time, count), data)
    return path


def without_metadata(folder, new):
    (folder / "metadata.yaml").unlink()
    return folder


def for_ros_1(folder, new):
    convert = sys.executable, "-m", "rosbags.convert", "--src", folder, "--dst", f"{new}.bag"
    subprocess.run(convert, check=True)
    return new.with_suffix(".bag")


PACKINGS = {
    "no metadata": without_metadata,
    "the metadata": lambda folder, new: folder / "metadata.yaml",
    "a folder called .bag": lambda folder, new: folder.rename(f"{new}.bag"),
    "a renamed file": lambda folder, new: next(folder.glob("*.mcap")).rename(new),
    "a packed file": lambda *paths: next(rewritten(*paths, compression="FILE").glob("*.zstd")),
    "packed messages": lambda *paths: next(
        rewritten(*paths, compression="MESSAGE", storage="SQLITE3").glob("*.db3")
    ),
    "a clock that is set late": lambda *paths: rewritten(
        *paths, change=lambda time, count: time + 17 * 10**17 if count else 0
    ),
    "ROS 1": for_ros_1,
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_whole_bag_plays_however_it_is_packed(avlen, bag, tmp_path, packing):
    options = "--spacing", 0.15, "--hearing", "small", "--out", tmp_path / "replay.mp4"
    plain = avlen("replay", folder := bag("ros-drivers"), *options)
    assert avlen("replay", PACKINGS[packing](folder, tmp_path / "new"), *options) == plain


def test_what_is_no_bag_says_what_to_pass(refusal, bag, tmp_path):
    folder, out = bag(), ("--out", tmp_path / "replay.mp4")
    assert f"such as {folder}" in refusal("replay", tmp_path, *out)
    assert "unpack it" in refusal("replay", shutil.make_archive(folder, "zip", folder), *out)


def test_a_bag_over_the_limit_is_refused(refusal, bag, tmp_path, monkeypatch):
    monkeypatch.setattr(bag_replay, "LONGEST_SECONDS", 3)
    assert "limit of 3 s" in refusal("replay", bag(), "--out", tmp_path / "replay.mp4")
