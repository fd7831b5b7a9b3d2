import pytest
from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from avlen_ros.action import Query
from graph import PATIENCE, fresh_namespace
from rclpy.action import ActionClient
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.qos import qos_profile_action_status_default
from rclpy.task import Future

from avlen_ros.calls import Call
from avlen_ros.client import SoundFinder


class UnheardOracle(SoundFinder):
    """An action's services, which lose their reply to the first request of the kind in `loses`."""

    def __init__(self):
        super().__init__(fresh_namespace())
        self.taken, self.cancelled, self.loses = [], [], {"goal"}
        parts, status = Query.Impl, qos_profile_action_status_default
        self.create_service(CancelGoal, "query/_action/cancel_goal", self._cancel)
        for kind, name, serve in (
            (parts.SendGoalService, "query/_action/send_goal", self._take),
            (parts.GetResultService, "query/_action/get_result", self._answer),
        ):
            self.create_service(kind, name, serve, callback_group=ReentrantCallbackGroup())
        self.create_publisher(parts.FeedbackMessage, "query/_action/feedback", 10)
        self.create_publisher(GoalStatusArray, "query/_action/status", status)
        self.asker = ActionClient(self, Query, "query")

    async def _take(self, request, response):
        self.taken.append(request.goal_id)
        await self._maybe_lose("goal")
        response.accepted = True
        return response

    async def _maybe_lose(self, kind):
        if kind in self.loses:
            self.loses.remove(kind)
            await Future()

    def _cancel(self, request, response):
        self.cancelled.append(request.goal_info.goal_id)
        return response

    async def _answer(self, request, response):
        await self._maybe_lose("result")
        if request.goal_id in self.taken:
            response.status, response.result.instruction = GoalStatus.STATUS_SUCCEEDED, "Go left."
        return response


@pytest.fixture
def oracle(ros):
    node = UnheardOracle()
    assert node.wait_until(node.asker.server_is_ready, PATIENCE)
    yield node
    node.destroy_node()


def test_a_goal_whose_acceptance_is_lost_can_be_cancelled(oracle):
    call = Call(oracle.asker, Query.Goal())
    assert oracle.wait_until(lambda: oracle.taken, PATIENCE)
    call.cancel()
    assert oracle.wait_until(lambda: oracle.cancelled == oracle.taken, PATIENCE)


@pytest.mark.parametrize("lost", ["goal", "result"])
def test_a_goal_gives_its_result_though_a_reply_is_lost(oracle, lost):
    oracle.loses = {lost}
    call = Call(oracle.asker, Query.Goal())
    assert oracle.wait_until(lambda: call.done, PATIENCE)
    assert call.succeeded and call.result.instruction == "Go left."
    assert len(oracle.taken) == 1 and not oracle.loses
