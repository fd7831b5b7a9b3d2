"""A robot's settings. Each is a key of its YAML file, and a ROS parameter of the same name."""

from __future__ import annotations

import math
import re
from dataclasses import Field, dataclass, field, fields
from pathlib import Path
from typing import Any

from avlen_core.categories import category_of
from avlen_core.choices import SPACINGS
from avlen_core.errors import UserError, unknown_name
from avlen_core.files import read_yaml
from avlen_core.robot.geometry import Mounting
from avlen_core.types import Pose

FORMAT = 1
TEMPLATE = Path(__file__).with_name("robot.yaml")
_LARGEST_FILE = 100_000
_TOPIC = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)
_SECONDS = (0.05, 3600.0)
_TURN = (-2 * math.pi, 2 * math.pi)


def _setting(default: Any, description: str, within: tuple[Any, ...] | None = None) -> Any:
    """`within` is the two ends of a number's range, or the choices of a text."""
    return field(default=default, metadata={"description": description, "within": within})


@dataclass(frozen=True)
class ConfigGroup:
    def __post_init__(self) -> None:
        for item in fields(self):
            object.__setattr__(self, item.name, _checked(item, getattr(self, item.name)))


@dataclass(frozen=True)
class CameraConfig(ConfigGroup):
    colour_topic: str = _setting("camera/color/image_raw", "Empty to do without colour")
    depth_topic: str = _setting("camera/depth/image_raw", "Aligned with the colour")
    camera_info_topic: str = _setting("camera/color/camera_info", "Describes the depth image")
    odometry_topic: str = _setting("odom", "nav_msgs/Odometry")
    use_tf: bool = _setting(False, "Take the camera's and the scanner's mounting from TF")
    camera_height: float = _setting(1.25, "Metres above the floor", (0.02, 3.0))
    camera_pitch: float = _setting(0.0, "Radians, positive when it looks down", (-1.0, 1.0))
    camera_forward: float = _setting(0.0, "Metres ahead of the robot's centre", (-2.0, 2.0))
    camera_left: float = _setting(0.0, "Metres to the left of the robot's centre", (-2.0, 2.0))
    camera_yaw: float = _setting(0.0, "Radians, positive to the left", _TURN)
    camera_roll: float = _setting(0.0, "Radians about its own axis: 3.14 is upside down", _TURN)
    max_stamp_error: float = _setting(
        0.0, "Seconds that a stamp may be off the clock, or 0 for any", (0.0, 3600.0)
    )

    @property
    def mounting(self) -> Mounting:
        offset = Pose(self.camera_forward, self.camera_left, self.camera_yaw)
        return Mounting(self.camera_height, self.camera_pitch, offset, self.camera_roll)


@dataclass(frozen=True)
class AudioConfig(ConfigGroup):
    audio_topic: str = _setting("audio", "BinauralAudio, or either audio_common's audio")
    audio_info_topic: str = _setting("audio_info", "Only for ros-drivers' audio_common")
    microphone: str = _setting("", "The sound card to capture from. Empty if a driver publishes")
    left_channel: int = _setting(0, "Counted from 0", (0, 63))
    right_channel: int = _setting(1, "Counted from 0", (0, 63))
    microphone_spacing: float = _setting(
        0.0, "Metres between two bare microphones, or 0 for a head", (0.0, SPACINGS[1])
    )
    audio_gain_db: float = _setting(0.0, "Added to the sound's level", (-60.0, 60.0))
    track_noise: bool = _setting(False, "Hear only what stands out from the room's noise")
    quiet_db: float = _setting(-70.0, "dBFS under which steady noise is no source", (-140.0, 0.0))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.left_channel == self.right_channel:
            raise UserError("left_channel and right_channel must differ: a direction takes two")


