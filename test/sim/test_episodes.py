import math
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from avlen_core.sim.environment import BatchedEnvironment, Environment
from avlen_core.sim.episodes import MAX_STEPS, benchmark_episode, sample_episode
from avlen_core.sim.graph import State
from avlen_core.sim.seeds import Stream
from avlen_core.sim.sounds import SynthesisedSounds
from avlen_core.types import Action


def validation_episode(index=0, split="heard"):
    return benchmark_episode(split, 0, index, stream=Stream.VALIDATION)


class OneClip:
    categories = SynthesisedSounds.categories

    def draw(self, category, rng):
        return np.ones(1, "f4")


def test_episodes_follow_the_benchmarks_rules(houses, rng):
    episodes = [sample_episode(house, OneClip(), rng) for house in houses for _ in range(30)]
    distances = [episode.paths.metres[episode.start.node] for episode in episodes]
    seconds = [episode.sources[0].seconds for episode in episodes]
    assert min(distances) >= 4 and 15 <= np.mean(distances) <= 19
    assert min(seconds) == 5 and np.median(seconds) == pytest.approx(15, abs=1)
    assert np.percentile(seconds, 84) == pytest.approx(15 + 9, abs=1.5)


def test_seeds_indices_and_streams_each_give_other_houses():
    draws = [(0, 0, Stream.VALIDATION), (0, 1, Stream.VALIDATION), (1, 0, Stream.VALIDATION)]
    draws += [(0, 0, Stream.TRAIN), (0, 0, Stream.TEST)]
    plans = [benchmark_episode("heard", s, i, stream=stream).scene.plan for s, i, stream in draws]
    assert len(set(plans)) == len(draws) and validation_episode().scene.plan == plans[0]


def test_a_distractor_is_another_kind_of_thing_and_outlasts_the_target():
    episode = validation_episode(split="distractor")
    target, distractor = episode.sources
    [other] = [x for x in episode.scene.landmarks if x.position == distractor.position]
    assert other.category != episode.category == episode.told_category
    assert target.seconds < distractor.seconds == MAX_STEPS
    assert validation_episode().told_category is None


def test_the_shortest_path_earns_the_papers_reward():
    episode = validation_episode()
    environment, actions = Environment(episode), episode.paths.follow(episode.start, MAX_STEPS)[1]
    total = sum(environment.step(action) for action in actions)
    outcome = environment.outcome
    assert outcome.success and outcome.travelled == outcome.geodesic
    assert outcome.actions == outcome.fewest_actions == len(actions)
    assert total == pytest.approx(outcome.geodesic + 10 - 0.01 * len(actions))


def test_stopping_at_another_object_of_the_kind_fails():
    for episode in map(validation_episode, range(10)):
        twins = [x for x in episode.scene.landmarks if x.category == episode.category]
        if nodes := [n for x in twins for n in x.view_points if episode.paths.metres[n] > 0]:
            break
    environment = Environment(replace(episode, start=State(nodes[0], 0)))
    assert environment.step(Action.STOP) == pytest.approx(-0.01)
    assert environment.done and not environment.outcome.success


def test_running_out_of_steps_at_the_goal_fails():
    episode = validation_episode()
    environment = Environment(replace(episode, start=State(episode.goal.view_points[0], 0)), 1)
    environment.step(Action.LEFT)
    assert environment.done and not environment.outcome.success


def test_odometry_starts_at_zero_and_turns_to_the_left():
    episode = validation_episode()
    open_all_round = np.flatnonzero((episode.scene.graph.neighbours >= 0).all(axis=1))
    environment = Environment(replace(episode, start=State(open_all_round[0], 3)))
    assert environment.observation.odometry == (0, 0, 0)
    environment.step(Action.LEFT)
    environment.step(Action.FORWARD)
    assert environment.observation.odometry == pytest.approx((0, 1, math.pi / 2))


def test_a_batch_refills_the_slots_that_end():
    episodes = [validation_episode(index) for index in range(3)]
    batch = BatchedEnvironment(iter(episodes), 2)
    rewards, ended = batch.step([Action.LEFT, Action.STOP])
    assert rewards == pytest.approx([-0.01, -0.01]) and list(ended) == [1]
    assert [env.episode.seed for env in batch.environments] == [episodes[0].seed, episodes[2].seed]


def test_the_gymnasium_environment_passes_its_checker():
    environment = gymnasium.make("avlen_core.sim.gym:FindSound-v0", render_mode="rgb_array")
    check_env(environment.unwrapped)
    environment.reset(seed=0)
    _, reward, terminated, truncated, info = environment.step(Action.STOP)
    assert (reward, terminated, truncated, info["success"]) == (-0.01, True, False, False)
