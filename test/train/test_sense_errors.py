import numpy as np
import pytest

from avlen_core.agent.mapping.sound_evidence import SoundEvidence
from avlen_core.agent.perception.hearing import AUDIBLE_FROM, SoundEstimate
from avlen_core.agent.perception.sound_localiser import BEARINGS, PATH_LENGTHS, RANGES
from avlen_core.categories import CATEGORIES, FLOOR, OBJECTS, WALL
from avlen_core.sim.conditions import Conditions
from avlen_core.sim.graph import State
from avlen_core.sim.soundscape import noise_floor
from avlen_core.train.default.sense_errors import (
    DetectorLikeSight,
    InconsistentSight,
    NamelessSight,
    SimulatedHearing,
    TrueSight,
)
from avlen_core.types import Camera, Pose


def pictures(house):
    for node in range(0, len(house.graph.points), 5):
        yield house.sight.render_labelled(house.graph.pose(State(node, node % 4)), Camera())


def names(sight, truth):
    labels = sight.look(truth, Camera()).labels
    assert np.allclose(labels.sum(axis=2), 1, atol=1e-5)
    return labels.argmax(axis=2)


def test_true_labels_are_those_that_the_segmenter_learned(checkpoint, houses):
    agreed = []
    for truth in pictures(houses[0]):
        [view] = checkpoint.model.segmenter.look([truth.frame], [Camera()])
        agreed.append(view.labels.argmax(axis=2) == names(TrueSight(), truth))
    assert np.mean(agreed) > 0.9


def test_spoiled_labels_leave_the_walls(houses, rng):
    kept = []
    for truth in pictures(houses[0]):
        right = names(TrueSight(), truth)
        none, any_ = (names(x, truth) for x in (NamelessSight(), InconsistentSight(1, rng)))
        assert np.array_equal(none, np.where(right == WALL, WALL, FLOOR))
        assert np.array_equal(any_ == WALL, right == WALL)
        kept += list((any_ == right)[right < len(OBJECTS)])
    assert np.mean(kept) < 0.2


def test_a_simulated_detector_misses_misnames_and_imagines(houses, rng):
    pairs = []
    for house in houses[:8]:
        sight = DetectorLikeSight(house, rng)
        pairs += [(names(TrueSight(), x), names(sight, x)) for x in pictures(house)]
    right, said = np.array(pairs).swapaxes(0, 1)
    there, named = right < len(OBJECTS), said < len(OBJECTS)
    assert 0.15 < (said == right)[there].mean() < 0.7
    assert 0 < (named & (said != right))[there].mean() < 0.2
    assert 0 < named[~there].mean() < 0.02


def test_ten_seconds_of_simulated_hearing_are_calibrated(rng):
    where = np.ones(BEARINGS), np.ones((BEARINGS, len(RANGES))), np.ones(len(PATH_LENGTHS))
    beliefs = []
    for _ in range(300):
        hearing, evidence = SimulatedHearing("sink", 2, 1, rng), SoundEvidence(None)
        for _ in range(10):
            evidence.add(SoundEstimate(np.ones(()), hearing.classify(), *where), Pose())
        beliefs.append(evidence.category)
    right = np.mean(np.argmax(beliefs, axis=1) == CATEGORIES.index("sink"))
    assert right == pytest.approx(0.57, abs=0.08)
    assert np.max(beliefs, axis=1).mean() == pytest.approx(right, abs=0.08)


def test_the_silence_that_rollouts_skip_would_not_be_heard(checkpoint, rng):
    ideal, count = Conditions(), 100
    seconds = [noise_floor(ideal, rng) for _ in range(count)]
    heard = checkpoint.model.perception().hear(seconds, [ideal.rig.ears] * count, [None] * count)
    assert max(second.audible for second in heard) < AUDIBLE_FROM
