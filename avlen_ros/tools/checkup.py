"""`avlen ros check`: what a robot publishes and takes, against its config. It moves nothing."""

from __future__ import annotations

import sys
import time
from typing import NamedTuple

from rclpy.node import Node

from avlen_core.agent.senses import SenseChoice
from avlen_core.audio.noise_floor import level_db
from avlen_core.audio.resampling import resample
from avlen_core.audio.wiring import likely_wiring_fault
from avlen_core.errors import UserError
from avlen_core.robot.capture import Capture
from avlen_core.robot.clap import clap_leads, judge_array, judge_claps
from avlen_core.robot.config import RobotConfig
from avlen_core.robot.controller import Controller
from avlen_core.robot.obstacle_monitor import ObstacleMonitor
from avlen_core.robot.plausibility import nearest_floor
from avlen_core.robot.streams import AUDIO, CAMERA_INFO, DEPTH, ODOMETRY, SCAN, TYPES, likely_topics
from avlen_core.robot.topic_advice import advice_for, split_audio_topic
from avlen_core.seams import DRIVER, HEARING, SIGHT
from avlen_core.terminal import printable
from avlen_core.types import Array
from avlen_ros import topics
from avlen_ros.drivers import Driver, DriverContext
from avlen_ros.drivers.cmd_vel import command_type
from avlen_ros.running import Loop, run
from avlen_ros.sensors import AGENT_ROLES, Sensors

_RATE_OVER_SECONDS = 1.5
_CLAPS, _CLAP_SECONDS, _BETWEEN_CLAPS = 3, 15.0, 1.05
_FLOOR_WITHIN = 1.0
_SLOWEST_HZ = {ODOMETRY: 8.0, DEPTH: 2.0, SCAN: 2.0}


class Finding(NamedTuple):
    name: str
    ok: bool
    text: str
    topic: str | None = None
    rate_hz: float | None = None
    warning: bool = False
    """For what the robot runs without, though worse."""


