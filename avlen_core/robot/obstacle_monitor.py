"""Feeding the local map from a robot's streams: each picture at the pose it was taken from."""

from __future__ import annotations

import math
from collections import deque

import numpy as np

from avlen_core.robot.controller import Controller
from avlen_core.robot.streams import DEPTH, ODOMETRY, SCAN, Streams
from avlen_core.types import Pose

_BETWEEN_PICTURES = 0.09
_REMEMBERED_POSES = 400
_JUMP = Pose(0.5, 0.5, 0.8)
_LONGEST_GAP = 2.0


class ObstacleMonitor:
    def __init__(self, streams: Streams, controller: Controller) -> None:
        self._streams, self._controller = streams, controller
        self._track: deque[tuple[float, float, float, float]] = deque(maxlen=_REMEMBERED_POSES)
        self._used_at = {DEPTH: -math.inf, SCAN: -math.inf}
        self.jumps = 0
        """How often the odometry has jumped or paused, so that the local map was forgotten."""

    @property
    def pose(self) -> Pose:
        return Pose(*self._track[-1][1:])

    @property
    def seconds(self) -> float:
        """The stamp of `pose`."""
        return self._track[-1][0]

    @property
    def has_looked(self) -> bool:
        """Whether the local map holds something of each sensor."""
        return all(
            self._used_at[role] > -math.inf for role in self._used_at if role in self._streams
        )

    def forget(self) -> None:
        self._track.clear()
        self._controller.forget()
        self._used_at = dict.fromkeys(self._used_at, -math.inf)

    def note_odometry(self) -> None:
        pose, seconds = self._streams.pose(), self._streams[ODOMETRY].stamp / 1e9
        if self._track:
            move = pose.relative_to(self.pose)
            if (np.abs(move) > _JUMP).any() or abs(seconds - self.seconds) > _LONGEST_GAP:
                self.forget()
                self.jumps += 1
            elif seconds <= self.seconds:
                return
            else:
                # Unwrapped, so that headings can be interpolated.
                pose = pose._replace(yaw=self.pose.yaw + move.yaw)
        self._track.append((seconds, *pose))

    def note_obstacles(self, role: str) -> None:
        """From the latest depth or scan."""
        seconds = self._streams[role].stamp / 1e9
        too_soon = abs(seconds - self._used_at[role]) < _BETWEEN_PICTURES
        if too_soon or not self._track or abs(seconds - self.seconds) > _LONGEST_GAP:
            return
        times, *columns = np.transpose(self._track)
        pose = Pose(*(float(np.interp(seconds, times, column)) for column in columns))
        if role == DEPTH:
            self._controller.local_map.add_depth(*self._streams.depth(), pose)
        else:
            self._controller.local_map.add_scan(self._streams.scan(), pose)
        self._used_at[role] = seconds
