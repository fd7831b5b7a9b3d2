"""Which stops the smooth pace asks about once more, and which it leaves as they are."""

import math

import numpy as np
import pytest

from avlen_core.agent import Agent, Question
from avlen_core.agent.default.answered_places import AnsweredPlaces
from avlen_core.categories import OBJECTS
from avlen_core.evaluation.continuous import ContinuousEnvironment
from avlen_core.evaluation.paces import SmoothDrive
from avlen_core.types import Action, Pose


@pytest.fixture
def drive(place, checkpoint):
    """Gives a robot in a bare room, its agent, and a function that drives to a decision."""

    def make(budget=3, start=(1, 2.5), category=None):
        robot, agent = place(ContinuousEnvironment, Pose(*start), pace="smooth"), Agent(checkpoint)
        agent.reset(robot.rig, category, budget)
        return robot, agent, SmoothDrive(robot, agent, lambda audio: audio).next_decision

    return make


@pytest.mark.parametrize("stops", [1, 2])
def test_the_speakers_stop_is_confirmed_where_the_route_ends(drive, stops):
    """πl repeats its stop for as long as the answer lasts."""
    robot, agent, decide = drive()
    agent.search.memory.answers.of_speaker = True
    agent.demonstrate([Action.FORWARD] + [Action.STOP] * stops)
    assert [decide().action for _ in range(2)] == [Action.FORWARD] * 2
    assert isinstance(decide(), Question) and robot.pose.x > 1.8
    asked_at = robot.pose
    agent.demonstrate([Action.STOP])
    assert decide().action == Action.STOP and math.dist(robot.pose[:2], asked_at[:2]) < 0.05


@pytest.mark.parametrize(("of_speaker", "budget"), [(False, 3), (True, 0)])
def test_a_stop_is_final_from_a_person_or_with_no_query_left(drive, of_speaker, budget):
    _, agent, decide = drive(budget)
    agent.search.memory.answers.of_speaker = of_speaker
    agent.demonstrate([Action.FORWARD, Action.STOP])
    assert [decide().action for _ in range(2)] == [Action.FORWARD, Action.STOP]


def test_with_no_answer_it_stops_and_does_not_ask_again(drive):
    _, agent, decide = drive()
    agent.search.memory.answers.of_speaker = True
    agent.demonstrate([Action.FORWARD, Action.STOP])
    *_, question, last = (decide() for _ in range(4))
    assert isinstance(question, Question) and last.action == Action.STOP


def test_a_thing_beside_the_route_does_not_cut_its_last_step_short(drive):
    robot, agent, decide = drive(budget=0, category="clock")
    boxes = np.array([[x - 0.1, 0.6, x + 0.1, 0.8] for x in (0.1, 0.35)])
    agent.search.memory.map.set_objects(boxes, np.eye(len(OBJECTS))[[OBJECTS.index("clock")] * 2])
    agent.demonstrate([Action.FORWARD, Action.STOP])
    assert [decide().action for _ in range(2)] == [Action.FORWARD, Action.STOP]
    assert agent.search.memory.approach
    assert max(moment.pose.x for moment in robot.drive.track) > 1.85


@pytest.mark.parametrize(("start", "blocked"), [((1, 2.5), False), ((3.6, 0.7), True)])
def test_a_stop_after_a_blocked_route_is_against_the_answer(drive, start, blocked):
    _, agent, decide = drive(0, start)
    agent.demonstrate([Action.FORWARD, Action.STOP])
    assert [decide().action for _ in range(2)] == [Action.FORWARD, Action.STOP]
    assert agent.search.memory.stopped_against_answer == blocked


def test_only_an_answer_with_no_step_forward_confirms_a_place():
    places, here = AnsweredPlaces(), Pose(1, 1)
    places.note_question(here)
    places.note_step_forward(here)
    assert not places.note_stop(here) and places.was_sent_on_from(here)
    places.note_halt()
    assert places.note_stop(here) and not places.was_sent_on_from(here)
