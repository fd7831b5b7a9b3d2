"""The oracle has a segmenter and a speaker of its own."""

import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file

from avlen_core.agent import Belief, Question
from avlen_core.agent.checkpoint import SHIPPED
from avlen_core.agent.language.speaker_oracle import SpeakerOracle
from avlen_core.agent.narration import describe
from avlen_core.agent.oracle import GroundTruth
from avlen_core.evaluation.report.experiments import Experiments
from avlen_core.evaluation.trial import Settings, Trials
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import benchmark_episode


@pytest.fixture(scope="module")
def routes():
    return [Environment(benchmark_episode("heard", 0, index)).route() for index in range(8)]


def answers(folder, routes):
    oracle, question = SpeakerOracle(folder), Question("Which way?", Belief.empty())
    return [oracle.answer(question, GroundTruth(route)).text for route in routes]


def blind(file):
    save_file({name: torch.zeros_like(x) for name, x in load_file(file).items()}, file)


def test_an_agents_model_still_describes_as_the_shipped_oracle_does(checkpoint, routes):
    assert [describe(route, checkpoint.model) for route in routes] == answers(None, routes)


def test_other_weights_for_the_agent_change_no_answer(tmp_path, routes):
    folder = shutil.copytree(SHIPPED, tmp_path / "mine")
    blind(folder / "segmenter.safetensors")
    assert answers(folder, routes) == answers(None, routes)
    shutil.rmtree(folder / "oracle")
    assert answers(folder, routes) != answers(None, routes)


def test_changing_the_agent_in_memory_changes_no_answer(limit_steps):
    limit_steps(1)
    trials = Trials(Settings(trigger="random", budget=17))
    before = [trials.play(index)[0].dialogue[0].answer for index in range(4)]
    for network in (trials.agent.model.segmenter, trials.agent.model.speaker):
        network.requires_grad_(False)
        for weights in network.parameters():
            weights.zero_()
    assert [trials.play(index)[0].dialogue[0].answer for index in range(4)] == before


def test_only_the_speakers_stage_changes_a_runs_oracle(avlen, tmp_path):
    def weights(folder):
        return [(folder / f"{name}.safetensors").read_bytes() for name in ("segmenter", "speaker")]

    command = "train", "--from", "shipped", "--out", tmp_path, "--scale", 1e-4, "--stage"
    avlen(*command, "segmenter")
    assert weights(tmp_path) != weights(tmp_path / "oracle") == weights(SHIPPED / "oracle")
    avlen(*command, "speaker")
    assert weights(tmp_path) == weights(tmp_path / "oracle") != weights(SHIPPED / "oracle")


def test_a_report_plays_again_only_the_runs_that_a_new_oracle_answers(tmp_path, limit_steps):
    def recorded():
        experiments = Experiments(tmp_path, Settings(checkpoint=folder), 1, 1)
        for feedback in ("language", "none"):
            experiments.run(1, feedback=feedback)
        return sorted(path.name.split("-")[1] for path in (tmp_path / "records").iterdir())

    limit_steps(2)
    folder = shutil.copytree(SHIPPED, tmp_path / "mine")
    assert recorded() == ["language", "none"]
    blind(folder / "oracle/segmenter.safetensors")
    assert recorded() == ["language", "language", "none"]
