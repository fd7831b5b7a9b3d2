"""The shipped πl, on language that the speaker never uses."""

import numpy as np
import pytest
from bounds import is_as_good_as

from avlen_core.agent import Agent, Option
from avlen_core.evaluation import language
from avlen_core.evaluation.instruction_following import follow_in_empty_room, follow_instruction
from avlen_core.held_out import cases
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import benchmark_episode
from avlen_core.sim.graph import State
from avlen_core.sim.seeds import Stream
from avlen_core.types import Action, Camera


@pytest.fixture
def agent(checkpoint):
    return Agent(checkpoint)


@pytest.fixture
def searching(agent):
    """A house with no bed, in which the agent has made a few moves."""
    world = Environment(benchmark_episode("heard", 3, 0))
    agent.reset(budget=0)
    for _ in range(4):
        world.step(agent.act(world.observation).action)
    return world


@pytest.mark.parametrize(
    ("text", "moves"),
    [
        ("hang a right", "R"),
        ("it's behind you", "LL"),
        ("back the way you came", "LLFFF"),
        ("before turning left, go forward", "FL"),
        ("two steps ahead", "FF"),
        ("not left, right", "R"),
        ("PLEASE TRUN RIGHT", "R"),
        ("through the door on your left", "L"),
        ("no idea", ""),
        ("what's the weather", ""),
        ("gire a la izquierda", ""),
        ("go to the sofa", ""),
    ],
)
def test_it_follows_how_people_talk(agent, text, moves):
    assert "".join(action.name[0] for action in follow_in_empty_room(agent, text)) == moves


def test_the_held_out_instructions_are_followed(agent):
    right = [case.accepts(agent.foresee(case.text, 24).actions) for case in cases()]
    assert len(right) >= 300 and is_as_good_as(0.99, right)


def test_in_mirrored_rooms_it_goes_opposite_ways(agent):
    trials = language.mirror_trials(agent, 30, Stream.VALIDATION)
    assert np.mean([trial.right for trial in trials]) >= 0.8


def test_only_immediate_turns_count_as_opening_turns(agent):
    texts = ["turn left and walk past the stair", "turn left at the stair", "go up", "make a right"]
    trials = language.opening_turn_trials(agent, texts)
    assert [(trial.text, trial.right) for trial in trials] == [(texts[0], True), (texts[3], True)]


def between_two_doors(house):
    """A state with a doorway in view on each side, or None."""
    for state in (State(node, k) for node in range(len(house.graph.points)) for k in (0, 1)):
        pose = house.graph.pose(state)
        owners = house.sight.render_labelled(pose, Camera()).owners
        seen = np.flatnonzero(np.bincount(owners[owners >= 0], minlength=1) >= 30)
        doors = [house.landmarks[k] for k in seen if house.landmarks[k].category == "doorway"]
        places = [pose.to_local(*door.position[:2]) for door in doors]
        if sorted(np.sign(y) for x, y in places if 1.2 < abs(y) < x < 6) == [-1, 1]:
            return state
    return None


def test_of_two_doors_it_takes_the_one_on_the_side_named(agent, houses):
    right = []
    for house, state in ((x, start) for x in houses[:14] if (start := between_two_doors(x))):
        for side, sign in (("left", 1), ("right", -1)):
            _, end = follow_instruction(
                agent, house, state, f"go through the door on your {side}", 12
            )
            right.append(sign * house.graph.pose(end).relative_to(house.graph.pose(state)).y > 0.5)
    assert len(right) >= 16 and is_as_good_as(0.95, right)


@pytest.mark.parametrize(
    ("text", "reason"), [("no idea", "no direction"), ("go to the bed", "not seen any bed")]
)
def test_it_says_why_it_goes_on_by_itself(agent, searching, text, reason):
    agent.instruct(text)
    assert agent.act(searching.observation).option == Option.AUDIO_GOAL and reason in agent.refusal
    agent.act(searching.observation)
    assert not agent.refusal


def test_a_preview_tells_the_moves_and_changes_nothing(agent, searching):
    searching.step(agent.act(searching.observation).action)
    plan = agent.floor_plan
    outlook = agent.foresee("turn right, then turn around", 24)
    assert outlook.actions == [Action.RIGHT, Action.LEFT, Action.LEFT] and len(outlook.path) == 4
    assert agent.foresee("turn right, then turn around", 24) == outlook
    assert np.array_equal(agent.floor_plan.cells, plan.cells)
    assert agent.act(searching.observation).option == Option.AUDIO_GOAL


def test_the_floor_plan_holds_the_obstacles_in_the_odometry_frame(agent, searching):
    cells, resolution, origin = agent.floor_plan
    x, y = (np.floor(v / resolution).astype(int) for v in origin.to_local(*agent.obstacles.T))
    assert len(x) > 20 and (cells[y, x] == 100).all() and (cells == 100).sum() == len(x)
