"""All that `default` remembers of one search, and the navigator's inputs made from it."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from avlen_core.agent.default.planes import Advice, advice_planes, geometry_planes, thing_planes
from avlen_core.agent.default.reliability import reliability_scalars, unnamed_planes
from avlen_core.agent.default.route_trust import GivenRoute
from avlen_core.agent.dialogue.evidence import AnswerEvidence, GoalEstimate
from avlen_core.agent.mapping import sound_evidence
from avlen_core.agent.mapping.building_evidence import BuildingEvidence
from avlen_core.agent.mapping.ego_grid import RADIUS, EgoGrid
from avlen_core.agent.mapping.metric_map import MetricMap
from avlen_core.agent.mapping.visit_history import VisitHistory
from avlen_core.agent.memory import Memory
from avlen_core.agent.perception.hearing import AUDIBLE_FROM, SoundEstimate
from avlen_core.agent.perception.sight import View
from avlen_core.agent.perception.sound_localiser import BEARINGS
from avlen_core.categories import CATEGORIES
from avlen_core.types import Action, Array, Camera, Pose

if TYPE_CHECKING:
    from avlen_core.agent.mapping.known_map import KnownMap

SCALARS = 8
"""How long it has heard and not heard, of what and how far, and how often it was advised.

The RELIABILITY_SCALARS come after these.
"""
_HISTORY = 4
RECENT = _HISTORY * len(Action) + BEARINGS
"""The last actions as one-hot, then the direction that the sound comes from now."""
_BUMP_METRES = 0.3
_A_KNOWN_CATEGORY = np.eye(len(CATEGORIES))[0]


class _Followed(NamedTuple):
    advice: Advice
    answer: int | None
    """Its number among the `answers`. Moves that were shown have none, and are not weighed."""


class Approach(NamedTuple):
    """After a STOP, a robot has closed in on these `rows` of the map's things, and stands here."""

    rows: Array
    pose: Pose


