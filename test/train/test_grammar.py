import re

import numpy as np
import pytest

from avlen_core.agent.default.follower import Reply
from avlen_core.categories import LANDMARKS
from avlen_core.train.language import phrases
from avlen_core.train.language.grammar import Grammar, RouteSegment, VisibleLandmark
from avlen_core.train.language.route_views import HouseViews
from avlen_core.train.language.speaker import routes
from avlen_core.types import Action


@pytest.fixture(scope="module")
def described(checkpoint):
    rng = np.random.default_rng(0)
    segments = [s for _ in range(6) for s, _ in routes(HouseViews(checkpoint.model.segmenter, rng))]
    return [(segment, Grammar(rng).describe(segment)) for segment in segments]


def test_a_quarter_of_the_instructions_name_only_landmarks(described):
    texts = [said.text for _, said in described if said.landmarks_only]
    assert len(texts) >= len(described) / 4
    sides_and_counts = r"\b(left|right|steps?|metres?|paces)\b"
    assert not [text for text in texts if re.search(sides_and_counts, text)]


def test_instructions_are_true_to_the_path_and_to_the_view(described):
    for segment, said in described:
        moves = [reply for reply in said.replies if reply != Reply.DONE]
        assert moves == list(segment.actions[: len(moves)])
        assert len(moves) >= min(3, len(segment.actions))
        in_view = {thing.category for view in segment.views for thing in view}
        assert {LANDMARKS[k] for k in said.landmarks if k < len(LANDMARKS)} <= in_view


def test_the_wording_is_varied_and_within_the_speakers_vocabulary(described, checkpoint):
    texts = [said.text for _, said in described]
    assert len(set(texts)) > 0.7 * len(texts)
    assert set(" ".join(texts).split()) <= set(phrases.vocabulary())
    assert checkpoint.config.vocabulary == phrases.vocabulary()


def test_a_turn_beside_a_landmark_can_be_named_by_it(rng):
    actions = [Action.FORWARD, Action.FORWARD, Action.LEFT, Action.FORWARD]
    segment = RouteSegment(actions, [[VisibleLandmark("toilet", 2, -1, 0, False)], [], [], []])
    texts = [Grammar(rng).describe(segment).text for _ in range(30)]
    assert any("toilet" in text for text in texts) and all("left" in text for text in texts)
