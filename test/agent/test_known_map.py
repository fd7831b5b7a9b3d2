"""The agent on a known map: doorways, named rooms, remembered things and a wrong localisation."""

import json
import math

import numpy as np
import pytest

from avlen_core.agent import Agent, Verdict
from avlen_core.agent.mapping.building_evidence import BuildingEvidence
from avlen_core.agent.mapping.known_map import KnownMap
from avlen_core.agent.mapping.metric_map import MetricMap
from avlen_core.agent.mapping.remembered_things import RememberedThings
from avlen_core.agent.perception.hearing import SoundEstimate
from avlen_core.agent.perception.sound_localiser import BEARINGS, PATH_LENGTHS
from avlen_core.errors import UserError
from avlen_core.floor_plans.nav2_map import read_floor_plan
from avlen_core.floor_plans.plan import FREE, OCCUPIED, UNSEEN, FloorPlan
from avlen_core.floor_plans.rooms import Rooms
from avlen_core.floor_plans.rooms_file import Label
from avlen_core.sim.driving.survey import known_plan
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import benchmark_episode
from avlen_core.sim.house import empty_room
from avlen_core.sim.seeds import Stream
from avlen_core.types import Camera, Observation, Pose


def heard_from(degrees, metres):
    arrival = np.eye(BEARINGS)[round(degrees / 10) % BEARINGS]
    path = np.eye(len(PATH_LENGTHS))[np.abs(PATH_LENGTHS - metres).argmin()]
    return SoundEstimate(np.array(1.0), None, arrival, None, path)


def likeliest_site(building):
    building.update(MetricMap(), Pose())
    return building.known.sites[np.sum(building.fit, axis=0).argmax()]


def world_of(index):
    return Environment(benchmark_episode("heard", 0, index, stream=Stream.VALIDATION), 120)


def start(agent, world, category=None):
    agent.reset(world.rig, category, budget=0)
    agent.localise(world.pose)


def play(agent, world, muted=False):
    while not world.done:
        seen = world.observation
        world.step(agent.act(seen._replace(audio=seen.audio * (not muted))).action)
    return world.outcome


def test_a_sound_from_a_doorway_is_put_in_the_room_behind_it(save_map):
    # From (2, 1) the doorway at (4, 4) is 56° to the left, and the other room is dead ahead.
    building = BuildingEvidence(KnownMap(read_floor_plan(save_map())), Pose(2, 1), None)
    building.hear(heard_from(56, 8), Pose())
    x, y = likeliest_site(building)
    assert x > 4.2 and math.degrees(math.atan2(y - 1, x - 2)) < 35


def test_a_jump_in_localisation_leaves_nothing_of_the_wrong_place(save_map):
    known = KnownMap(read_floor_plan(save_map()))
    right, jumped = (BuildingEvidence(known, x, None) for x in (Pose(2, 1), Pose(6, 3, 2)))
    for building in (right, jumped):
        building.hear(heard_from(56, 8), Pose())
    assert math.dist(likeliest_site(right), likeliest_site(jumped)) > 1
    jumped.localise(known, Pose(2, 1))
    likeliest_site(jumped)
    np.testing.assert_array_equal(jumped.fit, right.fit)


def test_a_room_beyond_the_grid_draws_the_search_by_the_way_to_it(checkpoint):
    # A corridor of 70 m with a room at each end. The robot is in its middle.
    cells = np.full((70, 720), OCCUPIED, "i1")
    cells[28:42, 10:710], cells[5:65, 5:60], cells[5:65, 660:715] = FREE, FREE, FREE
    plan = FloorPlan(cells, 0.1, Pose())
    labels = Label(name="Werkstatt", point=(3, 3)), Label(name="kitchen", point=(69, 3))
    agent = Agent(checkpoint)
    agent.known_map = KnownMap(plan, Rooms.split(plan).labelled(labels))
    frame = empty_room(12).sight.render(Pose(6, 6), Camera())
    silence = Observation(
        frame._replace(depth=0 * frame.depth), np.zeros((2, 16_000), "f4"), Pose()
    )
    for words, side in ("it's in the Werkstatt", -1), ("in the kitchen", 1):
        agent.reset(budget=0)
        agent.localise(Pose(36, 3.5))
        agent.watch(silence)
        assert agent.tell(words).accepted
        belief = agent.watch(silence)
        assert belief.chances[side * belief.places[:, 0] > 14].sum() > 0.7, words


def test_a_map_that_is_still_being_made_does_not_confine_the_source(save_map):
    whole = read_floor_plan(save_map())
    cells = whole.cells.copy()
    cells[:, 70:] = UNSEEN
    part = KnownMap(whole._replace(cells=cells))
    assert KnownMap(whole).is_whole and not part.is_whole
    assert not ((part.walls[:, 0] > 2.3) & (abs(part.walls[:, 1] - 2.5) < 1.5)).any()
    assert KnownMap(whole).extends(part)
    assert not KnownMap(whole._replace(origin=Pose(0.5, 1))).extends(part)


def test_a_robot_that_is_off_its_map_searches_as_without_one(checkpoint):
    agent, outcomes = Agent(checkpoint), []
    for known in (None, KnownMap(known_plan(world_of(8).episode.scene))):
        agent.known_map = known
        start(agent, world := world_of(8))
        agent.localise(Pose(500, 500))
        outcomes.append(play(agent, world))
    assert outcomes[0] == outcomes[1]


def test_the_second_search_goes_straight_there_after_a_restart(checkpoint, tmp_path):
    world, file = world_of(17), tmp_path / "things.json"
    plan, outcomes = known_plan(world.episode.scene), []
    for memory, muted in ((tmp_path / "empty.json", True), (file, False), (file, True)):
        agent = Agent(checkpoint)
        agent.known_map = KnownMap(plan, things=RememberedThings(memory))
        start(agent, world := world_of(17), "washing machine")
        outcomes.append(play(agent, world, muted))
        agent.remember()
    unaided, _, second = outcomes
    assert second.success and second.travelled <= second.geodesic + 2 < unaided.travelled
    report = agent.report()
    source = world.pose.to_world(*world.observation.odometry.to_local(*report.source))
    assert math.dist(source, world.episode.goal.position[:2]) < 0.6
    assert report.verdict != Verdict.NOT_FOUND and report.name == "washing_machine"
    assert json.loads(file.read_bytes())["format"] == 1


def test_a_remembered_thing_that_is_gone_is_forgotten(checkpoint):
    world, agent = world_of(4), Agent(checkpoint)
    agent.known_map = known = KnownMap(known_plan(world.episode.scene))
    ghosts = [[*world.pose.to_world(metres, 0), 0.5] for metres in (0.4, 60)]
    known.things.replace({"toilet": np.array(ghosts)})
    start(agent, world, "toilet")
    agent.watch(world.observation)
    agent.remember()
    assert known.things.points["toilet"].tolist() == ghosts[1:]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 2, "things": {}}', "newer avlen_ros"),
        ('{"format": 1, "things": {"sink": [[1, 2]]}}', "sink"),
        ('{"format": 1, "things": {"sink": [[1, 2, NaN]]}}', "sink"),
        ('{"format": 1, "thi', "things.json"),
    ],
)
def test_a_bad_file_of_things_is_refused_and_kept(tmp_path, text, cause):
    (file := tmp_path / "things.json").write_text(text)
    with pytest.raises(UserError, match=cause):
        RememberedThings(file)
    assert file.read_text() == text
