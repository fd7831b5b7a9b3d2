"""What the answers say of the places where a robot on wheels stood when it asked."""

from __future__ import annotations

import math

from avlen_core.types import Pose

_SAME_PLACE = 0.3


class AnsweredPlaces:
    """A route's steps may be blocked, so its "stop" can come where the robot was told to leave."""

    def __init__(self) -> None:
        self._asked_at: Pose | None = None
        self._route_began = False
        self._sent_on_from: list[Pose] = []

    def note_question(self, pose: Pose) -> None:
        self._asked_at, self._route_began = pose, False

    def note_halt(self) -> None:
        """A person may speak unasked, and so begin another answer."""
        self._route_began = False

    def note_refusal(self) -> None:
        """The answer was not followed, so the question may be put again."""
        self._asked_at = None

    def note_step_forward(self, pose: Pose) -> None:
        """An answer has ordered one from here."""
        if not self._route_began:
            self._sent_on_from.append(pose)
        self._route_began = True

    def note_stop(self, pose: Pose) -> bool:
        """An answer says to stop. Returns whether it confirms the place of the question."""
        if self._route_began:
            return False
        self._sent_on_from = [x for x in self._sent_on_from if not _is_at(x, pose)]
        return self.has_asked_at(pose)

    def has_asked_at(self, pose: Pose) -> bool:
        """Whether the last question was put here."""
        return bool(self._asked_at and _is_at(self._asked_at, pose))

    def was_sent_on_from(self, pose: Pose) -> bool:
        return any(_is_at(x, pose) for x in self._sent_on_from)


def _is_at(place: Pose, pose: Pose) -> bool:
    return math.dist(place[:2], pose[:2]) < _SAME_PLACE
