import math

import numpy as np
import pytest

from avlen_core.agent import Agent, Move, Option, Question, Source
from avlen_core.agent.dialogue.evidence import AnswerEvidence
from avlen_core.agent.dialogue.questions import Topic, spoken
from avlen_core.agent.language.meaning import Kind, Meaning, Place
from avlen_core.agent.mapping.rooms import ROOMS, room_chances
from avlen_core.categories import CATEGORIES, OBJECTS
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import benchmark_episode
from avlen_core.sim.seeds import Stream
from avlen_core.types import Action

UNKNOWN_SOUND = np.eye(len(CATEGORIES))[-1]


def world_of(index):
    return Environment(benchmark_episode("heard", 0, index, stream=Stream.VALIDATION))


def silent(world):
    return world.observation._replace(audio=0 * world.observation.audio)


@pytest.fixture
def agent(checkpoint):
    agent = Agent(checkpoint)
    agent.reset(budget=0)
    return agent


def look_round(agent, world):
    for _ in range(4):
        agent.demonstrate([Action.LEFT])
        world.step(agent.act(silent(world)).action)
    return agent.watch(silent(world))


def room_of(world, odometry_point=None):
    point = world.pose[:2]
    if odometry_point is not None:
        point = world.pose.to_world(*world.observation.odometry.to_local(*odometry_point))
    rooms = world.episode.scene.plan.rooms
    inside = (x for x in rooms if all(x.bounds[k] <= point[k] <= x.bounds[k + 2] for k in (0, 1)))
    return next(inside, None)


def share_in_this_room(world, belief):
    here = [room_of(world, place) == room_of(world) for place in belief.places]
    return belief.chances[here].sum()


def starting_in(kind):
    return next(x for x in map(world_of, range(60)) if room_of(x).kind == kind)


@pytest.mark.parametrize(
    ("things", "room"),
    [("stove fridge", "kitchen"), ("sink toilet", "bathroom"), ("bed tv", "bedroom")],
)
def test_what_is_seen_makes_the_room(things, room):
    present = np.isin(OBJECTS, things.split()).astype(float)[:, None, None]
    assert room_chances(present, UNKNOWN_SOUND)[ROOMS.index(room), 0, 0] > 0.8


def test_a_room_draws_the_estimate_by_how_far_it_is_trusted(agent):
    shares = {}
    answers = "it's in the kitchen", "maybe the kitchen", "", "the bedroom", "not this room"
    for answer in answers:
        agent.reset(budget=0)
        look_round(agent, world := starting_in("kitchen"))
        assert not answer or agent.tell(answer).accepted
        shares[answer] = share_in_this_room(world, agent.watch(silent(world)))
    sure, hedged, unsaid, elsewhere, denied = shares.values()
    assert sure > max(hedged, 0.3) and hedged > max(unsaid, elsewhere, denied)


def test_a_thing_draws_the_estimate_to_it(agent):
    look_round(agent, world := starting_in("kitchen"))
    assert agent.tell("it's the fridge").accepted
    belief = agent.watch(silent(world))
    point = world.pose.to_world(*world.observation.odometry.to_local(*belief.position))
    fridges = [x.position[:2] for x in world.episode.scene.landmarks if x.category == "fridge"]
    assert belief.category == "fridge" and min(math.dist(point, x) for x in fridges) < 1.6


@pytest.mark.parametrize("words", ["the sink, not the sink", "not upstairs", "in the garage"])
def test_odd_places_leave_a_sound_estimate(agent, words):
    world = world_of(0)
    agent.act(world.observation)
    agent.tell(words)
    belief = agent.act(world.observation).belief
    assert np.isfinite([*belief.chances, belief.category_chance]).all()


def test_it_drives_to_a_point_that_is_clicked(agent):
    world = world_of(2)
    agent.watch(silent(world))
    point = world.pose.to_local(*world.episode.goal.position[:2])
    assert agent.tell(Meaning(Kind.PLACE, places=(Place(point=point),))).accepted
    while not world.done and world.steps < 80:
        world.step(agent.act(silent(world)).action)
    assert world.stopped and math.dist(world.observation.odometry[:2], point) < 2


def test_a_contradiction_counts_against_the_answer_and_against_the_others():
    answers = AnswerEvidence()
    first = answers.add(1.0)
    alone = answers.trust(first)
    assert answers.trust(answers.add(0.01)) < 0.2
    answers.add(0.01)
    assert answers.trust(first) < alone - 0.2


