"""The motion node: a lifecycle node that serves `Step` with a base, and stops it on any fault."""

from __future__ import annotations

import math
import time

from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from avlen_core.errors import UserError
from avlen_core.robot.config import CameraConfig, MotionConfig
from avlen_core.robot.controller import LISTENING_SECONDS, Controller, Stalled
from avlen_core.robot.obstacle_monitor import ObstacleMonitor
from avlen_core.robot.streams import CAMERA_INFO, DEPTH, ODOMETRY, SCAN
from avlen_core.seams import DRIVER
from avlen_core.types import Action
from avlen_ros import conversions, topics
from avlen_ros.action import Step
from avlen_ros.diagnostics import Findings, report_health
from avlen_ros.drivers import Driver, DriverContext, Halted
from avlen_ros.lifecycle import ManagedNode
from avlen_ros.msg import Move
from avlen_ros.parameters import declare_settings
from avlen_ros.running import KEEP_RESULTS_SECONDS, Loop, run
from avlen_ros.sensors import Sensors

_SECONDS_TO_GET_READY = 3.0
_INACTIVE = "the motion node is not active"


class MotionNode(ManagedNode):
    def __init__(self, loop: Loop) -> None:
        super().__init__("motion")
        self._loop = loop
        self._settings = settings = declare_settings(self, CameraConfig, MotionConfig)
        self._controller = Controller(settings)
        self._configured = False
        roles = DEPTH, CAMERA_INFO, ODOMETRY, SCAN
        self._sensors = Sensors(self, settings, roles, self._on_message)
        self._monitor = ObstacleMonitor(self._sensors.streams, self._controller)
        context = DriverContext(self, loop, self._sensors.streams, self._monitor)
        self._driver: Driver = DRIVER.build(settings.drive, context)
        loop.cleanup.callback(self._halt_move)
        self._unreadable: dict[str, str] = {}
        self._heartbeat_at, self._stopped = -math.inf, False
        self._newest: ServerGoalHandle | None = None
        self._busy = False
        self._moves = self.create_publisher(Move, topics.MOVES, 10)
        self.create_subscription(Empty, topics.HEARTBEAT, self._beat, qos_profile_sensor_data)
        self.create_service(Trigger, topics.STOP, self._stop)
        self.create_service(Trigger, topics.RESUME, self._resume)
        report_health(self, self._sensors, self._findings)
        self.autostart()
        # The server appears last, so that a client who sees it is not turned away while we load.
        self._server = ActionServer(
            self,
            Step,
            topics.STEP,
            self._step,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=KEEP_RESULTS_SECONDS,
        )

    def load(self) -> None:
        self._controller.warm_up()
        self._configured = True

    def unload(self) -> None:
        self._configured = False
        self._monitor.forget()

    def interrupt(self) -> None:
        # A goal that is no longer the newest ends, also if the node is active again by then.
        self._newest = None
        self._halt_move()

    def _halt_move(self) -> None:
        if self._busy:
            self._driver.halt()

    def _on_message(self, role: str) -> None:
        if not self._configured:
            return
        try:
            if role == ODOMETRY:
                self._monitor.note_odometry()
            elif role != CAMERA_INFO and self._sensors.streams[CAMERA_INFO].message:
                self._monitor.note_obstacles(role)
            self._unreadable.pop(role, None)
        except UserError as error:
            self._unreadable[role] = str(error)

    def _beat(self, _: Empty) -> None:
        self._heartbeat_at = time.monotonic()

    def _stop(self, *_: object) -> Trigger.Response:
        self._stopped = True
        self._driver.halt()
        return Trigger.Response(success=True, message=f"Stopped until {topics.RESUME} is called.")

    def _resume(self, *_: object) -> Trigger.Response:
        self._stopped = False
        return Trigger.Response(success=True, message="The robot may move again.")

    def _findings(self) -> Findings:
        problem = "stopped by the stop service" if self._stopped else self._driver.problem()
        if not self.active:
            problem = _INACTIVE
        problem = problem or self._monitor.fault
        return {"base": (not problem, problem or "ready")}

    async def _step(self, handle: ServerGoalHandle) -> Step.Result:
        self._newest = handle
        try:
            await self._take_turn(handle)
        except (Halted, Stalled) as reason:
            (handle.canceled if handle.is_cancel_requested else handle.abort)()
            self.get_logger().warning(f"Stopped: {reason}.")
            return Step.Result(stamp=self.get_clock().now().to_msg(), message=str(reason))
        self._moves.publish(handle.request.move)
        handle.succeed()
        settled = self.get_clock().now().nanoseconds + round(LISTENING_SECONDS * 1e9)
        blocked = self._monitor.blindness if handle.request.move.action == Action.FORWARD else ""
        if blocked:
            self.get_logger().warning(f"Blocked: {blocked}")
        return Step.Result(stamp=conversions.time_message(settled), message=blocked)

    async def _take_turn(self, handle: ServerGoalHandle) -> None:
        if (number := handle.request.move.action) >= len(Action):
            raise Halted(f"there is no move number {number}")
        await self._loop.until(lambda: not self._busy or self._newest is not handle)
        if self._newest is not handle or not self.active:
            raise Halted(self._interruption(handle))
        self._busy = True
        try:
            if number != Action.STOP:
                await self._carry_out(handle, Action(number))
        finally:
            self._busy = False

    async def _carry_out(self, handle: ServerGoalHandle, action: Action) -> None:
        settings, monitor = self._settings, self._monitor

        def hindrance() -> str:
            odometry, unseen = self._sensors.streams[ODOMETRY].topic, " or ".join(monitor.unseen)
            apart = unseen and f"nothing on {unseen} is stamped near the time of {odometry}"
            return self._sensor_fault() or apart or self._driver.problem()

        await self._loop.until(
            lambda: self._interruption(handle) or not hindrance(), _SECONDS_TO_GET_READY
        )
        if reason := self._interruption(handle) or hindrance():
            raise Halted(reason)
        began, jumps = time.monotonic(), monitor.jumps

        def fault() -> str:
            now = time.monotonic()
            # An action server is not told when its client dies.
            if 0 < settings.heartbeat_timeout < now - max(self._heartbeat_at, began):
                return f"the agent has sent no heartbeat for {settings.heartbeat_timeout:g} s"
            if now - began > settings.move_timeout:
                return f"the move took over {settings.move_timeout:g} s"
            if monitor.jumps != jumps:
                return self._sensor_fault() or "the odometry jumped"
            return self._interruption(handle) or self._sensor_fault()

        await self._driver.carry_out(
            self._controller.begin(action, monitor.pose, monitor.seconds), fault
        )

    def _interruption(self, handle: ServerGoalHandle) -> str:
        if self._stopped:
            return f"the stop service was called, and {topics.RESUME} has not been"
        if handle.is_cancel_requested:
            return "the move was cancelled"
        if self._loop.stopping:
            return "the motion node is shutting down"
        if not self.active or self._newest is None:
            return _INACTIVE
        return "" if self._newest is handle else "a newer move took over"

    def _sensor_fault(self) -> str:
        streams, settings, now = self._sensors.streams, self._settings, time.monotonic()
        for role, stream in streams.items():
            limit = settings.odometry_timeout if role == ODOMETRY else settings.depth_timeout
            if stream.message is None:
                return f"{stream.topic}: {self._sensors.examine(role)[1]}"
            if role != CAMERA_INFO and now - stream.advanced_at > limit:
                return f"nothing new on {stream.topic} for {limit:g} s"
        unreadable = list(dict.fromkeys(self._unreadable.values()))
        return "; ".join(streams.stamp_flaws() or unreadable) or self._monitor.fault


def main() -> None:
    run(MotionNode)
