import math

import numpy as np
import pytest

from avlen_core.agent.paper.descriptor import Descriptor, GoalEstimate
from avlen_core.categories import CATEGORIES
from avlen_core.types import Pose


def estimate(logit, forward, left):
    return GoalEstimate(np.full(len(CATEGORIES), logit), np.array([forward, left]))


def test_before_any_sound_it_is_far_away_and_of_no_category():
    goal = Descriptor().seen_from(Pose(3, 4, 1))
    assert goal == pytest.approx([1 / len(CATEGORIES)] * len(CATEGORIES) + [10, -10])


def test_the_lambda_rule_on_worked_values():
    descriptor = Descriptor()
    descriptor.update(estimate(2.0, 4, 2), Pose())
    assert descriptor.seen_from(Pose())[-3:] == pytest.approx([2, 4, 2])
    # A step ahead and a turn to the left, in silence: the old estimate only moves.
    turned = Pose(1, 0, math.pi / 2)
    assert descriptor.seen_from(turned)[-3:] == pytest.approx([2, 2, -3])
    descriptor.update(estimate(-1.0, 4, -1), turned)
    assert descriptor.seen_from(turned)[-3:] == pytest.approx([0.5, 3, -2])
    descriptor.update(estimate(0.5, 1, 0), turned)
    assert descriptor.seen_from(turned)[-3:] == pytest.approx([0.5, 2, -1])
