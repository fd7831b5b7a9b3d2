import numpy as np

from avlen_core.agent.default.memory import MapMemory
from avlen_core.agent.default.navigator import early_stop_penalty
from avlen_core.agent.default.reliability import reliability_scalars, unnamed_planes
from avlen_core.agent.mapping.ego_grid import RADIUS, SIDE, EgoGrid
from avlen_core.agent.mapping.map_kernels import IS_WALL, STRENGTH, row_at
from avlen_core.agent.mapping.metric_map import MetricMap
from avlen_core.agent.mapping.sound_evidence import SoundEvidence
from avlen_core.agent.perception.hearing import SoundEstimate
from avlen_core.agent.perception.sound_localiser import BEARINGS, PATH_LENGTHS, RANGES
from avlen_core.sim.graph import State
from avlen_core.train.default.sense_errors import InconsistentSight, NamelessSight, TrueSight
from avlen_core.types import Action, Camera, Pose


def heard(audible, path_bin=0):
    where = np.ones(BEARINGS), np.ones((BEARINGS, len(RANGES)))
    return SoundEstimate(
        np.array(audible), np.ones(18), *where, np.eye(len(PATH_LENGTHS))[path_bin]
    )


def test_furniture_is_in_reach_only_from_its_side_of_a_wall():
    metric_map = MetricMap()
    for x, cells, is_wall in ((2.5, 16, 1), (2.75, 4, 0)):
        for y in np.arange(-cells, cells + 1) / 8:
            row = row_at(metric_map.obstacles, x, y, True)
            metric_map.obstacles.values[row, [STRENGTH, IS_WALL]] = 8, is_wall
    planes = unnamed_planes(EgoGrid(metric_map, Pose()), SoundEvidence(None))
    assert planes.furniture_close[RADIUS + 3, RADIUS] > 1
    assert planes.furniture_in_reach[RADIUS + 3 :].any()
    assert not planes.furniture_in_reach[: RADIUS + 3].any()


def test_listening_marks_the_places_that_sounded_near_and_far():
    sound = SoundEvidence(None)
    for x, estimate in enumerate([heard(1, 5), heard(0), heard(0), heard(1), heard(0)]):
        sound.add(estimate, Pose(x))
    plane = sound.heard_in_reach(EgoGrid(MetricMap(), Pose()))
    assert np.sign(plane[RADIUS : RADIUS + 5, RADIUS]).tolist() == [-1, 0, 0, 1, 0]
    assert sound.share_paused == 2 / 5


def test_the_scalars_tell_steady_labels_from_changing_ones_and_from_none(houses, rng):
    house, found = houses[0], []
    for sight in (TrueSight(), InconsistentSight(1, rng), NamelessSight()):
        memory = MapMemory(Camera())
        for node in range(0, len(house.graph.points), 2):
            pose = house.graph.pose(State(node, node // 2 % 4))
            memory.see(sight.look(house.sight.render_labelled(pose, Camera()), Camera()), pose)
        found.append(reliability_scalars(memory.ego_grid, memory.sound, memory.sound.category))
    disagreement, _, namelessness, *_ = np.transpose(found)
    assert disagreement[0] < 0.2 and disagreement[1] > 0.5
    assert namelessness[0] < 0.2 and namelessness[2] == 2


def test_stop_waits_for_a_likely_place_only_while_the_sound_goes_on():
    def held_back(chance):
        cost = early_stop_penalty(np.full(SIDE * SIDE, np.log(chance)), sound)
        assert not np.delete(cost, Action.STOP).any()
        return cost[Action.STOP] > 0

    sound = SoundEvidence(None)
    assert not held_back(0.2)
    sound.add(heard(1), Pose())
    assert held_back(0.2) and not held_back(0.6)
    sound.add(heard(0), Pose())
    assert not held_back(0.2)
    for _ in range(200):
        sound.add(heard(1), Pose())
    assert not held_back(0.2) and held_back(0.05)
