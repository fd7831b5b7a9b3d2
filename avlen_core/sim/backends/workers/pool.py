"""Starting workers, calling them, and handing an idle one to the next scene."""

from __future__ import annotations

import os
import subprocess
import tempfile
import weakref
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from avlen_core.errors import UserError
from avlen_core.sim.backends.workers.serving import receive, send

_SERVING = Path(__file__).with_name("serving.py")
_LAST_WORDS = 300


class Program(NamedTuple):
    name: str
    python: str
    module: str
    """Beside this file, with a class `Service`."""
    advice: str
    """How to install it."""


class Worker:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            # -E drops ROS's PYTHONPATH, and the new session keeps Ctrl-C for the parent.
            self.process = subprocess.Popen(
                [program.python, "-E", str(_SERVING), program.module],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                start_new_session=True,
            )
        except OSError as error:
            raise self._missing(error.strerror or str(error)) from None
        weakref.finalize(self, _end, self.process, self._log)
        self._started = False
        self.idle = True

    def call(self, subject: object, call: str, **arguments: Any) -> dict[str, Any]:
        """`subject` is what errors name."""
        assert self.process.stdin and self.process.stdout
        self.idle = False
        try:
            send(self.process.stdin, {"call": call, **arguments})
            answer = receive(self.process.stdout)
        except (EOFError, BrokenPipeError, ValueError, TypeError):
            self.process.kill()
            cause = f"status {self.process.wait()}: {self._last_words()}"
            if not self._started:
                raise self._missing(cause) from None
            raise UserError(f"{self._program.name} died on {subject}, with {cause}") from None
        if answer.get("missing"):
            raise self._missing(answer["error"])
        if "error" in answer:
            raise UserError(f"{self._program.name} failed on {subject}: {answer['error']}")
        self._started = self.idle = True
        return answer

    def _missing(self, cause: str) -> UserError:
        name, python, _, advice = self._program
        return UserError(f"{name} does not start under {python} ({cause}). {advice}")

    def _last_words(self) -> str:
        size = os.fstat(self._log.fileno()).st_size
        tail = os.pread(self._log.fileno(), _LAST_WORDS, max(size - _LAST_WORDS, 0))
        return " ".join(tail.decode(errors="replace").split())


_spare: dict[Program, list[Worker]] = defaultdict(list)


def borrow(program: Program, borrower: object) -> Worker:
    """A worker that is the borrower's alone, for as long as the borrower lives."""
    spare = _spare[program]
    spare[:] = [worker for worker in spare if worker.idle and worker.process.poll() is None]
    worker = spare.pop() if spare else Worker(program)
    worker.call(program.name, "version")
    weakref.finalize(borrower, spare.append, worker)
    return worker


def _end(process: subprocess.Popen[bytes], log: Any) -> None:
    process.kill()
    with suppress(BrokenPipeError), process, log:
        pass
