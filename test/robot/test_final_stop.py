"""Which stops the smooth pace asks about once more, and which it leaves as they are."""

import math

import pytest

from avlen_core.agent import Agent, Question
from avlen_core.evaluation.continuous import ContinuousEnvironment
from avlen_core.evaluation.paces import SmoothDrive
from avlen_core.types import Action, Pose


@pytest.fixture
def drive(place, checkpoint):
    """Gives a robot in a bare room, its agent, and a function that drives to a decision."""

    def make(budget=3):
        robot, agent = place(ContinuousEnvironment, Pose(1, 2.5)), Agent(checkpoint)
        agent.reset(robot.rig, budget=budget)
        return robot, agent, SmoothDrive(robot, agent, lambda audio: audio).next_decision

    return make


def test_the_speakers_stop_is_confirmed_where_the_route_ends(drive):
    robot, agent, decide = drive()
    agent.search.memory.answers.of_speaker = True
    agent.demonstrate([Action.FORWARD, Action.STOP])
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