class MapMemory(Memory):
    def __init__(
        self, camera: Camera, category: str | None = None, sidesteps: bool = False
    ) -> None:
        super().__init__()
        self._camera, self._sidesteps = camera, sidesteps
        self.map = MetricMap()
        self.sound = sound_evidence.SoundEvidence(category)
        self.ego_grid = EgoGrid(self.map, self.pose)
        self._visits = VisitHistory()
        self.answers = AnswerEvidence()
        self.estimate: GoalEstimate | None = None
        """The latest, which the next answer is weighed against."""
        self.route: GivenRoute | None = None
        """The one being followed, if it is to be weighed when it ends."""
        self._followed: deque[_Followed] = deque(maxlen=5)
        self._heard_arrival, self._heard_from, self._counted_at = np.zeros(BEARINGS), Pose(), -1
        self.building: BuildingEvidence | None = None
        """With a known map, once the robot is localised on it."""
        self.approach: Approach | None = None
        self.stopped_against_answer = False
        """Whether a robot on wheels has stopped at a place that an answer told it to leave."""

    def see(self, view: View, pose: Pose, interrupted: bool = False) -> None:
        """Take in the picture of a new step. `pose` is in the frame of the search's start."""
        self.add_view(view, pose)
        self.stand(pose, interrupted)

    def add_view(self, view: View, pose: Pose) -> None:
        self.map.add_view(view, pose, self._camera, self._sidesteps)

    def stand(self, pose: Pose, interrupted: bool = False, again: bool = False) -> None:
        """Begin a step here. `again` moves the step that was begun already."""
        if not again:
            moved = math.hypot(pose.x - self.pose.x, pose.y - self.pose.y)
            if self.last_action == Action.FORWARD and moved < _BUMP_METRES and not interrupted:
                self.map.add_bump(pose)
            if self.last_action is not None:
                self._visits.attempt(self.pose, self.last_action)
            self._visits.visit(pose)
        self._pose, self.approach = pose, None
        if self.building:
            self.building.update(self.map, pose)
        self.ego_grid = EgoGrid(self.map, pose, self._sidesteps)

    def hear(self, heard: SoundEstimate, pose: Pose | None = None) -> None:
        """`pose` is where a robot that drives heard it."""
        self._heard_from = pose or self.pose
        if pose and not self.sound.is_audible(heard):
            self.note_silence()
        elif self.sound.add(heard, self._heard_from) and self.building:
            self.building.hear(heard, self._heard_from)
        self._heard_arrival = heard.arrival * heard.audible

    def note_silence(self) -> None:
        """The networks learned with a second for each step, so a longer step counts as one."""
        if self._counted_at != self.steps or not self.sound.seconds_silent:
            self.sound.seconds_silent += 1
        self._counted_at, self._heard_arrival = self.steps, np.zeros(BEARINGS)

    def localise(self, known: KnownMap, start: Pose, sought: str | None) -> None:
        """`start` is this memory's frame in the known map's."""
        self.building = self.building or BuildingEvidence(known, start, sought)
        self.building.localise(known, start)

    @property
    def _arrival(self) -> Array:
        """(BEARINGS,) of the last second, from the heading of this step."""
        turned = (self._heard_from.yaw - self.pose.yaw) / math.tau
        bins = round(turned * BEARINGS)
        return np.roll(self._heard_arrival, bins) if bins else self._heard_arrival

    def imagine(self, action: Action) -> None:
        if action != Action.FORWARD or self.ego_grid.closed[0, RADIUS, RADIUS] < 1:
            super().imagine(action)
            self.ego_grid = EgoGrid(self.map, self.pose, self._sidesteps)

    @property
    def bearing(self) -> float | None:
        """Radians to the left, of the sound that is heard now."""
        if self._arrival.sum() < AUDIBLE_FROM:
            return None
        return math.remainder(int(self._arrival.argmax()) * math.tau / BEARINGS, math.tau)

    def note_advice(self, start: Pose, followed: Sequence[Action]) -> None:
        """Remember that an oracle led from `start` to here: the goal lies on this side."""
        route, self.route = self.route, None
        if followed:
            # A last turn points the way, so the advice ends a step on.
            ahead = 0.0 if followed[-1] == Action.FORWARD else 1.0
            advice = Advice((start.x, start.y), self.pose.to_world(ahead, 0.0))
            number = None
            if route:
                ratio = route.ratio(self.ego_grid, start, followed, advice)
                forgone = advice.start if route.from_stop else None
                number = self.answers.add(ratio, route.certainty, route.claim(advice), forgone)
            self._followed.append(_Followed(advice, number))

    @property
    def category(self) -> Array:
        """Probability of each of CATEGORIES, by the sound and by the answers."""
        heard = self.sound.category
        return heard if self.sound.told else self.answers.category(heard)

    @property
    def stop_pose(self) -> Pose:
        """Where the robot stands after a STOP."""
        return self.approach.pose if self.approach else self.pose

    @property
    def obstacles(self) -> Array:
        return self.map.solid_points

    def reopened_grid(self, centred: bool = False) -> EgoGrid:
        """`ego_grid.reopened`. If `centred` on the seen floor, it holds the far rooms too."""
        grid = self.ego_grid
        if centred:
            seen = np.stack(self.pose.to_local(*np.r_[self.map.seen.centres, [self.pose[:2]]].T))
            middle = np.round((seen.min(axis=1) + seen.max(axis=1)) / 2)
            middle = middle.clip(2 - RADIUS, RADIUS - 2)
            grid = EgoGrid(self.map, self.pose.then(Pose(*middle.tolist())), self._sidesteps)
        return grid.reopened(self._visits.trail)

    def repeats(self) -> Array:
        """(4,) how often each action has been taken from this place and heading."""
        return self._visits.repeats(self.pose)

    def navigator_inputs(self) -> dict[str, Array]:
        """`Navigator.forward`'s arguments, without the batch axis."""
        ego_grid, sound = self.ego_grid, self.sound
        # A thing that is sought by name is as good as a known category. The planes do not read it.
        category = self.category if self.map.sought is None else _A_KNOWN_CATEGORY
        advice = self.trusted_advice()
        planes = (
            *geometry_planes(ego_grid, self._visits.visits(self.pose)),
            *thing_planes(ego_grid, category),
            *advice_planes(ego_grid, advice),
            *sound.planes(ego_grid),
            *unnamed_planes(ego_grid, sound),
        )
        history = np.zeros((_HISTORY, len(Action)))
        for age, action in enumerate(self._actions[: -_HISTORY - 1 : -1]):
            history[age, action] = 1
        scalars = [
            sound.seconds_heard == 0,
            math.log1p(min(sound.seconds_heard, 40)) / 2,
            sound.seconds_silent == 0,
            math.log1p(min(sound.seconds_silent, 120)) / 3,
            category.max(),
            category[-1],
            math.log1p(sound.last_path_length) / 2,
            min(len(advice), 3) / 2,
            *reliability_scalars(ego_grid, sound, category),
        ]
        return {
            "planes": np.array(planes, "f4"),
            "departures": ego_grid.departures,
            "scalars": np.array(scalars, "f4"),
            "recent": np.concatenate([history.ravel(), 2 * np.sqrt(self._arrival)], dtype="f4"),
        }

    def trusted_advice(self) -> list[Advice]:
        weighed = (
            advice._replace(weight=self.answers.weight(number)) if number else advice
            for advice, number in self._followed
        )
        return [advice for advice in weighed if advice.weight]
