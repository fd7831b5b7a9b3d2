"""One `FindSound` goal: sense, decide, perhaps ask, move, and again."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from geometry_msgs.msg import PointStamped, PoseStamped
from rclpy.action import ActionClient
from rclpy.action.server import ServerGoalHandle

from avlen_core.agent import Agent, Belief, Move, Question
from avlen_core.agent.language.dialogue_log import DialogueLog
from avlen_core.choices import MAX_INSTRUCTION_CHARACTERS
from avlen_core.errors import UserError
from avlen_core.robot.sound import SPLIT_FRAMES
from avlen_core.robot.streams import AUDIO
from avlen_core.terminal import printable
from avlen_core.types import Action, Array, Observation, Pose, Rig
from avlen_ros import conversions, msg
from avlen_ros.action import FindSound, Query, Step
from avlen_ros.calls import Call
from avlen_ros.running import Loop
from avlen_ros.search.instructions import Instructor, OperatorInstruction
from avlen_ros.search.state_publisher import StatePublisher
from avlen_ros.sensors import Sensors
from avlen_ros.srv import Instruct

Result = FindSound.Result
_SECONDS_TO_CANCEL = 1.5


class Ended(Exception):
    """Every way out of a mission, with a code of `FindSound.Result`."""

    def __init__(self, code: int, message: str) -> None:
        self.code, self.message = code, message


@dataclass(frozen=True)
class Ports:
    """What a mission uses of its node."""

    loop: Loop
    sensors: Sensors
    steps: ActionClient
    queries: ActionClient
    estimates: Any
    logger: Any
    parameter: Callable[[str], Any]
    poses: Any = None
    gate: Callable[[Array], Array] = np.asarray
    """Silences a second that holds only the room's noise."""
    state_publisher: StatePublisher = field(default_factory=StatePublisher)
    dialogue_log: DialogueLog | None = None


