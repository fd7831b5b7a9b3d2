"""A robot's config as a node's parameters."""

from __future__ import annotations

from collections.abc import Collection

from rclpy.node import Node

from avlen_core.config import Between, parse
from avlen_core.robot.config import ConfigGroup, RobotConfig
from avlen_ros.running import declare


def declare_settings(
    node: Node, *groups: type[ConfigGroup], writable: Collection[str] = ()
) -> RobotConfig:
    for name, item in (entry for group in groups for entry in group.model_fields.items()):
        kind = type(item.default)
        spans = [(kind(x.low), kind(x.high)) for x in item.metadata if isinstance(x, Between)]
        declare(
            node, name, item.default, str(item.description), *spans, read_only=name not in writable
        )
    return settings_of(node)


def settings_of(node: Node) -> RobotConfig:
    """What the node has not declared keeps its default."""
    names = filter(node.has_parameter, RobotConfig.model_fields)
    return parse(RobotConfig, {name: node.get_parameter(name).value for name in names})
