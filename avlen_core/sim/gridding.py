"""Laying the 1 m graph over a floor that was not made for it."""

from __future__ import annotations

import itertools

import numpy as np
from scipy import ndimage

from avlen_core.sim.graph import NavGraph
from avlen_core.types import Array

PER_METRE = 20
# The grid is blind to where doors are, so a move may pass 0.15 m to the side of the free space.
# That is less than the robot's radius, by which that keeps off walls, so none crosses one.
SIDESTEP = 3


def lay_graph(free: Array, origin: Array, node: Array | None = None) -> NavGraph | None:
    """The largest connected graph. None if there is no edge.

    `free` is [x, y] at PER_METRE: where the robot's centre can be, with a metre of border. `origin`
    is its [0, 0]. The grid goes through the pixel `node`, or else wherever it joins up the most.
    """
    moves = [_moves(free, axis) for axis in (0, 1)]
    clearance = ndimage.distance_transform_edt(free).clip(0, 6) / PER_METRE

    def joined(shift: tuple[int, ...]) -> tuple[float, Array, tuple[int, ...]]:
        grid = np.s_[shift[0] :: PER_METRE, shift[1] :: PER_METRE]
        lattice = _largest_part(free[grid], moves[0][grid], moves[1][grid])
        return (1 + clearance[grid])[lattice[::2, ::2]].sum(), lattice, shift

    shifts = (
        [*itertools.product(range(PER_METRE), repeat=2)]
        if node is None
        else [tuple(node % PER_METRE)]
    )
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
    return NavGraph(origin + np.divide(shift, PER_METRE) + cells, np.stack(neighbours, axis=1))


def _moves(free: Array, axis: int) -> Array:
    """Whether the robot can go from each pixel to the one 1 m on along `axis`."""
    lane = ndimage.maximum_filter1d(free, 2 * SIDESTEP + 1, 1 - axis)
    clear = ndimage.minimum_filter1d(lane, PER_METRE + 1, axis, origin=-PER_METRE // 2)
    return clear & free & np.roll(free, -PER_METRE, axis)


def _largest_part(nodes: Array, along_x: Array, along_y: Array) -> Array:
    """A mask of twice the size, with nodes at even indices and edges between them."""
    lattice = np.zeros(np.multiply(nodes.shape, 2), bool)
    lattice[::2, ::2], lattice[1::2, ::2], lattice[::2, 1::2] = nodes, along_x, along_y
    parts, count = ndimage.label(lattice)
    sizes = np.bincount(parts[::2, ::2].ravel(), minlength=count + 2)
    return parts == 1 + sizes[1:].argmax()
