"""The agent in simulation: `ros2 launch avlen_ros sim.launch.py --show-args`."""

from launch.actions import (
    DeclareLaunchArgument,
    OpaqueFunction,
    SetEnvironmentVariable,
    Shutdown,
)
from launch_ros.actions import Node

from avlen_ros import bringup
from launch import Action, LaunchContext, LaunchDescription


def start_nodes(context: LaunchContext) -> list[Action]:
    options = bringup.SimOptions.from_text(context.launch_configurations)
    local = bringup.local_discovery(context.environment)
    return [
        *(SetEnvironmentVariable(name, value) for name, value in local.items()),
        *(
            Node(
                package=node.package,
                executable=node.executable,
                arguments=node.arguments,
                output="screen",
                on_exit=Shutdown() if node.ends_run else None,
            )
            for node in bringup.sim_nodes(options)
        ),
    ]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in bringup.SimOptions.described()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start_nodes)])
