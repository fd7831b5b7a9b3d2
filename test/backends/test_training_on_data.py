import json

import miniature
import torch
from safetensors.torch import load_file

from avlen_core.agent.checkpoint import SHIPPED

SMALL_PAPER = """
text_encoder: sentence-transformers/all-MiniLM-L6-v2
sizes:
  senses: {picture: 16, distractors: true}
  encoders: &slim {widths: [4, 8], groups: 2}
  locator: *slim
  classifier: {widths: [4, 8]}
  transformer: {width: 32}
stages:
  category: {budget: 16, batch: 8, fresh: 4}
  ppo: &ppo {budget: 12, environments: 2, rollout_steps: 6, location_passes: 1}
  ppo-memory: *ppo
  follower: &follower {budget: 4, environments: 2, fresh: 4, batch: 2}
  follower-rollouts: *follower
  asker: {budget: 12, environments: 2, rollout_steps: 6}
"""


def test_the_paper_preset_trains_and_is_scored_with_the_21_categories(
    avlen, data, tmp_path, limit_steps
):
    (recipe := tmp_path / "small.yaml").write_text(SMALL_PAPER)
    run, r2r = tmp_path / "run", miniature.write_r2r(tmp_path / "r2r")
    stages = "category", "ppo", "ppo-memory", "follower", "follower-rollouts", "asker"
    options = "--preset", "paper", "--recipe", recipe, "--from", "shipped", "--out", run
    avlen("train", *options, "--data", data, "--r2r", r2r, "--stage", *stages)
    assert json.loads((run / "config.json").read_text())["sizes"]["senses"]["gain_db"] == 0
    assert max(len(x) for x in load_file(run / "classifier.safetensors").values() if x.ndim) == 21
    limit_steps(6)
    options = "--data", data, "--split", "distractor", "--checkpoint", run, "--trigger", "uniform"
    avlen("eval", *options, "--episodes", 2, "--out", tmp_path / "results.json")
    results = json.loads((tmp_path / "results.json").read_text())
    assert len(results["episodes"]) == 2 and results["settings"]["world"]["data"] == str(data)


def test_the_default_preset_trains_on_the_data_and_on_peoples_words(avlen, data, tmp_path):
    run, r2r = tmp_path / "run", miniature.write_r2r(tmp_path / "r2r")
    stages = "listener", "recogniser", "speaker", "follower", "imitation"
    options = "--from", "shipped", "--out", run, "--scale", 1e-5, "--data", data, "--r2r", r2r
    avlen("train", *options, "--stage", *stages)
    assert "amble" in json.loads((run / "config.json").read_text())["vocabulary"]
    for network in ("listener", "recogniser", "follower", "navigator"):
        old, new = (load_file(folder / f"{network}.safetensors") for folder in (SHIPPED, run))
        assert not all(torch.equal(old[name], new[name]) for name in old)