class Mission:
    def __init__(self, handle: ServerGoalHandle, agent: Agent, ports: Ports) -> None:
        self._handle, self._agent, self._ports = handle, agent, ports
        self._interruption: Ended | None = None
        self._feedback = FindSound.Feedback()
        self._instructor = Instructor(agent, ports.dialogue_log, ports.logger.warning)
        self._unasked: OperatorInstruction | None = None
        self.decisions: list[msg.Decision] = []
        self.under_way = False
        """Whether the agent has seen its first picture."""

    def interrupt(self, code: int, message: str) -> None:
        self._interruption = self._interruption or Ended(code, message)

    def instruct(self, instruction: OperatorInstruction, only_preview: bool) -> Instruct.Response:
        """It takes effect at the next step, or at once if a question is open."""
        if not only_preview:
            self._unasked = instruction
        return self._instructor.foresee(instruction, self._ports.parameter("instruction_horizon"))

    async def run(self) -> Ended:
        self._ports.state_publisher.begin()
        ending = await self._ending_of_search()
        self._instructor.close()
        self._ports.state_publisher.end(ending.code, ending.message)
        return ending

    async def _ending_of_search(self) -> Ended:
        try:
            await self._search()
        except Ended as ending:
            return ending
        except UserError as error:
            return Ended(Result.SENSOR_INVALID, str(error))
        return Ended(Result.STEP_LIMIT, f"no source was reached in {len(self.decisions)} steps")

    async def _search(self) -> None:
        goal, sensors, parameter = self._handle.request, self._ports.sensors, self._ports.parameter
        sensors.forget()
        sensors.ignore_before(goal.since)
        for step in range(goal.step_limit):
            observation = await self._observe()
            if step == 0:
                rig = Rig(sensors.camera(), sensors.streams.ears, parameter("sidesteps"))
                budget = goal.budget if parameter("ask") else 0
                self._agent.reset(rig, goal.category.strip(), budget, goal.seed)
                if sensors.streams.sound.splits_frames:
                    self._ports.logger.warning(f"{sensors.streams[AUDIO].topic}: {SPLIT_FRAMES}.")
                if goal.heard.left:
                    observation = observation._replace(audio=conversions.audio_of(goal.heard))
            decision = await self._take_step(observation)
            self.decisions.append(decision)
            if decision.move.action == Action.STOP:
                name = decision.belief.category
                where = f"with no {name} seen" if self._agent.misses_target else f"at the {name}"
                raise Ended(Result.ARRIVED, f"stopped {where} after {step + 1} steps")

    async def _observe(self) -> Observation:
        sensors, seconds = self._ports.sensors, self._ports.parameter("sensor_timeout")
        if not await self._wait(lambda: not (sensors.missing() or sensors.flaws()), seconds):
            silent, flaws = ", ".join(sensors.missing()), sensors.flaws()
            causes = [f"nothing new on {silent} for {seconds:g} s", *flaws] if silent else flaws
            raise Ended(Result.SENSOR_INVALID if flaws else Result.SENSOR_SILENT, "; ".join(causes))
        observation = sensors.observation()
        return observation._replace(audio=self._ports.gate(observation.audio))

    async def _take_step(self, observation: Observation) -> msg.Decision:
        ports, decision, self.under_way = self._ports, msg.Decision(), True
        if self._unasked:
            self._take(self._unasked, decision)
        choice = self._act(observation)
        if isinstance(choice, Question):
            self._show(choice.belief, observation, decision)
            decision.question = choice.text
            ports.state_publisher.say(choice.text, by_robot=True)
            self._report(decision, waiting=True)
            self._take(await self._ask(decision), decision)
            choice = self._act(observation)
        assert isinstance(choice, Move)
        decision.move.action, decision.option = int(choice.action), int(choice.option)
        # The wheels hear of a move first. Those who watch can wait a millisecond.
        goal, sent = Step.Goal(move=decision.move), None
        if ports.steps.server_is_ready() and not self._ending():
            sent = Call(ports.steps, goal)
        if not decision.question:
            self._show(choice.belief, observation, decision)
        ports.state_publisher.choose(decision.option)
        self._report(decision, waiting=False)
        await self._move(goal, sent)
        return decision

    def _show(self, belief: Belief, observation: Observation, decision: msg.Decision) -> None:
        decision.belief = conversions.belief_message(belief, self._ports.sensors.odometry_header)
        self._publish_estimate(decision.belief, observation.odometry)
        self._ports.state_publisher.see(self._agent, observation, decision.belief)

    def _act(self, observation: Observation) -> Move | Question:
        choice = self._agent.act(observation)
        self._instructor.note(choice, observation.odometry)
        if self._agent.refusal:
            self._remark(f"{self._agent.refusal}. I will go on by myself.")
        return choice

    def _take(self, instruction: OperatorInstruction, decision: msg.Decision) -> None:
        ports, self._unasked = self._ports, None
        self._instructor.give(
            decision.question, instruction, ports.parameter("instruction_horizon")
        )
        self._feedback.instruction = decision.instruction = instruction.text
        if instruction.wording:
            ports.state_publisher.say(instruction.wording, by_robot=False)
            ports.logger.info(f"Instruction: {printable(instruction.wording)}")

    def _remark(self, text: str) -> None:
        self._ports.state_publisher.say(text, by_robot=True)
        self._ports.logger.info(text)

    def _publish_estimate(self, belief: msg.Belief, robot: Pose) -> None:
        """The pose faces away from the robot, as one who drove straight there would."""
        header, point = belief.header, belief.position
        self._ports.estimates.publish(PointStamped(header=header, point=point))
        if self._ports.poses:
            pose = Pose(point.x, point.y, math.atan2(point.y - robot.y, point.x - robot.x))
            self._ports.poses.publish(
                PoseStamped(header=header, pose=conversions.pose_message(pose))
            )

    async def _ask(self, decision: msg.Decision) -> OperatorInstruction:
        """The answer to the decision's question. It is empty if there was none."""
        ports, seconds = self._ports, self._ports.parameter("answer_timeout")
        if not (ports.parameter("wait_for_oracle") or ports.queries.server_is_ready()):
            self._remark("Nobody is there to ask. I will go on by myself.")
            return OperatorInstruction("")
        ports.logger.info(f"Asking: {decision.question}")
        goal = Query.Goal(
            question=decision.question,
            view=ports.sensors.view,
            belief=decision.belief,
            queries_left=self._agent.queries_left,
            seconds_to_answer=seconds,
        )
        call = await self._call(ports.queries, goal, seconds, lambda: self._unasked)
        if self._unasked:
            return self._unasked
        if not (call and call.succeeded):
            excuse = "Nobody answered in time"
        elif len(text := call.result.instruction.strip()) > MAX_INSTRUCTION_CHARACTERS:
            excuse = f"That is over {MAX_INSTRUCTION_CHARACTERS} characters"
        elif text:
            return OperatorInstruction(text)
        else:
            excuse = "There is no answer"
        self._remark(f"{excuse}. I will go on by myself.")
        return OperatorInstruction("")

    async def _move(self, goal: Step.Goal, sent: Call | None) -> None:
        seconds = self._ports.parameter("step_timeout")
        call = await self._call(self._ports.steps, goal, seconds, call=sent)
        if call is None:
            raise Ended(Result.STEP_FAILED, f"no Step server finished the move in {seconds:g} s")
        if not call.succeeded:
            reason = call.result.message if call.result else "the goal was rejected"
            raise Ended(Result.STEP_FAILED, f"the move failed: {reason or 'no reason was given'}")
        self._ports.sensors.ignore_before(call.result.stamp)

    async def _call(
        self,
        client: ActionClient,
        goal: Any,
        seconds: float,
        moot: Callable[[], object] = bool,
        call: Call | None = None,
    ) -> Call | None:
        """See a goal through. None if its server is absent, dies or is slow, or it is `moot`.

        `call` is the goal's, if it has been sent.
        """
        deadline = time.monotonic() + seconds
        if call is None:
            if not await self._wait(lambda: moot() or client.server_is_ready(), seconds) or moot():
                return None
            call = Call(client, goal)

        def over() -> bool:
            return call.done or not client.server_is_ready()

        await self._ports.loop.until(
            lambda: over() or moot() or self._ending(), deadline - time.monotonic()
        )
        finished = call.done
        if not finished:
            call.cancel()
            await self._ports.loop.until(over, _SECONDS_TO_CANCEL)
        if (ending := self._ending()) and not (finished and call.succeeded):
            raise ending
        return call if finished else None

    async def _wait(self, condition: Callable[[], object], seconds: float) -> bool:
        await self._ports.loop.until(lambda: self._ending() or condition(), seconds)
        if ending := self._ending():
            raise ending
        return bool(condition())

    def _ending(self) -> Ended | None:
        if self._handle.is_cancel_requested:
            return Ended(Result.CANCELLED, "the goal was cancelled")
        if self._ports.loop.stopping:
            return Ended(Result.DEACTIVATED, "the node is shutting down")
        return self._interruption

    def _report(self, decision: msg.Decision, waiting: bool) -> None:
        feedback = self._feedback
        feedback.step, feedback.queries_left = len(self.decisions), self._agent.queries_left
        feedback.belief, feedback.option = decision.belief, decision.option
        feedback.waiting_for_answer = waiting
        self._handle.publish_feedback(feedback)
