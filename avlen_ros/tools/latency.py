"""What ROS adds to a step. This process is the robot, and the agent is its real node."""

from __future__ import annotations

import itertools
import os
import re
import signal
import time
from pathlib import Path

import numpy as np
from builtin_interfaces.msg import Time
from rclpy.action import ActionClient, ActionServer, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node

from avlen_core.agent import Agent
from avlen_core.errors import UserError
from avlen_core.evaluation.speed import Figures, sounding
from avlen_core.sim.environment import Environment
from avlen_core.types import Action
from avlen_ros import topics
from avlen_ros.action import FindSound, Step
from avlen_ros.bringup import SimOptions, sim_nodes
from avlen_ros.calls import Call
from avlen_ros.discovery import simulation_variables
from avlen_ros.running import KEEP_RESULTS_SECONDS, STOP_SIGNALS, Loop, run
from avlen_ros.sim.publishers import SimPublishers
from avlen_ros.tools.supervisor import running_children

_PICTURE = (640, 480)
_SETTLE_SECONDS = 0.02
# A busy computer loses most large pictures, so they are sent again at about a camera's rate.
_RESEND_SECONDS = 0.1
_RESULT_SECONDS = 0.5
_PATIENCE_SECONDS, _STEP_PATIENCE_SECONDS = 300.0, 30.0


class _Robot(Node):
    """The sound comes last, as on a real robot, which listens for a second after each move."""

    def __init__(self, loop: Loop, namespace: str) -> None:
        super().__init__("timed_robot", namespace=namespace)
        self.loop, self._second = loop, 0
        self._out = SimPublishers(self, clock=False)
        self.agent = ActionClient(self, FindSound, topics.FIND_SOUND)
        self._moves: list[tuple[float, Action]] = []
        self._moved_until = Time()
        self._server = ActionServer(
            self,
            Step,
            topics.STEP,
            self._finish_move,
            goal_callback=self._take_move,
            result_timeout=KEEP_RESULTS_SECONDS,
        )

    async def search(self, world: Environment, twin: Agent, most: int) -> list[tuple[float, float]]:
        """For each step but the first: its seconds through ROS, and those of the bare `twin`."""
        twin.reset(world.rig, budget=0)
        goal = FindSound.Goal(budget=0, step_limit=most + 1, since=Time(sec=self._second + 1))
        call, pairs = Call(self.agent, goal), []
        while not (world.done or world.steps > most):
            # As a depth camera's driver sends it.
            millimetres = (1000 * world.observation.frame.depth).round().astype("u2")
            through_ros, action = await self._step(world, millimetres, call)
            frame = world.observation.frame._replace(depth=millimetres * np.float32(0.001))
            # The node too has been idle before its step, which leaves its caches cold.
            await self._settle()
            began = time.perf_counter()
            twin.act(world.observation._replace(frame=frame))
            pairs.append((through_ros, time.perf_counter() - began))
            world.step(action)
        await self.loop.until(lambda: call.done, _RESULT_SECONDS)
        return pairs[1:]

    async def _step(
        self, world: Environment, depth: np.ndarray, call: Call
    ) -> tuple[float, Action]:
        self._second += 1
        stamp, began = Time(sec=self._second), time.monotonic()
        (colour, _), audio, odometry = world.observation
        # If a message is lost, the step counts from the first try.
        sent_at = None
        while not self._moves:
            if self.loop.stopping:
                raise UserError("it was interrupted")
            if call.result or time.monotonic() - began > _STEP_PATIENCE_SECONDS:
                cause = f" ({call.result.message})" if call.result else ""
                raise UserError(f"the agent node made no move{cause}: try on an idle computer")
            self._out.publish_odometry(odometry, stamp)
            self._out.publish_colour(colour, world.rig.camera, stamp)
            await self._settle()
            self._out.publish_depth(depth, stamp)
            await self._settle()
            sent_at = sent_at or time.perf_counter()
            self._out.publish_audio(audio, stamp)
            await self.loop.until(lambda: self._moves, _RESEND_SECONDS)
        arrived_at, action = self._moves.pop()
        assert sent_at
        return arrived_at - sent_at, action

    async def _settle(self) -> None:
        await self.loop.until(lambda: self.loop.stopping, _SETTLE_SECONDS)

    def _take_move(self, goal: Step.Goal) -> GoalResponse:
        self._moves.append((time.perf_counter(), Action(goal.move.action)))
        self._moved_until = Time(sec=self._second + 1)
        return GoalResponse.ACCEPT

    def _finish_move(self, handle: ServerGoalHandle) -> Step.Result:
        handle.succeed()
        return Step.Result(stamp=self._moved_until)


def measure_node(checkpoint: Path | None, steps: int) -> Figures:
    """Medians over `steps`, and what it takes to start the node with its text encoder."""
    os.environ.update(simulation_variables(os.environ))
    options = SimOptions(namespace=f"bench_{os.getpid()}", checkpoint=str(checkpoint or ""))
    [plan] = [node for node in sim_nodes(options) if node.executable == "agent"]
    quiet = ["-p", "use_sim_time:=false", "--log-level", "warn"]
    plan, twin = plan._replace(arguments=plan.arguments + quiet), Agent.load(checkpoint)

    async def timed(robot: _Robot) -> Figures:
        began, loop = time.perf_counter(), robot.loop
        with running_children([plan]) as [child]:
            ready = robot.agent.server_is_ready
            await loop.until(
                lambda: ready() or loop.stopping or child.poll() is not None, _PATIENCE_SECONDS
            )
            if not ready():
                raise UserError("the agent node did not start")
            seconds, indices = time.perf_counter() - began, itertools.count()
            pairs: list[tuple[float, float]] = []
            while len(pairs) < steps:
                world = Environment(sounding(*_PICTURE, next(indices)))
                pairs += await robot.search(world, twin, steps - len(pairs))
            through_ros, bare = (1000 * np.median(pairs, axis=0)).tolist()
            return {
                "ros_step_ms": through_ros,
                "bare_step_ms": bare,
                "node_ready_s": seconds,
                "node_memory_mb": _peak_megabytes(child.pid),
            }

    handlers = {number: signal.getsignal(number) for number in STOP_SIGNALS}
    try:
        figures: Figures = run(lambda loop: _Robot(loop, options.namespace), timed)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return figures


def _peak_megabytes(pid: int) -> float | None:
    status = Path(f"/proc/{pid}/status")
    found = status.exists() and re.search(r"VmHWM:\s*(\d+) kB", status.read_text())
    return int(found[1]) * 1024 / 1e6 if found else None
