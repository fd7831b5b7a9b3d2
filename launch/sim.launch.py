"""The agent in simulation: `ros2 launch avlen_ros sim.launch.py --show-args`."""

from avlen_ros import bringup
from avlen_ros.launching import describe_launch
from avlen_ros.planning import plan_in_nodes_python
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe_launch(bringup.SimOptions, plan_in_nodes_python, simulated=True)
