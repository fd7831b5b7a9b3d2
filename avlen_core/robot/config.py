"""A robot's config. Each field is a key of its YAML file, and a ROS parameter of the same name."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    field_validator,
    model_validator,
)

from avlen_core.audio.arrays import Layout, read_array
from avlen_core.categories import UNKNOWN
from avlen_core.choices import PACES, PLANNERS, SPACINGS
from avlen_core.config import Between, Config, expecting, one_of, parse
from avlen_core.errors import UserError, unknown_name
from avlen_core.files import read_yaml
from avlen_core.robot.geometry import Mounting
from avlen_core.seams import DRIVER
from avlen_core.sound_names import KNOWN_NAMES, category_of_sound, sound_key
from avlen_core.types import Ears, Pose

FORMAT = 2
TEMPLATE = Path(__file__).with_name("robot.yaml")
_OF_FORMAT_1 = {"pace": "steps", "map_topic": ""}
"""What a file of format 1, or with no format, meant by leaving these keys out."""
_PATHS = ("taught", "map_file", "rooms_file", "things_file")
_LARGEST_FILE = 100_000
_TOPIC = r"/?[A-Za-z_][A-Za-z0-9_]*(/[A-Za-z_][A-Za-z0-9_]*)*"
_OUR_NODES = re.compile(r"(\*|/(agent|motion|microphones|avlen\w*))$")
_BLANK_IS_EMPTY = BeforeValidator(lambda value: "" if value is None else value)

Topic = Annotated[str, Field(pattern=f"^{_TOPIC}$"), expecting("a topic's name")]
OptionalTopic = Annotated[
    str, Field(pattern=f"^({_TOPIC})?$"), expecting("a topic's name"), _BLANK_IS_EMPTY
]
Seconds = Annotated[float, Between(0.05, 3600)]
SecondsOrOff = Annotated[float, Between(0, 3600)]
Radians = Annotated[float, Between(-math.tau, math.tau)]
Offset = Annotated[float, Between(-2, 2)]
Channel = Annotated[int, Between(0, 63)]


class ConfigGroup(Config):
    """The keys that some node declares. A field's docstring is its parameter's description."""

    model_config = ConfigDict(use_attribute_docstrings=True)


class CameraConfig(ConfigGroup):
    colour_topic: OptionalTopic = "camera/color/image_raw"
    """Empty to do without colour."""
    depth_topic: Topic = "camera/depth/image_raw"
    """Aligned with the colour."""
    camera_info_topic: Topic = "camera/color/camera_info"
    """Describes the depth image."""
    odometry_topic: Topic = "odom"
    """nav_msgs/Odometry."""
    use_tf: StrictBool = False
    """Take the camera's and the scanner's mounting from TF."""
    camera_height: Annotated[float, Between(0.02, 3)] = 1.25
    """Metres above the floor."""
    camera_pitch: Annotated[float, Between(-1, 1)] = 0.0
    """Radians, positive when it looks down."""
    camera_forward: Offset = 0.0
    """Metres ahead of the robot's centre."""
    camera_left: Offset = 0.0
    """Metres to the left of the robot's centre."""
    camera_yaw: Radians = 0.0
    """Radians, positive to the left."""
    camera_roll: Radians = 0.0
    """Radians about its own axis: 3.14 is upside down."""
    max_stamp_error: SecondsOrOff = 0.0
    """Seconds that a stamp may be off the clock, or 0 for any."""

    @property
    def mounting(self) -> Mounting:
        offset = Pose(self.camera_forward, self.camera_left, self.camera_yaw)
        return Mounting(self.camera_height, self.camera_pitch, offset, self.camera_roll)


