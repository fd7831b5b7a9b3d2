import numpy as np
import pytest

from avlen_core.agent.language.open_names import resolve_names
from avlen_core.categories import LANDMARKS

SEEN = {"red armchair": np.ones(1), "microwave": np.full(1, 2)}


def test_each_thing_borrows_a_landmark_that_the_text_does_not_use():
    names = resolve_names("Go past the plant to the Red Armchair, then to the microwave", SEEN.get)
    assert names.text == "Go past the plant to the bookshelf, then to the fridge"
    assert {LANDMARKS[k]: x[0] for k, x in names.borrowed.items()} == {"bookshelf": 1, "fridge": 2}


@pytest.mark.parametrize(
    "text", ["turn to the left", "go to the sofa", "head for the far door", "go to the telly", ""]
)
def test_what_the_follower_knows_is_left_alone(text):
    assert resolve_names(text, SEEN.get) == (text, {}, "")


def test_a_thing_that_was_not_seen_is_named():
    assert resolve_names("go to the grand piano and stop", SEEN.get).unseen == "grand piano"
