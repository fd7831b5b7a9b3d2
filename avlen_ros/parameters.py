"""A robot's settings as a node's parameters."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import fields

from rclpy.node import Node

from avlen_core.robot.config import ConfigGroup, RobotConfig
from avlen_ros.running import declare


def declare_settings(
    node: Node, *groups: type[ConfigGroup], writable: Collection[str] = ()
) -> RobotConfig:
    for item in (item for group in groups for item in fields(group)):
        description, within = item.metadata["description"], item.metadata["within"]
        span = None if isinstance(item.default, str) else within
        declare(
            node, item.name, item.default, description, span, read_only=item.name not in writable
        )
    return settings_of(node)


def settings_of(node: Node) -> RobotConfig:
    """What the node has not declared keeps its default."""
    names = [item.name for item in fields(RobotConfig) if node.has_parameter(item.name)]
    return RobotConfig(**{name: node.get_parameter(name).value for name in names})
