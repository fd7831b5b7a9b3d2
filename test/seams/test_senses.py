"""Which senses run when none is named, and when a pretrained model cannot be had."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile

from avlen_core.agent import Agent, Checkpoint
from avlen_core.agent.senses import SenseChoice, Senses
from avlen_core.cli import main
from avlen_core.errors import ModelUnavailable, UserError
from avlen_core.pretrained import PretrainedModel
from avlen_core.sim.sounds import UNHEARD_VARIANTS, synthesise
from avlen_core.world_options import WorldOptions

ROBOT = SenseChoice(real_pictures=True, real_sounds=True)


@pytest.fixture
def offline(monkeypatch):
    def path(model):
        raise ModelUnavailable(f"cannot fetch the {model.name}")

    monkeypatch.setattr(PretrainedModel, "path", path)


@pytest.fixture
def recordings(tmp_path):
    (folder := tmp_path / "clips" / "dog").mkdir(parents=True)
    soundfile.write(folder / "a.wav", 0.05 * synthesise("dog", UNHEARD_VARIANTS[0]), 16_000)
    return folder.parent


def test_each_sense_suits_its_input():
    assert ROBOT.wanted == {"sight": "detector", "hearing": "tagger"}
    assert SenseChoice().wanted == {"sight": "segmenter", "hearing": "small"}
    assert SenseChoice(taught=Path("clips")).wanted["hearing"] == "tagger"
    assert replace(ROBOT, sight="segmenter").wanted["sight"] == "segmenter"
    worlds = {}, {"map": "a"}, {"backend": "habitat"}, {"scene": "a"}, {"data": "a"}
    real = [(x.real_pictures, x.real_sounds) for x in (WorldOptions(**w) for w in worlds)]
    assert np.array_equal(real, [[0, 0], [0, 0], [0, 0], [1, 0], [1, 1]])


def test_a_default_that_cannot_be_had_gives_way_and_says_so(checkpoint, offline):
    said = []
    senses = ROBOT.equip(Agent(checkpoint), said.append)
    assert (senses.sight, senses.hearing) == ("segmenter", "small")
    assert sorted(said) == sorted(senses.fallbacks.values()) and len(said) == 2
    assert "cannot fetch the detector" in senses.fallbacks["sight"]


@pytest.mark.parametrize("named", ["--sight detector", "--hearing tagger", "--taught ."])
def test_one_that_was_asked_for_is_an_error(refusal, offline, named):
    assert "cannot fetch the" in refusal("eval", "--feedback", "none", *named.split())


def test_results_name_the_hearing_that_ran(recordings, offline, tmp_path, capsys, limit_steps):
    limit_steps(2)
    options = "--episodes", 1, "--feedback", "none", "--out", tmp_path / "out.json"
    assert main(["eval", "--sounds", *map(str, (recordings, *options))]) == 0
    assert json.loads((tmp_path / "out.json").read_bytes())["settings"]["hearing"] == "small"
    assert capsys.readouterr().err.count("as `tagger` cannot be had") == 1


def test_recordings_take_the_tagger(avlen, yamnet, recordings, tmp_path, limit_steps):
    limit_steps(2)
    options = "--episodes", 1, "--feedback", "none", "--out", tmp_path / "out.json"
    avlen("eval", "--sounds", recordings, *options)
    settings = json.loads((tmp_path / "out.json").read_bytes())["settings"]
    assert (settings["sight"], settings["hearing"]) == ("segmenter", "tagger")


def test_the_paper_preset_takes_neither(offline):
    folder = Path(__file__).parents[1] / "released/format1/paper-checkpoint"
    agent = Agent(Checkpoint.load(folder, needed=()))
    assert ROBOT.equip(agent) == Senses()
    with pytest.raises(UserError, match="paper preset takes no sight"):
        SenseChoice(hearing="small").equip(agent)
