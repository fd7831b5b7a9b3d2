"""All that the agent remembers of one search, and the egocentric planes made from it."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from avlen_core.agent.mapping import sound_evidence
from avlen_core.agent.mapping.ego_grid import FORWARD, LEFT, NEAR, RADIUS, SIDE, EgoGrid
from avlen_core.agent.mapping.metric_map import PIXELS, STRENGTH, VOTES, MetricMap
from avlen_core.agent.mapping.visit_history import VisitHistory
from avlen_core.agent.perception.hearing import AUDIBLE_FROM, SoundEstimate
from avlen_core.agent.perception.segmenter import View
from avlen_core.agent.perception.sound_localiser import BEARINGS
from avlen_core.categories import DOORWAY
from avlen_core.types import MOVES, Action, Array, Camera, Pose

PLANES = sound_evidence.PLANES + 14
SCALARS = 8
_HISTORY = 4
RECENT = _HISTORY * len(Action) + BEARINGS
_BUMP_METRES = 0.3
# For the first five planes of things: which of `_notable`'s scores, and how far it reaches.
_LAYERS = ((0, 0.8), (0, 1.0), (0, NEAR), (1, 1.0), (2, 0.8))
_RIM = np.hypot(FORWARD, LEFT) >= RADIUS


class _Advice(NamedTuple):
    start: tuple[float, float]
    end: tuple[float, float]


class MapMemory:
    def __init__(
        self, camera: Camera, category: str | None = None, sidesteps: bool = False
    ) -> None:
        self._camera, self._sidesteps = camera, sidesteps
        self.map = MetricMap()
        self.sound = sound_evidence.SoundEvidence(category)
        self.pose = Pose()
        self.ego_grid = EgoGrid(self.map, self.pose)
        self.actions: list[Action] = []
        self._history = VisitHistory()
        self._advice: deque[_Advice] = deque(maxlen=5)
        self._arrival = np.zeros(BEARINGS)

    def see(self, view: View, pose: Pose) -> None:
        """Take in the picture of a new step. `pose` is in the frame of the search's start."""
        moved = math.hypot(pose.x - self.pose.x, pose.y - self.pose.y)
        if self.actions[-1:] == [Action.FORWARD] and moved < _BUMP_METRES:
            self.map.add_bump(pose)
        if self.actions:
            self._history.attempt(self.pose, self.actions[-1])
        self.pose = pose
        self._history.visit(pose)
        self.map.add_view(view, pose, self._camera)
        self.ego_grid = EgoGrid(self.map, pose, self._sidesteps)

    def hear(self, hearing: SoundEstimate) -> None:
        self.sound.add(hearing, self.pose)
        self._arrival = hearing.arrival * hearing.audible

    def imagine(self, action: Action) -> None:
        """Move without a new picture. It is for a shallow copy, and changes nothing shared."""
        if action != Action.FORWARD or self.ego_grid.closed[0, RADIUS, RADIUS] < 1:
            self.pose = self.pose.then(MOVES[action])
            self.ego_grid = EgoGrid(self.map, self.pose, self._sidesteps)

    @property
    def bearing(self) -> float | None:
        """Radians to the left, of the sound that is heard now."""
        if self._arrival.sum() < AUDIBLE_FROM:
            return None
        return math.remainder(int(self._arrival.argmax()) * math.tau / BEARINGS, math.tau)

    def note_advice(self, start: Pose, followed: Sequence[Action]) -> None:
        """Remember that an oracle led from `start` to here: the goal lies on this side."""
        if followed:
            ahead = float(followed[-1] != Action.FORWARD)
            self._advice.append(_Advice((start.x, start.y), self.pose.to_world(ahead, 0.0)))

    @property
    def obstacles(self) -> Array:
        cells = self.map.obstacles
        return cells.centres[cells.rows[:, STRENGTH] > 1]

    @property
    def times_advised(self) -> int:
        return len(self._advice)

    def repeats(self) -> Array:
        """(4,) how often each action has been taken from this place and heading."""
        return self._history.repeats(self.pose)

    def navigator_inputs(self) -> dict[str, Array]:
        """`Navigator.forward`'s arguments, without the batch axis."""
        ego_grid, sound = self.ego_grid, self.sound
        category, planes = sound.category, np.empty((PLANES, SIDE, SIDE), "f4")
        planes[:2], planes[2], planes[3] = (
            ego_grid.closed,
            ego_grid.seen,
            self._history.visits(self.pose),
        )
        planes[4], planes[5] = np.minimum(ego_grid.distances, 50) / 15 - 1, _RIM
        planes[6:12], planes[12:14] = self._things(category), self._detours()
        planes[14:] = sound.planes(ego_grid)
        history = np.zeros((_HISTORY, len(Action)))
        for age, action in enumerate(self.actions[: -_HISTORY - 1 : -1]):
            history[age, action] = 1
        scalars = [
            sound.seconds_heard == 0,
            math.log1p(min(sound.seconds_heard, 40)) / 2,
            sound.seconds_silent == 0,
            math.log1p(min(sound.seconds_silent, 120)) / 3,
            category.max(),
            category[-1],
            math.log1p(sound.last_path_length) / 2,
            min(len(self._advice), 3) / 2,
        ]
        return {
            "planes": planes,
            "departures": ego_grid.departures,
            "scalars": np.array(scalars, "f4"),
            "recent": np.concatenate([history.ravel(), 2 * np.sqrt(self._arrival)], dtype="f4"),
        }

    def _things(self, belief: Array) -> Array:
        """(6, SIDE, SIDE): what fits the sound (three reaches, and in sum), objects, doorways."""
        rows, scores = _notable(self.map.things.rows, belief)
        return _planes_of_things(scores, *self.ego_grid.places_near(rows))

    def _detours(self) -> Array:
        """(2, SIDE, SIDE) how far all advice, and the last, led out of the way to each place."""
        planes = np.zeros((2, SIDE, SIDE))
        for start, end in self._advice:
            before, after = (self.ego_grid.distances_from(*point) for point in (start, end))
            detour = before[self.ego_grid.place(*end)] + after - before
            planes[1] = np.tanh(detour / 2)
            planes[0] += planes[1]
        return planes


