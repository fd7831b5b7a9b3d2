import numpy as np
import pytest
import torch
from torch import nn

from avlen_core.agent import Agent, Checkpoint, Option
from avlen_core.agent.config import AgentConfig
from avlen_core.agent.paper.encoders import Encoders, standard_resnet
from avlen_core.agent.paper.follower import Follower
from avlen_core.agent.paper.preprocessing import Preprocessor
from avlen_core.agent.paper.sizes import InputSizes
from avlen_core.categories import CATEGORIES
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import benchmark_episode
from avlen_core.sim.seeds import Stream
from avlen_core.train.recipe import read_recipe
from avlen_core.types import Action

VARIANTS = [(history, words) for history in ("transformer", "gru") for words in (False, True)]


def published(distractors=False):
    sizes = read_recipe("paper", None).stored_sizes
    sizes["senses"]["distractors"] = distractors
    return Checkpoint(AgentConfig(preset="paper", sizes=sizes, vocabulary=["."]))


def linears(network):
    layers = (layer for layer in network.modules() if isinstance(layer, nn.Linear))
    return [(layer.in_features, layer.out_features) for layer in layers]


def test_the_layers_have_the_published_shapes():
    model = published().model
    navigator, follower = model.navigator, model.follower
    assert linears(navigator.encoders) == [(8192, 64), (8192, 64), (4, 16), (2496, 128)]
    assert linears(navigator.locator) == [(4608, 2)]
    assert linears(navigator.policy)[:3] == [(5, 16), (288, 256), (256, 256)]
    assert linears(navigator.policy)[-2:] == [(256, 4), (256, 1)]
    assert linears(model.asker)[1] == (320, 256) and linears(model.asker.actor) == [(256, 2)]
    assert linears(follower.text) == [(512, 256)] and linears(follower.fc2) == [(256, 4)]
    assert linears(follower.fc1) == [(512, 256), (256, 256)]


def test_the_classifier_is_the_standard_resnet_18():
    for_imagenet = standard_resnet(3, 1000, [64, 128, 256, 512])
    assert sum(parameter.numel() for parameter in for_imagenet.parameters()) == 11_689_512


@pytest.mark.parametrize("distractors", [False, True])
def test_only_the_agent_for_distractors_uses_the_named_category(distractors):
    agent = Agent(published(distractors))
    world = Environment(benchmark_episode("distractor", 0, 0, stream=Stream.VALIDATION))
    places = set()
    for category in ("sink", "pet"):
        agent.reset(category=category, budget=0)
        places.add(agent.act(world.observation).belief.position)
    assert len(places) == 1 + distractors
    assert agent.model.navigator.encoders.features == 272 + distractors * len(CATEGORIES)


def small_follower(history, word_by_word):
    torch.manual_seed(0)
    encoders = Encoders(Preprocessor(InputSizes(picture=8)), widths=[4, 8], groups=2)
    return Follower(encoders, 32, 4, 10, memory=3, history=history, word_by_word=word_by_word)


def scenes(rng, steps):
    shapes = {"picture": (4, 8, 8), "spectrogram": (65, 26, 2), "previous": 4, "told": 0}
    shapes |= {"pose": 4, "goal": len(CATEGORIES) + 2}
    return [{name: rng.random(shape, "f4") for name, shape in shapes.items()} for _ in range(steps)]


@pytest.mark.parametrize(("history", "word_by_word"), VARIANTS)
def test_a_move_depends_on_the_options_past_but_not_on_its_future(rng, history, word_by_word):
    follower, option = small_follower(history, word_by_word), scenes(rng, 3)
    text = torch.randn(5 if word_by_word else 1, 10)
    options = [option, option[:2], scenes(rng, 1) + option[1:]]
    whole, begun, other_past = follower([text] * 3, options)
    torch.testing.assert_close(begun, whole[:2], atol=1e-5, rtol=0)
    assert not torch.allclose(other_past[2], whole[2], atol=1e-4)


@pytest.mark.parametrize(("history", "word_by_word"), VARIANTS)
def test_each_variant_learns_to_obey_its_text(rng, history, word_by_word):
    follower, option = small_follower(history, word_by_word), scenes(rng, 3)
    first = torch.randn(5 if word_by_word else 1, 10)
    # Word by word, the two texts differ only in their order.
    texts = [first, first.flip(0) if word_by_word else -first]
    wanted = torch.tensor([2, 1, 1, 1, 3, 0])
    optimiser = torch.optim.Adam(follower.parameters(), 3e-3)
    for _ in range(80):
        logits = torch.cat(follower(texts, [option] * 2))
        optimiser.zero_grad()
        nn.functional.cross_entropy(logits, wanted).backward()
        optimiser.step()
    assert logits.argmax(1).tolist() == wanted.tolist()


def test_an_answer_lasts_three_steps_whatever_the_horizon(tmp_path):
    vectors = tmp_path / "words.txt"
    vectors.write_text("left " + " ".join(map(str, np.arange(512.0))))
    config = AgentConfig(**vars(published().config) | {"text_encoder": f"vectors:{vectors}"})
    agent = Agent(Checkpoint(config))
    world = Environment(benchmark_episode("heard", 0, 0, stream=Stream.VALIDATION))
    agent.reset(budget=0)
    agent.instruct("left", horizon=24)
    options = []
    for _ in range(4):
        options.append(agent.act(world.observation).option)
        world.step(Action.LEFT)
    assert options == [Option.LANGUAGE] * 3 + [Option.AUDIO_GOAL]