class Checkup(Node):
    def __init__(self, loop: Loop, config: RobotConfig) -> None:
        super().__init__("checkup")
        self.loop, self._config = loop, config
        roles = [role for role in (*AGENT_ROLES, SCAN) if role != AUDIO or not config.microphone]
        self._sensors = Sensors(self, config, roles)
        self._capture: Capture | None = None
        self._failures: dict[str, str] = {}
        self._driver: Driver | None = None
        try:
            if config.microphone:
                self._capture = Capture(config)
                loop.cleanup.callback(self._capture.close)
        except UserError as error:
            self._failures["microphone"] = str(error)
        try:
            # The driver cmd_vel would advertise its topic, which a check must not do.
            if config.drive != "cmd_vel":
                streams = self._sensors.streams
                monitor = ObstacleMonitor(streams, Controller(config))
                self._driver = DRIVER.build(
                    config.drive, DriverContext(self, loop, streams, monitor)
                )
        except UserError as error:
            self._failures["base"] = str(error)

    async def examine(self, seconds: float, clap: bool) -> list[Finding]:
        loop, sensors = self.loop, self._sensors
        await loop.until(
            lambda: loop.stopping or not (sensors.missing() or sensors.flaws()), seconds
        )
        await loop.until(lambda: loop.stopping, _RATE_OVER_SECONDS)
        findings = [self._topic(role) for role in sensors.streams]
        if all(found.ok for found in findings if found.name in (DEPTH, CAMERA_INFO, ODOMETRY)):
            findings += self._blind_floor()
        findings += [self._microphone()] if self._config.microphone else []
        findings.append(self._base())
        if clap and all(found.ok for found in findings if found.name in (AUDIO, "microphone")):
            findings.append(await self._claps())
        return findings

    def _topic(self, role: str) -> Finding:
        stream, (well, text) = self._sensors.streams[role], self._sensors.examine(role)
        if stream.message is None and not self.count_publishers(stream.topic):
            text = f"nothing publishes it: {advice_for(role, self._offered())}"
        elif role == AUDIO and self._is_one_channel_of_several():
            well, text = False, "it is one of a ReSpeaker's channels: set topic_per_channel to true"
        elif well and stream.rate < _SLOWEST_HZ.get(role, 0):
            well, text = False, f"it is too slow to drive by: at least {_SLOWEST_HZ[role]:g} Hz"
        doubtful = well and role == AUDIO and self._sensors.streams.sound.splits_frames
        return Finding(role, well, text, stream.topic, round(stream.rate, 1), doubtful)

    def _blind_floor(self) -> list[Finding]:
        if nearest_floor(self._sensors.camera()) <= _FLOOR_WITHIN:
            return []
        text = (
            f"the camera sees none within {_FLOOR_WITHIN:g} m, so the robot may hit obstacles "
            "that are lower than its scanner: tilt the camera down"
        )
        return [Finding("floor", True, text, warning=True)]

    def _is_one_channel_of_several(self) -> bool:
        streams = self._sensors.streams
        return (
            not streams.sound.format and split_audio_topic(self._offered()) == streams[AUDIO].topic
        )

    def _offered(self) -> dict[str, str]:
        """The type of each sensor's topic with a publisher: our namespace's, if it has any."""
        known = {kind for kinds in TYPES.values() for kind in kinds}
        offered = {
            x: kinds[0] for x, kinds in self.get_topic_names_and_types() if kinds[0] in known
        }
        # The agent's own pictures are no camera's.
        views = {self.resolve_topic_name(x) for x in (topics.FOUND, topics.SPECTROGRAM)}
        offered = {x: offered[x] for x in offered.keys() - views if self.count_publishers(x)}
        prefix = f"{self.get_namespace()}/"
        return {x: kind for x, kind in offered.items() if x.startswith(prefix)} or offered

    def _microphone(self) -> Finding:
        if (second := self._second()) is None:
            text = self._failures.get("microphone", "the sound card gives no samples")
            if split_audio_topic(offered := self._offered()):
                text += f'. For its driver, {advice_for(AUDIO, offered)}, with microphone ""'
            elif drivers := likely_topics(AUDIO, offered):
                text += f'. To use {drivers[0]}, set audio_topic to it and microphone to ""'
            return Finding("microphone", False, text)
        audio, rate = second
        if fault := likely_wiring_fault(resample(audio, rate), self._sensors.streams.ears):
            return Finding("microphone", False, fault)
        level = level_db(audio) + self._config.audio_gain_db
        return Finding("microphone", True, f"{rate} Hz, {level:.0f} dBFS")

    def _base(self) -> Finding:
        if (drive := self._config.drive) != "cmd_vel":
            problem = self._driver.problem() if self._driver else self._failures["base"]
            ready = "Nav2 serves its two actions" if drive == "nav2" else f"{drive} is ready"
            return Finding("base", not problem, problem or ready)
        topic = self.resolve_topic_name(self._config.cmd_vel_topic)
        try:
            return Finding("base", True, f"takes {command_type(self, self._config)}", topic)
        except UserError as error:
            return Finding("base", False, str(error), topic)

    async def _claps(self) -> Finding:
        ears, left = self._sensors.streams.ears, await self._claps_from("out to the robot's left")
        if not ears.positions:
            return Finding("clap", *judge_claps([-x[1] for x in left], ears.spacing or 0))
        # Claps from one side would not show that front and back are swapped.
        ahead = await self._claps_from("ahead of the robot") if left else []
        return Finding("clap", *judge_array(ahead, left, ears, self._config.array_yaw))

    async def _claps_from(self, side: str) -> list[Array]:
        print(f"Clap {_CLAPS} times, slowly, a metre straight {side}.", file=sys.stderr, flush=True)
        leads: list[Array] = []
        loop, deadline = self.loop, time.monotonic() + _CLAP_SECONDS
        while len(leads) < _CLAPS and time.monotonic() < deadline and not loop.stopping:
            second = self._second()
            lead = clap_leads(*second) if second else None
            leads += [] if lead is None else [lead]
            # After a clap, wait until it has left the last second.
            await loop.until(lambda: loop.stopping, 0.2 if lead is None else _BETWEEN_CLAPS)
        return leads

    def _second(self) -> tuple[Array, int] | None:
        if self._capture:
            audio = self._capture.last_second()
            return None if audio is None else (audio, self._capture.rate)
        sound = self._sensors.streams.sound
        return sound.last_second() if sound.ready else None


def check_robot(config: RobotConfig, seconds: float, clap: bool) -> list[Finding]:
    async def examine(node: Checkup) -> list[Finding] | None:
        findings = await node.examine(seconds, clap)
        return None if node.loop.stopping else findings

    if (findings := run(lambda loop: Checkup(loop, config), examine)) is None:
        raise KeyboardInterrupt
    return findings


def check_senses(choice: SenseChoice) -> list[Finding]:
    """Whether the models that the robot would run are on this machine. Nothing is fetched."""
    findings, absent = [], choice.to_fetch
    for seam in (SIGHT, HEARING):
        name, needed = choice.wanted[seam.kind], choice.insists_on(seam.kind)
        if seam.kind not in absent:
            findings.append(Finding(seam.kind, True, name))
            continue
        otherwise = "it does not start" if needed else f"it runs with `{seam.default}`"
        text = (
            f"the {name} is not on this machine. The agent will fetch it, and with no network "
            f"{otherwise}: see `avlen models`"
        )
        findings.append(Finding(seam.kind, not needed, text, warning=not needed))
    return findings


def as_text(findings: list[Finding]) -> str:
    lines = []
    for name, well, text, topic, rate, warning in findings:
        where = f"{topic}{f' at {rate:g} Hz' if rate else ''}: " if topic else ""
        mark = "warn" if warning else "ok" if well else "BAD"
        lines.append(printable(f"{mark:<4} {name:<12} {where}{text}"))
    return "\n".join(lines)
