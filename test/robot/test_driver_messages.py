"""Messages as drivers make them. They are read by their fields, so plain objects stand for them."""

import io
import math
import struct
from types import SimpleNamespace as Message

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.spatial.transform import Rotation

from avlen_core.errors import UserError
from avlen_core.robot import images
from avlen_core.robot.geometry import FrameTree, Mounting, scan_points
from avlen_core.robot.sound import SoundBuffer
from avlen_core.types import Camera, Pose

RATE = 8_000
SAMPLES = np.random.default_rng(0).uniform(-0.9, 0.9, (RATE * 3 // 2, 3))


def saved(pixels, kind):
    Image.fromarray(pixels).save(file := io.BytesIO(), kind)
    return file.getvalue()


def link(parent, child, place=(0, 0, 0), turn=(0, 0, 0)):
    place = Message(**dict(zip("xyz", place, strict=True)))
    turn = Message(**dict(zip("xyzw", Rotation.from_euler("xyz", turn).as_quat(), strict=True)))
    transform = Message(translation=place, rotation=turn)
    return Message(header=Message(frame_id=parent), child_frame_id=child, transform=transform)


def described(channels=3, sample_format="S16LE", coding_format="wave", pair=(2, 0)):
    buffer = SoundBuffer(pair)
    buffer.describe(
        Message(
            sample_rate=RATE,
            channels=channels,
            sample_format=sample_format,
            coding_format=coding_format,
        )
    )
    return buffer


def test_compressed_colour_is_rgb():
    red = np.full((8, 8, 3), (250, 0, 0), "u1")
    message = Message(format="rgb8; jpeg compressed bgr8", data=saved(red, "JPEG"))
    assert images.colour_of(message)[4, 4].tolist() == pytest.approx((250, 0, 0), abs=4)


def test_compressed_depth_is_millimetres_or_inverse_depth():
    values = np.array([[0, 1500]], "u2")
    data = struct.pack("<iff", 0, 10_100, -1009) + saved(values, "PNG")
    whole, inverse = (
        Message(format=f"{x}; compressedDepth png", data=data) for x in ("16UC1", "32FC1")
    )
    assert images.depth_of(whole)[0] == pytest.approx([0, 1.5])
    assert images.depth_of(inverse)[0] == pytest.approx([0, 10_100 / 2509])


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("16UC1; compressedDepth rvl", b"", "format to png"),
        ("16UC1; jpeg compressed mono8", saved(np.zeros((8, 8), "u1"), "JPEG"), "compressedDepth"),
        (
            "16UC1; compressedDepth png",
            bytes(12) + saved(np.eye(64, dtype="u2"), "PNG")[:60],
            "no whole",
        ),
    ],
)
def test_unusable_compressed_depth_is_explained(name, data, cause):
    with pytest.raises(UserError, match=cause):
        images.depth_of(Message(format=name, data=data))


@pytest.mark.parametrize("quarters", [0, 1, 2, 3])
def test_a_rolled_cameras_pictures_are_made_upright(rng, quarters):
    level = rng.random((6, 8))
    # What a camera that is turned clockwise sees is turned anticlockwise.
    taken = np.rot90(level, quarters)
    camera = Camera.from_fov(*taken.shape[::-1])
    assert (images.upright(taken, camera, quarters * math.pi / 2) == level).all()
    larger = taken.repeat(3, 0).repeat(3, 1)
    assert (images.upright(larger, camera, quarters * math.pi / 2) == level).all()


def test_the_mounting_is_measured_from_the_floor_through_tf():
    tree = FrameTree()
    links = [
        link("odom", "base_footprint", (5, 5, 0), (0, 0, 1)),
        link("base_footprint", "base_link", (0, 0, 0.1)),
        link("base_link", "camera", (0.2, -0.1, 0.5), (0.05, 0.3, 0.4)),
        link("/camera", "optical", turn=(-math.pi / 2, 0, -math.pi / 2)),
    ]
    tree.add(Message(transforms=links))
    pose = tree.on_robot("optical", "base_link")
    height, pitch, offset, roll = mounting = Mounting.of(pose)
    assert (height, pitch, *offset, roll) == pytest.approx((0.6, 0.3, 0.2, -0.1, 0.4, 0.05))
    assert np.allclose(mounting.rotation.as_matrix(), pose[:3, :3])
    assert tree.on_robot("elsewhere", "base_link") is None


def test_a_scan_drops_what_is_no_return_and_keeps_what_is_too_close():
    ranges = [1.0, 0.0, np.nan, np.inf, -np.inf]
    scan = Message(
        ranges=ranges, angle_min=0, angle_increment=math.pi / 8, range_min=0.1, range_max=8
    )
    ahead = np.eye(4)
    ahead[:2, 3] = Pose(0.5)[:2]
    assert np.allclose(scan_points(scan, ahead), [(1.5, 0), (0.5, 0.1)])


@given(st.integers(50, 90_000))
def test_chunks_may_end_anywhere(size):
    data, buffer = (SAMPLES * 2**15).astype("<i2").tobytes() + b"\x01", described()
    for start in range(0, len(data), size):
        buffer.add(Message(data=data[start : start + size]), 0.0)
    audio, rate = buffer.last_second()
    assert rate == RATE and np.allclose(audio, SAMPLES[-RATE:, [2, 0]].T, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("U8", (SAMPLES * 128 + 128).astype("u1")),
        ("S16BE", (SAMPLES * 2**15).astype(">i2")),
        ("S24LE", (SAMPLES * 2**23).astype("<i4").view("u1").reshape(-1, 4)[:, :3]),
        ("S32LE", (SAMPLES * 2**31).astype("<i4")),
        ("F32LE", SAMPLES.astype("<f4")),
    ],
)
def test_each_sample_format_gives_the_same_sound(name, data):
    buffer = described(sample_format=name)
    buffer.add(Message(header=None, audio=Message(data=data.tobytes())), 0.0)
    assert np.allclose(buffer.last_second()[0], SAMPLES[-RATE:, [2, 0]].T, atol=0.01)


def test_sound_from_before_a_long_pause_is_not_used():
    buffer = described()
    buffer.add(Message(data=bytes(6 * RATE)), 0.0)
    assert buffer.ready
    buffer.add(Message(data=bytes(600)), 10.0)
    assert not buffer.ready


@pytest.mark.parametrize(
    ("stated", "cure"),
    [
        ({"coding_format": "mp3", "channels": 1}, "format:=wave"),
        ({"channels": 1}, "channels:=2"),
        ({"channels": 2}, "left_channel"),
        ({"sample_format": "S20LE"}, "S16LE"),
    ],
)
def test_unusable_sound_is_refused_with_its_cure(stated, cure):
    with pytest.raises(UserError, match=cure):
        described(**stated).last_second()
