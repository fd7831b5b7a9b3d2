"""The shipped weights on validation houses. The bounds are loose: `avlen report` measures."""

import numpy as np
import pytest

from avlen_core.evaluation import benchmark
from avlen_core.evaluation.benchmark import evaluate
from avlen_core.evaluation.trial import Settings


def run(episodes, workers=1, **settings):
    return evaluate(Settings(validation=True, **settings), range(episodes), workers)


def success(records):
    return np.mean([record.outcome.success for record in records])


@pytest.fixture(scope="module")
def alone():
    return run(40, feedback="none")


@pytest.fixture(scope="module")
def asking():
    return run(40)


def test_the_agent_finds_sounds_alone(alone):
    assert success(alone) >= 0.35 and not any(record.dialogue for record in alone)


def test_language_helps_within_the_budget(alone, asking):
    assert success(asking) > success(alone)
    assert 1 <= max(len(record.dialogue) for record in asking) <= 3


@pytest.mark.parametrize("control", ["mute", "swap-ears", "random-actions"])
def test_it_fails_without_its_ears(control, limit_steps):
    limit_steps(150)
    assert success(run(6, feedback="none", control=control)) <= 1 / 6


def test_an_episode_depends_on_neither_its_neighbours_nor_the_workers(asking, monkeypatch):
    monkeypatch.setattr(benchmark, "_EPISODES_WORTH_A_PROCESS", 1)
    assert evaluate(Settings(validation=True), range(5, 9), workers=2) == asking[5:9]


def test_the_other_text_control_replays_another_episodes_answers(asking):
    index = next(k for k in range(len(asking)) if asking[k].dialogue and asking[k + 1].dialogue)
    [record] = evaluate(Settings(validation=True, control="other-text"), range(index, index + 1))
    assert record.dialogue[0].answer == asking[index + 1].dialogue[0].answer
