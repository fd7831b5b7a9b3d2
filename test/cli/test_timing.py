import importlib.util
import json
import subprocess
import sys

import pytest

TIMED = ["agent_step_ms", "paper_agent_step_ms", "sim_steps_per_s", "baseline_steps_per_s"]
NODE = ["ros_step_ms", "bare_step_ms", "node_ready_s", "node_memory_mb"]


def bench(*options):
    """In a process of its own, as it starts and ends ROS."""
    command = sys.executable, "-m", "avlen_core.cli", "bench", "--json", "--steps", "3", *options
    return json.loads(subprocess.check_output(command))


def test_bench_gives_each_speed():
    figures = bench()
    assert list(figures) == [*TIMED, "soundspaces2_steps_per_s", *NODE]
    assert all(figures[name] > 0 for name in TIMED)
    has_ros = importlib.util.find_spec("rclpy") is not None
    assert all(bool(figures[name]) == has_ros for name in NODE)


@pytest.mark.slow
def test_bench_also_gives_growth_and_training():
    figures = bench("--all")
    names = "step_500_ms", "tenfold_house_time_ratio", "imitation_steps_per_s", "ppo_steps_per_s"
    assert all(figures[name] > 0 for name in names)
