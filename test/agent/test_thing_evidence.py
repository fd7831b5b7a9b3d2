import numpy as np
import pytest

from avlen_core.agent.mapping.thing_evidence import ThingEvidence, Viewpoint
from avlen_core.agent.perception.detector.key_frames import KeyFrames
from avlen_core.agent.perception.detector.surfaces import is_floor, is_wall
from avlen_core.agent.perception.sight import sample_picture
from avlen_core.categories import FLOOR, WALL
from avlen_core.sim.graph import State
from avlen_core.sim.house import empty_room
from avlen_core.types import Camera, Pose

CAMERA = Camera()


def viewpoint(scene, pose):
    return Viewpoint(sample_picture(scene.sight.render(pose, CAMERA), CAMERA), CAMERA, pose)


@pytest.fixture
def facing_a_wall():
    return viewpoint(empty_room(8), Pose(5, 4))


def patch(weight):
    evidence = np.zeros((64, 64, 1), "f4")
    evidence[28:36, 28:36] = weight
    return evidence


def test_views_add_up_where_the_depth_puts_the_thing(facing_a_wall):
    things, scores = ThingEvidence(1), []
    for _ in range(3):
        things.add(facing_a_wall, patch(0.2))
        scores.append(things.scores.max())
    assert scores[0] < 0.3 < scores[1] < scores[2] < 1
    assert things.boxes.mean(axis=0) == pytest.approx([8, 4, 8, 4], abs=0.25)


def test_a_ghost_fades_only_when_its_place_is_looked_at(facing_a_wall):
    things = ThingEvidence(1)
    things.add(facing_a_wall, patch(0.4))
    before = things.scores.max()
    things.add(viewpoint(empty_room(8), Pose(5, 4, np.pi)), patch(0))
    assert things.scores.max() == before > 0.3
    things.add(facing_a_wall, patch(0))
    assert things.scores.max() < 0.3


def views(houses):
    for house in houses[:10]:
        for node in range(0, len(house.graph.points), 25):
            yield house, house.graph.pose(State(node, node % 4))


def test_the_depth_alone_tells_walls_from_floor(houses):
    walls, labels, floor = [], [], []
    for house, pose in views(houses):
        truth = house.sight.render_labelled(pose, CAMERA)
        picture = sample_picture(truth.frame, CAMERA)
        below_the_ceiling = (picture.points[2] < 2) & (picture.depth > 0) & (picture.depth < 6)
        walls += list(is_wall(picture)[below_the_ceiling])
        floor += list(is_floor(picture)[below_the_ceiling])
        labels += list(truth.labels[below_the_ceiling])
    walls, labels, floor = map(np.array, (walls, labels, floor))
    assert walls[labels == WALL].mean() > 0.85 and walls[labels == FLOOR].mean() < 0.1
    assert (labels[floor] == FLOOR).mean() > 0.85


def test_a_view_is_a_key_frame_once(houses):
    first, again = [], []
    for house, pose in views(houses):
        selector, view = KeyFrames(), viewpoint(house, pose)
        first.append(selector.takes(view, walls := is_wall(view.picture), in_doubt=False))
        again.append(first[-1] and selector.takes(view, walls, in_doubt=True))
    assert np.mean(first) > 0.5 and not any(again)
