"""The terminal operator: a person answers `Query` by typing."""

from __future__ import annotations

import sys
import threading
from collections import deque

from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node

from avlen_core.choices import MAX_INSTRUCTION_CHARACTERS
from avlen_core.terminal import printable
from avlen_ros import topics
from avlen_ros.action import Query
from avlen_ros.running import Loop, run


class TerminalOperator(Node):
    def __init__(self, loop: Loop) -> None:
        super().__init__("terminal_operator")
        self._loop = loop
        self._lines: deque[str] = deque()
        self._input_ended = False
        self._current: ServerGoalHandle | None = None
        threading.Thread(target=self._read_lines, daemon=True).start()
        self._server = ActionServer(
            self, Query, topics.QUERY, self._answer, cancel_callback=lambda _: CancelResponse.ACCEPT
        )

    async def serve(self) -> None:
        print(
            "Waiting for the robot's questions. An empty line declines; Ctrl-D quits.", flush=True
        )
        await self._loop.until(
            lambda: self._loop.stopping or (self._input_ended and not self._lines)
        )

    def _read_lines(self) -> None:
        # A reader of its own: Python cannot exit while a thread holds sys.stdin's lock.
        with open(
            sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False
        ) as lines:
            self._lines.extend(line.strip() for line in lines)
        self._input_ended = True

    async def _answer(self, handle: ServerGoalHandle) -> Query.Result:
        goal, self._current = handle.request, handle
        if sys.stdin.isatty():
            # What was typed too late for the last question must not answer this one.
            self._lines.clear()
        print(f"\nRobot: {printable(goal.question)}")
        print(f"({goal.queries_left} more questions; {goal.seconds_to_answer:.0f} s to answer)")

        def withdrawn() -> bool:
            return handle.is_cancel_requested or self._loop.stopping or self._current is not handle

        while True:
            print("You: ", end="", flush=True)
            await self._loop.until(lambda: withdrawn() or self._lines)
            if withdrawn():
                print("\nThe question is withdrawn.", flush=True)
                (handle.canceled if handle.is_cancel_requested else handle.abort)()
                return Query.Result()
            if len(line := self._lines.popleft()) <= MAX_INSTRUCTION_CHARACTERS:
                handle.succeed()
                return Query.Result(instruction=printable(line))
            print(f"That is over {MAX_INSTRUCTION_CHARACTERS} characters. Please say it in fewer.")


def main() -> None:
    run(TerminalOperator, TerminalOperator.serve)
