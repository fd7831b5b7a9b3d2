"""Binaural impulse responses of a floor plan that has no rooms, only walls.

A response is the shortest path round the walls, weakened at each bend; its first reflections off
the walls nearest to the listener; and a diffuse tail, whose level comes from a diffusion equation.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra, laplacian
from scipy.sparse.linalg import splu

from avlen_core.sim.audio import propagation
from avlen_core.sim.gridding import PER_METRE
from avlen_core.sim.hrtf import Hrtf
from avlen_core.sim.scene import Point
from avlen_core.types import SPEED_OF_SOUND, Array, Pose

_PIXELS = 4
_CELL = _PIXELS / PER_METRE
_ABSORPTION = np.array([0.24, 0.3])
_FREE_PATH = 2.5


class _Field(NamedTuple):
    previous: Array
    """Each cell's next on the way to the source, or negative at the source and where sealed off."""
    energy: Array
    """(cells, 2) reverberant energy, relative to the direct sound at 1 m."""


class MapAcoustics:
    """`air` is [x, y] at PER_METRE, with walls all round. `origin` is the centre of its [0, 0]."""

    def __init__(self, air: Array, origin: Array, ceiling: float) -> None:
        nx, ny = np.floor_divide(air.shape, _PIXELS)
        blocks = air[: nx * _PIXELS, : ny * _PIXELS].reshape(nx, _PIXELS, ny, _PIXELS)
        self._air, self._ceiling = np.asarray(blocks.all(axis=(1, 3))), ceiling
        self._origin = origin + (_PIXELS - 1) / 2 / PER_METRE
        self._cells = np.argwhere(self._air)
        self._numbers = np.full((nx, ny), -1)
        self._numbers[self._air] = np.arange(len(self._cells))
        self._nearest = self._numbers[
            tuple(ndimage.distance_transform_edt(~self._air, return_indices=True)[1])
        ]
        sides = self._joins((1, 0)) + self._joins((0, 1))
        self._lengths = sides + math.sqrt(2) * (self._joins((1, 1)) + self._joins((1, -1)))
        sides = sides + sides.T
        surface = 2 * _CELL**2 + (4 - np.ravel(sides.sum(axis=1))) * _CELL * ceiling
        spreading = 4 * _FREE_PATH / 3 * ceiling * laplacian(sides)
        self._balances = [
            splu((spreading + sparse.diags(x * surface)).tocsc()) for x in _ABSORPTION
        ]
        volume = len(self._cells) * _CELL**2 * ceiling
        self._decay = SPEED_OF_SOUND * _ABSORPTION * surface.sum() / (4 * volume)
        self._field = lru_cache(4)(self._solve_field)

    def impulse_response(self, source: Point, pose: Pose, ear_height: float, hrtf: Hrtf) -> Array:
        field, cell = self._field(source), self._cell_at(pose[:2])
        listener = np.array([pose.x, pose.y, ear_height], float)
        path = np.array([pose[:2], *self._bends(cell, field.previous), source[:2]])
        legs = np.diff(path, axis=0) @ (1, 1j)
        bends = np.angle(legs[1:] * legs[:-1].conj())[:, None]
        gain = 1 / np.sqrt(1 + (bends / propagation.HALF_POWER_BEND) ** 2).prod(axis=0)
        near, travelled = abs(legs[0]), np.abs(legs[1:]).sum()
        height = ear_height + (source[2] - ear_height) * (1 - travelled / (near + travelled + 1e-9))
        seeming = np.array([*path[1], height])
        box, reflection = self._box_around(cell, listener, seeming), np.sqrt(1 - _ABSORPTION)
        order = 1 if len(bends) else 2
        arrivals = propagation.images(seeming, listener, travelled, gain, box, reflection, order)
        tail = hrtf.diffuse_noise[:, hash((round(pose.x), round(pose.y))) % 50_000 :]
        return propagation.binaural_response(
            arrivals,
            pose.yaw,
            hrtf.responses,
            tail,
            arrivals[0, 0],
            field.energy[cell],
            self._decay,
        )

    def _joins(self, step: tuple[int, int]) -> sparse.csr_matrix:
        """1 from each cell to the one a step on, unless that cuts a wall's corner."""
        (x, y), (dx, dy), air = self._cells.T, step, self._air
        starts = np.flatnonzero(air[x + dx, y + dy] & air[x + dx, y] & air[x, y + dy])
        ends = self._numbers[x[starts] + dx, y[starts] + dy]
        return sparse.csr_matrix((np.ones(len(starts)), (starts, ends)), (len(x), len(x)))

    def _cell_at(self, place: tuple[float, ...]) -> int:
        index = np.round((place - self._origin) / _CELL).clip(0, np.subtract(self._air.shape, 1))
        return int(self._nearest[tuple(index.astype(int))])

    def _solve_field(self, source: Point) -> _Field:
        cell, power = self._cell_at(source[:2]), np.zeros(len(self._cells))
        power[cell] = 16 * math.pi
        energy = np.stack([balance.solve(power) for balance in self._balances], axis=1)
        previous = dijkstra(self._lengths, False, cell, return_predecessors=True)[1]
        return _Field(previous, energy.clip(0) * (1 - _ABSORPTION))

    def _bends(self, cell: int, previous: Array) -> list[Array]:
        """Where a string from the cell to the source touches the walls."""
        chain = [cell]
        while previous[chain[-1]] >= 0:
            chain.append(previous[chain[-1]])
        way, bends = self._cells[chain], list[Array]()
        while True:
            shares = np.linspace(0, 1, 2 * len(way))[:, None, None]
            lines = np.round(way[0] + shares * (way - way[0])).astype(int)
            seen = self._air[lines[..., 0], lines[..., 1]].all(axis=0)
            if seen[-1]:
                return bends
            # Rounding may hide a cell of a straight stretch, so the last one seen counts.
            way = way[max(np.flatnonzero(seen)[-1], 1) :]
            bends.append(self._origin + way[0] * _CELL)

    def _box_around(self, cell: int, listener: Array, source: Array) -> Array:
        """(2, 3) corners: the nearest walls on four sides, moved out to hold both points."""
        x, y = self._cells[cell]
        lines = (self._air[:, y], x), (self._air[x], y)
        low = [at + 0.5 - line[at::-1].argmin() for line, at in lines]
        high = [at - 0.5 + line[at:].argmin() for line, at in lines]
        walls = np.c_[self._origin + _CELL * np.array([low, high]), (0, self._ceiling)]
        corners = np.r_[walls, [listener, source]]
        return np.array([corners.min(axis=0), corners.max(axis=0)])
