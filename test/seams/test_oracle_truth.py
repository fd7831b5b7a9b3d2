"""Given a scene's truth, the speaker names only what is there."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from avlen_core.agent.inference.tensors import batch_for
from avlen_core.agent.language.landmarks import SECTORS, SIGHTING_FEATURES
from avlen_core.agent.language.speaker import speaker_inputs
from avlen_core.agent.language.speaker_oracle import SpeakerOracle
from avlen_core.agent.narration import describe, named_in
from avlen_core.categories import LABELS, LANDMARKS, OBJECTS
from avlen_core.evaluation.oracles import ground_truth
from avlen_core.sim.episodes import benchmark_episode
from avlen_core.sim.true_labels import true_labels
from avlen_core.train.language.phrases import NAMES
from avlen_core.types import Action, Camera


@pytest.fixture(scope="module")
def arrivals():
    """Episodes, each with the poses and the actions of its last steps."""
    found = []
    for episode in (benchmark_episode("heard", 3, index) for index in range(10)):
        states, actions = episode.paths.follow(episode.start, 500)
        found.append((episode, [episode.scene.graph.pose(x) for x in states[-4:]], actions[-4:]))
    return found


def test_boxes_label_what_the_renderer_does(arrivals):
    agree = []
    for episode, [pose, *_], _ in arrivals:
        frame, rendered, _ = episode.scene.sight.render_labelled(pose, Camera())
        boxed = true_labels(episode.scene, pose, Camera(), frame.depth)
        agree += list((boxed == rendered)[rendered < len(OBJECTS)])
    assert len(agree) > 1000 and np.mean(agree) > 0.9


def test_a_thing_that_the_scene_does_not_have_is_never_named(arrivals):
    oracle, told, ghosts = SpeakerOracle(), 0, 0
    for episode, *way in arrivals:
        truth = ground_truth(episode, *way, labelled=True)
        named = named_in(describe(truth.route, oracle, truth.labels))
        assert named <= {LABELS[k] for picture in truth.labels for k in np.unique(picture)}
        told += bool(named)
        # The pictures stay as they are, so all that the speaker sees in them is a ghost.
        empty = replace(episode, scene=replace(episode.scene, landmarks=()))
        truth = ground_truth(empty, *way, labelled=True)
        ghosts += bool(named_in(describe(truth.route, oracle)))
        assert (text := describe(truth.route, oracle, truth.labels)) and not named_in(text)
    assert told >= 5 and ghosts >= 5


@pytest.mark.filterwarnings("error:.*runs slowly")
@pytest.mark.parametrize("tuned", [False, True])
@torch.no_grad()
def test_the_speaker_decodes_word_by_word_as_it_was_trained_on_whole_sentences(checkpoint, tuned):
    speaker, words, rng = checkpoint.model.speaker, [0, 5, 9, 2], np.random.default_rng(0)
    for actions in [Action.LEFT, Action.FORWARD, Action.STOP], [Action.FORWARD]:
        shown = rng.random((len(actions), len(LANDMARKS), 1)) < 0.2
        seen = shown * rng.random((*shown.shape[:2], SIGHTING_FEATURES))
        inputs = speaker_inputs(actions, [(x, rng.random(SECTORS)) for x in seen])
        stepped = list(map(speaker._decoder(inputs, tuned), words))
        whole = speaker(*speaker.encode(**batch_for(speaker, [inputs])), torch.tensor([words]))
        assert np.allclose(stepped, whole[0].numpy(), atol=1e-4, rtol=1e-4)


def test_each_of_the_speakers_names_is_known_for_one():
    for landmark, names in NAMES.items():
        for name in names.strip("()").split("|"):
            assert named_in(name) == {"door" if name == "door" else landmark}
