"""Which nodes to start, and their parameters: for `ros2 launch` and `avlen ros` alike."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

from avlen_core.choices import MAX_EPISODES, MAX_SEED, ORACLES, ROBOT_ORACLES, SPLITS
from avlen_core.errors import UserError, unknown_name
from avlen_core.files import check_writable
from avlen_core.seams import (
    DETECTOR_PICTURE_WIDTH,
    HEARING,
    ORACLE,
    PRETRAINED,
    SIGHT,
    TRIGGER_HELP,
    check_trigger,
    is_factory,
)
from avlen_core.world_options import MotionOptions, WorldOptions, check_sound, option
from avlen_ros import topics
from avlen_ros.console.address import DEFAULT_ADDRESS, console_address
from avlen_ros.share import share_folder

if TYPE_CHECKING:
    from avlen_core.robot.config import RobotConfig

Parameters = Mapping[str, Any]

_WATCHING_PACE = 0.4
# It is odd, so the pixels that the agent samples lie on the same rays as without.
_WATCHING_ZOOM = 5
_STEP_MARGIN_SECONDS = 10.0
_TRIGGER = f"{TRIGGER_HELP}. Empty for the default"
_CHECKPOINT = "A checkpoint's folder. Empty for the shipped weights"
_SIGHT = f"{SIGHT.description}. Empty for whichever suits the input"
_HEARING = f"{HEARING.description}. Empty for whichever suits the input"
_TAUGHT = "Sounds to learn: a folder with a folder of about five clips for each"
NOISE_FLOOR = "In dBFS. With 0 it is the episode's own"
SOUND_SECONDS = "How long the sound lasts. With 0 it is drawn"
_PARAMS_FILE = "A ROS parameter file, read after those of config/"
_LOG = "A file to append each question and answer to, with its path"
_CONSOLE = "HOST:PORT of the operator's page. Any host but loopback needs a token"
_KINDS = {bool: "true or false", int: "a whole number", float: "a number"}
_NAMESPACE = re.compile(r"/?([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", re.ASCII)


Options = TypeVar("Options", bound="LaunchOptions")


class LaunchOptions:
    """For a dataclass whose fields are launch arguments."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    trigger: str
    checkpoint: str
    params_file: str
    namespace: str
    oracle: str
    rviz: bool
    log: str
    console: str
    sight: str
    hearing: str
    taught: str

    def check_shared(self) -> None:
        check_trigger(self.trigger)
        for seam in (SIGHT, HEARING):
            seam.check(getattr(self, seam.kind) or seam.default)
        if not _NAMESPACE.fullmatch(self.namespace):
            raise UserError(f"{self.namespace!r} is no ROS namespace: use letters, digits and _")
        if self.params_file and not Path(_absolute(self.params_file)).is_file():
            raise UserError(f"{self.params_file}: no such parameter file")
        if self.checkpoint and not Path(_absolute(self.checkpoint), "config.json").is_file():
            raise UserError(f"{self.checkpoint} is not a checkpoint: it has no config.json")
        if self.taught and not Path(_absolute(self.taught)).is_dir():
            raise UserError(f"{self.taught}: no such folder of sounds to learn")
        if self.log:
            check_writable(Path(_absolute(self.log)))
        console_address(self.console)

    @classmethod
    def described(cls) -> Iterator[tuple[str, str, str]]:
        """Each option's name, default and description, as launch arguments have them."""
        for item in fields(cls):
            yield item.name, str(item.default).lower(), item.metadata["description"]

    @classmethod
    def from_text(cls: type[Options], values: Mapping[str, str]) -> Options:
        """From launch arguments. Names that are not options belong to other launch files."""
        parsed: dict[str, Any] = {}
        for item in fields(cls):
            text = values.get(item.name, str(item.default))
            kind: type = type(item.default)
            try:
                if kind is bool:
                    parsed[item.name] = {"true": True, "1": True, "false": False, "0": False}[
                        text.lower()
                    ]
                else:
                    parsed[item.name] = kind(text)
            except (KeyError, ValueError):
                raise UserError(f"{item.name} must be {_KINDS[kind]}, not {text!r}") from None
        return cls(**parsed)


