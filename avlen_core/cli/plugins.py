"""The ROS package plugs into the command from outside, as this one never imports it."""

from importlib.metadata import distributions
from typing import Any


def load_plugins(group: str) -> list[Any]:
    # `entry_points()` reads only the first distribution of a name, and colcon's has none.
    found = (entry for package in distributions() for entry in package.entry_points)
    return [entry.load() for entry in {e.name: e for e in found if e.group == group}.values()]
