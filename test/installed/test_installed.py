"""What `colcon test` runs. It needs only pytest, and starts the Python that the nodes would."""

import json
import os
import subprocess

GRAPH = """
import sys
from avlen_ros.bringup import SimOptions, sim_nodes
from avlen_ros.tools.supervisor import supervise

options = SimOptions(episodes=1, seed=9, results="results.json", namespace=sys.argv[1])
sys.exit(supervise(sim_nodes(options)))
"""


def python(folder, *arguments):
    local = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    local |= {"ROS_LOCALHOST_ONLY": "1"} if os.environ.get("ROS_DISTRO") == "humble" else {}
    where = {"cwd": folder, "env": os.environ | local}
    done = subprocess.run(
        [os.environ.get("NODE_PYTHON", "python3"), *arguments],
        capture_output=True,
        text=True,
        **where,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_nodes_play_an_episode_with_a_question(tmp_path):
    python(tmp_path, "-c", GRAPH, f"installed_{os.getpid()}")
    [episode] = json.loads((tmp_path / "results.json").read_text())["episodes"]
    assert episode["dialogue"][0]["answer"]
    assert episode["outcome"]["distance_left"] < episode["outcome"]["geodesic"]
