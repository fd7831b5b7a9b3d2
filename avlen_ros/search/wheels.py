"""The agent's side of `Drive`: one goal at a time, each taking over from the last."""

from __future__ import annotations

import time

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Header

from avlen_core.robot.waypoints import SentWaypoint
from avlen_core.types import Pose
from avlen_ros import conversions
from avlen_ros.action import Drive
from avlen_ros.calls import Call
from avlen_ros.search.ports import Ports
from avlen_ros.search.waiting import SECONDS_TO_CANCEL, Ended, Result, Waiter


class Wheels:
    def __init__(self, ports: Ports, waiter: Waiter) -> None:
        self._ports, self._waiter, self._client = ports, waiter, ports.waypoints
        self._call: Call | None = None
        self._sent: SentWaypoint | None = None
        self._deadline = 0.0

    @property
    def done(self) -> bool:
        """Whether `arrival` has something to tell."""
        late = time.monotonic() > self._deadline
        return bool(self._call and (self._call.done or late or not self._client.server_is_ready()))

    async def follow(self, pose: Pose | None, people: tuple[tuple[float, float], ...] = ()) -> None:
        """Send a waypoint of the odometry frame, if it is new or due again. None halts."""
        sent, robot = self._sent, self._ports.sensors.streams.pose()
        if pose is None:
            await self.halt()
        elif not sent or pose != sent.pose or sent.needs_renewal(robot, time.monotonic()):
            seconds = self._ports.parameter("step_timeout")
            if not await self._waiter.until(self._client.server_is_ready, seconds):
                raise Ended(Result.STEP_FAILED, f"no Drive server appeared in {seconds:g} s")
            header = Header(frame_id=self._ports.sensors.odometry_header.frame_id)
            goal = Drive.Goal(
                waypoint=PoseStamped(header=header, pose=conversions.pose_message(pose)),
                people=[conversions.point_message([*point, 0.0]) for point in people],
            )
            self._call = Call(self._client, goal)
            self._sent = SentWaypoint(pose, robot, time.monotonic())
            self._deadline = self._sent.seconds + seconds

    def arrival(self) -> int | None:
        """REACHED or BLOCKED, once. None on the way. Any other end raises `Ended`."""
        if not (self._call and self.done):
            return None
        call = self._call
        if not call.done:
            raise Ended(Result.STEP_FAILED, "the Drive server has gone, or took too long")
        self._call = self._sent = None
        if call.result is None:
            raise Ended(Result.STEP_FAILED, "the move failed: the goal was rejected")
        if not call.succeeded:
            message = f"the move failed: {call.result.message or 'no reason was given'}"
            raise Ended(Result.STEP_FAILED, message, call.result.code)
        return int(call.result.code)

    async def halt(self) -> None:
        call, self._call, self._sent = self._call, None, None
        if call and not call.done:
            call.cancel()
            await self._ports.loop.until(
                lambda: call.done or not self._client.server_is_ready(), SECONDS_TO_CANCEL
            )