@dataclass(frozen=True)
class SimOptions(WorldOptions, MotionOptions, LaunchOptions):
    oracle: str = option(
        "speaker", f"Who answers: {', '.join(ORACLES)}, or your own module:factory"
    )
    episodes: int = option(
        3, "How many to run: 3, or 0 with an operator. With 0, it waits for goals"
    )
    seed: int = option(0, "Each seed draws other unseen houses")
    split: str = option("heard", ", ".join(SPLITS))
    trigger: str = option("", _TRIGGER)
    budget: int = option(3, "Queries for each episode")
    checkpoint: str = option("", _CHECKPOINT)
    sounds: str = option("", "A folder of recordings to play, with a folder per category")
    video: str = option("", "An MP4 or GIF file to draw the episodes into")
    results: str = option("", "A JSON file to record the episodes in")
    params_file: str = option("", _PARAMS_FILE)
    rviz: bool = option(False, "Open RViz, and slow the robot to a pace that can be watched")
    namespace: str = option("", "For every node")
    bag: str = option("", "A new folder to record the robot's sensors in, as a rosbag2")
    log: str = option("", _LOG)
    console: str = option(DEFAULT_ADDRESS, _CONSOLE)
    sight: str = option("", _SIGHT)
    hearing: str = option("", _HEARING)
    taught: str = option("", _TAUGHT)
    noise_floor: float = option(0.0, NOISE_FLOOR)
    sound_seconds: int = option(0, SOUND_SECONDS)

    @classmethod
    def described(cls) -> Iterator[tuple[str, str, str]]:
        return ((a, "" if a == "episodes" else b, c) for a, b, c in super().described())

    @classmethod
    def from_text(cls, values: Mapping[str, str]) -> SimOptions:
        # An operator starts the searches.
        episodes = 0 if values.get("oracle") == "operator" else cls.episodes
        return super().from_text({**values, "episodes": values.get("episodes") or str(episodes)})

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_motion(self)
        self.check_shared()
        check_sound(self.noise_floor or None, self.sound_seconds or None)
        if self.oracle not in ORACLES and not is_factory(self.oracle):
            raise unknown_name("oracle", self.oracle, ORACLES)
        if self.split not in SPLITS:
            raise unknown_name("split", self.split, SPLITS)
        for name, most in (("episodes", MAX_EPISODES), ("seed", MAX_SEED), ("budget", 255)):
            if not 0 <= getattr(self, name) <= most:
                raise UserError(f"{name} must be from 0 to {most}, not {getattr(self, name)}")
        if not self.episodes and (self.video or self.results):
            raise UserError("a video or a file of results needs at least one episode")


@dataclass(frozen=True)
class RobotOptions(LaunchOptions):
    config: str = option("", "The robot's YAML file. Empty for a TurtleBot with a RealSense")
    oracle: str = option("external", f"Who answers: {', '.join(ROBOT_ORACLES)}")
    trigger: str = option("", _TRIGGER)
    checkpoint: str = option("", _CHECKPOINT)
    params_file: str = option("", _PARAMS_FILE)
    namespace: str = option("", "For every node")
    use_sim_time: bool = option(False, "Follow /clock, for a robot in Gazebo or the like")
    rviz: bool = option(False, "Open RViz")
    log: str = option("", _LOG)
    console: str = option(DEFAULT_ADDRESS, _CONSOLE)
    sight: str = option("", _SIGHT)
    hearing: str = option("", _HEARING)
    taught: str = option("", _TAUGHT)

    def __post_init__(self) -> None:
        self.check_shared()
        if self.oracle not in ROBOT_ORACLES:
            raise unknown_name("oracle for a robot", self.oracle, ROBOT_ORACLES)


class NodePlan(NamedTuple):
    package: str
    executable: str
    arguments: list[str]
    ends_run: bool
    """Whether everything stops when this node does. The agent can do without an oracle."""

    def verdict(self, status: int) -> tuple[bool, str]:
        """Whether the run ends as this node has, with `status`, and what to tell the user."""
        # A positive status is a node's own refusal to go on, which it has explained.
        ends = self.ends_run or status > 0
        cause = f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"
        if self.executable == "console":
            return True, f"the console {cause}. It holds the Stop button, so everything stops"
        if self.executable == "speaker" and not ends:
            return False, f"the speaker {cause}. The agent goes on, and gets no answers"
        return ends, f"{self.executable} {cause}" if status else ""


