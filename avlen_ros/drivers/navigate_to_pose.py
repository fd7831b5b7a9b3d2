"""The driver `navigate_to_pose`: Nav2 plans the way to each target, and drives it."""

from __future__ import annotations

import math
from typing import Any

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionClient
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Header

from avlen_core.errors import UserError
from avlen_core.robot.controller import Manoeuvre, Velocity
from avlen_core.robot.streams import ODOMETRY
from avlen_core.types import Pose
from avlen_ros import conversions, topics
from avlen_ros.calls import Call
from avlen_ros.drivers import SECONDS_TO_CANCEL, Code, DriverContext, Fault, Halted
from avlen_ros.drivers.cmd_vel import TWISTS, command_type
from avlen_ros.drivers.goal_statuses import GoalStatuses
from avlen_ros.drivers.orphaned_goals import OrphanedGoals
from avlen_ros.running import every

# The `error_code`s of Jazzy and Kilted. The result carries them without their names.
_NO_WAY = {204: "the goal is outside the map", 206: "the goal is occupied", 208: "there is no path"}
_FAILURES = {
    101: "invalid controller",
    102: "the controller has no transform",
    103: "invalid path",
    104: "the controller ran out of patience",
    105: "failed to make progress",
    106: "no valid control",
    107: "the controller timed out",
    201: "invalid planner",
    202: "the planner has no transform",
    203: "the robot is outside the map",
    205: "the robot's own place is occupied",
    207: "the planner timed out",
}
_THERE = (0.3, 0.3)
"""Metres and radians: a little over Nav2's usual goal tolerance."""
_COMMAND_LASTS = 0.5
_CREEP = Velocity(0.04, 0.15)
"""Nav2 sends less than this near a goal, and a base may well stand still for it."""
_SECONDS_TO_BRAKE, _CREEP_METRES = 0.2, 0.02
_HEADWAY_METRES, _DETOUR_METRES = 0.5, 1.5
_PATIENCE = 0.6
"""Of `move_timeout`. By default that outlasts Nav2's progress checker, so it gets to recover."""
_RESENDS, _SECONDS_FOR_STATUS = 3, 1.0
"""Nav2 drops a goal if one of its own servers takes 20 ms to answer, as on a busy computer."""
_RAN_SECONDS = 0.5
"""A goal that has run for so long shows that Nav2 works, so earlier drops no longer count."""
_LATE = "If Nav2's log shows a timeout, raise bt_navigator's default_server_timeout"


