"""Between the core's plain types and ROS messages."""

from __future__ import annotations

import math
from array import array
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Quaternion
from geometry_msgs.msg import Pose as PoseMessage
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from avlen_core.audio.resampling import resample
from avlen_core.errors import UserError
from avlen_core.types import SAMPLE_RATE, Array, Camera, Pose
from avlen_ros import msg

if TYPE_CHECKING:
    from avlen_core.agent import Belief

# By encoding: the channels in a pixel, and which of them are red, green and blue.
_COLOURS = {
    "rgb8": (3, [0, 1, 2]),
    "bgr8": (3, [2, 1, 0]),
    "rgba8": (4, [0, 1, 2]),
    "bgra8": (4, [2, 1, 0]),
    "mono8": (1, [0, 0, 0]),
}
# By encoding: the type of a pixel, and its unit in metres (REP 118).
_DEPTHS = {"32FC1": ("f4", 1.0), "16UC1": ("u2", 0.001), "mono16": ("u2", 0.001)}
_SAMPLE_RATES = (8_000, 192_000)


def nanoseconds(stamp: Time) -> int:
    return int(stamp.sec * 10**9 + stamp.nanosec)


def image_message(pixels: Array, header: Header) -> Image:
    """From (H, W, 3) uint8 colour, or (H, W) depth in metres."""
    is_colour = pixels.ndim == 3
    pixels = pixels.astype("u1" if is_colour else "<f4")
    return Image(
        header=header,
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding="rgb8" if is_colour else "32FC1",
        step=pixels[0].nbytes,
        data=array("B", pixels.tobytes()),
    )


def colour_of(image: Image) -> Array:
    """(H, W, 3) uint8 RGB."""
    if image.encoding not in _COLOURS:
        raise UserError(f"the encoding is {image.encoding!r}, not one of {', '.join(_COLOURS)}")
    channels, order = _COLOURS[image.encoding]
    return _pixels(image, "u1", channels)[..., order]


def depth_of(image: Image) -> Array:
    """(H, W) float32 metres."""
    if image.encoding not in _DEPTHS:
        raise UserError(f"the encoding is {image.encoding!r}, not one of {', '.join(_DEPTHS)}")
    kind, unit = _DEPTHS[image.encoding]
    return _pixels(image, kind, 1)[..., 0].astype("f4") * np.float32(unit)


def _pixels(image: Image, kind: str, channels: int) -> Array:
    dtype = np.dtype((">" if image.is_bigendian else "<") + kind)
    pixel = channels * dtype.itemsize
    if not 0 < image.width * pixel <= image.step or not 0 < image.height * image.step <= len(
        image.data
    ):
        raise UserError(
            f"{len(image.data)} bytes in rows of {image.step} do not make "
            f"a {image.width}x{image.height} {image.encoding} image"
        )
    shape, strides = (image.height, image.width, channels), (image.step, pixel, dtype.itemsize)
    return np.ndarray(shape, dtype, image.data, strides=strides)


def camera_info_message(camera: Camera, header: Header) -> CameraInfo:
    k = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]], float)
    return CameraInfo(
        header=header,
        height=camera.height,
        width=camera.width,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=k.ravel(),
        r=np.eye(3).ravel(),
        p=np.pad(k, [(0, 0), (0, 1)]).ravel(),
    )


def camera_of(info: CameraInfo, mount_height: float, pitch: float) -> Camera:
    fx, _, cx, _, fy, cy = map(float, info.k[:6])
    if not (fx > 0 and fy > 0 and info.width and info.height and np.isfinite(info.k).all()):
        raise UserError("the camera is not calibrated: it has no focal length or no size")
    return Camera(info.width, info.height, fx, fy, cx, cy, mount_height, pitch)


def audio_message(audio: Array, header: Header) -> msg.BinauralAudio:
    left, right = (array("f", ear.astype("f4").tobytes()) for ear in audio)
    return msg.BinauralAudio(header=header, sample_rate=SAMPLE_RATE, left=left, right=right)


def audio_of(message: msg.BinauralAudio) -> Array:
    """(2, 16000) the last second."""
    rate, (slowest, fastest) = message.sample_rate, _SAMPLE_RATES
    if not slowest <= rate <= fastest:
        raise UserError(f"the sample rate is {rate} Hz, not {slowest} to {fastest}")
    if not rate <= len(message.left) == len(message.right):
        counts = f"{len(message.left)} and {len(message.right)}"
        raise UserError(f"both ears need the same second or more ({rate} samples), not {counts}")
    audio = np.stack([np.frombuffer(ear, "f4")[-rate:] for ear in (message.left, message.right)])
    if not np.isfinite(audio).all():
        raise UserError("some samples are NaN or infinite")
    return resample(audio, rate)


def quaternion_message(rotation: Rotation) -> Quaternion:
    x, y, z, w = map(float, rotation.as_quat())
    return Quaternion(x=x, y=y, z=z, w=w)


def pose_message(pose: Pose) -> PoseMessage:
    turn = Quaternion(z=math.sin(pose.yaw / 2), w=math.cos(pose.yaw / 2))
    return PoseMessage(position=point_message(pose[:2]), orientation=turn)


def pose_of(message: PoseMessage) -> Pose:
    q = message.orientation
    yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w**2 + q.x**2 - q.y**2 - q.z**2)
    pose = Pose(message.position.x, message.position.y, yaw)
    if not all(map(math.isfinite, pose)):
        raise UserError("the pose is NaN or infinite")
    return pose


def point_message(point: Sequence[float] | Array) -> Point:
    return Point(**dict(zip("xyz", map(float, point), strict=False)))


def belief_message(belief: Belief, header: Header) -> msg.Belief:
    return msg.Belief(
        header=header,
        position=point_message(belief.position),
        places=[point_message(place) for place in belief.places],
        chances=belief.chances.tolist(),
        category=belief.category,
        category_chance=belief.category_chance,
    )