class AudioConfig(ConfigGroup):
    audio_topic: Topic = "audio"
    """BinauralAudio, ArrayAudio, or either audio_common's audio."""
    audio_info_topic: Topic = "audio_info"
    """Only for ros-drivers' audio_common."""
    topic_per_channel: StrictBool = False
    """Read audio_topic/channel<N>, as ReSpeaker's driver publishes them."""
    microphone: Annotated[str, _BLANK_IS_EMPTY] = ""
    """The sound card to capture from. Empty if a driver publishes."""
    left_channel: Channel = 0
    """Counted from 0."""
    right_channel: Channel = 1
    """Counted from 0."""
    microphone_spacing: Annotated[float, Between(0, SPACINGS[1])] = 0.0
    """Metres between two bare microphones, or 0 for a head."""
    microphone_array: Annotated[str, _BLANK_IS_EMPTY] = ""
    """An array's name, or "X,Y; X,Y; …" in metres. Empty for the pair above."""
    array_channels: Annotated[
        str,
        Field(pattern=r"^\s*([1-5]?[0-9](\s*,\s*[1-5]?[0-9])*)?\s*$"),
        expecting("a list of channels from 0 to 59"),
        _BLANK_IS_EMPTY,
    ] = ""
    """Each microphone's channel, with commas between. Empty for the array's own, or 0, 1, …"""
    array_yaw: Radians = 0.0
    """Radians by which the array is turned to the left."""
    audio_gain_db: Annotated[float, Between(-60, 60)] = 0.0
    """Added to the sound's level."""
    track_noise: StrictBool = False
    """Hear only what stands out from the room's noise."""
    quiet_db: Annotated[float, Between(-140, 0)] = -70.0
    """dBFS under which steady noise is no source."""

    @field_validator("microphone", mode="before")
    @classmethod
    def _card_by_number(cls, value: Any) -> Any:
        return str(value) if type(value) is int else value

    @field_validator("microphone_array", "array_channels", mode="before")
    @classmethod
    def _list_as_text(cls, value: Any) -> Any:
        """A ROS parameter cannot be a list of lists, nor an empty list."""
        if not isinstance(value, list):
            return value
        if all(type(item) is int for item in value):
            return ", ".join(map(str, value))
        return "; ".join(str(item).replace("'", "") for item in value)

    @model_validator(mode="after")
    def _check_channels(self) -> AudioConfig:
        if self.left_channel == self.right_channel:
            raise UserError("left_channel and right_channel must differ: a direction takes two")
        if not self.microphone_array and (self.array_channels or self.array_yaw):
            raise UserError("array_channels and array_yaw need a microphone_array")
        if self.topic_per_channel and self.microphone:
            raise UserError('topic_per_channel is for a driver: set microphone to ""')
        try:
            self.layout()
        except UserError as error:
            raise UserError(f"microphone_array: {error}") from None
        return self

    def layout(self) -> Layout:
        if self.microphone_array:
            channels = [int(x) for x in self.array_channels.replace(",", " ").split()]
            return read_array(self.microphone_array, channels, self.array_yaw)
        pair = self.left_channel, self.right_channel
        return Layout(Ears(self.microphone_spacing or None), pair, max(pair) + 1)


class MotionConfig(ConfigGroup):
    drive: Annotated[str, AfterValidator(DRIVER.check)] = DRIVER.default
    """What moves the base: cmd_vel, nav2, navigate_to_pose, or your own module:factory."""
    cmd_vel_topic: Topic = "cmd_vel"
    """Velocity commands."""
    cmd_vel_type: Annotated[str, one_of(("auto", "Twist", "TwistStamped"))] = "auto"
    """`auto` is what the base subscribes to."""
    scan_topic: OptionalTopic = ""
    """sensor_msgs/LaserScan. Empty if there is no scanner."""
    robot_radius: Annotated[float, Between(0.03, 0.45)] = 0.18
    """Metres, about the point it turns on."""
    robot_height: Annotated[float, Between(0.1, 2)] = 1.35
    """Metres: it drives under what is higher."""
    max_speed: Annotated[float, Between(0.05, 1)] = 0.22
    """m/s"""
    max_acceleration: Annotated[float, Between(0.1, 5)] = 0.5
    """m/s²"""
    max_turn_rate: Annotated[float, Between(0.2, 3)] = 1.2
    """rad/s"""
    max_turn_acceleration: Annotated[float, Between(0.3, 20)] = 2.0
    """rad/s²"""
    move_timeout: Seconds = 25.0
    """Seconds for one move."""
    odometry_timeout: Seconds = 0.5
    """Seconds without new odometry."""
    stall_timeout: Seconds = 1.0
    """Seconds of driving with no change of pose."""
    depth_timeout: Seconds = 1.0
    """Seconds without new depth, or a new scan."""
    heartbeat_timeout: SecondsOrOff = 1.0
    """Seconds without the agent's heartbeat, or 0 to need none."""


class PaceConfig(ConfigGroup):
    pace: Annotated[str, one_of(PACES)] = "steps"
    """`smooth` listens, looks and decides while it drives. `steps` stops after each move."""
    motor_db: Annotated[float, Between(-140, 0)] = -55.0
    """dBFS of its own noise at full speed. It halts to listen for a sound that this would drown."""
    planner: Annotated[str, one_of(PLANNERS)] = "recovery"
    """`recovery` takes over when πg is stuck or lost, and `explore` also when the sound ends."""


