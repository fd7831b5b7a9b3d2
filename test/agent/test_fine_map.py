"""The map of a robot that is off the grid: its surfaces, its costmap and its heading."""

import math

import numpy as np
import pytest

from avlen_core.agent.mapping.depth_filter import denoised
from avlen_core.agent.mapping.heading_drift import HeadingDrift
from avlen_core.agent.mapping.map_kernels import STRENGTH, row_at
from avlen_core.agent.mapping.metric_map import MetricMap
from avlen_core.agent.mapping.path_planner import PathPlanner
from avlen_core.agent.perception.sight import View, sample_picture
from avlen_core.categories import LABELS
from avlen_core.sim.house import empty_room
from avlen_core.types import Camera, Pose

CAMERA = Camera()


def picture_of_the_wall(pose, rng=None, camera=CAMERA):
    """The room's wall is at x = 7."""
    frame = empty_room(7).sight.render(pose, camera)
    noise = rng.normal(0, 0.003 * frame.depth**2) if rng else 0
    return sample_picture(frame._replace(depth=(frame.depth + noise).astype("f4")), CAMERA)


def mapped(picture, pose):
    metric_map = MetricMap()
    view = View(picture, np.zeros((32, 32, len(LABELS)), "f4"))
    metric_map.add_view(view, pose, CAMERA, off_grid=True)
    return metric_map.obstacle_points[metric_map.solid]


def test_denoising_halves_the_error_of_a_wall_and_leaves_clean_depth_alone(rng):
    clean, noisy = (picture_of_the_wall(Pose(3.5, 3.5), x) for x in (None, rng))
    errors = (np.abs(x.depth - clean.depth) for x in (noisy, denoised(noisy, CAMERA)))
    before, after = (x[np.abs(clean.points[2] - 1.2) < 1].mean() for x in errors)
    assert after < before / 2
    assert np.abs(denoised(clean, CAMERA).depth - clean.depth).mean() < 0.003


def test_a_wall_is_mapped_finer_than_its_cells():
    points = mapped(picture_of_the_wall(Pose(5, 3.5)), Pose(0.06, 0))
    assert len(points) > 20 and np.ptp(points[:, 0]) < 0.02
    surface = 0.06 + np.median(picture_of_the_wall(Pose(5, 3.5)).points[0, 32])
    assert points[:, 0].mean() == pytest.approx(surface, abs=0.01)


@pytest.mark.parametrize("degrees", [-1.5, 1.5])
def test_an_error_of_pitch_does_not_make_the_floor_an_obstacle(degrees):
    tilted = Camera(pitch=math.radians(degrees))
    points = mapped(picture_of_the_wall(pose := Pose(0.5, 3.5), camera=tilted), pose)
    assert len(points) and (np.abs(points - 3.5).max(axis=1) > 3).all()


def planner_before_a_wall(*doorways):
    """The wall is at x = 1.5. Each doorway is its y and its width."""
    metric_map = MetricMap()
    cells, seen = metric_map.obstacles, metric_map.seen
    for y in np.arange(-12, 12, cells.size):
        if all(abs(y - middle) >= width / 2 for middle, width in doorways):
            cells.values[row_at(cells, 1.5, y, True), STRENGTH] = 8
    for x, y in np.mgrid[-2:5:0.5, -5:5:0.5].reshape(2, -1).T:
        seen.values[row_at(seen, x, y, True), 0] = 1
    return PathPlanner(metric_map)


def crossing(planner):
    """The y at which the path to (3, 0) passes the wall."""
    plan = planner.plan(Pose())
    path = plan.costmap.points[plan.paths.to(plan.costmap.cells(np.array([3.0, 0])))]
    return path[np.abs(path[:, 0] - 1.5).argmin(), 1]


def test_a_path_takes_a_narrow_gap_only_when_no_doorway_is_near():
    assert crossing(planner_before_a_wall((0, 0.25), (2, 0.9))) == pytest.approx(2, abs=0.3)
    assert crossing(planner_before_a_wall((1, 0.25))) == pytest.approx(1, abs=0.1)


def test_a_doorway_at_which_the_robot_stalled_is_avoided_unless_it_has_driven_through():
    planner = planner_before_a_wall((0, 0.5), (2, 0.9))
    assert crossing(planner) == pytest.approx(0, abs=0.1)
    plan = planner.plan(Pose())
    planner.note_stall(plan, plan.costmap.cells(np.array([3.0, 0])))
    assert crossing(planner) == pytest.approx(2, abs=0.3)
    for x in np.arange(0, 3, 0.06):
        planner.note_pose(Pose(x, 0))
    assert crossing(planner) == pytest.approx(0, abs=0.1)


def test_it_stands_before_a_thing_and_not_behind_the_wall_that_it_is_on():
    plan = planner_before_a_wall((2, 0.9)).plan(Pose())
    x, y = plan.costmap.points[plan.cell_before(np.array([[1.9, 0.0]]))]
    assert x > 1.7 and math.dist((x, y), (1.9, 0)) < 0.9


def heading_error(metres, drift_a_metre, askew=lambda _: 0):
    """In degrees, after a straight drive. `askew` gives the walls' own direction at each metre."""
    drift, error = HeadingDrift(), 0.0
    for x in np.arange(0, metres, 0.5):
        error += math.radians(drift_a_metre) / 2
        drift.note_view(Pose(x, 0, error), (1.5 + error + math.radians(askew(x))) % (math.pi / 2))
        error += drift.take_correction()
    return math.degrees(error)


@pytest.mark.parametrize("drift", [0.08, -0.08])
def test_square_walls_take_back_the_drift_of_the_heading(drift):
    assert abs(heading_error(100, drift)) < 1


def test_a_wing_that_is_askew_does_not_turn_the_map():
    assert heading_error(100, 0, lambda x: 20 * (x > 10)) == pytest.approx(0, abs=1e-6)
    assert abs(heading_error(15, 0, lambda x: 2.5 * (x > 10))) < 1.5
