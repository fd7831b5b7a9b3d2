"""A small blocking client for the agent, for scripts and tests."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Any

from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from avlen_ros import topics
from avlen_ros.action import FindSound
from avlen_ros.calls import Call

__all__ = ["Call", "SoundFinder"]


class SoundFinder(Node):
    """After `rclpy.init()`: `SoundFinder().find(category="sink").message`."""

    def __init__(self, namespace: str = "", **node_options: Any) -> None:
        super().__init__("sound_finder", namespace=namespace, **node_options)
        self.feedback: FindSound.Feedback | None = None
        """The latest."""
        self._agent = ActionClient(self, FindSound, topics.FIND_SOUND)
        self._spinner = SingleThreadedExecutor(context=self.context)
        self._spinner.add_node(self)

    def find(self, seconds: float = math.inf, **goal: Any) -> FindSound.Result:
        """Search, and wait for the result. Keywords are the fields of `FindSound.Goal`."""
        return self.result(self.start(**goal), seconds)

    def start(self, seconds: float = 60.0, **goal: Any) -> Call:
        """Send a goal, waiting up to `seconds` for the agent. The call has `cancel()`."""
        if not self.wait_until(self._agent.server_is_ready, seconds):
            raise TimeoutError(f"no agent serves {topics.FIND_SOUND} in {self.get_namespace()}")
        self.feedback = None
        return Call(self._agent, FindSound.Goal(**goal), self._on_feedback)

    def result(self, call: Call, seconds: float = math.inf) -> FindSound.Result:
        """Wait for a goal to end. If `seconds` pass first, the goal is cancelled."""
        if not self.wait_until(lambda: call.done or not self._agent.server_is_ready(), seconds):
            call.cancel()
            raise TimeoutError(f"the search took more than {seconds:g} s")
        if call.result is None:
            raise ConnectionError("the agent is not active" if call.done else "the agent has gone")
        return call.result

    def wait_until(self, condition: Callable[[], object], seconds: float = math.inf) -> bool:
        """Spin until `condition` holds, at most `seconds`, and return whether it does."""
        deadline = time.monotonic() + seconds
        while not condition() and time.monotonic() < deadline:
            self._spinner.spin_once(0.05)
        return bool(condition())

    def _on_feedback(self, feedback: FindSound.Feedback) -> None:
        self.feedback = feedback
