"""A stage's curves, as TensorBoard's events.

`SummaryWriter` writes on a thread of its own, which a full disk ends with a traceback or a hang.
"""

from __future__ import annotations

import time
from collections.abc import Mapping
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from avlen_core.errors import WriteFailed
from avlen_core.files import make_folder


class Curves:
    """Points of an earlier run that lie beyond the step `resumed_at` are withdrawn."""

    def __init__(self, folder: Path, resumed_at: int) -> None:
        make_folder(folder)
        self._stage, self._path = folder.name, folder / f"events.out.tfevents.{time.time_ns()}"
        self._append(Event(file_version="brain.Event:2"))
        self._append(Event(step=resumed_at + 1, session_log=SessionLog(status=SessionLog.START)))

    def add(self, step: int, figures: Mapping[str, float]) -> None:
        values = [
            Summary.Value(tag=f"{self._stage}/{name}", simple_value=value)
            for name, value in figures.items()
        ]
        self._append(Event(step=step, summary=Summary(value=values)))

    def _append(self, event: Event) -> None:
        event.wall_time = time.time()
        try:
            with self._path.open("ab") as file:
                RecordWriter(file).write(event.SerializeToString())
        except OSError as error:
            raise WriteFailed(f"cannot write {self._path}: {error.strerror}") from None
