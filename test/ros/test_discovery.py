import os
import subprocess
import sys

from graph import PATIENCE

from avlen_ros.discovery import local_discovery, patient_replies, simulation_variables

RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
DDS_RESENDS_AFTER = 3.0
# Its request gets through, but the reply's two ends never match, as if discovery were still going.
UNDISCOVERED_CLIENT = """
import time, rclpy
from std_srvs.srv import Trigger
from avlen_ros.running import LATCHED

rclpy.init(args=["--ros-args", "-r", "__ns:=/undiscovered"])
node, asked = rclpy.create_node("both_ends"), []
node.create_service(Trigger, "ask", lambda _, reply: asked.append(time.monotonic()) or reply)
client = node.create_client(Trigger, "ask", qos_profile=LATCHED)
while not asked:
    client.call_async(Trigger.Request())
    rclpy.spin_once(node, timeout_sec=1)
print(time.monotonic() - asked[0])
"""
# The subscriber is stopped while an RGB-D frame's worth of bytes is sent. Its status is the result.
BUSY_SUBSCRIBER = """
import os, signal, sys, time, rclpy
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import String

FRAME, topic = "x" * 640 * 480 * 7, f"/busy_{os.getpid()}"
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
subscriber, heard = os.fork(), set()
rclpy.init(args=[])
node = rclpy.create_node("end")
qos = QoSProfile(depth=999, reliability=ReliabilityPolicy.BEST_EFFORT)
if not subscriber:
    node.create_subscription(String, topic, lambda message: heard.add(message.data), qos)
    while "after" not in heard:
        rclpy.spin_once(node)
        if heard:
            os.kill(os.getppid(), signal.SIGUSR1)
    sys.exit(FRAME not in heard)
publish = node.create_publisher(String, topic, qos).publish
while not signal.sigtimedwait([signal.SIGUSR1], 0.2):
    publish(String(data="before"))
os.kill(subscriber, signal.SIGSTOP)
os.waitpid(subscriber, os.WUNTRACED)
publish(String(data=FRAME))
os.kill(subscriber, signal.SIGCONT)
while not (ended := os.waitpid(subscriber, os.WNOHANG))[0]:
    publish(String(data="after"))
    time.sleep(0.2)
sys.exit(ended[1] != 0)
"""


def test_simulation_keeps_dds_on_the_machine_unless_told_otherwise():
    assert local_discovery({}) == local_discovery({RANGE: "SUBNET"}) == {RANGE: "LOCALHOST"}
    assert local_discovery({"ROS_DISTRO": "humble"}) == {"ROS_LOCALHOST_ONLY": "1"}
    assert local_discovery({RANGE: "OFF"}) == local_discovery({"AVLEN_KEEP_DISCOVERY": "1"}) == {}


def test_a_simulations_server_holds_its_reply_until_dds_has_resent_a_lost_message():
    environment = os.environ | simulation_variables({})
    command = sys.executable, "-c", UNDISCOVERED_CLIENT
    printed = subprocess.check_output(command, env=environment, text=True, timeout=PATIENCE)
    assert float(printed.split()[-1]) > DDS_RESENDS_AFTER


def test_a_busy_node_of_a_simulation_loses_no_camera_frame():
    environment = os.environ | simulation_variables({})
    ended = subprocess.run(
        [sys.executable, "-c", BUSY_SUBSCRIBER], env=environment, timeout=PATIENCE
    )
    assert ended.returncode == 0


def test_a_users_own_dds_profiles_are_kept():
    for name in ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"):
        assert patient_replies({name: "mine.xml"}) == {}