class NavigateToPoseDriver:
    """Nav2 sends the commands, and the zero. They are overheard, to tell a stall from a wait."""

    def __init__(self, context: DriverContext) -> None:
        try:
            from nav2_msgs.action import NavigateToPose
        except ImportError:
            raise UserError("drive is navigate_to_pose, but nav2_msgs is not installed") from None
        self._context, self._node, self._monitor = context, context.node, context.monitor
        self._settings, self._goal_type = context.streams.settings, NavigateToPose.Goal
        self._client = ActionClient(context.node, NavigateToPose, topics.NAVIGATE_TO_POSE)
        self._statuses = GoalStatuses(context.node, topics.NAVIGATE_TO_POSE)
        self._orphans = OrphanedGoals(context.node, context.loop)
        self._calls: list[Call] = []
        self._sent_at = -math.inf
        self._reached: Pose | None = None
        self._commands: Any = None
        self._command, self._commanded_at = Velocity(), -math.inf
        self._had_room_at = Pose()
        every(context.node, 0.5, self.problem)

    def problem(self) -> str:
        node, topic = self._node, self._settings.cmd_vel_topic
        if not self._client.server_is_ready():
            name = node.resolve_topic_name(topics.NAVIGATE_TO_POSE)
            return f"nothing serves {name}: start Nav2's bt_navigator"
        if self._commands is None:
            try:
                kind = TWISTS[command_type(node, self._settings)]
            except UserError as error:
                return str(error)
            self._commands = node.create_subscription(
                kind, topic, self._overhear, qos_profile_sensor_data
            )
        topic, kind = self._commands.topic_name, self._commands.msg_type.__name__
        if any(x.topic_type.endswith(f"/{kind}") for x in node.get_publishers_info_by_topic(topic)):
            return ""
        return f"Nav2 sends no {kind} on {topic}: set cmd_vel_topic, or its enable_stamped_cmd_vel"

    async def carry_out(self, manoeuvre: Manoeuvre, fault: Fault) -> None:
        if manoeuvre.target is self._reached:
            return
        self._orphans.note_start()
        try:
            await self._navigate(manoeuvre, fault)
        except Halted as halted:
            tried = manoeuvre.target
            await self._wind_down()
            if halted.code != Code.BLOCKED or manoeuvre.target is tried:
                raise
        finally:
            await self._wind_down()

    def halt(self) -> None:
        # One that is to be preempted drives on if its successor is lost or refused.
        for call in self._calls:
            call.cancel()

    async def _wind_down(self) -> None:
        """A goal that reached Nav2 before the cancel was through would be ended with the rest."""
        self.halt()
        await self._context.loop.until(lambda: all(x.done for x in self._calls), SECONDS_TO_CANCEL)
        calls, self._calls = self._calls, []
        if calls and not calls[-1].succeeded and not await self._lost_to_another(calls[-1]):
            await self._orphans.cancel()

    async def _navigate(self, manoeuvre: Manoeuvre, fault: Fault) -> None:
        monitor, target, preempting = self._monitor, manoeuvre.target, False
        headway = _Headway(monitor.pose, monitor.seconds, _PATIENCE * self._settings.move_timeout)
        call, self._had_room_at, resends = self._send(target), monitor.pose, 0
        while not (ended := call.done) or (resends < _RESENDS and await self._was_dropped(call)):
            await self._context.next_odometry(fault)
            if manoeuvre.target is not target:
                target, preempting, resends = manoeuvre.target, not call.done, 0
                call = self._send(target)
            elif ended:
                self._node.get_logger().warning(f"Resending a goal that Nav2 dropped. {_LATE}")
                call, preempting, resends = self._send(target), False, resends + 1
            elif monitor.seconds - self._sent_at > _RAN_SECONDS:
                resends = 0
            self._watch(manoeuvre)
            if not call.done and (why := headway.lost(monitor.pose, monitor.seconds, target)):
                raise Halted(why, code=Code.BLOCKED)
        # Nav2 replans once a second. Until then it gives a new goal the outcome of the old path.
        x, y, yaw = target.relative_to(monitor.pose)
        there = math.hypot(x, y) < _THERE[0] and abs(yaw) < _THERE[1]
        if preempting and call.succeeded and not there:
            return
        if not call.succeeded:
            raise failure_of(call.status, call.result)
        self._reached = target

    async def _was_dropped(self, call: Call) -> bool:
        """Whether Nav2 aborted it with no code, and for no other client's sake."""
        if (
            call.status != GoalStatus.STATUS_ABORTED
            or getattr(call.result, "error_code", None) != 0
        ):
            return False
        return not await self._lost_to_another(call) and self._statuses.lists_end_of(call)

    async def _lost_to_another(self, call: Call) -> bool:
        """Whether another client has Nav2 now. The status that shows it may follow the result."""
        statuses = self._statuses
        if call.status == GoalStatus.STATUS_ABORTED:
            await self._context.loop.until(lambda: statuses.lists_end_of(call), _SECONDS_FOR_STATUS)
        return statuses.has_other_client

    def _send(self, target: Pose) -> Call:
        # Nav2 turns it into its own frame. With no stamp it takes the latest transform, which
        # Humble needs, as it does so anew for each plan.
        header = Header(frame_id=self._context.streams[ODOMETRY].message.header.frame_id)
        pose = PoseStamped(header=header, pose=conversions.pose_message(target))
        call = Call(self._client, self._goal_type(pose=pose))
        self._calls = [*(x for x in self._calls if not x.done), call]
        self._statuses.note_sent(call)
        self._sent_at = self._monitor.seconds
        return call

    def _watch(self, manoeuvre: Manoeuvre) -> None:
        pose, now = self._monitor.pose, self._monitor.seconds
        forward, turn = self._command if now - self._commanded_at < _COMMAND_LASTS else Velocity()
        manoeuvre.watch(pose, now, abs(forward) > _CREEP.forward or abs(turn) > _CREEP.turn)
        # Nav2's costmap may lack what the depth camera sees.
        if manoeuvre.room_ahead(pose) > max(forward, 0) * _SECONDS_TO_BRAKE:
            self._had_room_at = pose
        elif forward > _CREEP.forward or pose.relative_to(self._had_room_at).x > _CREEP_METRES:
            why = self._monitor.blindness or "Nav2 was driving at an obstacle"
            raise Halted(why, code=Code.BLOCKED)
        if not self._client.server_is_ready():
            raise Halted(self.problem(), code=Code.BASE_UNAVAILABLE)

    def _overhear(self, message: Any) -> None:
        twist, odometry = getattr(message, "twist", message), self._context.streams[ODOMETRY]
        self._command = Velocity(twist.linear.x, twist.angular.z)
        self._commanded_at = odometry.stamp / 1e9


class _Headway:
    """Whether Nav2 gets anywhere. Each new goal restarts `move_timeout`, but not this."""

    def __init__(self, pose: Pose, now: float, patience: float) -> None:
        self._place, self._since, self._patience = pose, now, patience
        self._target: Pose | None = None
        self._nearest = math.inf

    def lost(self, pose: Pose, now: float, target: Pose) -> str:
        """Why to give up, or empty text."""
        left = math.dist(pose[:2], target[:2])
        if target is not self._target:
            self._target, self._nearest = target, left
            if left < _HEADWAY_METRES:
                self._since = now
        self._nearest = min(self._nearest, left)
        if math.dist(pose[:2], self._place[:2]) > _HEADWAY_METRES:
            self._place, self._since = pose, now
        if left > self._nearest + _DETOUR_METRES:
            return "Nav2's path leads far round"
        if now - self._since > self._patience:
            return f"Nav2 has got nowhere for {self._patience:g} s"
        return ""


def failure_of(status: int, result: Any) -> Halted:
    """From the `GoalStatus` and the result of a goal that did not succeed."""
    name = f"Nav2's {topics.NAVIGATE_TO_POSE}"
    if result is None:
        return Halted(f"{name} refused the goal: is Nav2 active?", code=Code.BASE_UNAVAILABLE)
    if status != GoalStatus.STATUS_ABORTED:
        return Halted(f"{name} was cancelled by another client")
    if not hasattr(result, "error_code"):
        # Humble names no cause, and the usual one is that there is no path.
        return Halted(f"{name} gave up", code=Code.BLOCKED)
    number = result.error_code
    if number in _NO_WAY:
        return Halted(f"{name}: {_NO_WAY[number]}", code=Code.BLOCKED, driver_code=number)
    if not number:
        return Halted(f"{name} was aborted: another client took over, or TF is missing. {_LATE}")
    why = getattr(result, "error_msg", "") or _FAILURES.get(number, "see its log")
    return Halted(f"{name} failed with code {number}: {why}", driver_code=number)
