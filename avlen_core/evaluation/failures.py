"""Why a search failed, judged from where it ended."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from avlen_core.categories import SOUNDING_OBJECTS
from avlen_core.sim.episodes import Episode
from avlen_core.sim.house import House
from avlen_core.sim.scene import Landmark
from avlen_core.types import Pose

__all__ = ["FAILURES", "Failure"]

FAILURES = {
    "wrong_object": "wrong object of the right kind",
    "wrong_kind": "wrong kind of object",
    "wrong_room": "wrong room",
    "near_miss": "right room, too far away",
    "out_of_steps": "out of steps",
    "aborted": "move aborted",
    "unknown": "unknown",
}
"""Each cause of failure, with its label in tables. docs/commands.md defines them."""


@dataclass(frozen=True)
class Failure:
    """Why one episode failed."""

    cause: str
    """A key of `FAILURES`."""
    stopped_at: str = ""
    """For `wrong_object` and `wrong_kind`: the category of the object that it stopped at."""

    def __post_init__(self) -> None:
        if self.cause not in FAILURES:
            raise ValueError(f"unknown cause of failure {self.cause!r}")


def wrong_stop(episode: Episode, end: Pose, on_grid: bool) -> Failure:
    """For a search that chose STOP at `end`, out of the goal's reach."""
    scene, goal, place = episode.scene, episode.goal, np.array([end[:2]])
    node = scene.graph.nearest(place)[0]

    def would_succeed(thing: Landmark) -> bool:
        return bool(node in thing.view_points if on_grid else scene.reaches(place, thing)[0])

    kinds = {goal.category, *SOUNDING_OBJECTS}
    near = [x for x in scene.landmarks if x.category in kinds and would_succeed(x)]
    if any(thing.category == goal.category for thing in near):
        return Failure("wrong_object", goal.category)
    if near:
        nearest = min(near, key=lambda thing: np.linalg.norm(place[0] - thing.position[:2]))
        return Failure("wrong_kind", nearest.category)
    if not isinstance(scene, House):
        return Failure("unknown")
    same_room = scene.plan.room_at(end[:2]) == scene.plan.room_at(goal.position[:2])
    return Failure("near_miss" if same_room else "wrong_room")
