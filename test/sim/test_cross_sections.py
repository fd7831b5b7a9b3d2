"""What a robot on wheels meets in a mesh."""

import math
from dataclasses import replace

import numpy as np
import pytest
import trimesh

from avlen_core.floor_plans.plan import FREE, OCCUPIED
from avlen_core.sim.backends.habitat.sources import boxed
from avlen_core.sim.backends.meshes import house_mesh
from avlen_core.sim.cross_sections import CrossSections, rectangles
from avlen_core.sim.driving.obstacles import Obstacles
from avlen_core.sim.driving.survey import known_plan
from avlen_core.sim.graph import NavGraph
from avlen_core.sim.scene import Scene
from avlen_core.types import Pose

PARTS = {
    "room": [(0, 0, 0), (8, 5, 2.6)],
    "partition": [(5, 0, 0), (5.1, 3, 2.6)],
    "tv": [(5.1, 1, 1), (5.16, 2, 1.6)],
    "table top": [(2, 2, 0.7), (3, 3, 0.75)],
    "rug": [(0.5, 0.5, 0), (1.5, 4.5, 0.02)],
}


@pytest.fixture(scope="module")
def scene():
    triangles = np.concatenate([trimesh.creation.box(bounds=x).triangles for x in PARTS.values()])
    graph = NavGraph(np.ones((1, 2)), np.full((1, 4), -1))
    return Scene(graph, (), None, None, np.zeros((0, 4)), sections=CrossSections(triangles))


def test_rectangles_tile_the_pixels_once(rng):
    pixels, covered = rng.random((30, 20)) < 0.7, np.zeros((30, 20), int)
    for x0, y0, x1, y1 in (rectangles(pixels) + 0.5).astype(int):
        covered[x0:x1, y0:y1] += 1
    assert (covered == pixels).all() and len(rectangles(np.ones((9, 9), bool))) == 1


@pytest.mark.parametrize(("height", "metres"), [(0.4, 4.0), (1.35, 1.0)])
def test_a_low_robot_fits_under_a_table_and_any_crosses_a_rug(scene, height, metres):
    ahead = Obstacles(scene, 0.02, height).ranges(Pose(1, 2.5), np.zeros(1), 8.0)
    assert ahead == pytest.approx(metres, abs=0.03)


def test_nothing_is_above_the_ceiling(scene):
    assert scene.sections.between(3, 4).shape == (0, 4)


def test_a_thing_is_reached_from_its_own_side_of_a_wall(scene):
    tv = boxed("tv", np.mean(PARTS["tv"], axis=0), np.ptp(PARTS["tv"], axis=0))
    places = np.array([(6.1, 1.5), (6.19, 1.5), (4.7, 1.5)])
    assert scene.reaches(places, tv).tolist() == [True, False, False]


def test_the_known_map_is_what_a_scanner_would_meet(scene):
    plan = known_plan(scene)

    def cell(x, y):
        return plan.cells[tuple(int(v / plan.resolution) for v in plan.origin.to_local(x, y)[::-1])]

    assert cell(2.5, 2.5) == cell(7, 1) == FREE
    assert OCCUPIED in (cell(4.99, 1), cell(5.01, 1)) and cell(-0.08, 1) != FREE


def test_a_houses_mesh_gives_the_ranges_of_its_solids(houses):
    house, angles = houses[0], np.linspace(0, math.tau, 90)
    meshed = replace(house, sections=CrossSections(house_mesh(house.sight.solids).triangles))
    exact, found = (
        np.array([x.ranges(Pose(*point), angles, 40.0) for point in house.graph.points[::10]])
        for x in (Obstacles(house, 0.18, 0.18), Obstacles(meshed, 0.18, 0.18))
    )
    assert np.quantile(np.abs(found - exact), 0.8) < 0.05
