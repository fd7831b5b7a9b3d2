"""Programs that behave as upstream nodes do: `python stand_ins.py NAMESPACE KIND ARGUMENT…`."""

import itertools
import math
import sys
import time
from array import array

import numpy as np
import rclpy
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String

from avlen_core.robot.geometry import pose_of
from avlen_core.types import Pose
from avlen_ros.conversions import pose_message
from avlen_ros.running import LATCHED, run


def claps(rate, lead):
    """(samples, 2) int16: a clap that reaches channel 0 `lead` metres sooner, and then quiet."""
    rng, delay = np.random.default_rng(0), round(lead / 343 * rate)
    clap = np.zeros(rate * 3 // 2)
    clap[rate // 2 :][:400] = 8000 * rng.standard_normal(400) * np.exp(-np.arange(400) / 80)
    pair = np.c_[clap, np.roll(clap, delay)]
    return (pair + 10 * rng.standard_normal(pair.shape)).astype("<i2")


def ros_drivers(node, coding, lead):
    from audio_common_msgs.msg import AudioData, AudioInfo

    data = claps(48_000, float(lead)).tobytes()
    chunks = itertools.cycle(data[k : k + 9600] for k in range(0, len(data), 9600))
    audio = node.create_publisher(AudioData, "audio", 10)
    info = node.create_publisher(AudioInfo, "audio_info", 10)
    stated = AudioInfo(channels=2, sample_rate=48_000, sample_format="S16LE", coding_format=coding)
    node.create_timer(0.05, lambda: audio.publish(AudioData(data=array("B", next(chunks)))))
    node.create_timer(1.0, lambda: info.publish(stated))


def mgonzs13(node, channels, lead):
    from audio_common_msgs.msg import AudioStamped

    samples = claps(44_100, float(lead))[:, : int(channels)]
    chunks = itertools.cycle(np.split(samples, 30))
    publisher = node.create_publisher(AudioStamped, "audio", qos_profile_sensor_data)

    def publish():
        message = AudioStamped()
        info = message.audio.info
        info.format, info.channels, info.rate, info.chunk = 8, int(channels), 44_100, 2205
        message.audio.audio_data.int16_data = array("h", next(chunks).tobytes())
        publisher.publish(message)

    node.create_timer(0.05, publish)


def nav2(node, late="0"):
    """The behaviour server: drives until the odometry has come far enough, then sends zero.

    Each goal, and each result, is `late` seconds on its way.
    """
    from nav2_msgs.action import DriveOnHeading, Spin

    pose, wheels = [0j, 1 + 0j], node.create_publisher(TwistStamped, "cmd_vel", 1)

    def note(odometry):
        p, q = odometry.pose.pose.position, odometry.pose.pose.orientation
        pose[:] = complex(p.x, p.y), complex(q.w, q.z) ** 2

    def serve(kind, name, left_to_go, command):
        async def execute(handle):
            def over():
                return handle.is_cancel_requested or node.loop.stopping

            await node.loop.until(over, float(late))
            start, goal = list(pose), handle.request
            while left_to_go(goal, start) > 0 and not over():
                message = TwistStamped()
                message.twist.linear.x, message.twist.angular.z = command(goal, start)
                wheels.publish(message)
                handle.publish_feedback(kind.Feedback())
                await node.loop.until(over, 0.02)
            wheels.publish(TwistStamped())
            await node.loop.until(over, float(late))
            (handle.canceled if handle.is_cancel_requested else handle.succeed)()
            return kind.Result()

        ActionServer(node, kind, name, execute, cancel_callback=lambda _: CancelResponse.ACCEPT)

    def to_turn(goal, start):
        return abs(goal.target_yaw) - abs(np.angle(pose[1] / start[1]))

    def to_drive(goal, start):
        return goal.target.x - abs(pose[0] - start[0])

    def turning(goal, start):
        return 0.0, math.copysign(min(0.3 + 3 * to_turn(goal, start), 2.0), goal.target_yaw)

    node.create_subscription(Odometry, "odom", note, qos_profile_sensor_data)
    serve(Spin, "spin", to_turn, turning)
    serve(DriveOnHeading, "drive_on_heading", to_drive, lambda goal, _: (goal.speed, 0.0))


class Navigator:
    """Nav2's bt_navigator, with its 0.25 of tolerance, and blind to obstacles.

    As there, a new goal aborts the old with no code, and the path is made anew once a second.
    The topic `script` makes it `wait` as in a recovery, go `astray`, or fail with a code.
    It can `drop` every goal with no code, or `drop later`, as Nav2 does if its planner is late.
    With `take over`, another client sends it a goal where the robot stands.
    With `orphan` it sets the controller going before each drop. With `follow`, another client does.
    """

    def __init__(self, node):
        from nav2_msgs.action import NavigateToPose

        self.loop, self.kind = node.loop, NavigateToPose
        self.pose, self.script, self.newest, self.aim, self.planned_at = Pose(), "", None, None, 0
        self.wheels = node.create_publisher(TwistStamped, "cmd_vel", 1)
        node.create_subscription(Odometry, "odom", self.note, qos_profile_sensor_data)
        node.create_subscription(String, "script", self.direct, LATCHED)
        accept = {"cancel_callback": lambda _: CancelResponse.ACCEPT}
        ActionServer(node, NavigateToPose, "navigate_to_pose", self.execute, **accept)
        self.other_client = ActionClient(node, NavigateToPose, "navigate_to_pose")
        # The driver knows only this action's name, so any type will do.
        ActionServer(node, NavigateToPose, "follow_path", self.follow_path, **accept)
        self.controller = ActionClient(node, NavigateToPose, "follow_path")

    def note(self, odometry):
        self.pose = pose_of(odometry.pose.pose)

    def direct(self, message):
        self.script = message.data.replace("take over", "")
        if message.data == "take over":
            goal, self.aim = self.kind.Goal(), None
            goal.pose.header.frame_id, goal.pose.pose = "odom", pose_message(self.pose)
            self.other_client.send_goal_async(goal)
        elif message.data == "follow":
            self.controller.send_goal_async(self.kind.Goal())

    async def follow_path(self, handle):
        def over():
            return handle.is_cancel_requested or self.loop.stopping or not self.script

        message = TwistStamped()
        message.twist.linear.x = 0.2
        while not over():
            self.wheels.publish(message)
            await self.loop.until(over, 0.05)
        self.wheels.publish(TwistStamped())
        (handle.canceled if handle.is_cancel_requested else handle.abort)()
        return self.kind.Result()

    def command(self):
        """None at the path's end."""
        x, y, yaw = self.aim.relative_to(self.pose)
        if self.script in ("wait", "astray"):
            return -0.8 * (self.script == "astray"), 0.0
        if math.hypot(x, y) > 0.25:
            return 0.5 * (abs(math.atan2(y, x)) < 0.8), float(np.clip(3 * math.atan2(y, x), -2, 2))
        return (0.0, math.copysign(1.5, yaw)) if abs(yaw) > 0.25 else None

    async def execute(self, handle):
        def over():
            ended = handle.is_cancel_requested or self.loop.stopping
            return ended or time.monotonic() >= dropped_at or self.newest is not handle

        self.newest, goal = handle, handle.request.pose
        # Humble looks the transform up for each plan, and a stamp soon falls out of its buffer.
        code = 0 if goal.header.frame_id == "odom" and not goal.header.stamp.sec else 202
        drops = {"drop": 0, "drop later": 0.8, "orphan": 0, "follow": 0}
        dropped_at = time.monotonic() + drops.get(self.script, math.inf)
        if self.script == "orphan":
            await self.controller.send_goal_async(self.kind.Goal())
        while not over() and not (code := code or self.script.isdigit() and int(self.script)):
            if self.aim is None or time.monotonic() - self.planned_at > 1:
                self.aim, self.planned_at = pose_of(goal.pose), time.monotonic()
            if (command := self.command()) is None:
                break
            message = TwistStamped()
            message.twist.linear.x, message.twist.angular.z = command
            self.wheels.publish(message)
            handle.publish_feedback(self.kind.Feedback())
            await self.loop.until(over, 0.05)
        if self.newest is handle:
            self.aim = None
            self.wheels.publish(TwistStamped())
        if handle.is_cancel_requested:
            handle.canceled()
        else:
            (handle.abort if code or over() else handle.succeed)()
        return self.kind.Result(error_code=int(code))


def stand_in(loop):
    namespace, kind, *arguments = sys.argv[1:]
    node = rclpy.create_node("stand_in", namespace=namespace)
    node.loop = loop
    kinds = {"ros-drivers": ros_drivers, "mgonzs13": mgonzs13, "nav2": nav2, "navigator": Navigator}
    kinds[kind](node, *arguments)
    return node


if __name__ == "__main__":
    # On one thread, as rclpy's MultiThreadedExecutor now and then misses a wake-up.
    run(stand_in)
