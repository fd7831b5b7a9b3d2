"""From a navmesh to the 1 m graph of one floor."""

from __future__ import annotations

import itertools
from typing import NamedTuple

import numpy as np
import trimesh
from PIL import Image, ImageDraw
from scipy import ndimage

from avlen_core.sim.graph import NavGraph
from avlen_core.types import Array

FLOOR_TOLERANCE = 0.3
"""Metres above or below a floor that still count as that floor."""
_PER_METRE = 20
# The grid is blind to where doors are, so a move may pass 0.15 m to the side of the navmesh. That
# is less than the robot's radius, by which the navmesh keeps off walls, so none crosses a wall.
_SIDESTEP = 3


class Floor(NamedTuple):
    graph: NavGraph
    walls: Array
    """(K, 4) rectangles that outline the room there is to move in."""


def main_floor_height(triangles: Array) -> float:
    """The lowest level with a third of the largest one's area. The largest is often the roof."""
    heights, areas = triangles[..., 2].mean(axis=1), trimesh.triangles.area(triangles)
    levels = np.unique(heights.round(1))
    spread = np.array([areas[np.abs(heights - level) < 0.15].sum() for level in levels])
    near = np.abs(heights - levels[np.argmax(spread >= spread.max() / 3)]) < FLOOR_TOLERANCE
    return float(np.average(heights[near], weights=areas[near] + 1e-9))


def lay_floor(triangles: Array, height: float, node: Array | None = None) -> Floor | None:
    """The largest connected graph on the (T, 3, 3) navmesh at `height`. None if there is no edge.

    The grid goes through the (2,) `node`, or else wherever it joins up the most places.
    """
    triangles = triangles[np.abs(triangles[..., 2].mean(axis=1) - height) < FLOOR_TOLERANCE]
    if not len(triangles):
        return None
    through = np.zeros(2) if node is None else node % 1
    origin = np.floor(triangles[..., :2].min(axis=(0, 1))) - 2 + through
    free = _painted((triangles[..., :2] - origin) * _PER_METRE)
    moves = [_moves(free, axis) for axis in (0, 1)]
    clearance = ndimage.distance_transform_edt(free).clip(0, 6) / _PER_METRE

    def joined(shift: tuple[int, ...]) -> tuple[float, Array, tuple[int, ...]]:
        grid = np.s_[shift[0] :: _PER_METRE, shift[1] :: _PER_METRE]
        lattice = _largest_part(free[grid], moves[0][grid], moves[1][grid])
        return (1 + clearance[grid])[lattice[::2, ::2]].sum(), lattice, shift

    shifts = itertools.product(range(_PER_METRE if node is None else 1), repeat=2)
    _, lattice, shift = max(map(joined, shifts), key=lambda found: found[0])
    cells = np.argwhere(lattice[::2, ::2])
    if len(cells) < 2:
        return None
    numbers = np.full(lattice.shape, -1, np.int32)
    numbers[tuple(2 * cells.T)] = np.arange(len(cells))
    neighbours = [
        np.where(lattice[tuple((2 * cells + way).T)], numbers[tuple(2 * (cells + way).T)], -1)
        for way in ((1, 0), (0, 1), (-1, 0), (0, -1))
    ]
    graph = NavGraph(origin + np.divide(shift, _PER_METRE) + cells, np.stack(neighbours, axis=1))
    return Floor(graph, _outline(free, cells[0] * _PER_METRE + shift) + np.tile(origin, 2))


def _painted(triangles: Array) -> Array:
    """Whether each pixel [x, y] is on one of the (T, 3, 2) triangles, with 2 m to spare."""
    image = Image.new("1", [int(n) + 2 * _PER_METRE for n in triangles.max(axis=(0, 1))])
    draw = ImageDraw.Draw(image)
    for corners in triangles.round().astype(int):
        draw.polygon(corners.ravel().tolist(), 1)
    return np.array(image).T


def _moves(free: Array, axis: int) -> Array:
    """Whether the robot can go from each pixel to the one 1 m on along `axis`."""
    lane = ndimage.maximum_filter1d(free, 2 * _SIDESTEP + 1, 1 - axis)
    clear = ndimage.minimum_filter1d(lane, _PER_METRE + 1, axis, origin=-_PER_METRE // 2)
    return clear & free & np.roll(free, -_PER_METRE, axis)


def _largest_part(nodes: Array, along_x: Array, along_y: Array) -> Array:
    """A mask of twice the size, with nodes at even indices and edges between them."""
    lattice = np.zeros(np.multiply(nodes.shape, 2), bool)
    lattice[::2, ::2], lattice[1::2, ::2], lattice[::2, 1::2] = nodes, along_x, along_y
    parts, count = ndimage.label(lattice)
    sizes = np.bincount(parts[::2, ::2].ravel(), minlength=count + 2)
    return parts == 1 + sizes[1:].argmax()


def _outline(free: Array, inside: Array) -> Array:
    """Rectangles around the space that holds the pixel `inside`, in metres from pixel 0."""
    parts = ndimage.label(free)[0]
    room = ndimage.binary_dilation(parts == parts[tuple(inside)], np.ones((3, 3)), _SIDESTEP)
    rim = ndimage.binary_dilation(room, np.ones((3, 3)), 2) & ~room
    x, ends = np.nonzero(np.diff(rim, axis=1))
    runs = np.c_[x[::2] - 0.5, ends[::2] + 0.5, x[::2] + 0.5, ends[1::2] + 0.5]
    return runs / _PER_METRE
