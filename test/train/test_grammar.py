import re

import numpy as np
import pytest

from avlen_core.agent.follower import Reply
from avlen_core.categories import LANDMARKS
from avlen_core.train import phrases
from avlen_core.train.grammar import Grammar, Sighted, Situation
from avlen_core.train.situations import Tour
from avlen_core.train.speaking import routes
from avlen_core.types import Action


@pytest.fixture(scope="module")
def described(checkpoint):
    rng = np.random.default_rng(0)
    situations = [s for _ in range(6) for s, _ in routes(Tour(checkpoint.model.segmenter, rng))]
    return [(situation, Grammar(rng).describe(situation)) for situation in situations]


def test_a_quarter_of_the_instructions_name_only_landmarks(described):
    texts = [said.text for _, said in described if said.landmarks_only]
    assert len(texts) >= len(described) / 4
    sides_and_counts = r"\b(left|right|steps?|metres?|paces)\b"
    assert not [text for text in texts if re.search(sides_and_counts, text)]


def test_instructions_are_true_to_the_path_and_to_the_view(described):
    for situation, said in described:
        moves = [reply for reply in said.replies if reply != Reply.DONE]
        assert moves == list(situation.actions[: len(moves)])
        assert len(moves) >= min(3, len(situation.actions))
        in_view = {thing.category for view in situation.views for thing in view}
        assert {LANDMARKS[k] for k in said.landmarks if k < len(LANDMARKS)} <= in_view


def test_the_wording_is_varied_and_within_the_speakers_vocabulary(described, checkpoint):
    texts = [said.text for _, said in described]
    assert len(set(texts)) > 0.7 * len(texts)
    assert set(" ".join(texts).split()) <= set(phrases.vocabulary())
    assert checkpoint.config.vocabulary == phrases.vocabulary()


def test_a_turn_beside_a_landmark_can_be_named_by_it(rng):
    actions = [Action.FORWARD, Action.FORWARD, Action.LEFT, Action.FORWARD]
    situation = Situation(actions, [[Sighted("toilet", 2, -1, 0, False)], [], [], []])
    texts = [Grammar(rng).describe(situation).text for _ in range(30)]
    assert any("toilet" in text for text in texts) and all("left" in text for text in texts)
