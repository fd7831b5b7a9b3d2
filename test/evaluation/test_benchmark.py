"""The shipped weights on validation houses, held to the README's rates."""

import pytest
from bounds import is_as_good_as

from avlen_core.errors import UserError
from avlen_core.evaluation import workers
from avlen_core.evaluation.batches import as_they_end
from avlen_core.evaluation.benchmark import evaluate
from avlen_core.evaluation.trial import Settings, Trials


def run(episodes, workers=1, **settings):
    return evaluate(Settings(validation=True, **settings), range(episodes), workers)


def successes(records):
    return [record.outcome.success for record in records]


@pytest.fixture(scope="module")
def alone():
    return run(40, feedback="none")


@pytest.fixture(scope="module")
def asking():
    return run(40)


def test_the_agent_finds_sounds_alone(alone):
    assert is_as_good_as(0.73, successes(alone))
    assert not any(record.dialogue for record in alone)


def test_language_helps_within_the_budget(alone, asking):
    assert is_as_good_as(0.92, successes(asking))
    assert sum(successes(asking)) > sum(successes(alone))
    assert 1 <= max(len(record.dialogue) for record in asking) <= 3


@pytest.mark.parametrize("control", ["mute", "swap-ears", "random-actions"])
def test_it_fails_without_its_ears(control, limit_steps):
    limit_steps(150)
    assert sum(successes(run(6, feedback="none", control=control))) <= 1


def test_an_episode_depends_on_neither_its_neighbours_nor_the_workers(asking, monkeypatch):
    monkeypatch.setitem(workers._EPISODES_WORTH_A_PROCESS, "fork", 1)
    assert evaluate(Settings(validation=True), range(5, 9), workers=2) == asking[5:9]


@pytest.mark.parametrize("options", [{}, {"feedback": "dialogue", "split": "distractor"}])
def test_a_batch_gives_the_records_of_its_episodes_played_alone(options, limit_steps):
    limit_steps(60)
    trials = Trials(Settings(validation=True, **options))
    alone = [trials.play(index)[0] for index in range(5)]
    batched = list(as_they_end(trials, iter(range(5)), size=lambda: 3))
    assert batched != alone, "they were to end in another order"
    assert sorted(batched, key=lambda record: record.index) == alone
    assert any(record.dialogue for record in alone)


def test_a_trigger_of_ones_own_sees_one_episode_at_a_time(limit_steps):
    limit_steps(4)
    steps = []
    records = run(3, trigger=lambda moment: bool(steps.append(moment.step)))
    assert steps == [step for record in records for step in range(record.outcome.actions)]


def test_records_come_in_the_order_asked_for(asking):
    assert evaluate(Settings(validation=True), [3, 0, 3]) == [asking[k] for k in (3, 0, 3)]


def test_an_error_in_one_worker_ends_the_run(monkeypatch):
    def episode(trials, index):
        if index == 20:
            raise UserError("no such house")
        return original(trials, index)

    original = Trials.episode
    monkeypatch.setattr(Trials, "episode", episode)
    with pytest.raises(UserError, match="no such house"):
        run(100_000, workers=2)


def test_the_other_text_control_replays_another_episodes_answers(asking):
    index = next(k for k in range(len(asking)) if asking[k].dialogue and asking[k + 1].dialogue)
    [record] = evaluate(Settings(validation=True, control="other-text"), range(index, index + 1))
    assert record.dialogue[0].answer == asking[index + 1].dialogue[0].answer
