from itertools import islice

import numpy as np

from avlen_core.categories import FLOOR, LANDMARKS, UNKNOWN
from avlen_core.sim.episodes import MAX_STEPS, MIN_START_METRES, benchmark_episode
from avlen_core.sim.graph import UNREACHABLE, hops
from avlen_core.sim.house import generate_house
from avlen_core.sim.seeds import Stream
from avlen_core.train.data import TrainingData
from avlen_core.train.sources import at_no_object, with_pauses


def clutter_of(house):
    solids = house.sight.solids
    return solids.label[solids.owner >= len(house.landmarks)]


def test_clutter_has_no_label_and_blocks_no_room(houses, rng):
    assert not any(len(clutter_of(house)) for house in houses)
    for _ in range(3):
        house = generate_house(rng, clutter=1)
        assert len(clutter_of(house)) > 10 and set(clutter_of(house)) == {FLOOR}
        assert {landmark.category for landmark in house.landmarks} <= set(LANDMARKS)
        assert hops(house.graph.neighbours, np.array([0])).max() < UNREACHABLE


def test_a_source_at_no_object_is_reached_within_a_metre(rng):
    episode = benchmark_episode("heard", 0, 0, stream=Stream.VALIDATION)
    moved = [x for x in (at_no_object(episode, rng) for _ in range(12)) if x is not episode]
    assert len({x.goal.position[2] for x in moved}) == 2
    for x in moved:
        assert x.category == UNKNOWN and x.sources[0].position == x.goal.position
        ends = x.scene.graph.points[x.paths.metres == 0]
        assert len(ends) and np.hypot(*(ends - x.goal.position[:2]).T).max() <= 1
        assert x.paths.metres[x.start.node] >= MIN_START_METRES


def test_a_pause_lasts_whole_seconds(rng):
    clip = with_pauses(np.ones(1000, "f4"), rng)
    assert clip.dtype == "f4" and clip[:16_000].all() and not clip[-16_000:].any()


def test_searches_include_each_hard_kind(rng):
    episodes = list(islice(TrainingData().searches(rng, per_house=8), 64))
    assert any(x.sources[0].seconds == MAX_STEPS for x in episodes)
    assert any(x.goal.category == UNKNOWN for x in episodes)
    assert any(not x.sources[0].clip[-16_000:].any() for x in episodes)
    assert {bool(len(clutter_of(x.scene))) for x in episodes} == {True, False}
