"""Telling whether another client is using an action server, from the server's status topic."""

from __future__ import annotations

from action_msgs.msg import GoalStatus, GoalStatusArray
from rclpy.node import Node
from rclpy.qos import qos_profile_action_status_default

from avlen_ros.calls import Call

_RUNNING = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING)
_ENDED = (GoalStatus.STATUS_SUCCEEDED, GoalStatus.STATUS_CANCELED, GoalStatus.STATUS_ABORTED)


class GoalStatuses:
    """A server lists the goals of all its clients, and keeps those that have ended for minutes."""

    def __init__(self, node: Node, action: str) -> None:
        self._latest = GoalStatusArray()
        self._own: set[bytes] = set()
        self._ended_earlier: set[bytes] = set()
        node.create_subscription(
            GoalStatusArray,
            f"{action}/_action/status",
            self._note,
            qos_profile_action_status_default,
        )

    def note_sent(self, call: Call) -> None:
        self._ended_earlier = self._ended()
        self._own = self._own - self._ended_earlier | {call.goal_id}

    def lists_end_of(self, call: Call) -> bool:
        """A list that does so also has any goal that preempted it."""
        return call.goal_id in self._ended()

    @property
    def has_other_client(self) -> bool:
        """Whether another's goal has been open at any time since the last `note_sent`."""
        return bool(self._statuses().keys() - self._own - self._ended_earlier)

    @property
    def has_running_goal(self) -> bool:
        return any(x.status in _RUNNING for x in self._latest.status_list)

    def _statuses(self) -> dict[bytes, int]:
        return {bytes(x.goal_info.goal_id.uuid): x.status for x in self._latest.status_list}

    def _ended(self) -> set[bytes]:
        return {goal for goal, status in self._statuses().items() if status in _ENDED}

    def _note(self, statuses: GoalStatusArray) -> None:
        self._latest = statuses
