"""The workers of one run: a single process, or all that `torchrun` started."""

from __future__ import annotations

import importlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import torch
from torch import distributed, nn

from avlen_core.errors import UserError


@dataclass
class Workers:
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    rank: int = 0
    size: int = 1
    store: distributed.Store | None = None
    _rollouts: int = 0

    @property
    def is_leader(self) -> bool:
        """Only the leader writes files and shows progress."""
        return self.rank == 0

    def total(self, count: int) -> int:
        """The sum of every worker's `count`."""
        summed = torch.tensor(count, device=self.device)
        if self.store is not None:
            distributed.all_reduce(summed)
        return int(summed)

    def wait_for_all(self) -> None:
        self.total(0)

    def average_gradients(self, parameters: Sequence[nn.Parameter]) -> None:
        if self.store is None:
            return
        flat = torch.cat(
            [(torch.zeros_like(p) if p.grad is None else p.grad).flatten() for p in parameters]
        )
        distributed.all_reduce(flat)
        parts = (flat / self.size).split([p.numel() for p in parameters])
        for parameter, part in zip(parameters, parts, strict=True):
            parameter.grad = torch.empty_like(parameter).copy_(part.view(parameter.shape))

    def share(self, network: nn.Module) -> None:
        """Give every worker the leader's weights and batch statistics."""
        if self.store is not None:
            for tensor in network.state_dict().values():
                leaders = tensor.contiguous()
                distributed.broadcast(leaders, 0)
                tensor.copy_(leaders)

    def count_steps(self, steps: int, quorum: float) -> Iterator[int]:
        """Count to `steps`, but give up once the share `quorum` of the workers has finished.

        This is DD-PPO's pre-emption of stragglers. Everyone does a quarter of the steps.
        """
        self._rollouts += 1
        key = f"finished/{self._rollouts}"
        for step in range(steps):
            may_quit = self.store is not None and 4 * step >= steps
            if may_quit and self._count(key, 0) >= quorum * self.size:
                return
            yield step
        self._count(key, 1)

    def _count(self, key: str, more: int) -> int:
        return more if self.store is None else self.store.add(key, more)


@contextmanager
def join_workers(device_name: str) -> Iterator[Workers]:
    """Join the other workers, if `torchrun` started this process: by NCCL on GPUs, else Gloo."""
    device = torch.device(device_name)
    if device.type == "cuda":
        if not torch.cuda.is_available():
            raise UserError("PyTorch finds no CUDA device: train with --device cpu")
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
    if "WORLD_SIZE" not in os.environ:
        yield Workers(device)
        return
    store, rank, size = next(distributed.rendezvous("env://"))
    backend = "nccl" if device.type == "cuda" else "gloo"
    # A restarted job keeps torchrun's store, with the keys of the attempt before.
    store = distributed.PrefixStore(os.environ.get("TORCHELASTIC_RESTART_COUNT", "0"), store)
    # The first optimiser imports this, and its default arguments hold any group that exists by
    # then. Gloo's threads would outlive the group's end, and could abort Python as it exits.
    importlib.import_module("torch.distributed.nn")
    distributed.init_process_group(backend, store=store, rank=rank, world_size=size)
    try:
        yield Workers(device, rank, size, store)
    finally:
        distributed.destroy_process_group()
