import copy
import math

import numpy as np
import pytest

from avlen_core.agent import Agent, Move, Option, Question
from avlen_core.agent.default.asker import Asker
from avlen_core.errors import UserError
from avlen_core.sim.conditions import Conditions
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import benchmark_episode
from avlen_core.sim.seeds import Stream
from avlen_core.types import Action, Pose


def environment(index=0):
    return Environment(benchmark_episode("heard", 0, index, stream=Stream.VALIDATION))


def play(agent, world, steps, change=lambda observation: observation):
    """The moves, and the steps at which a question went unanswered."""
    moves, asked = [], []
    while not world.done and world.steps < steps:
        choice = agent.act(change(world.observation))
        if isinstance(choice, Question):
            asked.append(world.steps)
        else:
            moves.append(choice)
            world.step(choice.action)
    return moves, asked


@pytest.fixture
def agent(checkpoint):
    agent = Agent(checkpoint, "before-stop")
    agent.reset(budget=0)
    return agent


def test_an_unanswered_question_costs_no_step_and_changes_no_move(checkpoint, agent):
    alone, never = play(agent, environment(), 60)
    asking = Agent(checkpoint, "random")
    ignored, asked = play(asking, environment(), 60)
    assert [move.action for move in ignored] == [move.action for move in alone]
    assert not never and 0 < len(asked) == len(set(asked)) == 3 - asking.queries_left


def test_a_small_chance_of_asking_comes_true_and_repeats_with_the_seed(checkpoint):
    hesitant = copy.copy(checkpoint)
    hesitant.model = copy.copy(checkpoint.model)
    hesitant.model.asker = Asker(64)
    hesitant.model.asker.by_action.data[:] = -1.5
    runs = [play(Agent(hesitant, "learned"), environment(), 15)[1] for _ in range(2)]
    assert runs[0] == runs[1] and runs[0]


@pytest.mark.parametrize("budget", [1, 3])
def test_the_budget_is_a_hard_limit(checkpoint, budget):
    agent, world, asked = Agent(checkpoint, "uniform"), environment(), []
    agent.reset(budget=budget)
    for step in range(80):
        if isinstance(agent.act(world.observation), Question):
            asked.append(step)
            agent.act(world.observation)
    assert asked == [15, 30, 45][:budget]


@pytest.mark.parametrize(("horizon", "followed"), [(3, 3), (10, 5)])
def test_an_answer_leads_until_its_horizon_or_its_end(agent, horizon, followed):
    agent.instruct("turn left, go forward two steps, then turn around", horizon)
    moves, _ = play(agent, environment(), followed + 1)
    wanted = [Action.LEFT, Action.FORWARD, Action.FORWARD, Action.LEFT, Action.LEFT]
    assert [move.action for move in moves[:-1]] == wanted[:followed]
    assert [move.option for move in moves] == [Option.LANGUAGE] * followed + [Option.AUDIO_GOAL]


@pytest.mark.parametrize("text", ["", "   ", "I have no idea"])
def test_an_answer_without_directions_hands_control_back_and_is_no_stop(agent, text):
    agent.instruct(text)
    move = agent.act(environment().observation)
    assert isinstance(move, Move) and move.option == Option.AUDIO_GOAL
    assert move.action != Action.STOP


def test_the_odometry_frame_may_begin_anywhere(agent):
    origin = Pose(-312.4, 77.7, 2.2)

    def shifted(observation):
        x, y, yaw = observation.odometry
        pose = Pose(*origin.to_world(x, y), math.remainder(yaw + origin.yaw, math.tau))
        return observation._replace(odometry=pose)

    plain, _ = play(agent, environment(), 25)
    agent.reset(budget=0)
    moved, _ = play(agent, environment(), 25, shifted)
    assert [move.action for move in moved] == [move.action for move in plain]
    assert moved[-1].belief.position == pytest.approx(
        origin.to_world(*plain[-1].belief.position), abs=1e-3
    )


def test_depth_without_a_single_valid_pixel_still_gives_a_move(agent):
    observation = environment().observation
    depth = np.resize(np.array([np.nan, np.inf, -np.inf, 0], "f4"), (64, 64))
    move = agent.act(observation._replace(frame=observation.frame._replace(depth=depth)))
    assert np.isfinite(move.belief.chances).all()


def test_a_named_target_is_believed(agent):
    agent.reset(Conditions().rig, "Water drops", budget=0)
    belief = agent.act(environment().observation).belief
    assert (belief.category, belief.category_chance) == ("sink", 1)


def test_bad_input_is_named(agent):
    observation = environment().observation
    with pytest.raises(UserError, match=r"audio has shape \(16000, 2\)"):
        agent.act(observation._replace(audio=observation.audio.T))
    with pytest.raises(UserError, match="odometry is not finite"):
        agent.act(observation._replace(odometry=Pose(math.nan)))
    with pytest.raises(UserError, match="300 characters"):
        agent.instruct("left " * 61)
    with pytest.raises(UserError, match="did you mean 'toilet'"):
        agent.reset(category="toilett")


def test_the_localiser_hears_alone_what_it_hears_in_a_batch(checkpoint):
    audio, ears = [environment(index).observation.audio for index in (0, 1)], Conditions().rig.ears
    [alone] = checkpoint.model.perception().hear(audio[:1], [ears], [None])
    together, _ = checkpoint.model.perception().hear(audio, [ears] * 2, [None] * 2)
    for one, other in zip(alone, together, strict=True):
        assert one == pytest.approx(other, abs=1e-4)
