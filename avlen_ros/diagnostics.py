"""A node's report on `/diagnostics`, once a second."""

from __future__ import annotations

from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_msgs.msg import Header

from avlen_ros import topics
from avlen_ros.running import every
from avlen_ros.sensors import Sensors

Findings = dict[str, tuple[bool, str]]


def report_health(
    node: Node,
    sensors: Sensors,
    more: Callable[[], Findings] = dict,
    more_are_warnings: bool = False,
) -> None:
    """One status for each topic, and for each of `more`: whether it is well, and a text."""
    more_level = DiagnosticStatus.WARN if more_are_warnings else DiagnosticStatus.ERROR
    publisher = node.create_publisher(DiagnosticArray, topics.DIAGNOSTICS, 5)

    def status(name: str, well: bool, text: str, level: bytes, **values: str) -> DiagnosticStatus:
        return DiagnosticStatus(
            level=DiagnosticStatus.OK if well else level,
            name=f"{node.get_name()}: {name}",
            message=text,
            hardware_id=node.get_namespace(),
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )

    def publish() -> None:
        if not publisher.get_subscription_count():
            return
        statuses = [
            status(
                stream.topic,
                *sensors.examine(role),
                DiagnosticStatus.ERROR,
                rate=f"{stream.rate:.1f}",
            )
            for role, stream in sensors.streams.items()
        ]
        statuses += [status(name, *finding, more_level) for name, finding in more().items()]
        header = Header(stamp=node.get_clock().now().to_msg())
        publisher.publish(DiagnosticArray(header=header, status=statuses))

    every(node, 1.0, publish)
