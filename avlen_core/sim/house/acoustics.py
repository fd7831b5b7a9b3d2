"""Binaural impulse responses of a house of box-shaped rooms joined by doorways.

Everything is worked out in two bands, below and above 500 Hz. A response is the sum of:

- the direct sound and its image sources, when source and listener share a room;
- for each doorway of the listener's room, the shortest path through it, weakened at each bend,
  with its first reflections;
- the reverberation of louder neighbouring rooms, radiated by the doorway;
- the straight path through the walls;
- a diffuse tail, whose level comes from the energy balance of the coupled rooms and whose decay
  from Sabine's formula.
"""

from __future__ import annotations

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from avlen_core.sim.audio import propagation
from avlen_core.sim.house.floorplan import DOOR_HEIGHT, Floorplan
from avlen_core.sim.hrtf import Hrtf
from avlen_core.sim.scene import Point
from avlen_core.types import SPEED_OF_SOUND, Array, Pose

_WALL_TRANSMISSION = np.array([10 ** (-24 / 20), 10 ** (-45 / 20)])


class _Field(NamedTuple):
    """What one source does to the whole house."""

    room: int
    energy: Array
    """(rooms, 2) reverberant energy, relative to the direct sound at 1 m."""
    previous: Array
    """For each passage, the one before it on the shortest path: -1 at the source, -2 if none."""


class HouseAcoustics:
    """`absorption` is (rooms, 2): the share of energy that surfaces take in each band."""

    def __init__(self, plan: Floorplan, absorption: Array) -> None:
        self._bounds = plan.bounds
        self._boxes = np.insert(self._bounds, [2, 4], [0, plan.ceiling], axis=1).reshape(-1, 2, 3)
        self._absorption, self._reflections = absorption, np.sqrt(1 - absorption)
        # A passage is a doorway taken in one direction; rows 2k and 2k + 1 are the same doorway.
        passages = [(door, step) for door in plan.doorways for step in (1, -1)]
        self._gaps = np.array([door[:4] for door, _ in passages], float).reshape(-1, 4)
        self._joins = np.array([door.rooms[::step] for door, step in passages], int).reshape(-1, 2)
        self._entrances = [
            np.flatnonzero(self._joins[:, 1] == k).tolist() for k in range(len(plan.rooms))
        ]
        self._middles = np.array([door.point() for door, _ in passages]).reshape(-1, 2)
        areas = (self._gaps[:, 3] - self._gaps[:, 2]) * DOOR_HEIGHT
        self._openings = np.zeros((len(plan.rooms),) * 2)
        np.add.at(self._openings, tuple(self._joins.T), areas)
        sides = self._bounds[:, 2:] - self._bounds[:, :2]
        floor = sides.prod(axis=1)
        surface = 2 * floor + 2 * sides.sum(axis=1) * plan.ceiling
        self._losses = surface[:, None] * absorption + self._openings.sum(axis=1, keepdims=True)
        self._decay = SPEED_OF_SOUND * self._losses / (4 * floor * plan.ceiling)[:, None]
        self._field = cache(self._solve_field)

    def impulse_response(self, source: Point, pose: Pose, ear_height: float, hrtf: Hrtf) -> Array:
        field = self._field(source)
        origin, listener = np.array(source, float), np.array([pose.x, pose.y, ear_height], float)
        room = self._room_at(pose.x, pose.y)
        box, reflection = self._boxes[room], self._reflections[room]
        decay = np.minimum(self._decay[room], self._decay[field.room])
        if room == field.room:
            parts = [propagation.images(origin, listener, 0.0, np.ones(2), box, reflection, 2)]
        else:
            walls = propagation.walls_between(origin, listener, self._bounds)
            parts = [
                propagation.images(
                    origin, listener, 0.0, _WALL_TRANSMISSION**walls, box, reflection, 0
                )
            ]
        for passage in self._ways_in(room, field):
            opening, travelled, gain = propagation.through_doorways(
                origin, listener, passage, field.previous, self._gaps
            )
            parts.append(propagation.images(opening, listener, travelled, gain, box, reflection, 1))
            excess = np.maximum(field.energy[self._joins[passage, 0]] - field.energy[room], 0)
            gap = self._gaps[passage]
            parts.append(
                propagation.spill(
                    gap, listener, travelled, excess, decay, DOOR_HEIGHT, SPEED_OF_SOUND
                )
            )
        # Through the walls sound comes sooner, but too weakly to start the reverberation.
        onset = min(part[0, 0] for part in (parts[:1] if room == field.room else parts[1::2]))
        tail = hrtf.diffuse_noise[:, hash((room, round(pose.x), round(pose.y))) % 50_000 :]
        return propagation.binaural_response(
            np.concatenate(parts), pose.yaw, hrtf.responses, tail, onset, field.energy[room], decay
        )

    def apparent_source(self, source: Point, pose: Pose) -> tuple[float, float]:
        """The source if it is in the listener's room, else where its shortest path enters."""
        field, room = self._field(source), self._room_at(pose.x, pose.y)
        if room == field.room:
            return source[:2]
        origin, listener = np.array(source, float), np.array([pose.x, pose.y, source[2]], float)
        ways = [
            propagation.through_doorways(origin, listener, passage, field.previous, self._gaps)
            for passage in self._ways_in(room, field)
        ]
        opening = min(ways, key=lambda way: way[1] + math.dist(way[0], listener))[0]
        return opening[0], opening[1]

    def _ways_in(self, room: int, field: _Field) -> list[int]:
        return [passage for passage in self._entrances[room] if field.previous[passage] > -2]

    def _room_at(self, x: float, y: float) -> int:
        return propagation.room_at(self._bounds, float(x), float(y))

    def _solve_field(self, source: Point) -> _Field:
        room = self._room_at(*source[:2])
        power = np.zeros_like(self._losses)
        power[room] = 16 * math.pi * (1 - self._absorption[room])
        balances = [np.diag(losses) - self._openings for losses in self._losses.T]
        energy = np.stack(list(map(np.linalg.solve, balances, power.T)), axis=1)
        count, leaves = len(self._joins), self._joins[:, 0].tolist()
        # The source is one more node, after the passages.
        steps = [(count, passage) for passage in range(count) if leaves[passage] == room]
        steps += [
            (earlier, passage)
            for passage, (left, entered) in enumerate(self._joins.tolist())
            for earlier in self._entrances[left]
            if entered != room and leaves[earlier] != entered
        ]
        starts, ends = np.array(steps, "i4").reshape(-1, 2).T
        places = np.r_[self._middles, [source[:2]]]
        metres = np.linalg.norm(places[starts] - places[ends], axis=1)
        lengths = csr_matrix((metres, (starts, ends)), (count + 1, count + 1))
        before = dijkstra(lengths, indices=count, return_predecessors=True)[1][:count]
        return _Field(room, energy, np.where(before == count, -1, np.maximum(before, -2)))
