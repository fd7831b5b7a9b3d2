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


def test_simulation_keeps_dds_on_the_machine_unless_told_otherwise():
    assert local_discovery({}) == local_discovery({RANGE: "SUBNET"}) == {RANGE: "LOCALHOST"}
    assert local_discovery({"ROS_DISTRO": "humble"}) == {"ROS_LOCALHOST_ONLY": "1"}
    assert local_discovery({RANGE: "OFF"}) == local_discovery({"AVLEN_KEEP_DISCOVERY": "1"}) == {}


def test_a_simulations_server_holds_its_reply_until_dds_has_resent_a_lost_message():
    environment = os.environ | simulation_variables({})
    command = sys.executable, "-c", UNDISCOVERED_CLIENT
    printed = subprocess.check_output(command, env=environment, text=True, timeout=PATIENCE)
    assert float(printed.split()[-1]) > DDS_RESENDS_AFTER


def test_a_users_own_dds_profiles_are_kept():
    for name in ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"):
        assert patient_replies({name: "mine.xml"}) == {}