def test_it_says_so_when_an_answer_does_not_fit(agent):
    world = starting_in("kitchen")
    look_round(agent, world)
    here, far = (Meaning(Kind.PLACE, places=(Place(point=(x, 0)),)) for x in (0, -12))
    assert not agent.tell(far, preview=True).warning and not agent.tell(here).warning
    assert "does not fit" in agent.tell(far).warning


@pytest.mark.parametrize("words", ["she just left", "yes", "by the harpsichord", "thanks"])
def test_what_is_not_accepted_leaves_a_running_route_alone(agent, words):
    world = world_of(0)
    agent.demonstrate([Action.LEFT, Action.RIGHT, Action.LEFT])
    agent.act(silent(world))
    response = agent.tell(words)
    assert not response.accepted and response.message
    agent.instruct(words)
    assert agent.act(silent(world))[:2] == (Action.RIGHT, Option.LANGUAGE)
    assert agent.refusal


def test_it_warns_of_a_wall_of_its_horizon_and_of_a_route_that_it_drops(agent):
    look_round(agent, world := world_of(0))
    warning = agent.tell("go forward 30 metres", 24).warning
    assert "in the way" in warning and "first 24" in warning
    assert '"go forward 30 metres"' in agent.tell("turn right", preview=True).warning
    assert agent.act(silent(world)).action == Action.FORWARD


@pytest.mark.parametrize(("source", "stops"), [(Source.PROGRAM, True), (Source.SPEAKER, False)])
def test_a_stop_far_from_the_sound_is_doubted_only_from_the_speaker(agent, source, stops):
    agent.instruct("stop", source=source)
    move = agent.act(world_of(0).observation)
    assert (move.action == Action.STOP, not agent.refusal) == (stops, stops)


def test_a_move_that_was_called_off_is_no_obstacle(agent):
    world, counts = world_of(0), []
    for called_off in (True, False):
        agent.reset(budget=0)
        agent.demonstrate([Action.FORWARD])
        agent.act(silent(world))
        if called_off:
            agent.note_interruption()
        agent.act(silent(world))
        counts.append(len(agent.obstacles))
    assert counts[0] == counts[1] - 1


def test_told_no_it_does_not_stop_there_even_if_it_only_asks_the_way(checkpoint):
    agent, world = Agent(checkpoint, "before-stop"), world_of(8)
    agent.reset(budget=1, seed=world.episode.seed)
    while isinstance(choice := agent.act(world.observation), Move):
        world.step(choice.action)
    agent.instruct("no")
    asked_at = world.pose[:2]
    for _ in range(10):
        world.step(agent.act(world.observation).action)
        if world.done:
            break
    assert not world.stopped or math.dist(world.pose[:2], asked_at) > 1


def asked_about_a_thing(agent, index):
    world, agent.dialogue = world_of(index), True
    agent.reset(budget=1, seed=world.episode.seed)
    while not world.done and world.steps < 30:
        if isinstance(choice := agent.act(world.observation), Question):
            inquiry, here = agent.inquiry, world.observation.odometry[:2]
            beside = inquiry.topic == Topic.THING and math.dist(inquiry.point, here) < 1.2
            return (world, choice) if beside else None
        world.step(choice.action)
    return None


def test_it_shows_the_thing_that_it_asks_about_and_a_no_sends_it_on(agent):
    index = next(k for k in range(8, 60) if asked_about_a_thing(agent, k))
    for answer in ("no", "yes"):
        world, question = asked_about_a_thing(agent, index)
        name, picture = spoken(agent.inquiry.name), agent.inquiry.picture
        assert question.text.startswith("I heard the") and question.text.endswith(f"this {name}?")
        assert picture.shape == (320, 320, 3) and (picture == (255, 107, 157)).all(axis=2).any()
        shown, asked_at = agent.inquiry.point, world.pose[:2]
        assert agent.tell(answer).accepted
        move = agent.act(world.observation)
        assert isinstance(move, Move) and (move.action == Action.STOP) == (answer == "yes")
        world.step(move.action)
        while not world.done and world.steps < 80:
            world.step(agent.act(world.observation).action)
        assert answer == "yes" or not world.stopped or math.dist(world.pose[:2], asked_at) > 1
        at_it = math.dist(world.observation.odometry[:2], shown) < 1.5
        assert (world.stopped and at_it) == (answer == "yes")
