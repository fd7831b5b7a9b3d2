"""The networks as ONNX graphs, against the same networks in PyTorch."""

import inspect
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from avlen_core.agent import Agent, Move, Option, Source
from avlen_core.agent.default.asker import FEATURES, Asker
from avlen_core.agent.inference import onnx_cache
from avlen_core.agent.inference.runtime import run_frozen, run_plain, run_tuned
from avlen_core.agent.perception.pipeline import Perception
from avlen_core.agent.perception.segmenter import SegmenterSight
from avlen_core.agent.perception.sound_classifier import SmallHearing
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import benchmark_episode
from avlen_core.sim.seeds import Stream
from avlen_core.types import Action

BATCH = {"features": np.linspace(-1, 1, FEATURES, dtype="f4")[None]}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "avlen_ros" / "graphs"


def asker():
    torch.manual_seed(0)
    return Asker(64).eval()


def agrees(network):
    return np.allclose(run_tuned(network, BATCH), run_plain(network, BATCH), atol=1e-6)


@pytest.mark.filterwarnings("error:.*runs slowly")
@pytest.mark.parametrize("split", ["heard", "distractor"])
def test_the_tuned_agent_decides_as_the_plain_one(checkpoint, split):
    world = Environment(benchmark_episode(split, 0, 1, stream=Stream.VALIDATION), 40)
    agents = Agent(checkpoint), Agent(checkpoint, tuned=False)
    for agent in agents:
        agent.reset(world.rig, world.episode.told_category)
    while not world.done:
        tuned, plain = (agent.act(world.observation) for agent in agents)
        assert tuned[0] == plain[0] and tuned.belief.category == plain.belief.category
        assert np.allclose(tuned.belief.chances, plain.belief.chances, atol=1e-3)
        if isinstance(tuned, Move):
            world.step(tuned.action)
    assert world.steps > 10


@pytest.mark.filterwarnings("error:.*runs slowly")
def test_the_tuned_agent_follows_words_of_any_length_as_the_plain_one(checkpoint):
    world = Environment(benchmark_episode("heard", 0, 1, stream=Stream.VALIDATION))
    for text in "turn left", "turn right, go forward one step, then turn left", "turn around":
        moves = []
        for agent in Agent(checkpoint), Agent(checkpoint, tuned=False):
            agent.reset(world.rig, budget=0)
            agent.instruct(text, source=Source.SPEAKER)
            moves.append([agent.act(world.observation)[:2] for _ in range(3)])
        assert moves[0] == moves[1] and moves[0][0][1] == Option.LANGUAGE


@pytest.mark.filterwarnings("error:.*runs slowly")
@torch.no_grad()
def test_the_graphs_read_a_text_of_any_length_as_training_does_in_a_batch(checkpoint):
    model, texts = checkpoint.model, ["left", "go past the sofa, then turn right", "stop " * 90]
    for text, expected in zip(texts, model.text_encoder(texts), strict=True):
        [features] = model.text_encoder([text])
        assert np.allclose(features.numpy(), expected.numpy(), atol=1e-4)
        words, state = run_frozen(model.follower, {"words": features.numpy()}, "_read_one")
        reading = model.follower.read([features])
        assert np.allclose(words, reading.words[0].numpy(), atol=1e-3)
        assert np.allclose(state, reading.state.numpy(), atol=1e-4)


@pytest.mark.filterwarnings("error:.*runs slowly")
def test_frozen_senses_take_batches_of_any_size(checkpoint):
    model, world = (
        checkpoint.model,
        Environment(benchmark_episode("heard", 0, 1, None, Stream.VALIDATION)),
    )

    def outputs(run, observations):
        senses = Perception(
            SegmenterSight(model, run), SmallHearing(model, run), model.listener, run
        )
        (frames, audio, _), count = zip(*observations, strict=True), len(observations)
        views = senses.look(frames, [world.rig.camera] * count)
        sounds = senses.hear(audio, [world.rig.ears] * count, [None] * count)
        parts = [view.labels for view in views] + [part for sound in sounds for part in sound]
        return np.concatenate(parts, axis=None)

    seen = [world.observation]
    for _ in range(2):
        world.step(Action.LEFT)
        seen.append(world.observation)
    for batch in seen[:1], seen, seen[1:]:
        assert np.allclose(outputs(run_frozen, batch), outputs(run_plain, batch), atol=1e-4)


def test_a_graph_follows_a_change_of_weights(cache):
    before = run_tuned(network := asker(), BATCH)
    with torch.no_grad():
        network.by_action += 1
    assert agrees(network) and not np.allclose(before, run_tuned(network, BATCH))


def test_a_graph_follows_a_change_to_the_code_of_any_network(checkpoint):
    layers = (
        x for name in checkpoint.model.NETWORKS for x in checkpoint.model.network(name).modules()
    )
    ours = {type(x) for x in layers if type(x).__module__.startswith("avlen_")}
    assert ours and {Path(inspect.getfile(x)) for x in ours} <= set(onnx_cache.source_files())


def test_a_cached_graph_is_used_unless_it_is_damaged(cache, monkeypatch):
    whole = onnx_cache.graph_of(asker(), BATCH)
    [file] = cache.iterdir()
    file.write_bytes(file.read_bytes()[:-100])
    assert onnx_cache.graph_of(asker(), BATCH) == whole
    monkeypatch.delattr(torch.onnx, "export")
    assert onnx_cache.graph_of(asker(), BATCH) == whole


@pytest.mark.filterwarnings("error:.*runs slowly")
def test_it_needs_no_cache_that_can_be_written(cache):
    cache.parent.write_text("a file in the way")
    assert agrees(asker())


def test_without_an_exporter_it_says_so_and_runs_in_pytorch(cache, monkeypatch):
    monkeypatch.delattr(torch.onnx, "export")
    with pytest.warns(UserWarning, match="Asker runs slowly"):
        assert agrees(asker())


def test_onnx_runtime_keeps_no_telemetry(tmp_path):
    script = """
import numpy, os
from avlen_core.agent.default import asker
from avlen_core.agent.inference import runtime
runtime.run_tuned(asker.Asker(64), {"features": numpy.zeros((1, asker.FEATURES), "f4")})
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
"""
    environment = os.environ | {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    environment.pop("ORT_DISABLE_TELEMETRY", None)
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    assert [path.name for path in tmp_path.iterdir()] == ["avlen_ros"]


def test_an_instruction_is_encoded_once(checkpoint, monkeypatch):
    model, texts = checkpoint.model, []
    encode = model.text_encoder
    monkeypatch.setattr(model, "text_encoder", lambda batch: texts.extend(batch) or encode(batch))
    agent, world = (
        Agent(checkpoint),
        Environment(benchmark_episode("heard", 0, 0, stream=Stream.VALIDATION)),
    )
    agent.reset(budget=0)
    agent.instruct("turn left, then turn right, then turn left")
    moves = [agent.act(world.observation).action.word for _ in range(3)]
    assert moves == ["left", "right", "left"] and len(texts) == 1
