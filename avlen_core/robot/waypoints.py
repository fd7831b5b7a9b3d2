"""Where the robot is to drive, how much it slows on the way, and when to renew its goal."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from avlen_core.types import Pose

_BY_OBSTACLES = (0.02, 0.12), (0.5, 1.0)
_BY_PEOPLE = (0.4, 1.3), (0.4, 1.0)
"""Metres from the robot's outline, and the share of its speed at each."""
_RENEWAL_SECONDS, _RENEWAL_METRES = 10.0, 0.5


class Waypoint(NamedTuple):
    """In the odometry frame."""

    pose: Pose
    people: tuple[tuple[float, float], ...] = ()


class SentWaypoint(NamedTuple):
    """A goal for the motion node, with the robot's pose and the seconds when it was sent."""

    pose: Pose
    robot: Pose
    seconds: float

    def needs_renewal(self, robot: Pose, now: float) -> bool:
        """A slow drive may outlast `move_timeout`, which starts again with each goal."""
        before, left = (math.dist(x[:2], self.pose[:2]) for x in (self.robot, robot))
        return now - self.seconds > _RENEWAL_SECONDS and before - left > _RENEWAL_METRES


def share_of_speed(to_obstacle: float, to_person: float) -> float:
    """Of the top speed, given the metres from the robot's outline to the nearest of each."""
    return min(np.interp(to_obstacle, *_BY_OBSTACLES), np.interp(to_person, *_BY_PEOPLE)).item()
