"""Inputs that let the navigator doubt its senses, and find a source that they cannot name."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from avlen_core.agent.mapping.ego_grid import RADIUS, EgoGrid
from avlen_core.agent.mapping.map_kernels import IS_WALL, PIXELS, VOTES
from avlen_core.agent.mapping.sound_evidence import SoundEvidence
from avlen_core.kernels import njit
from avlen_core.types import Array

RELIABILITY_SCALARS = 8
_CLOSE = 0.6
_PER_METRE = 7
"""Coarser than the map's cells, so that a wall at any angle has few gaps."""
_LINE_MARGIN = 0.2
"""Metres left out at each end of a line of sight, as furniture stands against walls."""


class UnnamedPlanes(NamedTuple):
    """Each is (SIDE, SIDE) on the egocentric grid, and needs no name of a thing or a sound."""

    furniture_in_reach: Array
    """Obstacles other than walls, with no wall between."""
    furniture_close: Array
    heard_in_reach: Array
    """Where the robot listened: log-odds that the source was within reach. Elsewhere 0."""


def unnamed_planes(grid: EgoGrid, sound: SoundEvidence) -> UnnamedPlanes:
    obstacles, solid = grid.map.obstacles, grid.map.solid
    is_wall = obstacles.rows[:, IS_WALL] > 0
    counts = _count_furniture(
        obstacles.keys, solid, is_wall, obstacles.size, np.array(grid.pose, float), RADIUS
    )
    in_reach, close = 2 * np.tanh(counts / np.float32(10))
    return UnnamedPlanes(in_reach, close, sound.heard_in_reach(grid))


def reliability_scalars(grid: EgoGrid, sound: SoundEvidence, category: Array) -> list[float]:
    """How far each sense has agreed with itself. `category` is that which the search goes by."""
    agreement, strength, named = _label_statistics(grid.map.things.rows, PIXELS, VOTES)
    return [
        4 * (1 - agreement),
        2 * (1 - strength),
        2 * math.exp(-40 * named / (len(grid.map.seen.rows) + 10)),
        sound.told or grid.map.sought is not None,
        special.entr(category).sum() / 1.5,
        2 * sound.share_paused,
        2 * sound.last_chance_in_reach,
        math.log1p(min(grid.map.views, 150)) / 2 - 1.5,
    ]


@njit(fastmath=True)
def _label_statistics(things: Array, pixels_column: int, votes_column: int) -> tuple[float, ...]:
    """The mean share of a cell's votes that go to its best name, and of its pixels that vote.

    Last comes the number of cells with votes. Those with few count in part.
    """
    agreement, strength, named = 0.0, 0.0, 0.0
    for row in things:
        votes, best = 0.0, 0.0
        for vote in row[votes_column:]:
            votes, best = votes + vote, max(best, vote)
        if votes > 0:
            weight = votes / (votes + 3)
            agreement += weight * best / votes
            strength += weight * min(votes / (row[pixels_column] + 1e-3), 1)
            named += weight
    return (agreement + 1) / (named + 1), (strength + 1) / (named + 1), named


@njit(fastmath=True, error_model="numpy")
def _count_furniture(
    keys: Array, solid: Array, is_wall: Array, cell: float, pose: Array, radius: int
) -> Array:
    """(2, side, side) solid cells that are no wall, within a step of each place and _CLOSE."""
    side = 2 * radius + 1
    counts = np.zeros((2, side, side), np.float32)
    walls = np.zeros((side * _PER_METRE, side * _PER_METRE), np.bool_)
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    for of_walls in (True, False):
        for row in np.flatnonzero(solid & (is_wall == of_walls)):
            dx, dy = keys[row, 0] * cell - pose[0], keys[row, 1] * cell - pose[1]
            a, b = cos * dx + sin * dy + radius, cos * dy - sin * dx + radius
            if not (0 < a < side - 1 and 0 < b < side - 1):
                continue
            if of_walls:
                walls[int(a * _PER_METRE), int(b * _PER_METRE)] = True
                continue
            for i in range(int(a), int(a) + 2):
                for j in range(int(b), int(b) + 2):
                    metres = math.sqrt((a - i) ** 2 + (b - j) ** 2)
                    along, clear = _LINE_MARGIN, metres <= 1
                    while clear and along < metres - _LINE_MARGIN:
                        u, v = i + (a - i) * along / metres, j + (b - j) * along / metres
                        clear = not walls[int(u * _PER_METRE), int(v * _PER_METRE)]
                        along += 1 / _PER_METRE
                    counts[0, i, j] += clear
                    counts[1, i, j] += clear and metres <= _CLOSE
    return counts
