"""The shipped speaker and πl, with nothing but text between them."""

import numpy as np
import pytest
from bounds import is_as_good_as

from avlen_core.agent import Agent
from avlen_core.agent.narration import describe
from avlen_core.evaluation import instruction_following
from avlen_core.sim.graph import Paths, State
from avlen_core.types import Camera, Route


def obey(checkpoint, house, state, text, steps=3):
    return instruction_following.follow_instruction(Agent(checkpoint), house, state, text, steps)[0]


@pytest.fixture(scope="module")
def trips(checkpoint, houses):
    """A house, a start, the true moves and what the speaker says of them."""
    rng, trips = np.random.default_rng(0), []
    for house in houses * 3:
        goal = rng.choice(len(house.graph.points), 1)
        start = State(int(rng.integers(len(house.graph.points))), int(rng.integers(4)))
        states, actions = Paths(house.graph, goal).follow(start, 4)
        frames = [house.sight.render(house.graph.pose(state), Camera()) for state in states]
        text = describe(Route(tuple(actions), tuple(frames), Camera()), checkpoint.model)
        trips.append((house, start, actions[:3], text))
    return trips


def test_the_speakers_words_carry_the_route(checkpoint, trips):
    right = [obey(checkpoint, house, start, text) == moves for house, start, moves, text in trips]
    assert is_as_good_as(0.97, right)


def test_another_routes_words_do_not(checkpoint, trips):
    wrong = [
        obey(checkpoint, house, start, other[3]) != moves
        for (house, start, moves, _), other in zip(trips, trips[1:], strict=False)
    ]
    assert is_as_good_as(0.88, wrong)


def test_the_same_words_lead_to_wherever_the_landmark_is(checkpoint, houses):
    arrivals, routes = [], set()
    for house in houses:
        beds = [x for x in house.landmarks if x.category == "bed" and len(x.view_points)]
        if not beds:
            continue
        bed = beds[0]
        paths = Paths(house.graph, bed.view_points)
        starts = [State(int(n), h) for n in np.flatnonzero(paths.metres == 2) for h in range(4)]
        views = [house.sight.render_labelled(house.graph.pose(s), Camera()) for s in starts]
        pixels = [(view.owners == house.landmarks.index(bed)).sum() for view in views]
        if max(pixels, default=0) > 100:
            state = starts[np.argmax(pixels)]
            actions = obey(checkpoint, house, state, "go to the bed", steps=8)
            for action in actions:
                state = house.graph.after(state, action)
            arrivals.append(paths.metres[state.node] == 0)
            routes.add(tuple(actions))
    assert len(arrivals) >= 8 and is_as_good_as(0.97, arrivals) and len(routes) > 1
