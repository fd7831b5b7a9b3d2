"""A worker's loop, and its messages: a line of JSON, then any arrays as an `.npz` file."""

from __future__ import annotations

import importlib
import io
import json
import os
import sys
import traceback
from typing import IO, Any

import numpy as np


def send(stream: IO[bytes], message: dict[str, Any]) -> None:
    arrays: Any = {name: x for name, x in message.items() if isinstance(x, np.ndarray)}
    body = io.BytesIO()
    np.savez(body, **arrays)
    plain = {name: value for name, value in message.items() if name not in arrays}
    stream.write(json.dumps([body.tell(), plain]).encode() + b"\n" + body.getvalue())
    stream.flush()


def receive(stream: IO[bytes]) -> dict[str, Any]:
    line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    size, plain = json.loads(line)
    body = stream.read(size)
    if len(body) < size:
        raise EOFError
    return {**plain, **np.load(io.BytesIO(body))}


def serve(module: str) -> None:
    """Answer calls of the module's `Service`, until the parent closes the pipe or dies."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    service = None
    while True:
        try:
            request = receive(sys.stdin.buffer)
        except EOFError:
            # The simulators' own ways of shutting down are slow, and some crash.
            os._exit(0)
        try:
            service = service or importlib.import_module(module).Service()
            answer = getattr(service, request.pop("call"))(**request) or {}
        except Exception as error:
            traceback.print_exc()
            answer = {"error": str(error) or repr(error), "missing": service is None}
        send(answers, answer)


if __name__ == "__main__":
    serve(sys.argv[1])
