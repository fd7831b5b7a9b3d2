"""The loop of the supervised stages, and a store of examples for it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from avlen_core.train.engine.trainer import Job, Trainer

Batch = TypeVar("Batch")


@dataclass(frozen=True)
class SupervisedConfig:
    """Each `batch` is drawn from the latest `replay` examples, after `fresh` more were made."""

    learning_rate: float = 1e-3
    batch: int = 64
    fresh: int = 20
    replay: int = 30_000


def train_supervised(
    job: Job,
    network: nn.Module,
    batches: Callable[[Trainer], Iterator[Batch]],
    losses: Callable[[Batch], dict[str, Tensor]],
    learning_rate: float,
    cost: int,
    parts: Sequence[nn.Module] = (),
) -> None:
    """Train until the budget is spent. Each batch takes `cost` of it.

    `losses` gives "loss", and any other figures for the curves. `parts` are as for `Trainer`.
    """
    trainer = Trainer(job, network, parts)
    data = batches(trainer)
    while not trainer.finished:
        batch: Any = next(data)
        if isinstance(batch, dict):
            batch = {name: tensor.to(job.workers.device) for name, tensor in batch.items()}
        network.train()
        with job.autocast():
            figures = losses(batch)
        trainer.update(figures["loss"], *[learning_rate] * max(len(parts), 1))
        network.eval()
        trainer.advance(cost, {name: figure.item() for name, figure in figures.items()})
    trainer.close()


class ReplayBuffer:
    """The latest rows of some named arrays, for sampling."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._columns: dict[str, np.ndarray] = {}
        self.added = 0

    def add(self, **row: Any) -> None:
        for name, value in row.items():
            if name not in self._columns:
                first = np.asarray(value)
                self._columns[name] = np.empty((self._capacity, *first.shape), first.dtype)
            self._columns[name][self.added % self._capacity] = value
        self.added += 1

    def sample(self, count: int, rng: np.random.Generator) -> dict[str, Tensor]:
        """Random rows, with every kind of float as float32."""
        rows = rng.integers(min(self.added, self._capacity), size=count)
        batch = {name: torch.from_numpy(column[rows]) for name, column in self._columns.items()}
        return {name: t.float() if t.is_floating_point() else t for name, t in batch.items()}
