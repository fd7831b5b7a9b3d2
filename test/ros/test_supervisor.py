import os
import subprocess
import sys

from graph import PATIENCE

RUN = """
from avlen_ros.bringup import NodePlan
from avlen_ros.tools.supervisor import supervise

names = "speaker", "console", "agent"
supervise([NodePlan("own", name, [], ends_run=name == "agent") for name in names])
"""


def test_a_dead_speaker_is_reported_and_a_dead_console_ends_the_run(tmp_path):
    scripts = {
        "speaker": "touch spoken; kill -9 $$",
        "console": "until [ -e spoken ]; do sleep 0.1; done; sleep 1; kill -9 $$",
        "agent": "exec sleep 999",
    }
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    where = {"cwd": tmp_path, "env": os.environ | {"PATH": f"{tmp_path}:{os.defpath}"}}
    done = subprocess.run(
        [sys.executable, "-c", RUN], capture_output=True, text=True, timeout=PATIENCE, **where
    )
    assert "the speaker was ended by signal 9" in done.stderr
    assert done.returncode and "It holds the Stop button" in done.stderr
