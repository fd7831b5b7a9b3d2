"""Which nodes a simulation needs, and their parameters: for `ros2 launch` and `avlen ros` alike."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

from avlen_core.choices import MAX_EPISODES, MAX_SEED, ORACLES, SPLITS, TRIGGER_NAMES
from avlen_core.errors import UserError, unknown_name
from avlen_core.world_options import WorldOptions, option
from avlen_ros.share import share_folder

_WATCHING_PACE = 0.4
_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_NAMESPACE = re.compile(r"/?([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", re.ASCII)


@dataclass(frozen=True)
class SimOptions(WorldOptions):
    oracle: str = option("speaker", f"Who answers: {', '.join(ORACLES)}")
    episodes: int = option(3, "How many to run. With 0, the agent waits for your goals")
    seed: int = option(0, "Each seed draws other unseen houses")
    split: str = option("heard", ", ".join(SPLITS))
    trigger: str = option("", f"When to ask: {', '.join(TRIGGER_NAMES)}. Empty for the default")
    budget: int = option(3, "Queries for each episode")
    checkpoint: str = option("", "A checkpoint's folder. Empty for the shipped weights")
    sounds: str = option("", "A folder of recordings to play, with a folder per category")
    video: str = option("", "An MP4 or GIF file to draw the episodes into")
    results: str = option("", "A JSON file to record the episodes in")
    params_file: str = option("", "A ROS parameter file, read after those of config/")
    rviz: bool = option(False, "Open RViz, and slow the robot to a pace that can be watched")
    namespace: str = option("", "For every node")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, known in (("oracle", ORACLES), ("split", SPLITS), ("trigger", TRIGGER_NAMES)):
            if (value := getattr(self, name)) not in known and (value or name != "trigger"):
                raise unknown_name(name, value, known)
        for name, most in (("episodes", MAX_EPISODES), ("seed", MAX_SEED), ("budget", 255)):
            if not 0 <= getattr(self, name) <= most:
                raise UserError(f"{name} must be from 0 to {most}, not {getattr(self, name)}")
        if not _NAMESPACE.fullmatch(self.namespace):
            raise UserError(f"{self.namespace!r} is no ROS namespace: use letters, digits and _")
        if self.params_file and not Path(_absolute(self.params_file)).is_file():
            raise UserError(f"{self.params_file}: no such parameter file")
        if self.checkpoint and not Path(_absolute(self.checkpoint), "config.json").is_file():
            raise UserError(f"{self.checkpoint} is not a checkpoint: it has no config.json")
        if not self.episodes and (self.video or self.results):
            raise UserError("a video or a file of results needs at least one episode")

    @classmethod
    def described(cls) -> Iterator[tuple[str, str, str]]:
        """Each option's name, default and description, as launch arguments have them."""
        for item in fields(cls):
            yield item.name, str(item.default).lower(), item.metadata["description"]

    @classmethod
    def from_text(cls, values: Mapping[str, str]) -> SimOptions:
        """From launch arguments. Names that are not options belong to other launch files."""
        parsed: dict[str, Any] = {}
        for item in fields(cls):
            text = values.get(item.name, str(item.default))
            try:
                if isinstance(item.default, bool):
                    parsed[item.name] = {"true": True, "1": True, "false": False, "0": False}[
                        text.lower()
                    ]
                else:
                    parsed[item.name] = int(text) if isinstance(item.default, int) else text
            except (KeyError, ValueError):
                kind = "true or false" if isinstance(item.default, bool) else "a whole number"
                raise UserError(f"{item.name} must be {kind}, not {text!r}") from None
        return cls(**parsed)


class NodePlan(NamedTuple):
    package: str
    executable: str
    arguments: list[str]
    ends_run: bool
    """Whether everything stops when this node does. The agent can do without an oracle."""


def sim_nodes(options: SimOptions) -> list[NodePlan]:
    config = share_folder() / "config"
    files = [config / "agent.yaml", config / "sim.yaml"]
    files += [config / "slow_sim.yaml"] * (not options.built_in)
    files += [config / "person.yaml"] * (options.oracle == "external")
    files += [Path(_absolute(options.params_file))] * bool(options.params_file)
    ros_arguments = ["--ros-args", "-r", f"__ns:=/{options.namespace.lstrip('/')}"]

    def node(executable: str, ends_run: bool = True, **parameters: object) -> NodePlan:
        arguments = [*ros_arguments]
        for file in files:
            arguments += ["--params-file", str(file)]
        for name, value in parameters.items():
            # ROS reads values as YAML, in which JSON's quotes keep a folder called 007 a string.
            # A node's name before the parameter's would match only in the root namespace.
            if value != "":
                arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        return NodePlan("avlen_ros", executable, arguments, ends_run)

    world = {"split": options.split, "seed": options.seed, "sounds": _absolute(options.sounds)}
    chosen = options.with_full_paths().world_values().items()
    world |= {name: value for name, value in chosen if value != getattr(WorldOptions, name)}
    checkpoint, asks = _absolute(options.checkpoint), options.oracle != "none"
    pace: dict[str, Any] = {"step_seconds": _WATCHING_PACE} if options.rviz else {}
    nodes = [
        node("sim_bridge", True, **world, **pace),
        node("agent", checkpoint=checkpoint, trigger=options.trigger, ask=asks),
    ]
    if options.oracle == "speaker":
        nodes.append(node("speaker", ends_run=False, checkpoint=checkpoint))
    if options.episodes:
        outputs = {"video": _absolute(options.video), "results": _absolute(options.results)}
        run = {"episodes": options.episodes, "budget": options.budget * asks}
        nodes.append(node("episode_runner", True, **world, **run, **outputs))
    if options.rviz:
        arguments = ["-d", str(config / "avlen.rviz"), *ros_arguments, "-p", "use_sim_time:=true"]
        arguments += ["-r", "/tf:=tf", "-r", "/tf_static:=tf_static"]
        nodes.append(NodePlan("rviz2", "rviz2", arguments, ends_run=False))
    return nodes


def local_discovery(environment: Mapping[str, str]) -> dict[str, str]:
    """Variables that keep DDS on this machine, unless the user has chosen a range."""
    humble = environment.get("ROS_DISTRO") == "humble"
    name, value = ("ROS_LOCALHOST_ONLY", "1") if humble else (_RANGE, "LOCALHOST")
    # Sourcing ROS sets its default, so that value does not count as a choice.
    chosen = environment.get(name, "") not in ("", "0", "SUBNET")
    return {} if chosen or environment.get("AVLEN_KEEP_DISCOVERY") == "1" else {name: value}


def _absolute(path: str) -> str:
    return path and str(Path(path).expanduser().absolute())
