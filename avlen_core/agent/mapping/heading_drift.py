"""The drift of the odometry's heading, from the direction of the walls.

A few degrees smear the map of a room that is seen twice. Not every building is square, so no more
is corrected than the odometry may have drifted by, and walls that are well askew count for nothing.
"""

from __future__ import annotations

import math

from avlen_core.types import Pose

_FIRST_VIEWS = 8
_ASKEW, _GAIN = math.radians(3), 0.15
_PER_RADIAN, _PER_METRE, _MOST_AT_ONCE = 0.005, math.radians(0.1), math.radians(1)
"""The drift that it allows for."""


class HeadingDrift:
    """Poses and directions are in the frame of the map."""

    def __init__(self) -> None:
        self._walls = self._error = self._allowed = 0.0
        self._views, self._pose = 0, Pose()

    def note_view(self, pose: Pose, walls: float | None) -> None:
        """`walls` is their direction as seen lately, if they have one."""
        x, y, yaw = pose.relative_to(self._pose)
        moved = _PER_METRE * math.hypot(x, y) + _PER_RADIAN * abs(math.remainder(yaw, math.tau))
        self._pose, self._allowed = pose, min(self._allowed + moved, _MOST_AT_ONCE)
        if walls is None:
            return
        self._views += 1
        if self._views <= _FIRST_VIEWS:
            self._walls = walls
        elif abs(error := math.remainder(walls - self._walls, math.pi / 2)) < _ASKEW:
            self._error = error

    def take_correction(self) -> float:
        """Radians to add to the robot's heading on the map."""
        turn = min(max(-_GAIN * self._error, -self._allowed), self._allowed)
        self._allowed, self._error = self._allowed - abs(turn), 0.0
        return turn
