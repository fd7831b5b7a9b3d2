"""Many episodes, on several cores, and the file that records them."""

from __future__ import annotations

import json
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import lru_cache, partial
from pathlib import Path

import torch
from tqdm import tqdm

from avlen_core.errors import UserError
from avlen_core.evaluation.metrics import Record, summarise
from avlen_core.evaluation.trial import Settings, Trials
from avlen_core.files import as_path, read_json, replacing

__all__ = ["RESULTS_FORMAT", "evaluate", "read_results", "use_one_thread", "write_results"]

RESULTS_FORMAT = 1
_LARGEST_FILE = 4_000_000_000
_EPISODES_WORTH_A_PROCESS = 40

_trials = lru_cache(maxsize=1)(Trials)


def use_one_thread() -> None:
    """The networks are too small to gain from threads, and one thread gives repeatable sums."""
    torch.set_num_threads(1)


def evaluate(
    settings: Settings, episodes: range, workers: int = 1, label: str = ""
) -> list[Record]:
    """Play the episodes with these indices. The records do not depend on `workers`."""
    use_one_thread()
    _trials.cache_clear()
    _trials(settings).world.check_count(episodes.stop, settings.split, settings.stream)
    workers = min(workers, len(episodes) // _EPISODES_WORTH_A_PROCESS)

    def gather(records: Iterable[Record]) -> list[Record]:
        return list(tqdm(records, label, len(episodes), leave=False, unit="episode", disable=None))

    if workers <= 1:
        return gather(_play(settings, index) for index in episodes)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        return gather(pool.map(partial(_play, as_run(settings)), episodes))
    except BrokenProcessPool:
        raise UserError("a worker was killed, perhaps for memory: try fewer --workers") from None
    finally:
        pool.shutdown(cancel_futures=True)


def as_run(settings: Settings) -> Settings:
    """With the senses that really run. After `evaluate` of these settings it loads nothing."""
    return _trials(settings).settings


def write_results(
    path: Path | str, settings: Mapping[str, object], records: Sequence[Record]
) -> None:
    results = {
        "format": RESULTS_FORMAT,
        "settings": settings,
        "summary": summarise(records),
        "episodes": [record.to_json() for record in records],
    }
    with replacing(as_path(path)) as scratch:
        scratch.write_text(json.dumps(results, default=str) + "\n")


def read_results(path: Path | str) -> list[Record]:
    results = read_json(as_path(path), "file of results", _LARGEST_FILE, RESULTS_FORMAT)
    try:
        return [Record.from_json(record) for record in results["episodes"]]
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is not a file of results: {error!r}") from None


def _start_worker() -> None:
    # Ctrl-C reaches every process. The parent alone deals with it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    use_one_thread()


def _end_with_parent() -> None:
    """A parent that is killed cannot shut its pool down."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _play(settings: Settings, index: int) -> Record:
    return _trials(settings).play(index)[0]
