"""Planning a launch in the Python that the nodes run in.

An installed `ros2` runs under the system's Python, whichever environment is active. Reading a
robot's config takes pydantic and SciPy, which only the nodes' environment need have.
"""

from __future__ import annotations

import json
import subprocess
import sys
from dataclasses import asdict

from avlen_core.errors import UserError
from avlen_core.terminal import printable
from avlen_ros.bringup import NodePlan, RobotOptions, SimOptions, robot_nodes, sim_nodes
from avlen_ros.share import share_folder


def plan_in_nodes_python(options: SimOptions | RobotOptions) -> list[NodePlan]:
    """`sim_nodes` or `robot_nodes`, run by the Python that the installed nodes name."""
    named = share_folder() / "node_python"
    python = named.read_text() if named.exists() else "python3"
    request = json.dumps({"simulated": isinstance(options, SimOptions), "options": asdict(options)})
    done = subprocess.run([python, "-m", __name__], input=request, capture_output=True, text=True)
    if done.returncode:
        raise UserError(done.stderr.strip().rpartition("\n")[2])
    return [NodePlan(*node) for node in json.loads(done.stdout)]


def _serve() -> None:
    request = json.load(sys.stdin)
    try:
        if request["simulated"]:
            nodes = sim_nodes(SimOptions(**request["options"]))
        else:
            nodes = robot_nodes(RobotOptions(**request["options"]))
    except (UserError, OSError) as error:
        sys.exit(printable(str(error)))
    except ModuleNotFoundError as error:
        sys.exit(f"{sys.executable} has no {error.name}: build with avlen_ros's scripts/install")
    json.dump(nodes, sys.stdout)


if __name__ == "__main__":
    _serve()
