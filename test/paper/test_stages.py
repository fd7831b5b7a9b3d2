import shutil

import numpy as np
import pytest
import soundfile
import torch
from safetensors.torch import load_file

from avlen_core.agent.checkpoint import SHIPPED
from avlen_core.agent.paper.model import PaperModel
from avlen_core.train.engine.trainer import Job
from avlen_core.train.recipe import read_recipe


@pytest.fixture
def redo(avlen, paper_run, brief_recipe, tmp_path):
    """Runs one stage again, and gives the file's weights with the names of those that changed."""

    def run(stage, network):
        folder = tmp_path / stage
        recipe = "--recipe", brief_recipe
        avlen("train", "--from", paper_run, "--out", folder, *recipe, "--stage", stage)
        old, new = (load_file(x / f"{network}.safetensors") for x in (paper_run, folder))
        return new, {name.split(".")[0] for name in new if not torch.equal(old[name], new[name])}

    return run


def test_every_stage_runs_and_a_second_run_has_nothing_to_do(avlen, paper_run, brief_recipe):
    for stage, settings in read_recipe("paper", brief_recipe).stages.by_name().items():
        assert Job(stage, paper_run, 0, lambda: None).state()["done"] >= settings.budget > 0
        assert list((paper_run / "curves" / stage).glob("events.out.tfevents.*"))
    written = {path: path.stat().st_mtime_ns for path in paper_run.glob("*.safetensors")}
    again = avlen("train", "--out", paper_run, "--recipe", brief_recipe)
    assert again["networks"] == sorted(PaperModel.NETWORKS)
    assert written == {path: path.stat().st_mtime_ns for path in written}


def test_the_first_stage_trains_the_encoders_without_memory(redo):
    weights, changed = redo("ppo", "navigator")
    assert changed == {"encoders", "policy", "locator"} and not weights["policy.remembers"]


def test_the_second_stage_has_memory_and_frozen_encoders(redo):
    weights, changed = redo("ppo-memory", "navigator")
    assert changed == {"policy", "locator"} and weights["policy.remembers"]


def test_the_asker_trains_its_actor_and_its_critic(redo):
    weights, changed = redo("asker-memory", "asker")
    assert changed == {"scene", "actor", "critic"} and weights["remembers"]


@pytest.mark.parametrize("trigger", ["learned", "before-stop"])
def test_the_checkpoint_is_scored_like_any_other(avlen, paper_run, limit_steps, trigger):
    limit_steps(12)
    options = "--checkpoint", paper_run, "--trigger", trigger, "--validation", "--workers", 1
    scores = avlen("eval", *options, "--episodes", 2)
    assert scores["episodes"] == 2 and scores["queries"] <= 3


def test_only_the_oracle_carries_over_from_another_preset(avlen, brief_recipe, tmp_path):
    options = "--preset", "paper", "--recipe", brief_recipe, "--stage", "category"
    trained = avlen("train", "--from", "shipped", "--out", tmp_path, *options)
    assert trained["networks"] == ["classifier", "segmenter", "speaker"]
    ours, shipped = (load_file(x / "speaker.safetensors") for x in (tmp_path, SHIPPED))
    assert all(torch.equal(ours[name], shipped[name]) for name in shipped)


def test_a_folder_of_another_preset_is_left_alone(refusal, brief_recipe, tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "run")
    assert "another preset" in refusal("train", "--out", folder, "--preset", "paper")
    assert {x.relative_to(folder): x.read_bytes() for x in folder.rglob("*.*")} == {
        x.relative_to(SHIPPED): x.read_bytes() for x in SHIPPED.rglob("*.*")
    }


@pytest.mark.parametrize(
    ("stage", "message"), [("listener", "unknown stage"), ("imitation", "has a budget of 0")]
)
def test_a_stage_that_the_recipe_lacks_is_refused(refusal, tmp_path, stage, message):
    assert message in refusal("train", "--preset", "paper", "--out", tmp_path, "--stage", stage)
    assert not list(tmp_path.iterdir())


def test_listen_says_that_it_needs_a_listener(refusal, paper_run, tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros((16_000, 2)), 16_000)
    assert "no listener" in refusal("listen", tmp_path / "a.wav", "--checkpoint", paper_run)