def sim_nodes(options: SimOptions) -> list[NodePlan]:
    files = ["agent.yaml", "sim.yaml"]
    if not options.built_in:
        files.append("slow_sim.yaml")
    if options.continuous:
        files.append("continuous.yaml")
    if options.oracle in ("operator", "voice", "external"):
        files.append("person.yaml")
    if options.oracle == "voice":
        files.append("voice_sim.yaml")
    node = partial(_node, options, files)
    world = {"split": options.split, "seed": options.seed, "sounds": _absolute(options.sounds)}
    chosen = options.with_full_paths().world_values().items()
    world |= {name: value for name, value in chosen if value != getattr(WorldOptions, name)}
    sound = {"noise_floor": float(options.noise_floor), "sound_seconds": options.sound_seconds}
    world |= {name: value for name, value in sound.items() if value}
    robot = None
    if options.continuous:
        from avlen_core.sim.driving.equipment import simulated_config

        robot = simulated_config(options).replace(rooms_file=_rooms_of_map(options))
        world |= {"motion": options.motion, "sound_lasts": options.sound_lasts}
        world |= {"config": _absolute(options.config), "pace": options.pace}
        world |= {"known_map": options.known_map, "planner": options.planner}
    checkpoint, asks = _absolute(options.checkpoint), options.oracle != "none"
    pace = {"time_scale": 1.0} if options.continuous else {"step_seconds": _WATCHING_PACE}
    watched = options.rviz or options.oracle == "operator"
    paced = watched or options.oracle == "voice"
    bridge = {**world, **(pace if paced else {}), "bag": _absolute(options.bag)}
    if options.sight == PRETRAINED[SIGHT.kind] or options.real_pictures and not options.sight:
        bridge["picture_width"] = DETECTOR_PICTURE_WIDTH
    elif watched and options.built_in and not options.continuous:
        bridge["zoom"] = _WATCHING_ZOOM
    bridge["driven"] = options.episodes > 0
    nodes = [node("sim_bridge", _stated(bridge)), *_agent_and_wheels(options, node, asks, robot)]
    if options.oracle in ORACLE.built_in or is_factory(options.oracle):
        oracle: dict[str, Any] = {"checkpoint": checkpoint, "oracle": options.oracle}
        oracle |= {"true_labels": True} if options.real_pictures else {}
        nodes.append(node("speaker", _stated(oracle))._replace(ends_run=False))
    if options.oracle == "voice":
        nodes.append(node("voice", {}))
    if options.episodes:
        outputs = {"video": _absolute(options.video), "results": _absolute(options.results)}
        run = {"episodes": options.episodes, "budget": options.budget if asks else 0}
        run |= {"wait_for_speech": True} if options.oracle == "voice" else {}
        nodes.append(node("episode_runner", _stated({**world, **run, **outputs})))
    return nodes + _windows(options, node, robot, sim_time=True)


def robot_nodes(options: RobotOptions) -> list[NodePlan]:
    from avlen_core.robot.config import AudioConfig, RobotConfig

    def node(executable: str, parameters: Parameters) -> NodePlan:
        clock = {"use_sim_time": options.use_sim_time}
        return _node(options, ["agent.yaml", "person.yaml"], executable, {**parameters, **clock})

    robot = RobotConfig.read(options.config)
    nodes = _agent_and_wheels(options, node, options.oracle != "none", robot)
    if robot.microphone:
        nodes.append(node("microphones", robot.values(AudioConfig)))
    if options.oracle == "voice":
        nodes.append(node("voice", robot.values(AudioConfig)))
    return nodes + _windows(options, node, robot, options.use_sim_time)


def in_namespace(options: LaunchOptions) -> list[str]:
    return ["--ros-args", "-r", f"__ns:=/{options.namespace.lstrip('/')}"]


def _rooms_of_map(options: SimOptions) -> str:
    """The config's rooms file, if the simulated building is the config's own map."""
    from avlen_core.robot.config import RobotConfig

    if not (options.config and options.map and options.known_map):
        return ""
    config = RobotConfig.read(options.config)
    is_own = Path(config.map_file).resolve() == Path(_absolute(options.map)).resolve()
    return config.rooms_file if is_own else ""


