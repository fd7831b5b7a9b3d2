"""Playing episodes in several processes."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from multiprocessing.context import BaseContext
from typing import Any

import torch

from avlen_core.errors import UserError
from avlen_core.evaluation.batches import BATCH, as_they_end
from avlen_core.evaluation.metrics import Record
from avlen_core.evaluation.trial import Trials

_EPISODES_WORTH_A_PROCESS = {"fork": 5, "spawn": 40}
"""A spawned worker first spends seconds on imports and weights."""
_POLL_SECONDS = 0.2


class _Progress:
    """Shared by the processes, each of which takes the next episode that nobody has begun."""

    def __init__(self, context: BaseContext) -> None:
        self._begun, self.ended = context.Value("q", 0), context.Value("q", 0)
        self.cancelled = context.RawValue("b", False)

    def take(self, episodes: Sequence[int]) -> Iterator[int]:
        while (place := _increment(self._begun)) < len(episodes):
            yield episodes[place]

    def batch_size(self, episodes: int, workers: int) -> int:
        """It shrinks near the end, so that the workers finish together."""
        left = episodes - self._begun.get_obj().value
        return int(min(max(left // workers, 1), BATCH))


def _increment(counter: Any) -> int:
    """Returns its earlier value."""
    with counter.get_lock():
        counter.value += 1
        return int(counter.value) - 1


_work: Trials | bytes
"""In a worker: its trials, or their pickled settings."""
_progress: _Progress


def played(
    trials: Trials, episodes: Sequence[int], workers: int, show: Callable[[int], object]
) -> list[Record]:
    """The records, in the order of `episodes`. `show` is told how many have ended."""
    method = "fork" if _can_fork(trials) else "spawn"
    workers = min(workers, len(episodes) // _EPISODES_WORTH_A_PROCESS[method])
    if workers > 1:
        records = _in_workers(trials, episodes, workers, method, show)
    else:
        records = []
        for record in as_they_end(trials, iter(episodes)):
            records.append(record)
            show(len(records))
    record_of = {record.index: record for record in records}
    return [record_of[index] for index in episodes]


def _in_workers(
    trials: Trials,
    episodes: Sequence[int],
    workers: int,
    method: str,
    show: Callable[[int], object],
) -> list[Record]:
    work = trials if method == "fork" else _pickled(trials)
    progress = _Progress(context := multiprocessing.get_context(method))
    pool = ProcessPoolExecutor(workers, context, _start, (work, progress))
    try:
        running = {pool.submit(_play, episodes, workers) for _ in range(workers)}
        records = []
        while running:
            finished, running = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
            records += [record for future in finished for record in future.result()]
            # Without its lock, which a killed worker may have held.
            show(progress.ended.get_obj().value)
        return records
    except BrokenProcessPool:
        raise UserError(
            "a worker was killed, perhaps for memory: try fewer --workers"
            + '. A script must call evaluate under `if __name__ == "__main__":`'
            * (method != "fork")
        ) from None
    finally:
        progress.cancelled.value = True
        pool.shutdown(cancel_futures=True)


def _can_fork(trials: Trials) -> bool:
    """Only parts that are known to hold no threads, pipes, sockets or GPU survive a fork."""
    return sys.platform == "linux" and not torch.cuda.is_initialized() and trials.built_in


def _pickled(trials: Trials) -> bytes:
    try:
        return pickle.dumps(trials.settings)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise _not_sent(error) from None


def _not_sent(error: Exception) -> UserError:
    return UserError(
        f"the settings cannot be sent to a worker ({error}): give a function or a class from the "
        "top level of a module, or use one worker"
    )


def _start(work: Trials | bytes, progress: _Progress) -> None:
    global _work, _progress
    _work, _progress = work, progress
    # Ctrl-C reaches every process. The parent alone deals with it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    torch.set_num_threads(1)


def _end_with_parent() -> None:
    """A parent that is killed cannot shut its pool down."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _play(episodes: Sequence[int], workers: int) -> list[Record]:
    # These bytes are the parent's own. Loading them here lets an error reach the user.
    trials = Trials(_unpickled(_work)) if isinstance(_work, bytes) else _work
    records, size = [], partial(_progress.batch_size, len(episodes), workers)
    for record in as_they_end(trials, _progress.take(episodes), size):
        if _progress.cancelled.value:
            break
        records.append(record)
        _increment(_progress.ended)
    return records


def _unpickled(settings: bytes) -> Any:
    try:
        return pickle.loads(settings)
    except (AttributeError, ImportError) as error:
        raise _not_sent(error) from None
