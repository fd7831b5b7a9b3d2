"""Action goals that a coroutine can watch without blocking its node."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.action.client import ClientGoalHandle
from rclpy.task import Future
from unique_identifier_msgs.msg import UUID

_ASK_AGAIN_AFTER_SECONDS = 4.0


class Call:
    """One goal, from being sent to its result.

    A server that has not yet discovered its client drops its replies, and runs the goal all the
    same. So cancelling goes by the goal's ID, and the result is asked for until it comes.
    """

    def __init__(
        self, client: ActionClient, goal: Any, on_feedback: Callable[[Any], None] | None = None
    ) -> None:
        self.succeeded, self.status = False, GoalStatus.STATUS_UNKNOWN
        self.result: Any = None
        """None until it is done, and also if the server rejected the goal."""
        self._done = self._cancelling = False
        relay = on_feedback and (lambda message: on_feedback(message.feedback))
        self.goal_id = uuid4().bytes
        goal_id = UUID(uuid=list(self.goal_id))
        client.send_goal_async(goal, relay, goal_id).add_done_callback(self._on_response)
        self._handle = ClientGoalHandle(client, goal_id, None)
        self._sent_at, self._ask_again_after = time.monotonic(), _ASK_AGAIN_AFTER_SECONDS

    @property
    def done(self) -> bool:
        """Poll this: it also asks for the result again, in case a reply was dropped."""
        if not self._done and (age := time.monotonic() - self._sent_at) > self._ask_again_after:
            # Ever more rarely, since the server holds each request until the goal ends.
            self._ask_again_after = 2 * age
            self._ask_for_result(self._on_result_if_known)
        return self._done

    def cancel(self) -> None:
        """Ask the server to stop: now, and again if it accepts the goal only later."""
        self._cancelling = True
        if not self._done:
            self._handle.cancel_goal_async()

    def _on_response(self, future: Future) -> None:
        if future.result().accepted:
            self._ask_for_result(self._on_result)
        else:
            self._done = True

    def _ask_for_result(self, then: Callable[[Future], None]) -> None:
        self._handle.get_result_async().add_done_callback(then)
        if self._cancelling:
            self.cancel()

    def _on_result_if_known(self, future: Future) -> None:
        # An unknown goal may still be on its way.
        if future.result().status != GoalStatus.STATUS_UNKNOWN:
            self._on_result(future)

    def _on_result(self, future: Future) -> None:
        if not self._done:
            self.result, self._done = future.result().result, True
            self.status = future.result().status
            self.succeeded = self.status == GoalStatus.STATUS_SUCCEEDED
