"""The ways to install, on the Pythons and library versions that users have. Each takes minutes."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import requires
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
CHECKOUT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv", "--system-certs"]
ROS_WHEELS = [x.partition(";")[0] for x in requires("avlen_ros") if x.endswith('== "ros"')]
# What apt's ros-desktop and ros-dev-tools leave in the system's Python.
UBUNTUS = {
    # Its Python is 3.12, for which Matplotlib 3.6 has no wheel.
    "24.04": "3.11 pip==24.0 setuptools==68.1.2 wheel==0.42.0 packaging==24.0 numpy==1.26.4 "
    "scipy==1.11.4 matplotlib==3.6.3 pillow==10.2.0 pyyaml==6.0.1 coverage==7.4.4 pytest==7.4.4 "
    "pytest-cov==4.1.0 empy==3.3.4 lark==1.1.9 sympy==1.12 typing-extensions==4.10.0",
    "22.04": "3.10 pip==22.0.2 setuptools==59.6.0 wheel==0.37.1 packaging==21.3 numpy==1.21.5 "
    "scipy==1.8.0 matplotlib==3.5.1 pillow==9.0.1 pyyaml==5.4.1 coverage==6.2 pytest==6.2.5 "
    "pytest-cov==3.0.0 empy==3.3.4 lark==1.1.1 sympy==1.9",
}
PLAN = """
import json
from avlen_ros.bringup import RobotOptions, SimOptions
from avlen_ros.planning import plan_in_nodes_python as plan
print(json.dumps([len(plan(RobotOptions())), len(plan(SimOptions(motion="continuous")))]))
"""


def run(*command, **where):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **where)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture
def folder(tmp_path):
    """With a copy of the checkout in src/avlen_ros. It is deleted, as PyTorch makes it some GB."""
    left_out = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "runs")
    shutil.copytree(CHECKOUT, tmp_path / "src" / "avlen_ros", ignore=left_out)
    yield tmp_path
    shutil.rmtree(tmp_path)


def python_of(version, prefix):
    """An interpreter of its own: a virtual environment cannot stand for the system's."""
    micromamba = shutil.which("micromamba") or pytest.skip("needs micromamba, for other Pythons")
    run(micromamba, "create", "-y", "-p", prefix, "-c", "conda-forge", f"python={version}", "pip")
    return prefix / "bin" / "python3"


def with_only(python):
    """The variables of a shell that has this Python, and nothing of the tests' own."""
    ours = re.compile("PYTHON|AMENT|CMAKE|COLCON|VIRTUAL_ENV|LD_LIBRARY|MAKE|_")
    kept = {name: value for name, value in os.environ.items() if not ours.match(name)}
    path = f"{python.parent}{os.pathsep}{os.defpath}"
    return kept | {"PATH": path}


@pytest.mark.parametrize("ubuntu", UBUNTUS)
def test_one_command_builds_it_over_ubuntus_libraries(folder, ubuntu):
    version, *pins = UBUNTUS[ubuntu].split()
    python = python_of(version, system := folder / "system")
    (system / "COLCON_IGNORE").touch()
    (versions := folder / "versions.txt").write_text("\n".join(pins))
    (builders := folder / "builders.txt").write_text("cython<3")  # For PyYAML 5.
    limits = "--override", versions, "--build-constraints", builders
    run(*UV, "pip", "install", "-p", python, *limits, *pins, *ROS_WHEELS)
    ros = dict.fromkeys(("AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH"), str(system))
    shell = {"cwd": folder, "env": with_only(python) | ros | {"ROS_DISTRO": "jazzy"}}
    repair = "from avlen_ros.interfaces import repair_wheels; repair_wheels()"
    run(python, "-c", repair, cwd=folder / "src" / "avlen_ros", env=shell["env"])
    run("src/avlen_ros/scripts/install", **shell)

    def sourced(*command):
        return run("sh", "-c", '. install/local_setup.sh && exec "$@"', "sh", *command, **shell)

    # No environment is activated, as `ros2` would run under the system's Python anyway.
    assert json.loads(sourced(python, "-c", PLAN)) == [3, 5]
    assert "1 passed" in sourced("colcon", "test", "--event-handlers", "console_direct+")
    sourced("avlen", "report", "--out", "report", "--episodes", 2, "--few-episodes", 2)
    assert (folder / "report" / "sounds.png").stat().st_size > 10_000


def test_the_lowest_versions_that_are_declared_pass_the_tests_of_the_commands(folder):
    python, source = python_of("3.10", folder / "python"), folder / "src" / "avlen_ros"
    run(*UV, "pip", "install", "-p", python, "--resolution", "lowest-direct", "-e", source)
    run(*UV, "pip", "install", "-p", python, "pytest", "hypothesis")
    tests = "cli/test_probing.py cli/test_benchmarking.py cli/test_photos.py robot/test_replay.py "
    tests += "agent/test_text.py agent/test_tagger.py files"
    shell = {"cwd": source, "env": with_only(python)}
    assert " passed" in run(python, "-m", "pytest", *(f"test/{x}" for x in tests.split()), **shell)


def test_the_graph_runs_on_kilted(folder):
    python, source = python_of("3.12", folder / "python"), folder / "src" / "avlen_ros"
    kept = [x for x in ROS_WHEELS if not x.endswith(("domain-coordinator", "python-cmake-module"))]
    kilted = [x.replace("jazzy", "kilted") for x in (*kept, "ros-jazzy-ament-cmake-ros-core")]
    run(*UV, "pip", "install", "-p", python, source, *kilted)
    wheels = "--motion", "continuous", "--episodes", 1, "--seed", 9, "--json"
    shell = {"cwd": folder, "env": with_only(python)}
    summary = json.loads(run(python.with_name("avlen"), "ros", "sim", *wheels, **shell))
    assert summary["collision_free"] == 1 and summary["dtg"] < summary["mean_geodesic"]


@pytest.mark.parametrize(("python", "glibc"), [("3.10", "2_35"), ("3.12", "2_39")])
def test_every_library_has_a_wheel_for_arm(python, glibc):
    target = "--python-version", python, "--python-platform", f"aarch64-manylinux_{glibc}"
    wanted = "\n".join(["numpy<2", *(x for x in requires("avlen_ros") if "extra ==" not in x)])
    chosen = run(*UV, "pip", "compile", "-", *target, "--only-binary", ":all:", input=wanted)
    assert "\ntorch==" in chosen and "\nnumpy==1.26" in chosen
