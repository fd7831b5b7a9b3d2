"""A sparse grid over the floor, of bounded memory, that has no edge to walk off."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from avlen_core.types import Array

_WRAP = 512


class SparseGrid(NamedTuple):
    """Rows of values, one for each cell in use. When it is full, the oldest row is reused."""

    size: float
    row_of: Array
    """(512, 512) the row of each cell, by its coordinates modulo 512."""
    keys: Array
    """(capacity, 2) each row's cell, which is centred at `key * size`."""
    values: Array
    made: Array
    """(1,) how many rows were ever made."""

    @classmethod
    def empty(cls, size: float, capacity: int, columns: int) -> SparseGrid:
        keys = np.full((capacity, 2), np.iinfo("i4").max, "i4")
        values = np.zeros((capacity, columns), "f4")
        return cls(size, np.zeros((_WRAP, _WRAP), "u2"), keys, values, np.zeros(1, "i8"))

    @property
    def rows(self) -> Array:
        return self.values[: self.made[0]]

    @property
    def centres(self) -> Array:
        return self.keys[: self.made[0]] * self.size


@njit(cache=True, inline="always")
def row_at(cells: SparseGrid, x: float, y: float, create: bool) -> int:
    """The row of the cell that holds a point, or -1 if there is none and `create` is false."""
    i, j = math.floor(x / cells.size + 0.5), math.floor(y / cells.size + 0.5)
    row = np.int64(cells.row_of[i & _WRAP - 1, j & _WRAP - 1])
    if cells.keys[row, 0] != i or cells.keys[row, 1] != j:
        row = np.int64(-1)
        if create:
            row = cells.made[0] % len(cells.keys)
            cells.made[0] += 1
            cells.row_of[i & _WRAP - 1, j & _WRAP - 1] = row
            cells.keys[row, 0], cells.keys[row, 1] = i, j
            cells.values[row] = 0
    return int(row)


@njit(cache=True, fastmath=True, error_model="numpy")
def find_row(row_of: Array, keys: Array, size: float, x: float, y: float) -> int:
    """`row_at` that never creates. Bare arrays spare inner loops the tuple's reference counts."""
    i, j = math.floor(x / size + 0.5), math.floor(y / size + 0.5)
    row = row_of[np.uint32(i & _WRAP - 1), np.uint32(j & _WRAP - 1)]
    return int(np.int64(row)) if (keys[row, 0] == i) & (keys[row, 1] == j) else -1
