import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from avlen_core.agent.default.memory import MapMemory
from avlen_core.agent.mapping.ego_grid import RADIUS
from avlen_core.agent.mapping.map_kernels import row_at
from avlen_core.agent.mapping.sparse_grid import SparseGrid
from avlen_core.agent.mapping.visit_history import revisit_penalty
from avlen_core.agent.perception.sight import View, sample_picture
from avlen_core.categories import LABELS
from avlen_core.sim.house import empty_room
from avlen_core.types import Action, Camera, Pose

metres = st.floats(-1e3, 1e3)
poses = st.builds(Pose, metres, metres, st.floats(-10, 10))


def look_around(camera, x, y):
    room, memory = empty_room(7), MapMemory(camera)
    for yaw in np.linspace(math.tau, 0, 9):
        picture = sample_picture(room.sight.render(Pose(x, y, yaw), camera), camera)
        memory.see(View(picture, np.zeros((32, 32, len(LABELS)), "f4")), Pose(x, y, yaw))
    return memory, View(picture, np.zeros((32, 32, len(LABELS)), "f4"))


@pytest.mark.parametrize(
    "camera", [Camera(), Camera.from_fov(640, 360, 69, mount_height=0.25, pitch=-0.1)]
)
def test_walls_land_in_the_same_place_whatever_the_camera(camera):
    closed = look_around(camera, 4.5, 1.5)[0].ego_grid.closed > 0.5
    # The walls are 2.5 m ahead, 4.5 m behind, 5.5 m to the left and 1.5 m to the right.
    assert list(np.flatnonzero(closed[0, :, RADIUS]) - RADIUS) == [-5, 2]
    assert list(np.flatnonzero(closed[1, RADIUS]) - RADIUS) == [-2, 5]


def test_a_step_that_went_nowhere_closes_the_way():
    memory, view = look_around(Camera(), 3.5, 3.5)
    assert memory.ego_grid.distances[RADIUS + 1, RADIUS] == 1
    memory.note_action(Action.FORWARD)
    memory.see(view, memory.pose)
    assert memory.ego_grid.distances[RADIUS + 1, RADIUS] == 3


def test_a_full_map_forgets_its_oldest_cell_and_far_cells_do_not_alias():
    cells = SparseGrid.empty(1.0, 3, 1)
    rows = [row_at(cells, float(x), -5.0, True) for x in range(4)]
    assert rows == [0, 1, 2, 0] and row_at(cells, 0.0, -5.0, False) == -1
    assert row_at(cells, 1.2, -5.2, False) == 1 and row_at(cells, 513.0, -5.0, False) == -1


@given(poses, metres, metres)
def test_frames_convert_both_ways(pose, x, y):
    assert pose.to_world(*pose.to_local(x, y)) == pytest.approx((x, y), abs=1e-6)


def test_repeats_count_moves_from_this_place_and_heading_only():
    memory, view = look_around(Camera(), 3.5, 3.5)
    here, turned, ahead = Pose(3.5, 3.5, 0), Pose(3.5, 3.5, math.pi / 2), Pose(4.5, 3.5, 0)
    drifted = Pose(3.6, 3.4, math.tau - 0.1)
    dithering = [(Action.LEFT, turned), (Action.RIGHT, here), (Action.LEFT, turned)]
    for action, pose in [*dithering, (Action.RIGHT, drifted)]:
        memory.note_action(action)
        memory.see(view, pose)
    assert list(memory.repeats()) == [2 * (action == Action.LEFT) for action in Action]
    cost = revisit_penalty(memory.repeats())
    assert cost[Action.LEFT] >= cost[Action.STOP] >= cost[Action.FORWARD] == 0 < cost.max()
    memory.note_action(Action.FORWARD)
    memory.see(view, ahead)
    assert not memory.repeats().any()
