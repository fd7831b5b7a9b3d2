import json
import os
import signal
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from hypothesis import settings
from PIL import Image

from avlen_core.agent import Checkpoint
from avlen_core.agent.perception.detector import DetectorSight
from avlen_core.agent.perception.tagger import TaggerHearing
from avlen_core.cli import main
from avlen_core.evaluation import trial
from avlen_core.pretrained import TAGGER
from avlen_core.sim.environment import Environment
from avlen_core.sim.house import generate_house
from avlen_core.sim.seeds import Stream, generator

# Before any test imports ROS or starts a node: DDS stays on this machine.
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"
# Humble always checks the types of a message's fields, and Jazzy only with this.
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
if worker := os.environ.get("PYTEST_XDIST_WORKER"):
    # No namespace keeps two simulators' /clock apart.
    os.environ["ROS_DOMAIN_ID"] = str(70 + int(worker.removeprefix("gw")))
# A shell's background job ignores Ctrl-C, and so would the processes that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# No test fetches YAMNet, nor does a process that one starts: this is no address.
os.environ["AVLEN_TAGGER_URL"] = "nowhere"
DATA_SETS = Path(os.environ.get("AVLEN_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
if (DATA_SETS / "models").is_dir():
    os.environ.setdefault("AVLEN_MODELS", str(DATA_SETS / "models"))
torch.set_num_threads(1)
settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def yamnet():
    """Its file."""
    return TAGGER.local() or pytest.skip("needs YAMNet: run `avlen models tagger --fetch DIR`")


@pytest.fixture(scope="session")
def data_sets():
    if not DATA_SETS.is_dir():
        pytest.skip("needs the public data sets, in the folder that AVLEN_TEST_DATA names")
    return DATA_SETS


@pytest.fixture(scope="session")
def detector():
    return DetectorSight()


@pytest.fixture(scope="session")
def tagger(yamnet):
    """Shared, so teach another one."""
    return TaggerHearing()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def houses():
    return [generate_house(generator(Stream.VALIDATION, seed)) for seed in range(30)]


@pytest.fixture(scope="session")
def checkpoint():
    return Checkpoint.load()


@pytest.fixture(scope="session")
def brief_recipe():
    return Path(__file__).with_name("paper") / "brief.yaml"


@pytest.fixture(scope="session")
def paper_run(tmp_path_factory, brief_recipe):
    """The folder of a `paper` agent that has been through every stage."""
    folder = tmp_path_factory.mktemp("paper")
    options = "--preset", "paper", "--recipe", str(brief_recipe), "--out", str(folder)
    assert main(["train", *options]) == 0
    return folder


@pytest.fixture
def limit_steps(monkeypatch):
    """Cuts this process's episodes short, for tests in which a lost agent would wander for long."""
    return lambda steps: monkeypatch.setattr(
        trial, "Environment", partial(Environment, max_steps=steps)
    )


@pytest.fixture
def avlen(capsys):
    """Runs the command with --json, and returns the one value that it printed."""

    def run(*arguments):
        status = main([*map(str, arguments), "--json"])
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return json.loads(printed.out)

    return run


@pytest.fixture
def refusal(capsys):
    """Runs a command that must fail, and returns its one line."""

    def run(*arguments):
        status = main(list(map(str, arguments)))
        printed = capsys.readouterr()
        assert status != 0 and not printed.out
        [line] = printed.err.splitlines()
        return line

    return run


@pytest.fixture
def save_map(tmp_path):
    """Two rooms of 4 by 5 m. The wall between them, at x = 4, has a gap from y = `door[0]` on."""

    def write(door=(3.5, 4.4), resolution=0.05, name="map.pgm", change=np.asarray, **keys):
        x, y = (np.mgrid[: round(10 / resolution), : round(7 / resolution)] + 0.5) * resolution - 1
        grey = np.where((x > -0.1) & (x < 8.1) & (y > -0.1) & (y < 5.1), 0, 205)
        wall = (abs(x - 4) < 0.06) & ((y < door[0]) | (y > door[1]))
        grey[(x > 0) & (x < 8) & (y > 0) & (y < 5) & ~wall] = 254
        Image.fromarray(change(grey.T[::-1].astype("u1"))).save(tmp_path / name)
        values = {"image": name, "resolution": resolution, "origin": [-1, -1, 0], "negate": 0}
        values |= {"occupied_thresh": 0.65, "free_thresh": 0.196}
        (path := tmp_path / "map.yaml").write_text(yaml.safe_dump(values | keys))
        return path

    return write
