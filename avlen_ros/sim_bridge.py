"""The simulator as a robot, in lockstep: time moves one second for each `Step`."""

from __future__ import annotations

import time

from builtin_interfaces.msg import Time
from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from std_msgs.msg import Header

from avlen_core.sim.environment import Environment
from avlen_core.types import Action
from avlen_ros import conversions, topics
from avlen_ros.action import Step
from avlen_ros.msg import Move
from avlen_ros.running import Loop, declare, run
from avlen_ros.sim_publishers import OPTICAL, SimPublishers
from avlen_ros.srv import GetOutcome, GetRoute, ResetEpisode
from avlen_ros.world import declare_world

# Every status message lists the goals whose results are kept, and steps come by the hundred.
_KEEP_RESULTS_SECONDS = 2


class SimBridge(Node):
    """When an episode ends the next one begins, so that there is always a sound to find."""

    def __init__(self, loop: Loop) -> None:
        super().__init__("sim_bridge")
        self._loop, self._episodes = loop, declare_world(self)
        declare(
            self, "step_seconds", 0.0, "Real time that a move takes", (0.0, 3600.0), read_only=False
        )
        self._repeat = declare(
            self,
            "repeat_seconds",
            0.2,
            "How often an idle robot repeats its observation",
            (0.01, 60.0),
        )
        self._out = SimPublishers(self)
        self._second = 0
        self._outcome = GetOutcome.Response()
        self._begin(0)
        self.create_timer(
            self._repeat / 2, self._repeat_if_idle, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )
        self.create_service(GetRoute, topics.ROUTE, self._route)
        self.create_service(GetOutcome, topics.OUTCOME, lambda *_: self._outcome)
        self.create_service(ResetEpisode, topics.RESET, self._reset)
        self._server = ActionServer(
            self,
            Step,
            topics.STEP,
            self._step,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=_KEEP_RESULTS_SECONDS,
        )

    @property
    def _stamp(self) -> Time:
        return Time(sec=self._second)

    def _begin(self, index: int) -> None:
        self._index, self._environment = index, Environment(self._episodes(index))
        self._second += 1
        self._publish()
        self._out.publish_episode(self._environment.episode, self._stamp)

    def _publish(self) -> None:
        camera = self._environment.episode.conditions.camera
        self._out.publish_observation(self._environment.observation, camera, self._stamp)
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
            return Step.Result(stamp=self._stamp, message=f"there is no move number {number}")
        if seconds := self.get_parameter("step_seconds").value:
            await self._loop.until(interrupted, seconds)
        if interrupted():
            (handle.canceled if handle.is_cancel_requested else handle.abort)()
            return Step.Result(stamp=self._stamp, message="the simulator was interrupted")
        environment = self._environment
        environment.step(Action(number))
        self._second += 1
        self._publish()
        if environment.done:
            self._outcome = GetOutcome.Response(
                available=True,
                index=self._index,
                category=environment.episode.category,
                **environment.outcome._asdict(),
            )
            self._begin(self._index + 1)
        handle.succeed()
        return Step.Result(stamp=self._stamp)

    def _reset(self, request: ResetEpisode.Request, _: object) -> ResetEpisode.Response:
        self._begin(request.index)
        episode = self._environment.episode
        category = episode.told_category or ""
        return ResetEpisode.Response(category=category, seed=episode.seed, since=self._stamp)

    def _route(self, *_: object) -> GetRoute.Response:
        route, header = self._environment.route(), Header(stamp=self._stamp, frame_id=OPTICAL)
        return GetRoute.Response(
            moves=[Move(action=int(action)) for action in route.actions],
            colour=[conversions.image_message(frame.colour, header) for frame in route.frames],
            depth=[conversions.image_message(frame.depth, header) for frame in route.frames],
            camera_info=conversions.camera_info_message(route.camera, header),
            camera_height=route.camera.mount_height,
            camera_pitch=route.camera.pitch,
        )


def main() -> None:
    run(SimBridge)
