from collections import Counter

import numpy as np

from avlen_core.categories import SOUNDING_OBJECTS
from avlen_core.sim.graph import UNREACHABLE, Paths, State, hops
from avlen_core.sim.house import empty_room, generate_house
from avlen_core.types import Action


def room_of(house, position):
    x, y, _ = position
    inside = (r for r in house.plan.rooms if r.bounds[0] <= x <= r.bounds[2])
    return next(r for r in inside if r.bounds[1] <= y <= r.bounds[3])


def test_a_seed_gives_one_house_and_another_seed_another():
    first, again, other = (generate_house(np.random.default_rng(seed)) for seed in (5, 5, 6))
    assert first.plan == again.plan != other.plan
    assert [x.position for x in first.landmarks] == [x.position for x in again.landmarks]


def test_houses_have_the_benchmarks_size_and_loops(houses):
    for house in houses:
        assert 150 <= house.plan.area <= 400
        furnished = {room_of(house, x.position) for x in house.landmarks if x.category != "doorway"}
        assert len([room for room in furnished if room.kind != "hallway"]) >= 6
        assert len(house.plan.doorways) >= len(house.plan.rooms)


def test_every_node_can_be_reached(houses):
    for house in houses:
        assert hops(house.graph.neighbours, np.array([0])).max() < UNREACHABLE


def test_most_categories_come_several_times(houses):
    counts = [Counter(x.category for x in house.landmarks) for house in houses]
    assert set(SOUNDING_OBJECTS) <= set(sum(counts, Counter()))
    repeated = [sum(count[name] > 1 for name in SOUNDING_OBJECTS) for count in counts]
    assert np.mean(repeated) > len(SOUNDING_OBJECTS) / 2


def test_objects_stand_where_they_belong(houses):
    homes = {"toilet": {"bathroom"}, "stove": {"kitchen"}, "bed": {"bedroom"}}
    for category, kinds in homes.items():
        things = [(h, x) for h in houses for x in h.landmarks if x.category == category]
        assert {room_of(house, x.position).kind for house, x in things} == kinds


def test_no_edge_crosses_a_wall_or_furniture(houses):
    for house in houses[:10]:
        furniture = [x.footprint for x in house.landmarks if x.category != "doorway"]
        boxes = np.array([*house.walls, *furniture])
        starts, headings = np.nonzero(house.graph.neighbours >= 0)
        a, b = (
            house.graph.points[starts],
            house.graph.points[house.graph.neighbours[starts, headings]],
        )
        points = np.linspace(a, b, 30).reshape(-1, 1, 2)
        assert not ((points > boxes[:, :2]) & (points < boxes[:, 2:])).all(axis=2).any()


def test_a_goals_view_points_are_within_a_metre_and_in_its_room(houses):
    for house in houses[:10]:
        for thing in house.landmarks:
            if thing.category != "doorway":
                for point in house.graph.points[thing.view_points]:
                    nearest = point.clip(thing.footprint[:2], thing.footprint[2:])
                    assert np.linalg.norm(point - nearest) <= 1
                    assert room_of(house, (*point, 0)) == room_of(house, thing.position)


def test_the_shortest_path_takes_the_fewest_turns():
    graph = empty_room(5).graph
    paths = Paths(graph, np.array([len(graph.points) - 1]))
    forward = [Action.FORWARD] * 4
    assert paths.follow(State(0, 0), 20)[1] == [*forward, Action.LEFT, *forward, Action.STOP]
    assert graph.after(State(0, 2), Action.FORWARD) == State(0, 2)


def test_a_house_of_ten_times_the_area_is_all_joined_up(rng):
    house = generate_house(rng, scale=10)
    assert 1500 <= house.plan.area <= 4000
    assert hops(house.graph.neighbours, np.array([0])).max() < UNREACHABLE
