import math

import numpy as np
import pytest
from avlen_ros.msg import BinauralAudio
from hypothesis import given
from hypothesis import strategies as st
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from avlen_core.errors import UserError
from avlen_core.types import Camera, Pose
from avlen_ros import conversions


def test_pictures_sound_and_calibration_cross_unchanged(rng):
    colour, depth = rng.integers(0, 256, (4, 6, 3), "u1"), rng.random((4, 6), "f4")
    audio, camera = rng.random((2, 16_000), "f4"), Camera.from_fov(640, 360, 69, 0.3, 0.1)
    assert (conversions.colour_of(conversions.image_message(colour, Header())) == colour).all()
    assert (conversions.depth_of(conversions.image_message(depth, Header())) == depth).all()
    assert (conversions.audio_of(conversions.audio_message(audio, Header())) == audio).all()
    info = conversions.camera_info_message(camera, Header())
    assert conversions.camera_of(info, 0.3, 0.1) == camera


@given(st.floats(-3.14, 3.14))
def test_a_pose_crosses_unchanged(yaw):
    pose = Pose(1.5, -2.0, yaw)
    assert conversions.pose_of(conversions.pose_message(pose)) == pytest.approx(pose)


def test_a_left_turn_is_positive_about_z():
    assert conversions.pose_message(Pose(yaw=math.pi / 2)).orientation.z == pytest.approx(0.5**0.5)


def test_padded_rows_channel_order_and_byte_order_are_honoured():
    bgr = Image(height=2, width=1, encoding="bgr8", step=4, data=bytes([1, 2, 3, 0, 4, 5, 6, 0]))
    assert conversions.colour_of(bgr).tolist() == [[[3, 2, 1]], [[6, 5, 4]]]
    depth = Image(height=1, width=1, encoding="16UC1", is_bigendian=1, step=2, data=b"\x05\xdc")
    assert conversions.depth_of(depth)[0, 0] == pytest.approx(1.5)


def test_audio_at_another_rate_gives_its_last_second():
    tone = np.sin(2 * np.pi * 500 * np.arange(48_000) / 48_000).tolist()
    message = BinauralAudio(sample_rate=48_000, left=[0.0] * 9_000 + tone, right=[0.0] * 57_000)
    left, right = conversions.audio_of(message)
    assert np.abs(np.fft.rfft(left)).argmax() == 500 and not right.any()
    assert left[:1000].std() == pytest.approx(0.5**0.5, abs=0.02)


@pytest.mark.parametrize(
    ("convert", "message", "cause"),
    [
        (conversions.colour_of, Image(encoding="yuv422"), "the encoding is 'yuv422'"),
        (conversions.depth_of, Image(height=9, width=9, step=36, encoding="32FC1"), "0 bytes"),
        (conversions.audio_of, BinauralAudio(sample_rate=16_000, left=[0.0]), "both ears need"),
        (conversions.audio_of, BinauralAudio(), "sample rate is 0"),
        (lambda info: conversions.camera_of(info, 1, 0), CameraInfo(), "not calibrated"),
    ],
)
def test_a_malformed_message_is_explained(convert, message, cause):
    with pytest.raises(UserError, match=cause):
        convert(message)
