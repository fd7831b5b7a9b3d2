"""Scoring many episodes, and the file that records them."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from avlen_core.allocator import keep_freed_memory
from avlen_core.errors import UserError
from avlen_core.evaluation.metrics import Record, summarise
from avlen_core.evaluation.settings import Settings
from avlen_core.evaluation.trial import Trials
from avlen_core.evaluation.workers import played
from avlen_core.files import as_path, read_json, replacing

__all__ = ["RESULTS_FORMAT", "evaluate", "read_results", "use_one_thread", "write_results"]

RESULTS_FORMAT = 2
"""The version of the results files that `write_results` writes."""
_LARGEST_FILE = 4_000_000_000


def use_one_thread() -> None:
    """The networks are too small to gain from threads, and one thread gives repeatable sums."""
    torch.set_num_threads(1)


def evaluate(
    settings: Settings, episodes: Sequence[int], workers: int = 1, label: str = ""
) -> list[Record]:
    """Play the episodes with these indices, such as `range(100)`, and return a record of each.

    The records do not depend on `workers`, the greatest number of processes to use. With more than
    one, your own parts in `settings` must be picklable. `label` is the title of the progress bar.
    """
    if not isinstance(settings, Settings):
        raise UserError("evaluate takes Settings: give your own agent as Settings(agent=...)")
    if isinstance(episodes, int) or min(episodes, default=0) < 0:
        raise UserError("episodes are indices from 0 on, such as range(100)")
    use_one_thread()
    return play_all(Trials(settings), episodes, workers, label)


def play_all(
    trials: Trials, episodes: Sequence[int], workers: int, label: str = ""
) -> list[Record]:
    """`evaluate`, for trials that are already loaded."""
    trials.check_count(max(episodes, default=-1) + 1)
    keep_freed_memory()
    with tqdm(None, label, len(episodes), leave=False, unit="episode", disable=None) as bar:
        return played(trials, episodes, workers, lambda done: bar.update(done - bar.n))


def write_results(
    path: Path | str, settings: Settings | Mapping[str, object], records: Sequence[Record]
) -> None:
    """Write the file that `avlen eval --out` writes and `avlen compare` reads."""
    results = {
        "format": RESULTS_FORMAT,
        "settings": settings.to_json() if isinstance(settings, Settings) else settings,
        "summary": summarise(records),
        "episodes": [record.to_json() for record in records],
    }
    with replacing(as_path(path)) as scratch:
        scratch.write_text(json.dumps(results, default=str) + "\n")


def read_results(path: Path | str) -> list[Record]:
    """The records in a results file of any format."""
    return read_run(path)[1]


def read_run(path: Path | str) -> tuple[dict[str, Any], list[Record]]:
    """The settings in a results file, as they were written, and its records."""
    results = read_json(as_path(path), "file of results", _LARGEST_FILE, RESULTS_FORMAT)
    try:
        return dict(results.get("settings", {})), list(map(Record.from_json, results["episodes"]))
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is not a file of results: {error!r}") from None
