"""The workers of one run: a single process, or all that `torchrun` started."""

from __future__ import annotations

import importlib
import os
import re
import threading
from collections.abc import Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

import torch
from torch import distributed, nn

from avlen_core.choices import WORKER_TIMEOUT
from avlen_core.errors import UserError, WorkerLost

_LOST = "lost contact with another worker ({}): run the same command on every host to resume"
_NOT_JOINED = (
    "cannot connect to the other workers ({}): check that all have started, and that "
    "GLOO_SOCKET_IFNAME or NCCL_SOCKET_IFNAME names the network interface between the hosts"
)


@contextmanager
def _explained(message: str = _LOST) -> Iterator[None]:
    """Gloo reports a broken connection and a timeout as a plain RuntimeError."""
    try:
        yield
    except RuntimeError as error:
        # Its first sentence, less the line of C++ that raised it.
        cause = re.split(r"\. |\n", re.sub(r"\[[^]]*\.\w+:\d+\] ", "", str(error)))[0]
        raise WorkerLost(message.format(cause)) from None


@dataclass
class Workers:
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    rank: int = 0
    size: int = 1
    store: distributed.Store | None = None
    timeout: float = WORKER_TIMEOUT
    """Seconds to wait for another worker, before any method raises `WorkerLost`."""
    _rollouts: int = 0

    @property
    def is_leader(self) -> bool:
        """Only the leader writes files and shows progress."""
        return self.rank == 0

    def total(self, count: int) -> int:
        """The sum of every worker's `count`."""
        return round(self.totals([count])[0])

    def totals(self, values: Sequence[float]) -> list[float]:
        """The sum of each value over all workers."""
        summed = torch.tensor(values, dtype=torch.float64, device=self.device)
        if self.store is not None:
            with _explained():
                distributed.all_reduce(summed)
        return summed.tolist()

    def agree(self, *numbers: int) -> bool:
        """Whether every worker has the same numbers. All get the same answer."""
        differs = self.totals(numbers) != [self.size * number for number in numbers]
        return not self.total(differs)

    def wait_for_all(self) -> None:
        self.total(0)

    def average_gradients(self, parameters: Sequence[nn.Parameter]) -> None:
        if self.store is None:
            return
        flat = torch.cat(
            [(torch.zeros_like(p) if p.grad is None else p.grad).flatten() for p in parameters]
        )
        with _explained():
            distributed.all_reduce(flat)
        parts = (flat / self.size).split([p.numel() for p in parameters])
        for parameter, part in zip(parameters, parts, strict=True):
            parameter.grad = torch.empty_like(parameter).copy_(part.view(parameter.shape))

    def share(self, network: nn.Module) -> None:
        """Give every worker the leader's weights and batch statistics."""
        if self.store is not None:
            for tensor in network.state_dict().values():
                leaders = tensor.contiguous()
                with _explained():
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
        if (store := self.store) is None:
            return more
        # `add` ignores the store's timeout, and would hang if the store's host lost power.
        reply: futures.Future[int] = futures.Future()

        def ask() -> None:
            try:
                reply.set_result(store.add(key, more))
            except RuntimeError as error:
                reply.set_exception(error)

        threading.Thread(target=ask, daemon=True).start()
        if not futures.wait([reply], self.timeout).done:
            raise WorkerLost(_LOST.format(f"no answer for {self.timeout:g} s"))
        with _explained():
            return reply.result()


def own_device(name: str) -> torch.device:
    """`cpu`, or for `cuda` this worker's GPU. A host's workers take its GPUs in turn."""
    device = torch.device(name)
    if device.type == "cuda":
        if not torch.cuda.is_available():
            raise UserError("PyTorch finds no CUDA device: train with --device cpu")
        index = int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count()
        torch.cuda.set_device(device := torch.device("cuda", index))
    return device


def _backend(store: distributed.Store, rank: int, size: int, device: torch.device) -> str:
    """NCCL if every worker has a GPU of its own, as it refuses two on one. Otherwise Gloo."""
    on_host = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    alone = device.type == "cuda" and on_host <= torch.cuda.device_count()
    store.set(f"own_gpu/{rank}", "yes" if alone else "no")
    return "nccl" if all(store.get(f"own_gpu/{k}") == b"yes" for k in range(size)) else "gloo"


@contextmanager
def join_workers(device_name: str, timeout: float = WORKER_TIMEOUT) -> Iterator[Workers]:
    """Join the other workers, if `torchrun` started this process."""
    device = own_device(device_name)
    if "WORLD_SIZE" not in os.environ:
        yield Workers(device)
        return
    limit = timedelta(seconds=timeout)
    with _explained(_NOT_JOINED):
        store, rank, size = next(distributed.rendezvous("env://", timeout=limit))
    # A restarted job keeps torchrun's store, with the keys of the attempt before.
    store = distributed.PrefixStore(os.environ.get("TORCHELASTIC_RESTART_COUNT", "0"), store)
    # The first optimiser imports this, and its default arguments hold any group that exists by
    # then. Gloo's threads would outlive the group's end, and could abort Python as it exits.
    importlib.import_module("torch.distributed.nn")
    with _explained(_NOT_JOINED):
        backend = _backend(store, rank, size, device)
        distributed.init_process_group(
            backend, timeout=limit, world_size=size, rank=rank, store=store
        )
    try:
        yield Workers(device, rank, size, store, timeout)
    finally:
        distributed.destroy_process_group()
