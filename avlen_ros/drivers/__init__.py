"""The seam of the driver: what moves a base for the motion node. Each driver is one file."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from rclpy.node import Node

from avlen_core.robot.controller import Manoeuvre
from avlen_core.robot.obstacle_monitor import ObstacleMonitor
from avlen_core.robot.streams import Streams
from avlen_ros.running import Loop

__all__ = ["Driver", "DriverContext", "Fault", "Halted"]

_BETWEEN_COMMANDS = 0.035

Fault = Callable[[], str]
"""Gives the reason to stop at once, or empty text."""


class Halted(Exception):
    """A move was given up, for the reason in the message."""


@dataclass(frozen=True)
class DriverContext:
    """What a driver's factory is called with."""

    node: Node
    loop: Loop
    streams: Streams
    """Its `settings` are the robot's config."""
    monitor: ObstacleMonitor
    """Has the latest `pose`, and its stamp as `seconds`."""

    async def next_odometry(self, fault: Fault, seconds: float = math.inf) -> bool:
        """Whether a newer pose comes within `seconds`. Raises `Halted` at once on a fault."""
        due = self.monitor.seconds + _BETWEEN_COMMANDS
        came = await self.loop.until(lambda: fault() or self.monitor.seconds >= due, seconds)
        if reason := fault():
            raise Halted(reason)
        return came


class Driver(Protocol):
    def problem(self) -> str:
        """Why the base cannot be driven, or empty text."""

    async def carry_out(self, manoeuvre: Manoeuvre, fault: Fault) -> None:
        """One move. However this ends, the base has been told to stop."""

    def halt(self) -> None:
        """Tell the base to stop, at once."""
