import os
import socket
import subprocess
import sys

import pytest


@pytest.fixture
def avlen_offline():
    """Runs the command in a process whose Hugging Face hub refuses every connection."""
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}", "NO_PROXY": "127.0.0.1"}

        def run(*words, **variables):
            return subprocess.run(
                [sys.executable, "-m", "avlen_core.cli", *map(str, words)],
                env=os.environ | hub | variables,
                capture_output=True,
                text=True,
                check=False,
            )

        yield run
