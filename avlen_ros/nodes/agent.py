"""The agent node: a lifecycle node that serves `FindSound`, in simulation and on a robot."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from geometry_msgs.msg import PointStamped, PoseStamped
from rclpy.action import ActionClient, ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from std_msgs.msg import Empty, Header

from avlen_core.agent import Agent
from avlen_core.agent.language.dialogue_log import DialogueLog
from avlen_core.agent.perception.recordings import check_can_listen
from avlen_core.agent.senses import SenseChoice, Senses
from avlen_core.errors import UserError
from avlen_core.robot.config import AudioConfig, CameraConfig, GuardConfig
from avlen_core.seams import HEARING, SIGHT
from avlen_core.sound_names import OTHER
from avlen_core.types import SAMPLE_RATE, Action, Array, Camera, Frame, Observation, Pose, Rig
from avlen_ros import conversions, msg, topics
from avlen_ros.action import FindSound, Query, Step
from avlen_ros.diagnostics import Findings, report_health
from avlen_ros.lifecycle import ManagedNode
from avlen_ros.parameters import declare_settings, settings_of
from avlen_ros.running import LATCHED, Loop, declare, every, run
from avlen_ros.search.audio_monitor import LISTEN_EVERY, AudioMonitor
from avlen_ros.search.instructions import OperatorInstruction
from avlen_ros.search.mission import Ended, Mission, Ports, Result
from avlen_ros.sensors import Sensors
from avlen_ros.srv import Instruct

MAX_STEP_LIMIT = 5_000
_HEARTBEAT_SECONDS = 0.2
_WRITABLE = ("camera_height", "camera_pitch", "microphone_spacing")
_SECONDS = (0.01, 86_400.0)
_PARAMETERS: dict[str, tuple[Any, ...]] = {
    "checkpoint": ("", "A checkpoint's folder. Empty for the shipped weights"),
    "trigger": ("", "When to ask. Empty for the checkpoint's default"),
    "sight": ("", f"{SIGHT.description}. Empty to go by real_pictures"),
    "hearing": ("", f"{HEARING.description}. Empty to go by real_sounds"),
    "real_pictures": (False, "Whether the camera sees real things. Then the sight is the detector"),
    "real_sounds": (False, "Whether the sounds are real. Then the hearing is the tagger"),
    "taught": ("", "Sounds to learn: a folder with a folder of about five clips for each"),
    "realtime": (False, "Run the detector on a thread of its own, and never wait for it"),
    "ask": (True, "Whether there is an oracle. If not, no text encoder is loaded"),
    "wait_for_oracle": (
        True,
        "Wait for a server of Query to appear. If not, ask only when one is there",
    ),
    "sidesteps": (False, "Whether a move forward finds its own way, as the motion node's does"),
    "sensor_timeout": (10.0, "Seconds to wait for fresh observations", _SECONDS),
    "step_timeout": (30.0, "Seconds to wait for one move", _SECONDS),
    "answer_timeout": (30.0, "Seconds to wait for an answer", _SECONDS),
    "instruction_horizon": (3, "The most steps that one answer is followed for", (1, 100)),
}


class AgentNode(ManagedNode):
    def __init__(self, loop: Loop) -> None:
        super().__init__("agent")
        for name, declaration in _PARAMETERS.items():
            declare(self, name, *declaration, read_only=False)
        self._agent: Agent | None = None
        self._senses = Senses()
        self._senses_out = self.create_publisher(msg.Senses, topics.SENSES, LATCHED)
        self._missions: list[Mission] = []
        groups = CameraConfig, AudioConfig, GuardConfig
        sensors = Sensors(self, declare_settings(self, *groups, writable=_WRITABLE))
        self._audio_monitor = AudioMonitor(sensors.streams, self._raise_alarm)
        log = declare(self, "dialogue_log", "", "A file to append each question and answer to")
        self._ports = Ports(
            loop=loop,
            sensors=sensors,
            steps=ActionClient(self, Step, topics.STEP),
            queries=ActionClient(self, Query, topics.QUERY),
            estimates=self.create_lifecycle_publisher(PointStamped, topics.GOAL_ESTIMATE, 1),
            logger=self.get_logger(),
            parameter=lambda name: self.get_parameter(name).value,
            poses=self.create_lifecycle_publisher(PoseStamped, topics.GOAL_POSE, 1),
            gate=self._audio_monitor.gated,
            dialogue_log=DialogueLog(Path(log).expanduser()) if log else None,
        )
        self._ports.state_publisher.publish_from(self)
        for name in (topics.INSTRUCT, topics.PREVIEW):
            self.create_service(Instruct, name, partial(self._instruct, name == topics.PREVIEW))
        # It beats on the thread that decides, so it stops if that hangs.
        heart = self.create_publisher(Empty, topics.HEARTBEAT, 1)
        every(self, _HEARTBEAT_SECONDS, lambda: heart.publish(Empty()))
        every(self, LISTEN_EVERY, self._listen_if_idle)
        report_health(self, sensors, self._sense_findings, more_are_warnings=True)
        guards = sensors.streams.settings.guard
        self._own_goals = ActionClient(self, FindSound, topics.FIND_SOUND) if guards else None
        self.autostart()
        # The server appears last, so that a client who sees it is not turned away while we load.
        self._server = ActionServer(
            self,
            FindSound,
            topics.FIND_SOUND,
            self._execute,
            goal_callback=lambda _: GoalResponse.ACCEPT if self.active else GoalResponse.REJECT,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def load(self) -> None:
        parameter = self._ports.parameter
        logger = self.get_logger()
        logger.info("Loading the agent. A first start compiles it, which can take a minute.")
        agent = Agent.load(parameter("checkpoint"), parameter("trigger"))
        choice = SenseChoice(
            parameter("sight") or None,
            parameter("hearing") or None,
            Path(parameter("taught")) if parameter("taught") else None,
            parameter("real_pictures"),
            parameter("real_sounds"),
        )
        for model in choice.to_fetch.values() if agent.perception else ():
            logger.warning(f"Fetching the {model.name} ({model.megabytes} MB), once only.")
        senses = choice.equip(agent, logger.warning)
        if senses.sight:
            logger.info(f"The sight is {senses.sight}, and the hearing {senses.hearing}.")
        if parameter("guard"):
            check_can_listen(agent.perception)
        _warm_up(agent, parameter("ask"), parameter("sidesteps"))
        agent.realtime = parameter("realtime")
        self._agent, self._senses = agent, senses
        sounds = sorted(set(agent.perception.sounds) - {OTHER}) if agent.perception else []
        self._senses_out.publish(
            msg.Senses(sight=senses.sight or "", hearing=senses.hearing or "", sounds=sounds)
        )

    def unload(self) -> None:
        if self._agent:
            self._agent.close()
        self._agent, self._senses = None, Senses()

    def interrupt(self) -> None:
        for mission in self._missions:
            mission.interrupt(Result.DEACTIVATED, "the node was deactivated")

    def _sense_findings(self) -> Findings:
        names = {"sight": self._senses.sight, "hearing": self._senses.hearing}
        fallbacks = self._senses.fallbacks
        return {
            kind: (kind not in fallbacks, fallbacks.get(kind, name))
            for kind, name in names.items()
            if name
        }

    def _instruct(
        self, only_preview: bool, request: Instruct.Request, _: object
    ) -> Instruct.Response:
        try:
            instruction = OperatorInstruction.of(request)
            if not (instruction.moves or self._ports.parameter("ask")):
                raise UserError("this agent takes no words, as its oracle is `none`")
            if not (self._missions and self._missions[-1].under_way):
                raise UserError("no search is under way")
        except UserError as error:
            return Instruct.Response(message=str(error))
        return self._missions[-1].instruct(instruction, only_preview)

    def _listen_if_idle(self) -> None:
        if not self._missions:
            self._audio_monitor.listen(
                self._agent.perception if self._agent and self.active else None
            )

    def _raise_alarm(self, category: str, audio: Array) -> None:
        """The search is an ordinary goal, so that anyone can watch it or cancel it."""
        assert self._own_goals
        self.get_logger().info(f"Heard a sound of the kind {category}: searching.")
        heard = conversions.audio_message(audio, Header())
        self._own_goals.send_goal_async(FindSound.Goal(category=category, heard=heard))

    async def _execute(self, handle: ServerGoalHandle) -> Result:
        """Owns preemption and the result."""
        if self._agent is None or not self.active:
            return self._finish(handle, Ended(Result.DEACTIVATED, "the node is not active"))
        try:
            _check(handle.request, self._agent)
        except UserError as error:
            return self._finish(handle, Ended(Result.INVALID_GOAL, str(error)))
        for earlier in self._missions:
            earlier.interrupt(Result.PREEMPTED, "a newer goal took over")
        self._ports.sensors.streams.settings = settings_of(self)
        mission = Mission(handle, self._agent, self._ports)
        self._missions.append(mission)
        try:
            await self._ports.loop.until(lambda: self._missions[0] is mission)
            result = self._finish(handle, await mission.run())
        finally:
            self._missions.remove(mission)
        result.decisions = mission.decisions
        return result

    def _finish(self, handle: ServerGoalHandle, ending: Ended) -> Result:
        if ending.code == Result.ARRIVED:
            handle.succeed()
        elif ending.code == Result.CANCELLED:
            handle.canceled()
        else:
            handle.abort()
        self.get_logger().info(f"Goal ended: {ending.message}.")
        return Result(code=ending.code, message=ending.message)


def _check(goal: FindSound.Goal, agent: Agent) -> None:
    agent.target(goal.category.strip())
    if goal.heard.left or goal.heard.right:
        conversions.audio_of(goal.heard)
    if not 1 <= goal.step_limit <= MAX_STEP_LIMIT:
        raise UserError(f"step_limit must be from 1 to {MAX_STEP_LIMIT}, not {goal.step_limit}")


def _warm_up(agent: Agent, with_language: bool, sidesteps: bool) -> None:
    """Compile the kernels and load the text encoder now, rather than during the first search."""
    size = Camera().height, Camera().width
    frame = Frame(np.zeros((*size, 3), "u1"), np.ones(size, "f4"))
    noise = np.random.default_rng(0).normal(0, 0.05, (2, SAMPLE_RATE)).astype("f4")
    observation = Observation(frame, noise, Pose())
    agent.reset(Rig(sidesteps=sidesteps), budget=0)
    if with_language:
        agent.instruct("turn left")
    agent.act(observation)
    # A move forward that gets nowhere is a bump, which has a kernel of its own.
    agent.demonstrate([Action.FORWARD])
    for _ in range(2):
        agent.act(observation)


def main() -> None:
    torch.set_num_threads(1)
    run(AgentNode)
