import os
import shutil

import miniature
import numpy as np
import pytest

from avlen_core.cli import main
from avlen_core.sim.graph import State
from avlen_core.sim.hrtf import model_head
from avlen_core.world_options import HABITAT_PYTHON


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    return miniature.write_data(tmp_path_factory.mktemp("soundspaces"))


@pytest.fixture
def own_data(data, tmp_path):
    """A copy to damage."""
    return shutil.copytree(data, tmp_path / "data")


@pytest.fixture(scope="session")
def engine():
    from importlib.util import find_spec

    # Never imported here: its C++ runtime would clash with Numba's.
    if not find_spec("rlr_audio_propagation"):
        pytest.skip('needs SoundSpaces 2.0: pip install ".[soundspaces]"')


@pytest.fixture(scope="session")
def habitat_python():
    if not os.environ.get(HABITAT_PYTHON):
        pytest.skip(f"needs real habitat-sim: set {HABITAT_PYTHON} to a Python that has it")
    return os.environ[HABITAT_PYTHON]


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """The house of the benchmark's first episode, with its file of sources beside it."""
    path = tmp_path_factory.mktemp("scenes") / "house.glb"
    assert main(["export", "--out", str(path)]) == 0
    return path


@pytest.fixture
def left_lead():
    """For each heading, by how many dB the left ear leads for a source on the left."""

    def measure(scene, places):
        """`places` has, for each heading, a node and a source."""
        leads = []
        for heading, (node, source) in enumerate(places):
            pose = scene.graph.pose(State(node, heading))
            forward, left = pose.to_local(*source[:2])
            assert left > abs(forward)
            response = scene.acoustics.impulse_response(source, pose, 1.25, model_head())
            onset = np.argmax(np.abs(response).max(axis=0) > np.abs(response).max() / 4)
            left_energy, right_energy = (response[:, : onset + 30] ** 2).sum(axis=1)
            leads.append(10 * np.log10(left_energy / right_energy))
        return leads

    return measure
