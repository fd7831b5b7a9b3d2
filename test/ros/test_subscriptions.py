import subprocess
import sys

import numpy as np
from graph import PATIENCE, fresh_namespace
from rclpy.qos import ReliabilityPolicy, qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from avlen_ros import conversions, topics
from avlen_ros.client import SoundFinder
from avlen_ros.sensors import Sensors


def test_pictures_that_do_not_come_are_asked_for_as_their_publisher_offers_them(ros):
    node = SoundFinder(fresh_namespace())
    stream = Sensors(node, roles=["colour"]).streams["colour"]
    picture = conversions.image_message(np.zeros((48, 64, 3), "u1"), Header())

    def asked_for():
        return [
            x.qos_profile.reliability for x in node.get_subscriptions_info_by_topic(stream.topic)
        ]

    reliable = node.create_publisher(Image, topics.COLOUR, 1)
    assert node.wait_until(lambda: asked_for() == [ReliabilityPolicy.RELIABLE], PATIENCE)
    node.destroy_publisher(reliable)
    best_effort = node.create_publisher(Image, topics.COLOUR, qos_profile_sensor_data)
    assert node.wait_until(lambda: best_effort.publish(picture) or stream.message, PATIENCE)
    node.destroy_node()


def test_a_misspelt_parameter_is_named():
    arguments = "--ros-args", "-r", f"__ns:=/{fresh_namespace()}", "-p", "use_sim_tme:=true"
    command = sys.executable, "-m", "avlen_ros", "terminal_operator", *arguments
    done = subprocess.run(command, input="", capture_output=True, text=True, timeout=PATIENCE)
    assert "'use_sim_tme': did you mean 'use_sim_time'?" in done.stderr
