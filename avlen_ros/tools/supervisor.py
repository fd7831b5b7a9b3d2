"""Running planned nodes as child processes, where there is no `ros2 launch`."""

from __future__ import annotations

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from avlen_core.errors import UserError
from avlen_ros.bringup import NodePlan
from avlen_ros.discovery import simulation_variables

_GRACE_SECONDS = 8
_PR_SET_PDEATHSIG = 1


def command_of(node: NodePlan) -> list[str]:
    if node.package == "avlen_ros":
        return [sys.executable, "-m", "avlen_ros", node.executable, *node.arguments]
    if not shutil.which(node.executable):
        raise UserError(f"{node.executable} is not installed: it comes with a full ROS 2")
    return [node.executable, *node.arguments]


def supervise(
    nodes: Sequence[NodePlan], output: IO[str] | None = None, simulated: bool = True
) -> int:
    """Run until a node that ends the run exits, and return its status. No child is left.

    `simulated` keeps DDS on this machine, and makes servers wait for a new client.
    """
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: signals.append(received))
    with running_children(nodes, output, simulated) as children:
        running = dict(zip(children, nodes, strict=True))
        while not signals:
            for child in [child for child in running if child.poll() is not None]:
                ends, report = running.pop(child).verdict(status := child.returncode)
                if ends and (status > 0 or not report):
                    return status
                if ends:
                    raise UserError(report)
                if report:
                    print(f"avlen: {report}.", file=sys.stderr)
            time.sleep(0.05)
        return 128 + signals[0]


@contextmanager
def running_children(
    nodes: Sequence[NodePlan], output: IO[str] | None = None, simulated: bool = True
) -> Iterator[list[subprocess.Popen[bytes]]]:
    commands = [command_of(node) for node in nodes]
    environment = {**os.environ, **(simulation_variables(os.environ) if simulated else {})}
    children: list[subprocess.Popen[bytes]] = []
    try:
        for command in commands:
            # In a session of its own a child misses Ctrl-C, and is stopped in good order below.
            child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                env=environment,
                start_new_session=True,
                preexec_fn=_end_with_parent,
            )
            children.append(child)
        yield children
    finally:
        _stop(children)


def _end_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def _stop(children: Sequence[subprocess.Popen[bytes]]) -> None:
    for child in children:
        child.terminate()
    deadline = time.monotonic() + _GRACE_SECONDS
    for child in children:
        try:
            child.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
