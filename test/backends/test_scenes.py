"""What needs no habitat-sim: options, files of sources, and the graph of a navmesh."""

import sys

import numpy as np
import pytest

from avlen_core.errors import UserError
from avlen_core.sim.backends.habitat.floors import lay_floor, main_floor_height
from avlen_core.sim.backends.habitat.sources import read_sources
from avlen_core.sim.episodes import benchmark_episode
from avlen_core.sim.graph import UNREACHABLE, hops
from avlen_core.world_options import WorldOptions


def navmesh(*rectangles, z=0.0):
    corners = ((0, 1), (2, 1), (2, 3)), ((0, 1), (2, 3), (0, 3))
    return np.array(
        [[(box[i], box[j], z) for i, j in half] for box in rectangles for half in corners], float
    )


def test_the_grid_is_shifted_to_pass_through_a_narrow_door():
    rooms = navmesh((0.2, 0.2, 2.8, 2.8), (3.3, 0.2, 5.9, 2.8), (2.8, 1.35, 3.3, 1.45))
    graph = lay_floor(rooms, 0).graph
    assert len(graph.points) == 18 and hops(graph.neighbours, np.array([0])).max() < UNREACHABLE
    crossing = (graph.points[:, 0] < 3) & (graph.points[graph.neighbours[:, 0], 0] > 3.2)
    [(_, y)] = graph.points[crossing & (graph.neighbours[:, 0] >= 0)]
    assert y == pytest.approx(1.4, abs=0.21)


@pytest.mark.parametrize("degrees", [0, 10, 25, 45, 70])
def test_no_edge_crosses_a_wall_of_no_thickness(degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    graph = lay_floor(navmesh((-5, 0, -0.2, 6), (0.2, 0, 4, 6)) @ turn, 0).graph
    assert len(graph.points) > 20 and (graph.points @ (cos, sin) < 0).all()


def test_neighbours_are_a_metre_away_at_each_heading_and_the_given_node_is_one():
    graph = lay_floor(navmesh((-2, -1, 2, 2)), 0, np.array([-0.7, 0.4])).graph
    assert np.abs(graph.points - (-0.7, 0.4)).sum(axis=1).min() < 1e-9
    for heading, way in enumerate(((1, 0), (0, 1), (-1, 0), (0, -1))):
        joined = graph.neighbours[:, heading] >= 0
        steps = graph.points[graph.neighbours[joined, heading]] - graph.points[joined]
        assert len(steps) >= 8 and np.allclose(steps, way)


def test_the_main_floor_is_neither_the_roof_nor_a_small_cellar():
    levels = [navmesh((0, 0, side, side), z=z) for side, z in ((2, -2.5), (8, 0.1), (10, 2.9))]
    assert main_floor_height(np.concatenate(levels)) == pytest.approx(0.1)


def test_an_exported_house_lists_its_sources(exported):
    goal = benchmark_episode("heard", 0, 0).goal
    listed = read_sources(exported.with_name("house.sources.yaml")).landmarks
    [same] = [x for x in listed if np.allclose(x.position, goal.position, atol=1e-3)]
    assert same.category == goal.category
    assert same.footprint == pytest.approx(goal.footprint, abs=2e-3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sources: [{category: dragon, position: [0, 0, 1]}]", "unknown category"),
        ("sources: [{category: tv, position: [0, 0]}]", "list of 3 numbers"),
        ("sources: [{category: tv, position: [0, .nan, 1]}]", "list of 3 numbers"),
        ("sources: [{category: tv, postion: [0, 0, 1]}]", "did you mean 'position'"),
        ("floor: first", "floor must be a number"),
        ("floor: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("format: 2", "newer"),
    ],
)
def test_a_faulty_file_of_sources_is_named(refusal, exported, tmp_path, text, cause):
    (path := tmp_path / "mine.yaml").write_text(text)
    message = refusal("eval", "--scene", exported, "--sources", path)
    assert str(path) in message and cause in message


@pytest.mark.parametrize("python", ["/nowhere/python", sys.executable, "/bin/false"])
def test_without_habitat_sim_the_message_says_how_to_install_it(refusal, exported, python):
    message = refusal("check", "--scene", exported, "--habitat-python", python)
    assert f"does not start under {python}" in message and "conda create" in message


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scene": "a.glb", "acoustics": "builtin"}, "acoustics is soundspaces2"),
        ({"backend": "soundspaces1"}, "builtin or habitat"),
        ({"backend": "habitatt"}, "did you mean"),
        ({"scene": "a.glb", "data": "b"}, "not both"),
        ({"materials": "m.json"}, "needs the acoustics soundspaces2"),
    ],
)
def test_options_that_do_not_go_together_are_refused(options, cause):
    with pytest.raises(UserError, match=cause):
        WorldOptions(**options)


def test_a_missing_scene_is_named(refusal, tmp_path):
    assert f"{tmp_path}/a.glb: no such scene" in refusal("eval", "--scene", tmp_path / "a.glb")