class BuildingConfig(ConfigGroup):
    map_topic: OptionalTopic = ""
    """nav_msgs/OccupancyGrid of the building. Empty for none."""
    map_file: Annotated[str, _BLANK_IS_EMPTY] = ""
    """A Nav2 map's YAML file, in place of that topic."""
    map_frame: Annotated[str, Field(min_length=1), expecting("a frame's name")] = "map"
    """The frame of that file."""
    rooms_file: Annotated[str, _BLANK_IS_EMPTY] = ""
    """The YAML file that names the map's rooms. The console writes it."""
    things_file: Annotated[str, _BLANK_IS_EMPTY] = ""
    """Where to keep the things that it has seen on that map, across restarts."""


class GuardConfig(ConfigGroup):
    guard: Annotated[str, _BLANK_IS_EMPTY] = ""
    """Categories or sounds, with commas between, that start a search."""
    guard_confidence: Annotated[float, Between(0, 1)] = 0.6
    """How sure of the sound it must be."""
    guard_returns: StrictBool = False
    """After such a search, drive back to where it waited."""

    @field_validator("guard", mode="before")
    @classmethod
    def _joined(cls, value: Any) -> Any:
        return ", ".join(map(str, value)) if isinstance(value, list) else value

    def guard_names(self) -> list[str]:
        return [sound_key(name) for name in self.guard.split(",") if name.strip()]

    def guarded(self) -> set[str]:
        """The categories of those names."""
        return {category_of_sound(name) or UNKNOWN for name in self.guard_names()}


OF_THE_AGENT = CameraConfig, AudioConfig, PaceConfig, BuildingConfig, GuardConfig
"""The groups that the agent node declares."""


class RobotConfig(CameraConfig, AudioConfig, MotionConfig, PaceConfig, BuildingConfig, GuardConfig):
    taught: Annotated[str, _BLANK_IS_EMPTY] = ""
    """Sounds to learn: a folder with a folder of about five clips for each."""

    @model_validator(mode="after")
    def _check_guard(self) -> RobotConfig:
        if own := [name for name in self.guard_names() if not category_of_sound(name)]:
            folder = Path(self.taught).expanduser()
            if self.taught and not folder.is_dir():
                raise UserError(f"{folder}: no such folder of sounds")
            taught = [sound_key(x.name) for x in folder.iterdir()] if self.taught else []
            if wrong := [name for name in own if name not in taught]:
                raise unknown_name("category or sound", wrong[0], [*KNOWN_NAMES, *taught])
        return self

    @classmethod
    def read(cls, path: Path | str = "", taught: Path | str | None = None) -> RobotConfig:
        """The template, with what the file at `path` changes. `taught` overrides the file's."""
        values: dict[str, Any] = {}
        for file in [TEMPLATE, Path(path).expanduser()] if path else [TEMPLATE]:
            keys = _keys_of(file)
            values |= (_OF_FORMAT_1 if keys.pop("format", 1) == 1 else {}) | keys
            for key in _PATHS:
                if values[key] and isinstance(values[key], str):
                    values[key] = str(file.absolute().parent / Path(values[key]).expanduser())
            if taught:
                values["taught"] = str(Path(taught).expanduser().absolute())
            try:
                config = parse(cls, values)
            except UserError as error:
                raise UserError(f"{file}: {error}") from None
        return config

    def values(self, *groups: type[ConfigGroup]) -> dict[str, Any]:
        return {name: getattr(self, name) for group in groups for name in group.model_fields}


def _keys_of(file: Path) -> dict[str, Any]:
    """Those at the top level. In a ROS parameter file, those of every node that reads a config."""
    values = read_yaml(file, "robot's config", _LARGEST_FILE, FORMAT)
    if not (sections := list(_parameter_sections(values, ""))):
        return values
    keys = {key: x for key, x in values.items() if not isinstance(x, dict)}
    ours = [(name, section) for name, section in sections if _OUR_NODES.search(name)]
    if not ours:
        raise UserError(f"{file} has parameters for {sections[0][0]}: put them under /** instead")
    # As in ROS, a node's own section overrides a wildcard's.
    named: dict[str, Any] = {}
    for name, section in ours:
        for key, value in section.items():
            if not name.endswith("*") and named.setdefault(key, value) != value:
                raise UserError(f"{file} gives {key} two values, and the nodes share one")
            keys[key] = value
    keys |= named
    if keys.pop("use_sim_time", False):
        raise UserError(f"{file}: use_sim_time is not of the robot, so pass it as an argument")
    return keys


def _parameter_sections(values: dict[str, Any], name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for key, value in values.items():
        if key == "ros__parameters" and isinstance(value, dict):
            yield name or "*", value
        elif isinstance(value, dict):
            yield from _parameter_sections(value, f"{name}/{str(key).strip('/')}")
