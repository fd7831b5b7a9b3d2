"""Which steps the goal estimator learns from, and in which stages."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from avlen_core.agent import Checkpoint
from avlen_core.agent.options import DemonstrationOption
from avlen_core.train.data import TrainingData
from avlen_core.train.default import navigator as stages
from avlen_core.train.default.critic import goal_places
from avlen_core.train.default.goal_replay import GoalReplay
from avlen_core.train.default.rollouts import SimulatedSensesCollector
from avlen_core.train.engine.config import RolloutConfig, StageConfig
from avlen_core.train.engine.trainer import Job
from avlen_core.types import Action


class FewSearches(StageConfig, RolloutConfig): ...


def job(folder, steps=48):
    return Job("stage", folder, steps, lambda: None, settings=FewSearches(environments=4))


@pytest.fixture
def collector(checkpoint, rng, tmp_path):
    trainer = SimpleNamespace(job=job(tmp_path), rng=rng, fraction=0.0)
    return SimulatedSensesCollector(checkpoint.model, TrainingData(), [0], trainer, networks_from=1)


def test_few_steps_are_kept_and_fewer_late_in_a_search(collector, rng):
    step, kept = collector.observe()[0], []
    for step.environment.steps in (0, 140):
        replay = GoalReplay(rng)
        for _ in range(600):
            replay.offer(step)
        kept.append(len(replay) / 600)
    assert 0.2 < kept[0] < 0.35 and 0.05 < kept[1] < kept[0] / 2


def test_a_stored_step_has_the_loss_that_it_had_in_the_rollout(checkpoint, collector, rng):
    torch.manual_seed(0)
    for step in collector.observe():
        (replay := GoalReplay(rng)).offer(step)
        exact = -step.output.goal[goal_places(step)].mean()
        assert replay.loss(checkpoint.model.navigator, 50).item() == pytest.approx(exact, abs=0.15)


def test_the_navigator_skips_the_steps_that_an_answer_decides(collector, monkeypatch):
    search, model, batches = collector.observe()[1].search, collector.model, []
    run = model.run_policy
    monkeypatch.setattr(model, "run_policy", lambda batch: batches.append(batch) or run(batch))
    search.start_option(DemonstrationOption([Action.LEFT]))
    first, guided, *others = collector.observe()
    assert guided is Action.LEFT and batches == [[step.search for step in (first, *others)]]


def test_some_searches_hear_seconds_for_each_step(checkpoint, rng, tmp_path):
    class Brief(TrainingData):
        def searches(self, rng, per_house):
            for episode in super().searches(rng, per_house):
                yield replace(episode, sources=(episode.sources[0]._replace(seconds=5),))

    trainer = SimpleNamespace(job=Job("stage", tmp_path, 1, None), rng=rng, fraction=0.0)
    steps = SimulatedSensesCollector(checkpoint.model, Brief(), [0], trainer).observe()
    assert {step.search.memory.sound.seconds_heard for step in steps} - {0} == {1, 3}


@pytest.mark.parametrize(
    ("train", "trained", "learns"),
    [
        (stages.train_by_imitation, True, True),
        (stages.train_by_ppo, True, False),
        (stages.train_by_ppo, False, True),
    ],
)
def test_ppo_changes_only_an_untrained_estimator(train, trained, learns, tmp_path):
    model = Checkpoint.load().model
    if not trained:
        model.trained.discard("navigator")
    parts = model.navigator.goal_map, model.navigator.policy
    before = [torch.nn.utils.parameters_to_vector(part.parameters()) for part in parts]
    train(job(tmp_path, 400), model, TrainingData())
    after = [torch.nn.utils.parameters_to_vector(part.parameters()) for part in parts]
    assert [not torch.equal(*pair) for pair in zip(before, after, strict=True)] == [learns, True]
