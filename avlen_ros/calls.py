"""Action goals that a coroutine can watch without blocking its node."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.task import Future


class Call:
    """One goal, from being sent to its result."""

    def __init__(
        self, client: ActionClient, goal: Any, on_feedback: Callable[[Any], None] | None = None
    ) -> None:
        self.done = False
        self.succeeded = False
        self.result: Any = None
        """None until it is done, and also if the server rejected the goal."""
        self._handle: Any = None
        self._cancelling = False
        relay = on_feedback and (lambda message: on_feedback(message.feedback))
        client.send_goal_async(goal, relay).add_done_callback(self._on_response)

    def cancel(self) -> None:
        """Ask the server to stop, as soon as it has accepted the goal."""
        self._cancelling = True
        if self._handle is not None and not self.done:
            self._handle.cancel_goal_async()

    def _on_response(self, future: Future) -> None:
        if not future.result().accepted:
            self.done = True
            return
        self._handle = future.result()
        self._handle.get_result_async().add_done_callback(self._on_result)
        if self._cancelling:
            self.cancel()

    def _on_result(self, future: Future) -> None:
        self.result, self.done = future.result().result, True
        self.succeeded = future.result().status == GoalStatus.STATUS_SUCCEEDED
