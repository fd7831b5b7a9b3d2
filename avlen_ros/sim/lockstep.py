"""The simulator as a robot on the grid, in lockstep: time moves one second for each `Step`."""

from __future__ import annotations

import time
from collections.abc import Callable

from builtin_interfaces.msg import Time
from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node

from avlen_core.robot.bags import BagWriter
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import Episode
from avlen_core.sim.overrides import with_pictures
from avlen_core.types import Action
from avlen_ros import topics
from avlen_ros.action import Step
from avlen_ros.running import KEEP_RESULTS_SECONDS, Loop, declare, every
from avlen_ros.sim.publishers import SimPublishers


class Lockstep:
    """`on_end` is called when an episode is over."""

    def __init__(
        self, node: Node, loop: Loop, bag: BagWriter | None, on_end: Callable[[], None]
    ) -> None:
        self._node, self._loop, self._on_end = node, loop, on_end
        declare(
            node, "step_seconds", 0.0, "Real time that a move takes", (0.0, 3600.0), read_only=False
        )
        self._repeat = declare(
            node,
            "repeat_seconds",
            0.2,
            "How often an idle robot repeats its observation",
            (0.01, 60.0),
        )
        self._out = SimPublishers(node, bag=bag)
        self._second = 0
        every(node, self._repeat / 2, self._repeat_if_idle)
        self._server = ActionServer(
            node,
            Step,
            topics.STEP,
            self._step,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=KEEP_RESULTS_SECONDS,
        )

    @property
    def stamp(self) -> Time:
        return Time(sec=self._second)

    def begin(self, episode: Episode, timed: bool, picture_width: int) -> Time:
        """Returns the stamp of the first observation to act on."""
        self.robot = Environment(with_pictures(episode, picture_width))
        self._second += 1
        self._publish()
        self._out.publish_episode(episode, self.stamp)
        return self.stamp

    def _publish(self) -> None:
        camera = self.robot.episode.conditions.camera
        self._out.publish_observation(self.robot.observation, camera, self.stamp)
        self._published_at = time.monotonic()

    def _repeat_if_idle(self) -> None:
        if time.monotonic() - self._published_at >= self._repeat:
            self._publish()

    async def _step(self, handle: ServerGoalHandle) -> Step.Result:
        def interrupted() -> bool:
            return bool(handle.is_cancel_requested or self._loop.stopping)

        number = handle.request.move.action
        if number >= len(Action):
            handle.abort()
            return Step.Result(stamp=self.stamp, message=f"there is no move number {number}")
        if seconds := self._node.get_parameter("step_seconds").value:
            await self._loop.until(interrupted, seconds)
        if interrupted():
            (handle.canceled if handle.is_cancel_requested else handle.abort)()
            return Step.Result(stamp=self.stamp, message="the simulator was interrupted")
        self.robot.step(Action(number))
        self._second += 1
        self._publish()
        if self.robot.done:
            self._on_end()
        handle.succeed()
        return Step.Result(stamp=self.stamp)
