import ast
from pathlib import Path

import pytest

import avlen_core

CORE = Path(avlen_core.__file__).parent
ROS = ("rclpy", "avlen_ros", "std_msgs", "sensor_msgs", "geometry_msgs", "nav_msgs", "launch")


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_core_never_imports_ros():
    used = {name.split(".")[0] for path in CORE.rglob("*.py") for name in imports(path)}
    assert "torch" in used and used.isdisjoint(ROS)


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        ("audio", {"agent", "sim", "train", "evaluation", "cli"}),
        ("robot", {"agent", "sim", "train", "evaluation", "cli"}),
        ("agent", {"sim", "train", "evaluation", "cli"}),
        ("sim", {"agent", "train", "evaluation", "cli"}),
        ("train", {"evaluation", "cli"}),
        ("evaluation", {"train", "cli"}),
    ],
)
def test_imports_run_one_way(package, forbidden):
    names = [name for path in (CORE / package).rglob("*.py") for name in imports(path)]
    used = {name.split(".")[1] for name in names if name.startswith("avlen_core.")}
    assert used and used.isdisjoint(forbidden)


@pytest.mark.parametrize(
    "module", ["advice", "agent", "listening", "mission", "motion", "sensors", "story", "wheels"]
)
def test_the_agent_node_cannot_reach_the_truth(module):
    path = CORE.parent / "avlen_ros" / f"{module}.py"
    assert not [
        name for name in imports(path) if name.startswith(("avlen_core.sim", "avlen_ros.srv.Get"))
    ]
    assert not [
        name for name in ("TRUE_", "ROUTE", "OUTCOME", "truth/") if name in path.read_text()
    ]
