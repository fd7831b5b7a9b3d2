"""Planned nodes as a description for `ros2 launch`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, SetEnvironmentVariable, Shutdown
from launch_ros.actions import Node

import launch
from avlen_ros.bringup import NodePlan, Options
from avlen_ros.discovery import simulation_variables


def describe_launch(
    options: type[Options], plan: Callable[[Options], list[NodePlan]], simulated: bool
) -> Any:
    """`simulated` keeps DDS on this machine, and makes servers wait for a new client."""

    def start_nodes(context: Any) -> list[Any]:
        variables = simulation_variables(context.environment) if simulated else {}
        return [
            *(SetEnvironmentVariable(name, value) for name, value in variables.items()),
            *(
                Node(
                    package=node.package,
                    executable=node.executable,
                    arguments=node.arguments,
                    output="screen",
                    on_exit=Shutdown() if node.ends_run else None,
                )
                for node in plan(options.from_text(context.launch_configurations))
            ),
        ]

    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in options.described()
    ]
    return launch.LaunchDescription([*arguments, OpaqueFunction(function=start_nodes)])  # type: ignore[attr-defined]
