import json
import shutil
from dataclasses import replace

import pytest
import torch

from avlen_core.agent import Agent, Checkpoint
from avlen_core.agent.checkpoint import SHIPPED
from avlen_core.errors import UserError


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "weights")


def test_the_shipped_weights_are_small():
    sizes = [path.stat().st_size for path in SHIPPED.rglob("*.*")]
    assert max(sizes) < 16e6 and sum(sizes) < 40e6


def test_a_saved_checkpoint_loads_whole(checkpoint, tmp_path):
    names = checkpoint.model.NETWORKS
    checkpoint.save(tmp_path, names)
    loaded = Checkpoint.load(tmp_path)
    assert loaded.config == checkpoint.config and loaded.model.trained == set(names)
    for name in names:
        before, after = (c.model.network(name).state_dict() for c in (checkpoint, loaded))
        assert all(torch.equal(before[key], after[key]) for key in before)


def test_whoever_may_read_the_config_may_read_the_weights(checkpoint, tmp_path):
    checkpoint.save(tmp_path, ["asker"])
    weights, config = tmp_path / "asker.safetensors", tmp_path / "config.json"
    assert weights.stat().st_mode == config.stat().st_mode


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_opens(checkpoint, folder, encoding):
    config = folder / "config.json"
    config.write_text(config.read_text(), encoding, newline="\r\n")
    assert Checkpoint.load(folder).config == checkpoint.config


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 99}, "needs a newer avlen_ros"),
        ({"text_encodr": "x"}, "did you mean 'text_encoder'"),
        ({"categories": ["sink"]}, "cannot run its categories"),
        ({"preset": "papr"}, "did you mean 'paper'"),
        ({"sizes": {}}, "wrong sizes"),
        ({"vocabulary": ["go"]}, "speaker.safetensors does not fit"),
    ],
)
def test_a_wrong_config_is_explained(folder, changes, message):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))
    with pytest.raises(UserError, match=message):
        Checkpoint.load(folder)


def test_a_file_cut_short_or_missing_is_named(folder):
    weights = folder / "listener.safetensors"
    weights.write_bytes(weights.read_bytes()[:5000])
    with pytest.raises(UserError, match="listener.safetensors is damaged or cut short"):
        Checkpoint.load(folder)
    weights.unlink()
    with pytest.raises(UserError, match="has no listener.safetensors"):
        Checkpoint.load(folder)


def test_without_a_query_policy_the_trigger_is_a_fixed_one(folder):
    (folder / "asker.safetensors").unlink(missing_ok=True)
    assert Agent.load(folder).trigger == "before-stop"
    with pytest.raises(UserError, match="no learned trigger"):
        Agent.load(folder, "learned")


def test_a_follower_without_layers_or_sides_still_loads_and_follows(checkpoint, tmp_path):
    sizes = checkpoint.config.sizes | {"follower": {"text_width": 384, "width": 192}}
    plain = Checkpoint(replace(checkpoint.config, sizes=sizes))
    parts = {key.split(".")[0] for key in plain.model.follower.state_dict()}
    assert parts.isdisjoint({"relate", "side"})
    plain.save(tmp_path, plain.model.NETWORKS)
    outlook = Agent.load(tmp_path).foresee("turn left")
    assert len(outlook.path) == len(outlook.actions) + 1
