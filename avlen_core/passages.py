"""Which 1 m squares of a floor join up, for a robot that may pass anywhere through them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from avlen_core.kernels import njit
from avlen_core.types import Array

CELLS = 9
"""To the metre. It is odd, so that a square has a centre cell."""
_OFFSETS = np.mgrid[:CELLS, :CELLS].reshape(2, -1).T
_FROM_THE_CENTRE = _OFFSETS[np.argsort(((_OFFSETS - CELLS // 2) ** 2).sum(1), kind="stable")]


class Passages(NamedTuple):
    joined: Array
    """(2, N, N) whether square [i, j] leads to [i + 1, j], and to [i, j + 1]."""
    shifts: Array
    """(N, N, 2) metres from each square's centre to where the robot would stand in it."""


def find_passages(free: Array) -> Passages:
    """`free` is (N * CELLS, N * CELLS): where the robot's centre can be.

    A wall may cut a square in two. Only the part nearest to its centre counts.
    """
    own, shifts = _own_parts(free)
    side = len(shifts)
    joined = np.ones((2, side, side), bool)
    for axis, part in enumerate((own, own.T)):
        touching = part[CELLS - 1 : -1 : CELLS] & part[CELLS::CELLS]
        (joined[1].T if axis else joined[0])[:-1] = touching.reshape(-1, side, CELLS).any(axis=2)
    return Passages(joined, shifts)


@njit()
def _own_parts(free: Array) -> tuple[Array, Array]:
    """A mask of the free part nearest to each square's centre, and `Passages.shifts`."""
    side = len(free) // CELLS
    own, shifts = np.zeros_like(free), np.zeros((side, side, 2))
    stack = np.empty((CELLS * CELLS, 2), np.int64)
    for a in range(side):
        for b in range(side):
            rows, columns = slice(a * CELLS, (a + 1) * CELLS), slice(b * CELLS, (b + 1) * CELLS)
            square, part = free[rows, columns], own[rows, columns]
            if square.all():
                part[:] = True
                continue
            count = 0
            for i, j in _FROM_THE_CENTRE:
                if square[i, j]:
                    stack[0, 0], stack[0, 1], part[i, j], count = i, j, True, 1
                    shifts[a, b, 0], shifts[a, b, 1] = i - CELLS // 2, j - CELLS // 2
                    break
            while count:
                count -= 1
                i, j = stack[count, 0], stack[count, 1]
                for u, v in ((i + 1, j), (i - 1, j), (i, j + 1), (i, j - 1)):
                    if 0 <= u < CELLS and 0 <= v < CELLS and square[u, v] and not part[u, v]:
                        stack[count, 0], stack[count, 1], part[u, v] = u, v, True
                        count += 1
    return own, shifts / CELLS
