"""The agent's subscriptions, and the observation that their latest messages make."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rclpy.qos_overriding_options import QoSOverridingOptions
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from avlen_core.errors import UserError
from avlen_core.types import Camera, Frame, Observation
from avlen_ros import conversions
from avlen_ros.msg import BinauralAudio
from avlen_ros.topics import AUDIO, CAMERA_INFO, COLOUR, DEPTH, ODOMETRY

Value = TypeVar("Value")
_TYPES = {
    COLOUR: Image,
    DEPTH: Image,
    CAMERA_INFO: CameraInfo,
    AUDIO: BinauralAudio,
    ODOMETRY: Odometry,
}


class Sensors:
    def __init__(self, node: Node) -> None:
        self._latest: dict[str, Any] = {}
        self._since = 0
        # Best effort matches reliable and best-effort publishers alike.
        overridable = QoSOverridingOptions.with_default_policies()
        self._subscriptions = {
            topic: node.create_subscription(
                kind,
                topic,
                partial(self._latest.__setitem__, topic),
                qos_profile_sensor_data,
                qos_overriding_options=overridable,
            )
            for topic, kind in _TYPES.items()
        }

    def forget(self) -> None:
        """Drop what has arrived so far. The calibration is kept, as it may be sent only once."""
        for topic in set(self._latest) - {CAMERA_INFO}:
            del self._latest[topic]

    def ignore_before(self, stamp: Any) -> None:
        self._since = conversions.nanoseconds(stamp)

    def missing(self) -> list[str]:
        """Full names of the topics that have sent nothing recent enough."""
        return [
            subscription.topic_name
            for topic, subscription in self._subscriptions.items()
            if topic not in self._latest
            or (
                topic != CAMERA_INFO
                and conversions.nanoseconds(self._latest[topic].header.stamp) < self._since
            )
        ]

    @property
    def view(self) -> Image:
        return self._latest[COLOUR]

    @property
    def odometry_header(self) -> Header:
        return self._latest[ODOMETRY].header

    def camera(self, mount_height: float, pitch: float) -> Camera:
        return self._read(
            CAMERA_INFO, lambda info: conversions.camera_of(info, mount_height, pitch)
        )

    def observation(self) -> Observation:
        colour = self._read(COLOUR, conversions.colour_of)
        depth = self._read(DEPTH, conversions.depth_of)
        pose = self._read(ODOMETRY, lambda odometry: conversions.pose_of(odometry.pose.pose))
        return Observation(Frame(colour, depth), self._read(AUDIO, conversions.audio_of), pose)

    def _read(self, topic: str, convert: Callable[[Any], Value]) -> Value:
        try:
            return convert(self._latest[topic])
        except UserError as error:
            raise UserError(f"{self._subscriptions[topic].topic_name}: {error}") from None