@dataclass(frozen=True)
class MotionConfig(ConfigGroup):
    drive: str = _setting("cmd_vel", "What moves the base", ("cmd_vel", "nav2"))
    cmd_vel_topic: str = _setting("cmd_vel", "Velocity commands")
    cmd_vel_type: str = _setting(
        "auto", "`auto` is what the base subscribes to", ("auto", "Twist", "TwistStamped")
    )
    scan_topic: str = _setting("", "sensor_msgs/LaserScan. Empty if there is no scanner")
    robot_radius: float = _setting(0.18, "Metres, about the point it turns on", (0.03, 0.45))
    robot_height: float = _setting(1.35, "Metres: it drives under what is higher", (0.1, 2.0))
    max_speed: float = _setting(0.22, "m/s", (0.05, 1.0))
    max_acceleration: float = _setting(0.5, "m/s²", (0.1, 5.0))
    max_turn_rate: float = _setting(1.2, "rad/s", (0.2, 3.0))
    max_turn_acceleration: float = _setting(2.0, "rad/s²", (0.3, 20.0))
    move_timeout: float = _setting(25.0, "Seconds for one move", _SECONDS)
    odometry_timeout: float = _setting(0.5, "Seconds without new odometry", _SECONDS)
    stall_timeout: float = _setting(1.0, "Seconds of driving with no change of pose", _SECONDS)
    depth_timeout: float = _setting(1.0, "Seconds without new depth, or a new scan", _SECONDS)
    heartbeat_timeout: float = _setting(
        1.0, "Seconds without the agent's heartbeat, or 0 to need none", (0.0, 3600.0)
    )


@dataclass(frozen=True)
class GuardConfig(ConfigGroup):
    guard: str = _setting("", "Categories, with commas between, whose sound starts a search")
    guard_confidence: float = _setting(0.6, "How sure of the category it must be", (0.0, 1.0))

    def __post_init__(self) -> None:
        super().__post_init__()
        self.guarded()

    def guarded(self) -> set[str]:
        return {category_of(name) for name in self.guard.split(",") if name.strip()}


@dataclass(frozen=True)
class RobotConfig(CameraConfig, AudioConfig, MotionConfig, GuardConfig):
    @classmethod
    def read(cls, path: Path | str = "") -> RobotConfig:
        """The template, with what the file at `path` changes."""
        values: dict[str, Any] = {}
        for file in (TEMPLATE, *[Path(path).expanduser()] * bool(path)):
            given = read_yaml(file, "robot's config", _LARGEST_FILE, FORMAT)
            given.pop("format", None)
            try:
                known = [item.name for item in fields(cls)]
                if unknown := [key for key in given if key not in known]:
                    raise unknown_name("key", str(unknown[0]), known)
                config = cls(**(values := values | given))
            except UserError as error:
                raise UserError(f"{file}: {error}") from None
        return config

    def values(self, *groups: type[ConfigGroup]) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for group in groups for item in fields(group)}


def _checked(item: Field[Any], value: Any) -> Any:
    name, kind, within = item.name, type(item.default), item.metadata["within"]
    if kind is str:
        return _checked_text(item, value)
    if kind is float and type(value) in (int, str):
        try:
            # YAML takes 1e-2 for text.
            value = float(value)
        except (ValueError, OverflowError):
            raise UserError(f"{name} must be a number, not {value!r}") from None
    if type(value) is not kind:
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
        raise UserError(f"{name} must be {wanted}, not {value!r}")
    if within and not within[0] <= value <= within[1]:
        raise UserError(f"{name} must be from {within[0]:g} to {within[1]:g}, not {value}")
    return value


def _checked_text(item: Field[Any], value: Any) -> str:
    name, choices = item.name, item.metadata["within"]
    if name == "guard" and isinstance(value, list) and all(isinstance(x, str) for x in value):
        value = ", ".join(value)
    if value is None or name == "microphone" and type(value) is int:
        value = "" if value is None else str(value)
    if not isinstance(value, str):
        raise UserError(f"{name} must be text, not {value!r}")
    if choices and value not in choices:
        raise unknown_name(name, value, choices)
    left_out = not value and name in ("colour_topic", "scan_topic")
    if name.endswith("_topic") and not left_out and not _TOPIC.fullmatch(value):
        raise UserError(f"{name} must be a topic's name, not {value!r}")
    return value