@njit(cache=True, fastmath=True, error_model="numpy")
def _notable(things: Array, belief: Array) -> tuple[Array, Array]:
    """Rows of the map's things, and (N, 3): their fit to the sound, any object, a doorway."""
    rows, scores, count = np.empty(len(things), np.int64), np.empty((len(things), 3)), 0
    for row in range(len(things)):
        pixels, votes, fitting = things[row, PIXELS] + 1, 0.0, 0.0
        for label in range(len(belief) - 1):
            votes += things[row, VOTES + label]
            fitting += things[row, VOTES + label] * belief[label]
        doorway = things[row, VOTES + DOORWAY]
        if max(votes, doorway) > 0.1 * pixels:
            rows[count] = row
            scores[count, 0] = math.sqrt((fitting + 0.3 * belief[-1] * votes) / pixels)
            scores[count, 1], scores[count, 2] = votes / pixels, doorway / pixels
            count += 1
    return rows[:count], scores[:count]


@njit(cache=True)
def _planes_of_things(scores: Array, things: Array, places: Array, distances: Array) -> Array:
    planes = np.zeros((6, SIDE * SIDE))
    for k, place in enumerate(places):
        for plane, (column, reach) in enumerate(_LAYERS):
            if distances[k] <= np.float32(reach):
                planes[plane, place] = max(planes[plane, place], 2 * scores[things[k], column])
        if distances[k] <= np.float32(1.1):
            planes[5, place] += scores[things[k], 0] ** 2
    for place in np.flatnonzero(planes[5]):
        planes[5, place] = 2 * math.tanh(planes[5, place] / 3)
    return planes.reshape(6, SIDE, SIDE)
