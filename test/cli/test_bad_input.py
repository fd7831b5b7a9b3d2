import json
import os
import shutil

import numpy as np
import pytest
import soundfile
from safetensors.torch import load_file, save_file

from avlen_core.agent import Agent
from avlen_core.agent.checkpoint import SHIPPED
from avlen_core.errors import UserError
from avlen_core.sim import sounds
from avlen_core.types import Camera, Ears, Frame, Observation, Pose, Rig

NOISE = np.random.default_rng(0).normal(0, 0.05, (16000, 2))


@pytest.fixture
def copied(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "copy")


@pytest.mark.parametrize(
    ("network", "sizes", "cause"),
    [
        ("listener", {"width": 10**7}, "sizes.listener.width must be at most 8192"),
        ("follower", {"layers": 5000}, "sizes.follower.layers must be at most 64"),
        ("listener", {"widht": 384}, "unknown key 'widht': did you mean 'width'?"),
        ("asker", 64, "sizes.asker must be keys and values"),
    ],
)
def test_a_checkpoint_with_wrong_sizes(refusal, copied, network, sizes, cause):
    config = json.loads((copied / "config.json").read_text())
    config["sizes"][network] = sizes
    (copied / "config.json").write_text(json.dumps(config))
    assert cause in refusal("follow", "left", "--checkpoint", copied)


def test_a_checkpoint_that_diverged_or_has_a_huge_config(refusal, copied):
    path = copied / "asker.safetensors"
    save_file({name: weights / 0 for name, weights in load_file(path).items()}, path)
    assert f"{path} holds weights that are NaN" in refusal("follow", "left", "--checkpoint", copied)
    os.truncate(copied / "config.json", 10**8)
    assert "over 10,000,000 bytes" in refusal("follow", "left", "--checkpoint", copied)


@pytest.mark.parametrize(
    ("gain", "rate", "cause"), [(1, 1_999_999, "a sample rate of"), (1e30, 16000, "as large as")]
)
def test_a_recording_past_the_limits(refusal, tmp_path, gain, rate, cause):
    soundfile.write(tmp_path / "odd.wav", gain * NOISE, rate, "FLOAT")
    assert cause in refusal("listen", tmp_path / "odd.wav")


def test_a_folder_of_sounds_names_what_it_leaves_out(refusal, tmp_path, caplog, monkeypatch):
    (tmp_path / "dog").mkdir()
    (tmp_path / "memo.m4a").touch()
    assert "memo.m4a does not count" in refusal("eval", "--sounds", tmp_path)
    soundfile.write(tmp_path / "dog" / "bark.wav", NOISE, 16000)
    assert sounds.RecordedSounds(tmp_path).categories == ("pet",) and "memo.m4a" in caplog.text
    monkeypatch.setattr(sounds, "_MOST_HOURS", 0.0001)
    assert "over the limit of 0 minutes of sound" in refusal("eval", "--sounds", tmp_path)


@pytest.mark.parametrize("verb", ["train", "report"])
def test_an_output_folder_that_cannot_be_made(refusal, tmp_path, verb):
    (file := tmp_path / "notes").write_text("mine")
    assert "is a file, not a folder" in refusal(verb, "--out", file)
    assert "cannot write in the folder" in refusal(verb, "--out", file / "run")
    assert file.read_text() == "mine"


def test_yaml_whose_aliases_multiply(refusal, tmp_path):
    lines = [f"k{n + 1}: &k{n + 1} [{', '.join([f'*k{n}'] * 10)}]" for n in range(9)]
    (path := tmp_path / "map.yaml").write_text("\n".join(["k0: &k0 x", *lines, "resolution: *k9"]))
    assert "aliases make over" in refusal("demo", "--map", path, "--out", tmp_path / "demo.mp4")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"frame": Frame(np.full((64, 64, 3), np.nan), np.ones((64, 64)))}, "colour holds"),
        ({"audio": 1e30 * NOISE.T}, "as large as"),
        ({"odometry": Pose(1e300)}, "past the limit"),
    ],
)
def test_a_bad_observation_is_refused_and_leaves_no_mark(checkpoint, change, cause):
    frame = Frame(np.zeros((64, 64, 3), "u1"), np.full((64, 64), np.nan, "f4"))
    good, agent = Observation(frame, NOISE.T, Pose()), Agent(checkpoint)
    wanted = agent.act(good).belief.chances
    agent.reset()
    with pytest.raises(UserError, match=cause):
        agent.act(good._replace(**change))
    assert np.array_equal(agent.act(good).belief.chances, wanted)


@pytest.mark.parametrize("rig", [Rig(Camera(fx=np.nan)), Rig(Camera(fy=0)), Rig(ears=Ears(np.nan))])
def test_a_bad_rig_is_refused(checkpoint, rig):
    with pytest.raises(UserError, match="camera|microphones"):
        Agent(checkpoint).reset(rig)
