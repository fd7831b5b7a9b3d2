"""Listening on the move: which seconds to believe, where they were heard, and when to halt."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from avlen_core.audio.noise_floor import level_db
from avlen_core.types import Array, Pose

_OVER_THE_MOTORS_DB = 9.0
_STILL = (0.02, 0.02, 0.05)
"""Metres and radians in a second."""
_FIRST_SECONDS, _MOST_FIRST_SECONDS, _DROWNED_SECONDS = 2, 5, 3
_SILENCES_TO_GIVE_UP = 2
_NEAR_METRES = 4.5
"""Motion makes a source that is within reach sound about twice as far away."""


class Listening:
    """`motor_db` is the level of the robot's own noise at full speed, in dBFS."""

    def __init__(self, motor_db: float) -> None:
        self._needed_db = motor_db + _OVER_THE_MOTORS_DB
        self._to_stand, self._drowned, self._silences = _FIRST_SECONDS, 0, 0
        self._patience = _MOST_FIRST_SECONDS - _FIRST_SECONDS
        self._is_near = False

    @property
    def halts(self) -> bool:
        """Whether the robot is to stand, for a sound that its motors drown, or that is near."""
        return self._to_stand > 0

    @property
    def sound_is_over(self) -> bool:
        return self._silences >= _SILENCES_TO_GIVE_UP

    def believes(self, audio: Array, poses: Sequence[Pose]) -> bool:
        """Whether a second is clear of the motion's effects. If so, `note` what it held."""
        still = (np.ptp(poses, axis=0) < _STILL).all()
        if still or (level_db(audio) > self._needed_db and not self._is_near):
            return True
        self._drowned += 1
        if self._drowned >= _DROWNED_SECONDS and not self.sound_is_over:
            self._to_stand = 1
        return False

    def note(self, audible: bool, metres: float = math.inf) -> None:
        """`metres` is how far away it sounded."""
        self._is_near = audible and metres < _NEAR_METRES
        # At the start it waits out a pause, as it has nothing else to go by.
        if self.halts and self._patience and not audible:
            self._patience -= 1
            return
        self._to_stand, self._drowned = max(self._to_stand - 1, 0), 0
        self._patience *= self.halts
        self._silences = 0 if audible else self._silences + 1


def pose_when_heard(audio: Array, poses: Sequence[Pose]) -> Pose:
    """The mean of the poses of a second, by how far the sound stood out at each."""
    power = np.array([np.square(x).mean() for x in np.array_split(audio, len(poses), axis=1)])
    weights = power - 0.9 * power.min() + 1e-20
    return Pose(*np.average(poses, axis=0, weights=weights).tolist())
