"""The files in `format1/` were written by release 0.1.0. Never write them anew."""

import hashlib
import json
import shutil
from pathlib import Path

import miniature
import pytest
import torch
import yaml
from safetensors.torch import load_file

from avlen_core.agent import Agent, Checkpoint
from avlen_core.agent.language.dialogue_log import read_log
from avlen_core.agent.narration import describe
from avlen_core.evaluation.benchmark import read_results
from avlen_core.evaluation.metrics import summarise
from avlen_core.robot.config import RobotConfig
from avlen_core.sim.backends.habitat.sources import read_sources
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import benchmark_episode
from avlen_core.train.recipe import read_recipe
from avlen_core.types import Action

FILES = Path(__file__).with_name("format1")


def stored(name):
    return yaml.safe_load((FILES / name).read_bytes())


def test_a_checkpoint_opens_whole_and_acts_as_it_did():
    agent, world = Agent.load(FILES / "checkpoint"), Environment(benchmark_episode("heard", 0, 0))
    for name in agent.model.NETWORKS:
        weights = load_file(FILES / "checkpoint" / f"{name}.safetensors")
        torch.testing.assert_close(dict(agent.model.network(name).state_dict()), weights)
    agent.reset(budget=0)
    action, _, belief = agent.act(world.observation)
    assert (action, belief.category) == (Action.RIGHT, "unknown")
    assert belief.category_chance == pytest.approx(0.083018, rel=1e-3)
    assert belief.chances[0] == pytest.approx(0.00093452, rel=1e-3)
    assert describe(world.route(), agent.model).startswith("with five past way machine")


def test_a_paper_checkpoint_asks_for_the_same_tensors():
    """Its weights are too large to keep, so these are digests of their names and shapes."""
    model = Checkpoint.load(FILES / "paper-checkpoint", needed=()).model

    def digest(name):
        shapes = [(key, tuple(x.shape)) for key, x in model.network(name).state_dict().items()]
        return hashlib.sha256(repr(sorted(shapes)).encode()).hexdigest()[:8]

    assert {name: digest(name) for name in model.NETWORKS} == {
        "segmenter": "fd0bde96",
        "speaker": "51bd3cdc",
        "classifier": "c6bab90a",
        "navigator": "b877372c",
        "follower": "ec832855",
        "asker": "1a4d4c5e",
    }


@pytest.mark.parametrize(("stage", "budget"), [("recogniser", 64), ("asker", 48)])
def test_a_training_state_resumes_with_its_optimiser(avlen, tmp_path, stage, budget):
    def done_and_updates():
        state = torch.load(run / "state" / f"{stage}.pt", weights_only=True)
        return state["done"], int(state["optimiser"]["state"][0]["step"])

    run = shutil.copytree(FILES / "checkpoint", tmp_path / "run")
    done, updates = done_and_updates()
    avlen("train", "--out", run, "--recipe", FILES / "recipe.yaml", "--stage", stage, "--scale", 2)
    assert done == budget and done_and_updates()[0] == 2 * budget
    assert done_and_updates()[1] > updates > 0


def test_the_encoders_training_state_has_the_head_that_it_had(avlen, tmp_path):
    (recipe := tmp_path / "recipe.yaml").write_text("stages: {encoders: {budget: 2, batch: 2}}")
    run = tmp_path / "run"
    avlen("train", "--preset", "paper", "--recipe", recipe, "--out", run, "--stage", "encoders")
    network = torch.load(run / "state" / "encoders.pt", weights_only=True)["network"]
    head = {name: x.shape for name, x in network.items() if not name.startswith("0.")}
    assert head == {"1.weight": (92, 272), "1.bias": (92,)}


@pytest.mark.parametrize(
    ("preset", "name"), [("default", "recipe.yaml"), ("paper", "paper-recipe.yaml")]
)
def test_every_value_of_a_recipe_is_read(preset, name):
    recipe, given = read_recipe(preset, FILES / name).model_dump(by_alias=True), stored(name)
    for part in ("sizes", "stages"):
        for group, values in given[part].items():
            read = recipe[part][group]
            assert {key: type(read[key])(x) for key, x in values.items()}.items() <= read.items()


def test_every_value_of_a_robots_config_is_read():
    config, given = RobotConfig.read(FILES / "robot.yaml"), stored("robot.yaml")
    assert given.pop("format") == 1
    assert {key: getattr(config, key) for key in given} == given | {"guard": ""}


def test_every_source_is_read():
    sources, given = read_sources(FILES / "house.sources.yaml"), stored("house.sources.yaml")
    assert (sources.floor, sources.node.tolist()) == (given["floor"], given["node"])
    assert [(x.category, list(x.position), x.height) for x in sources.landmarks] == [
        (x["category"], x["position"], x["size"][2]) for x in given["sources"]
    ]


def test_pairs_are_written_as_they_were(avlen, tmp_path):
    avlen("pairs", miniature.write_r2r(tmp_path), "--out", tmp_path / "pairs.json")
    assert json.loads((tmp_path / "pairs.json").read_bytes()) == stored("pairs.json")


def test_a_dialogue_log_is_read():
    found = read_log(FILES / "dialogue.jsonl")
    assert [(x.text, x.actions, x.finished, len(x.scenes)) for x in found] == [
        ("turn left", (Action.LEFT,), True, 2),
        ("turn around", (Action.LEFT,), False, 2),
        ("no idea", (), True, 1),
    ]
    assert found[0].scenes[0]["anchors"].any()


@pytest.mark.parametrize("name", ["results.json", "results-on-wheels.json"])
def test_results_are_read_whole_and_score_the_same(name):
    records, given = read_results(FILES / name), json.loads((FILES / name).read_bytes())
    assert json.loads(json.dumps([record.to_json() for record in records])) == given["episodes"]
    means = {key: value for key, value in given["summary"].items() if key != "intervals"}
    assert {key: summarise(records)[key] for key in means} == pytest.approx(means)
