"""A store of examples to draw batches from."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor


class ReplayBuffer:
    """The latest rows of some named arrays, for sampling."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._columns: dict[str, np.ndarray] = {}
        self.added = 0

    def __len__(self) -> int:
        return min(self.added, self._capacity)

    def add(self, **row: Any) -> None:
        for name, value in row.items():
            if name not in self._columns:
                first = np.asarray(value)
                self._columns[name] = np.empty((self._capacity, *first.shape), first.dtype)
            self._columns[name][self.added % self._capacity] = value
        self.added += 1

    def sample(self, count: int, rng: np.random.Generator) -> dict[str, Tensor]:
        """Random rows, with every kind of float as float32."""
        rows = rng.integers(len(self), size=count)
        batch = {name: torch.from_numpy(column[rows]) for name, column in self._columns.items()}
        return {name: t.float() if t.is_floating_point() else t for name, t in batch.items()}
