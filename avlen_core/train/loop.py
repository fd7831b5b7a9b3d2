"""The optimisation loop that every stage shares: schedule, progress bar, saving and resuming."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from avlen_core.files import replacing
from avlen_core.sim.seeds import Stream, generator

Batch = TypeVar("Batch")
_SAVE_EVERY_SECONDS = 60


@dataclass(frozen=True)
class Job:
    """One stage's share of a training run."""

    name: str
    state_file: Path
    updates: int
    seed: int
    bfloat16: bool
    publish: Callable[[], None]
    """Writes the network's weights into the checkpoint."""

    def autocast(self) -> AbstractContextManager[Any]:
        return torch.autocast("cpu", torch.bfloat16, enabled=self.bfloat16)


def optimise(
    job: Job,
    network: nn.Module,
    batches: Callable[[np.random.Generator, int], Iterator[Batch]],
    losses: Callable[[Batch], dict[str, Tensor]],
    learning_rate: float,
) -> None:
    """Train until `job.updates`, from where the job's state file left off.

    `batches(rng, first_update)` yields the data. `losses` gives "loss", and any other figures
    for the progress bar.
    """
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    done = 0
    if job.state_file.exists():
        state = torch.load(job.state_file, weights_only=True)
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        done = state["updates"]

    def save(updates: int) -> None:
        with replacing(job.state_file) as scratch:
            parts = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            torch.save({**parts, "updates": updates}, scratch)
        job.publish()

    # A resumed run draws new data, rather than the data it began with.
    data = batches(generator(Stream.TRAIN, job.seed, done, *job.name.encode()), done)
    averages: dict[str, float] = {}
    saved_at = time.monotonic()
    bar = tqdm(range(done, job.updates), job.name, job.updates, initial=done, mininterval=2)
    for update in bar:
        batch = next(data)
        network.train()
        for group in optimiser.param_groups:
            group["lr"] = learning_rate * _schedule(update / job.updates)
        with job.autocast():
            figures = losses(batch)
        optimiser.zero_grad()
        figures["loss"].backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        network.eval()
        for name, figure in figures.items():
            if math.isfinite(value := figure.item()):
                averages[name] = 0.98 * averages.get(name, value) + 0.02 * value
        bar.set_postfix(averages, refresh=False)
        if time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
            save(update + 1)
            saved_at = time.monotonic()
    save(max(done, job.updates))


def _schedule(progress: float) -> float:
    """Warm up, hold, then fall to zero over the second half."""
    return min(0.02 + progress / 0.02, 1.0, 2 * (1 - progress))


class Replay:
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
