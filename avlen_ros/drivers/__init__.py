"""The two ways to move a base: velocity commands, or Nav2's behaviours."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Any, Protocol

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Twist, TwistStamped, Vector3
from rclpy.action import ActionClient
from rclpy.node import Node
from std_msgs.msg import Header

from avlen_core.errors import UserError
from avlen_core.robot.config import MotionConfig
from avlen_core.robot.controller import Manoeuvre, Velocity
from avlen_core.robot.obstacle_monitor import ObstacleMonitor
from avlen_core.robot.streams import ODOMETRY, Streams
from avlen_ros import topics
from avlen_ros.calls import Call
from avlen_ros.running import Loop, every

TWISTS = {"Twist": Twist, "TwistStamped": TwistStamped}
_BETWEEN_COMMANDS = 0.035
_ZEROS_FOR = 0.2
_NAV2_FACING = math.radians(4)
_NAV2_LEGS, _NAV2_SPINS = 6, 2
_NAV2_SHORTEST = 0.03
_NAV2_STARTS_WITHIN = 1.0
# 0 is Humble's abort, which gives no cause.
_NAV2_BLOCKED = (0, 703, 723)
_SECONDS_TO_CANCEL = 1.0

Fault = Callable[[], str]
"""Gives the reason to stop at once, or empty text."""


class Halted(Exception):
    """A move was given up, for the reason in the message."""


class Driver(Protocol):
    def problem(self) -> str:
        """Why the base cannot be driven, or empty text."""

    async def carry_out(self, manoeuvre: Manoeuvre, fault: Fault) -> None:
        """However this ends, the base has been told to stop."""

    def halt(self) -> None: ...


def command_type(node: Node, settings: MotionConfig) -> str:
    """The one of TWISTS to publish. Raises if the base would not hear it."""
    topic, chosen = node.resolve_topic_name(settings.cmd_vel_topic), settings.cmd_vel_type
    takers = node.get_subscriptions_info_by_topic(topic)
    kinds = {taker.topic_type.rpartition("/")[2] for taker in takers}
    if not kinds:
        raise UserError(f"nothing subscribes to {topic}: start the base, or set cmd_vel_topic")
    usable = kinds & (set(TWISTS) if chosen == "auto" else {chosen})
    if len(usable) != 1:
        taken = " and ".join(sorted(kinds))
        raise UserError(f"{topic} is taken as {taken}, and cmd_vel_type is {chosen}: set it to fit")
    return usable.pop()


async def _next_odometry(loop: Loop, monitor: ObstacleMonitor, fault: Fault) -> None:
    due = monitor.seconds + _BETWEEN_COMMANDS
    await loop.until(lambda: fault() or monitor.seconds >= due)
    if reason := fault():
        raise Halted(reason)


class CmdVelDriver:
    """Sends a command for each new odometry, and nothing while no move runs."""

    def __init__(self, node: Node, loop: Loop, streams: Streams, monitor: ObstacleMonitor) -> None:
        self._node, self._loop, self._streams, self._monitor = node, loop, streams, monitor
        self._publisher: Any = None
        self._halted_at = -math.inf
        every(node, 0.05, self._repeat_zero)
        every(node, 0.5, self.problem)

    def problem(self) -> str:
        settings = self._streams.settings
        try:
            kind = TWISTS[command_type(self._node, settings)]
        except UserError as error:
            return str(error)
        if self._publisher and self._publisher.msg_type is not kind:
            self._node.destroy_publisher(self._publisher)
            self._publisher = None
        self._publisher = self._publisher or self._node.create_publisher(
            kind, settings.cmd_vel_topic, 1
        )
        matched = self._publisher.get_subscription_count()
        return "" if matched else f"no subscriber of {self._publisher.topic_name} matches its QoS"

    async def carry_out(self, manoeuvre: Manoeuvre, fault: Fault) -> None:
        monitor, self._halted_at = self._monitor, -math.inf
        try:
            while (velocity := manoeuvre.velocity(monitor.pose, monitor.seconds)) is not None:
                self._send(velocity)
                await _next_odometry(self._loop, monitor, fault)
        finally:
            self.halt()

    def halt(self) -> None:
        self._halted_at = time.monotonic()
        self._send(Velocity())

    def _repeat_zero(self) -> None:
        """A best-effort base may lose one."""
        if time.monotonic() - self._halted_at < _ZEROS_FOR:
            self._send(Velocity())

    def _send(self, velocity: Velocity) -> None:
        if self._publisher is None:
            return
        command = Twist(
            linear=Vector3(x=float(velocity.forward)), angular=Vector3(z=float(velocity.turn))
        )
        if self._publisher.msg_type is TwistStamped:
            base = getattr(self._streams[ODOMETRY].message, "child_frame_id", "")
            header = Header(stamp=self._node.get_clock().now().to_msg(), frame_id=base)
            command = TwistStamped(header=header, twist=command)
        self._publisher.publish(command)


class Nav2Driver:
    """Each leg of the plan is a `Spin` and a `DriveOnHeading`. Nav2 sends the zero."""

    def __init__(self, node: Node, loop: Loop, streams: Streams, monitor: ObstacleMonitor) -> None:
        try:
            from nav2_msgs.action import DriveOnHeading, Spin
        except ImportError:
            raise UserError("drive is nav2, but nav2_msgs is not installed") from None
        self._node, self._loop, self._settings, self._monitor = (
            node,
            loop,
            streams.settings,
            monitor,
        )
        self._spin_goal, self._drive_goal = Spin.Goal, DriveOnHeading.Goal
        self._clients = {
            name: ActionClient(node, kind, name)
            for name, kind in ((topics.SPIN, Spin), (topics.DRIVE, DriveOnHeading))
        }
        self._allowance = Duration(sec=math.ceil(self._settings.move_timeout))
        self._call: Call | None = None

    def problem(self) -> str:
        absent = [name for name, client in self._clients.items() if not client.server_is_ready()]
        names = " or ".join(map(self._node.resolve_topic_name, absent))
        return names and f"nothing serves {names}: start Nav2's behavior_server"

    async def carry_out(self, manoeuvre: Manoeuvre, fault: Fault) -> None:
        monitor = self._monitor
        for _ in range(_NAV2_LEGS):
            leg = manoeuvre.leg(monitor.pose, monitor.seconds)
            if not manoeuvre.driving or not await self._spin(leg.turn, manoeuvre, fault):
                break
            metres = min(leg.metres, manoeuvre.room_ahead(monitor.pose))
            if metres < _NAV2_SHORTEST:
                break
            goal = self._drive_goal(target=Point(x=metres), speed=self._settings.max_speed)
            if not await self._run(topics.DRIVE, goal, manoeuvre, fault):
                break
        manoeuvre.give_up_driving()
        for _ in range(_NAV2_SPINS):
            await self._spin(manoeuvre.leg(monitor.pose, monitor.seconds).turn, manoeuvre, fault)

    def halt(self) -> None:
        if self._call:
            self._call.cancel()

    async def _spin(self, turn: float, manoeuvre: Manoeuvre, fault: Fault) -> bool:
        goal = self._spin_goal(target_yaw=turn)
        return abs(turn) < _NAV2_FACING or await self._run(topics.SPIN, goal, manoeuvre, fault)

    async def _run(self, name: str, goal: Any, manoeuvre: Manoeuvre, fault: Fault) -> bool:
        """False if an obstacle cut it short."""
        goal.time_allowance, monitor, began = self._allowance, self._monitor, self._monitor.seconds
        call = self._call = Call(self._clients[name], goal)
        try:
            while not call.done:
                await _next_odometry(self._loop, monitor, fault)
                now = monitor.seconds
                manoeuvre.watch(monitor.pose, now, now > began + _NAV2_STARTS_WITHIN)
                if name == topics.DRIVE and manoeuvre.room_ahead(monitor.pose) <= 0:
                    return False
        finally:
            self.halt()
            await self._loop.until(lambda: call.done, _SECONDS_TO_CANCEL)
        code = getattr(call.result, "error_code", 0)
        if not call.succeeded and (call.result is None or code not in _NAV2_BLOCKED):
            why = f"failed with code {code}" if call.result else "was rejected"
            raise Halted(f"Nav2's {name} {why}")
        return call.succeeded
