"""All that the agent remembers of one search, and the egocentric planes made from it."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from avlen_core.agent import evidence
from avlen_core.agent.hearing import AUDIBLE_FROM, Hearing
from avlen_core.agent.lattice import FORWARD, LEFT, NEAR, RADIUS, SIDE, Lattice
from avlen_core.agent.listener import BEARINGS
from avlen_core.agent.mapping import STRENGTH, MetricMap
from avlen_core.agent.segmenter import View
from avlen_core.categories import DOORWAY, SOUNDING_OBJECTS
from avlen_core.types import MOVES, Action, Array, Camera, Pose

PLANES = evidence.PLANES + 14
SCALARS = 8
_HISTORY = 4
RECENT = _HISTORY * len(Action) + BEARINGS
_BUMP_METRES = 0.3
_SAME_PLACE_METRES = 0.5
_SAME_HEADING = math.radians(45)
_RIM = np.hypot(FORWARD, LEFT) >= RADIUS


class _Advice(NamedTuple):
    start: tuple[float, float]
    end: tuple[float, float]


class Memory:
    def __init__(
        self, camera: Camera, category: str | None = None, sidesteps: bool = False
    ) -> None:
        self._camera, self._sidesteps = camera, sidesteps
        self.map = MetricMap()
        self.sound = evidence.SoundEvidence(category)
        self.pose = Pose()
        self.lattice = Lattice(self.map, self.pose)
        self.actions: list[Action] = []
        self._visited: deque[tuple[float, float]] = deque(maxlen=500)
        self._tried: deque[tuple[float, float, float, Action]] = deque(maxlen=500)
        self._advice: deque[_Advice] = deque(maxlen=5)
        self._arrival = np.zeros(BEARINGS)

    def see(self, view: View, pose: Pose) -> None:
        """Take in the picture of a new step. `pose` is in the frame of the search's start."""
        moved = math.hypot(pose.x - self.pose.x, pose.y - self.pose.y)
        if self.actions[-1:] == [Action.FORWARD] and moved < _BUMP_METRES:
            self.map.add_bump(pose)
        if self.actions:
            self._tried.append((*self.pose, self.actions[-1]))
        self.pose = pose
        self._visited.append((pose.x, pose.y))
        self.map.add_view(view, pose, self._camera)
        self.lattice = Lattice(self.map, pose, self._sidesteps)

    def hear(self, hearing: Hearing) -> None:
        self.sound.add(hearing, self.pose)
        self._arrival = hearing.arrival * hearing.audible

    def imagine(self, action: Action) -> None:
        """Move without a new picture. It is for a shallow copy, and changes nothing shared."""
        if action != Action.FORWARD or self.lattice.closed[0, RADIUS, RADIUS] < 1:
            self.pose = self.pose.then(MOVES[action])
            self.lattice = Lattice(self.map, self.pose, self._sidesteps)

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
        x, y, yaw, action = np.reshape(self._tried, (-1, 4)).T
        here = np.hypot(x - self.pose.x, y - self.pose.y) < _SAME_PLACE_METRES
        here &= np.cos(yaw - self.pose.yaw) > math.cos(_SAME_HEADING)
        return np.bincount(action[here].astype(int), minlength=len(Action))

    def navigator_inputs(self) -> dict[str, Array]:
        """`Navigator.forward`'s arguments, without the batch axis."""
        lattice, sound = self.lattice, self.sound
        others = [lattice.seen, self._visits(), np.minimum(lattice.distances, 50) / 15 - 1, _RIM]
        planes: list[Any] = [lattice.closed, others, self._things(), self._detours()]
        planes.append(sound.planes(lattice))
        history = np.zeros((_HISTORY, len(Action)))
        for age, action in enumerate(self.actions[: -_HISTORY - 1 : -1]):
            history[age, action] = 1
        scalars = [
            sound.seconds_heard == 0,
            math.log1p(min(sound.seconds_heard, 40)) / 2,
            sound.seconds_silent == 0,
            math.log1p(min(sound.seconds_silent, 120)) / 3,
            sound.category.max(),
            sound.category[-1],
            math.log1p(sound.last_path_length) / 2,
            min(len(self._advice), 3) / 2,
        ]
        return {
            "planes": np.concatenate(planes, dtype="f4"),
            "departures": lattice.departures,
            "scalars": np.array(scalars, "f4"),
            "recent": np.concatenate([history.ravel(), 2 * np.sqrt(self._arrival)], dtype="f4"),
        }

    def _visits(self) -> Array:
        forward, left = self.pose.to_local(*np.array(self._visited).T)
        edges = np.arange(SIDE + 1) - RADIUS - 0.5
        return np.log1p(np.histogram2d(forward, left, [edges, edges])[0].clip(max=20)) / 2

    def _things(self) -> Array:
        """(6, SIDE, SIDE): what fits the sound (three reaches, and in sum), objects, doorways."""
        scores, belief = self.map.thing_scores(), self.sound.category
        objects = scores[:, : len(SOUNDING_OBJECTS)]
        any_object = objects.sum(axis=1)
        fit = np.sqrt(objects @ belief[:-1] + 0.3 * belief[-1] * any_object)
        rows = np.flatnonzero(np.maximum(any_object, scores[:, DOORWAY]) > 0.1)
        pair, place, distance = self.lattice.places_near(rows)
        row = rows[pair]
        planes = np.zeros((6, SIDE * SIDE))
        layers = [(fit, 0.8), (fit, 1.0), (fit, NEAR), (any_object, 1.0), (scores[:, DOORWAY], 0.8)]
        for plane, (score, reach) in zip(planes[:5], layers, strict=True):
            np.maximum.at(plane, place, score[row] * (distance <= reach).astype(float))
        planes[5] = np.tanh(np.bincount(place, fit[row] ** 2 * (distance <= 1.1), SIDE * SIDE) / 3)
        return 2 * planes.reshape(-1, SIDE, SIDE)

    def _detours(self) -> Array:
        """(2, SIDE, SIDE) how far all advice, and the last, led out of the way to each place."""
        planes = np.zeros((2, SIDE, SIDE))
        for start, end in self._advice:
            before, after = (self.lattice.distances_from(*point) for point in (start, end))
            detour = before[self.lattice.place(*end)] + after - before
            planes[1] = np.tanh(detour / 2)
            planes[0] += planes[1]
        return planes
