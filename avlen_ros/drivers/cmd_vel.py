"""The driver `cmd_vel`: velocity commands, closed on odometry."""

from __future__ import annotations

import math
import time
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped, Vector3
from rclpy.node import Node
from std_msgs.msg import Header

from avlen_core.errors import UserError
from avlen_core.robot.config import MotionConfig
from avlen_core.robot.controller import Manoeuvre, Velocity
from avlen_core.robot.streams import ODOMETRY
from avlen_ros.drivers import DriverContext, Fault
from avlen_ros.running import every

TWISTS = {"Twist": Twist, "TwistStamped": TwistStamped}
_ZEROS_FOR = 0.2
_LATE_SECONDS = 0.15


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


class CmdVelDriver:
    """Sends a command for each new odometry, and nothing while no move runs."""

    def __init__(self, context: DriverContext) -> None:
        self._context, self._node, self._streams = context, context.node, context.streams
        self._publisher: Any = None
        self._halted_at = -math.inf
        every(context.node, 0.05, self._repeat_zero)
        every(context.node, 0.5, self.problem)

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
        monitor, self._halted_at = self._context.monitor, -math.inf
        try:
            while (velocity := manoeuvre.velocity(monitor.pose, monitor.seconds)) is not None:
                self._send(velocity)
                # If odometry is late, the command must not run on to an obstacle until the timeout.
                lasts = math.inf
                if velocity.forward > 0:
                    half_way = manoeuvre.room_ahead(monitor.pose) / velocity.forward / 2
                    lasts = max(half_way, _LATE_SECONDS)
                if not await self._context.next_odometry(fault, lasts):
                    self._send(Velocity())
                    await self._context.next_odometry(fault)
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
