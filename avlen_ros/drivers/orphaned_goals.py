"""Cancelling the goals that Nav2's behaviour tree leaves behind.

If one of its servers is slow to accept a goal, the tree ends without cancelling that goal. The
server then drives on, and a cancellation of the tree's own goal does not reach it.
"""

from __future__ import annotations

from action_msgs.srv import CancelGoal
from rclpy.node import Node

from avlen_ros import topics
from avlen_ros.drivers import SECONDS_TO_CANCEL
from avlen_ros.drivers.goal_statuses import GoalStatuses
from avlen_ros.running import Loop

_MOVING_ACTIONS = (topics.FOLLOW_PATH, topics.SPIN, topics.BACK_UP)
"""Those of the default tree that move the base."""


class OrphanedGoals:
    def __init__(self, node: Node, loop: Loop) -> None:
        self._loop = loop
        self._statuses = [GoalStatuses(node, name) for name in _MOVING_ACTIONS]
        self._clients = [
            node.create_client(CancelGoal, f"{name}/_action/cancel_goal")
            for name in _MOVING_ACTIONS
        ]
        self._was_idle = False

    def note_start(self) -> None:
        """Call it before the first goal of a move. What moves the base by then is another's."""
        self._was_idle = self._is_idle()

    async def cancel(self) -> None:
        """It waits for the replies, as a request that came late would end the next move."""
        if not self._was_idle:
            return
        # A request with no goal and no stamp is for all goals.
        replies = [
            x.call_async(CancelGoal.Request()) for x in self._clients if x.service_is_ready()
        ]
        await self._loop.until(
            lambda: all(x.done() for x in replies) and self._is_idle(), SECONDS_TO_CANCEL
        )

    def _is_idle(self) -> bool:
        return not any(x.has_running_goal for x in self._statuses)
