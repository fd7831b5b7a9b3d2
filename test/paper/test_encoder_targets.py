import numpy as np

from avlen_core.sim.graph import NavGraph, State
from avlen_core.train.paper.encoders import IN_VIEW, open_floor


def corridor(door):
    """Two rows of four nodes along +x, with a wall between them but for one door at x = `door`."""
    points = [(x, y) for y in (0, 1) for x in range(4)]

    def neighbour(x, y, dx, dy):
        there = x + dx, y + dy
        return points.index(there) if there in points and (not dy or x == door) else -1

    ways = (1, 0), (0, 1), (-1, 0), (0, -1)
    return NavGraph(np.array(points), np.array([[neighbour(*p, *w) for w in ways] for p in points]))


def open_nodes(graph, state):
    return set(map(tuple, IN_VIEW[open_floor(graph, state)].tolist()))


def test_floor_behind_a_wall_is_open_only_past_the_door():
    assert open_nodes(corridor(door=2), State(0, 0)) == {(1, 0), (2, 0), (3, 0), (2, 1), (3, 1)}


def test_open_floor_is_in_the_robots_frame():
    from_the_far_end = State(3, 2)
    assert open_nodes(corridor(door=0), from_the_far_end) == {(1, 0), (2, 0), (3, 0), (3, -1)}
