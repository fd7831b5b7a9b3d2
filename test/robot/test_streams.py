"""Each fault is laid at the stream that has it, with the setting that mends it."""

from types import SimpleNamespace as Message

import numpy as np
import pytest
from test_driver_messages import RATE, described, link

from avlen_core.robot.config import RobotConfig
from avlen_core.robot.streams import CAMERA_INFO, COLOUR, DEPTH, ODOMETRY, Streams
from avlen_core.robot.topic_advice import advice_for

IMAGE = "sensor_msgs/msg/Image"
OPTICAL = (-np.pi / 2, 0, -np.pi / 2)


def streams(depth="colour", child="base_link"):
    """A RealSense before a wall. Its `alias` is another name for the frame of its colour."""

    def message(frame, **fields):
        return Message(header=Message(stamp=Message(sec=1, nanosec=0), frame_id=frame), **fields)

    picture = {"width": 8, "height": 8, "step": 16, "is_bigendian": 0, "encoding": "16UC1"}
    picture["data"] = np.full(64, 400, "u2").tobytes()
    pose = Message(position=Message(x=0, y=0), orientation=Message(x=0, y=0, z=0, w=1))
    messages = {
        COLOUR: message("colour", **picture),
        DEPTH: message(depth, **picture),
        CAMERA_INFO: message(depth, width=8, height=8, k=[8, 0, 4, 0, 8, 4, 0, 0, 1]),
        ODOMETRY: message("odom", child_frame_id=child, pose=Message(pose=pose)),
    }
    made = Streams(RobotConfig(use_tf=True), {role: f"/{role}" for role in messages})
    places = {"colour": (0, 0, 0.3), "alias": (0, 0, 0.3), "depth": (0, 0.015, 0.3)}
    made.frames.add(Message(transforms=[link("base_link", *x, OPTICAL) for x in places.items()]))
    for role, content in messages.items():
        made.receive(role, content, 10**9)
    return made


@pytest.mark.parametrize(
    ("changes", "faults"),
    [
        ({}, {}),
        ({"depth": "alias"}, {}),
        ({"depth": "depth"}, {DEPTH: "align_depth.enable:=true"}),
        ({"depth": ""}, {DEPTH: "its frame_id is empty"}),
        ({"child": ""}, {ODOMETRY: "its child_frame_id is empty"}),
    ],
)
def test_only_the_stream_at_fault_is_blamed(changes, faults):
    made = streams(**changes)
    found = {role: text for role in made for well, text in [made.examine(role)] if not well}
    assert found.keys() == faults.keys() and all(faults[role] in found[role] for role in found)


@pytest.mark.parametrize(
    ("offered", "advice"),
    [
        (["/camera/camera/depth/image_rect_raw"], "align_depth.enable:=true"),
        (["/d/depth/image_rect_raw", "/d/aligned_depth_to_color/image_raw"], "to /d/aligned"),
        (["/oakd/rgb/preview/image_raw", "/oakd/rgb/preview/image_raw/compressedDepth"], "RGBD"),
        (["/oak/stereo/image_raw"], "set depth_topic to /oak/stereo/image_raw"),
    ],
)
def test_the_advice_for_absent_depth_fits_the_camera(offered, advice):
    assert advice in advice_for(DEPTH, dict.fromkeys(offered, IMAGE))


@pytest.mark.parametrize("missed", [1, 2, 3])
@pytest.mark.parametrize(("size", "doubtful"), [(800, False), (801, True)])
def test_sound_that_is_joined_within_a_frame_is_right_or_in_doubt(missed, size, doubtful):
    tones = np.sin(np.arange(2 * RATE)[:, None] * [0.1, 0.2]) * [0.5, 0.1]
    data, buffer = (tones * 2**15).astype("<i2").tobytes(), described(2, pair=(0, 1))
    for start in range(0, len(data), size):
        buffer.add(Message(data=data[max(start, missed) : start + size]), 0.0)
    levels = buffer.last_second()[0].std(axis=1)
    assert buffer.splits_frames == doubtful
    in_order = sorted(levels, reverse=True) if doubtful else levels
    assert in_order == pytest.approx(tones.std(axis=0), rel=0.01)