def _agent_and_wheels(
    options: LaunchOptions,
    node: Callable[[str, Parameters], NodePlan],
    asks: bool,
    robot: RobotConfig | None,
) -> list[NodePlan]:
    """Without a `robot` the agent alone, for a simulator that serves `Step` itself."""
    checkpoint = _absolute(options.checkpoint)
    agent = _stated({"checkpoint": checkpoint, "trigger": options.trigger, "ask": asks})
    agent |= _stated({"sight": options.sight, "hearing": options.hearing})
    agent |= _stated({"taught": _absolute(options.taught), "dialogue_log": _absolute(options.log)})
    agent |= {"dialogue": True} if options.oracle in ("operator", "voice") else {}
    if isinstance(options, SimOptions):
        pictures, sounds = options.real_pictures, options.real_sounds or bool(options.sounds)
    else:
        pictures, sounds = bool(robot and robot.colour_topic), True
    real = {"real_pictures": pictures, "real_sounds": sounds}
    agent |= {name: True for name in real if real[name]}
    if robot is None:
        return [node("agent", agent)]
    from avlen_core.robot.config import OF_THE_AGENT, CameraConfig, MotionConfig

    agent |= robot.values(*OF_THE_AGENT)
    agent |= {"sidesteps": True, "step_timeout": robot.move_timeout + _STEP_MARGIN_SECONDS}
    agent |= {"realtime": True}
    motion = robot.values(CameraConfig, MotionConfig)
    if isinstance(options, SimOptions):
        # These count real seconds, and a simulator pauses to load and when the computer is busy.
        motion |= dict.fromkeys(("odometry_timeout", "depth_timeout", "heartbeat_timeout"), 20.0)
    else:
        agent |= {"wait_for_oracle": False}
    return [node("agent", agent), node("motion", motion)]


def _windows(
    options: LaunchOptions,
    node: Callable[[str, Parameters], NodePlan],
    robot: RobotConfig | None,
    sim_time: bool,
) -> list[NodePlan]:
    """What people watch with."""
    nodes = []
    if options.oracle == "operator":
        names = ("colour_topic", "odometry_topic")
        sensors = {name: getattr(robot, name) for name in names if robot}
        sensors |= {"budget": options.budget} if isinstance(options, SimOptions) else {}
        nodes.append(
            node("console", {"address": options.console, **sensors})._replace(ends_run=False)
        )
    if options.rviz:
        arguments = ["-d", str(share_folder() / "config" / "avlen.rviz"), *in_namespace(options)]
        arguments += ["-p", f"use_sim_time:={json.dumps(sim_time)}"]
        names_here = {"/tf": topics.TF, "/tf_static": topics.STATIC_TF}
        if robot:
            # Drivers publish the raw picture beside the compressed one.
            cameras = {topics.COLOUR: robot.colour_topic, topics.DEPTH: robot.depth_topic}
            names_here |= {
                a: re.sub("/compressed(Depth)?$", "", b) for a, b in cameras.items() if b
            }
        arguments += [x for old, new in names_here.items() for x in ("-r", f"{old}:={new}")]
        nodes.append(NodePlan("rviz2", "rviz2", arguments, ends_run=False))
    return nodes


def _node(
    options: LaunchOptions, files: list[str], executable: str, parameters: Parameters
) -> NodePlan:
    arguments, paths = in_namespace(options), [share_folder() / "config" / name for name in files]
    if options.params_file:
        paths.append(Path(_absolute(options.params_file)))
    for path in paths:
        arguments += ["--params-file", str(path)]
    for name, value in parameters.items():
        # ROS reads values as YAML, in which JSON's quotes keep a folder called 007 a string.
        # A node's name before the parameter's would match only in the root namespace.
        arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return NodePlan("avlen_ros", executable, arguments, ends_run=True)


def _stated(parameters: Parameters) -> dict[str, Any]:
    """An option left empty leaves the parameter to the files."""
    return {name: value for name, value in parameters.items() if value != ""}


def _absolute(path: str) -> str:
    return path and str(Path(path).expanduser().absolute())
