"""The agent on a robot: `ros2 launch avlen_ros robot.launch.py config:=my_robot.yaml`."""

from avlen_ros import bringup
from avlen_ros.launching import describe_launch
from avlen_ros.planning import plan_in_nodes_python
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe_launch(bringup.RobotOptions, plan_in_nodes_python, simulated=False)
