"""Planned nodes as a description for `ros2 launch`."""

from __future__ import annotations

import signal
from collections.abc import Callable
from functools import partial
from typing import Any

from launch.actions import (
    DeclareLaunchArgument,
    LogInfo,
    OpaqueFunction,
    SetEnvironmentVariable,
    Shutdown,
)
from launch_ros.actions import Node

import launch
from avlen_core.errors import UserError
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
                    on_exit=partial(_on_exit, node),
                )
                for node in plan(options.from_text(context.launch_configurations))
            ),
        ]

    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in options.described()
    ]
    return launch.LaunchDescription([*arguments, OpaqueFunction(function=start_nodes)])  # type: ignore[attr-defined]


def _on_exit(node: NodePlan, exited: Any, context: Any) -> list[Any]:
    if context.is_shutdown:
        return []
    if exited.returncode == -signal.SIGINT:
        return [Shutdown()]
    ends, report = node.verdict(exited.returncode)
    if ends and report:
        # Only an exception makes `ros2 launch` exit with a status other than 0.
        raise UserError(report)
    return [Shutdown()] if ends else [LogInfo(msg=report)] if report else []
