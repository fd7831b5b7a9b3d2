"""OWL-ViT itself, on a picture of a generated house."""

import threading
import time
import tracemalloc

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

from avlen_core.agent import Agent, Option
from avlen_core.agent.perception.detector import owlvit
from avlen_core.agent.perception.detector.proposals import Proposals
from avlen_core.agent.perception.detector.queries import prompt
from avlen_core.agent.perception.detector.text_tower import TextTower
from avlen_core.agent.perception.detector.vocabulary import KINDS, NAMES
from avlen_core.agent.target import Target
from avlen_core.categories import OBJECTS
from avlen_core.errors import UserError
from avlen_core.pretrained import DETECTOR
from avlen_core.sim.graph import State
from avlen_core.types import Camera, Observation, Pose, Rig

CAMERA = Camera().resized(448, 448)


@pytest.fixture(scope="module")
def view(houses):
    """A frame that shows a whole person, and that person's box."""
    for house in houses:
        for state in (
            State(node, way) for node in range(len(house.graph.points)) for way in range(4)
        ):
            labels = house.sight.render_labelled(pose := house.graph.pose(state), Camera()).labels
            rows, columns = np.nonzero(labels == OBJECTS.index("person"))
            if len(rows) > 130 and columns.min() > 20 and columns.max() < 44 and rows.max() < 62:
                box = 7 * np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
                return house.sight.render(pose, CAMERA), box
    raise AssertionError("no house has such a view")


@pytest.fixture
def observation(view):
    return Observation(view[0], np.zeros((2, 16_000), "f4"), Pose())


@pytest.fixture(scope="module")
def agent(checkpoint):
    return Agent(checkpoint, sight="detector")


def test_every_landmark_has_names():
    assert tuple(KINDS) == OBJECTS and len(set(NAMES)) == len(NAMES)


def test_a_new_name_does_not_load_the_whole_table_of_tokens(detector):
    tower = TextTower(DETECTOR.path())
    tracemalloc.start()
    tower([prompt("red armchair")])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6


def test_both_towers_agree_with_transformers(detector, view):
    folder, names = DETECTOR.path(), ["person", "table", "the Café's red_armchair"]
    processor = transformers.OwlViTProcessor.from_pretrained(folder)
    model = transformers.OwlViTForObjectDetection.from_pretrained(folder)
    inputs = processor(text=[list(map(prompt, names))], images=view[0].colour, return_tensors="pt")
    with torch.no_grad():
        plain = model(**inputs)
    wanted = plain.logits[0].sigmoid().numpy()
    prompts = np.concatenate([detector.query(name).prompts for name in names])
    assert prompts == pytest.approx(plain.text_embeds[0].numpy(), abs=1e-4)
    assert detector.propose(view[0].colour)[0].scores(prompts) == pytest.approx(wanted, abs=0.08)
    square = np.array(Image.fromarray(view[0].colour).resize((768, 768), Image.Resampling.BICUBIC))
    as_on_a_gpu = Proposals.from_centres(*owlvit.published_tower(folder, "cpu")(square))
    assert as_on_a_gpu.scores(prompts) == pytest.approx(wanted, abs=0.01)


@pytest.mark.parametrize("added", [(0, 350), (350, 0)])
def test_a_wide_or_a_tall_picture_gives_boxes_in_its_own_pixels(detector, view, added):
    colour = np.pad(view[0].colour, ((added[0], 0), (added[1], 0), (0, 0)), "edge")
    person, *_ = detector.find(colour, ["person"])
    assert person.box == pytest.approx(view[1] + np.tile(added[::-1], 2), abs=25)


def test_look_gives_boxes_in_the_upright_pictures_pixels(avlen, view, tmp_path):
    """A phone stores its picture on its side, and larger than the detector takes it."""
    (tags := Image.Exif())[0x0112] = 6
    picture = Image.fromarray(view[0].colour).resize((2240, 2240)).rotate(90)
    picture.save(file := tmp_path / "my photo.JPG", exif=tags)
    [row] = avlen("look", file, "--for", "A Person", "piano", "--out", tmp_path / "drawn")
    assert row["objects"][0]["label"] == "A Person"
    assert row["objects"][0]["box"] == pytest.approx(5 * view[1], abs=120)
    assert "piano" not in [thing["label"] for thing in row["objects"]]
    assert Image.open(tmp_path / "drawn/my photo.boxes.jpg").width > 1000


def test_look_names_what_is_wrong(refusal, tmp_path):
    (tmp_path / "text.png").write_text("not a picture")
    assert "is no picture" in refusal("look", tmp_path / "text.png")
    assert "there is no picture" in refusal("look", tmp_path / "absent.png")


def test_any_name_is_a_target(agent):
    assert agent.target("The red armchair") == Target(thing="red armchair")
    assert agent.target("the refrigerator") == agent.target("fridge") == Target("fridge")
    for name, cause in ("?!", "no name"), ("a very " * 20, "too long"):
        with pytest.raises(UserError, match=cause):
            agent.target(name)


def test_a_thing_of_any_name_comes_on_the_map_and_is_a_landmark(agent, observation):
    agent.reset(Rig(CAMERA), "standing person", budget=0)
    belief = agent.watch(observation)
    assert belief.category == "standing person" and agent.misses_target
    assert agent._search.memory.map.sought.max() > 0.3
    assert "any grand piano" in agent.foresee("go to the grand piano").refusal
    agent.instruct("go to the standing person")
    assert agent.act(observation).option == Option.LANGUAGE


def test_in_real_time_a_step_does_not_wait_for_it(agent, observation, monkeypatch):
    sight, may_look = agent.perception.sight, threading.Event()
    propose = sight.propose
    monkeypatch.setattr(sight, "propose", lambda x: may_look.wait(60) and propose(x))
    monkeypatch.setattr(agent, "realtime", True)
    agent.reset(Rig(CAMERA), budget=0)
    agent.watch(observation)
    assert "any person" in agent.foresee("go to the person").refusal
    may_look.set()
    deadline = time.monotonic() + 60
    while not agent._lookout.key_frames and time.monotonic() < deadline:
        time.sleep(0.2)
        agent.watch(observation)
    agent.close()
    assert agent.foresee("go to the person").actions
