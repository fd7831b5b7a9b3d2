"""πq's stages: a warm start by imitation, then PPO, where only the penalties limit its queries."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from avlen_core.agent.options import DemonstrationOption
from avlen_core.agent.paper.model import PaperModel
from avlen_core.train.data import TrainingData
from avlen_core.train.engine.asker import AskerLearner, Penalties
from avlen_core.train.engine.config import PpoConfig, RolloutConfig
from avlen_core.train.engine.ppo import Evaluation, run_ppo
from avlen_core.train.engine.rollouts import UNLIMITED, RolloutCollector, RolloutStep
from avlen_core.train.engine.supervised import train_supervised
from avlen_core.train.engine.trainer import Job, Trainer
from avlen_core.train.paper.config import AskerImitationConfig
from avlen_core.types import ANSWER_STEPS, QUERY_BUDGET, Action, Array

_Example = tuple[dict[str, Array], bool]


class _Learner(AskerLearner[PaperModel]):
    def evaluate(self, rows: Sequence[dict[str, Array]]) -> Evaluation:
        return Evaluation(*self.model.asker.evaluate(rows))


def train_asker(
    job: Job, model: PaperModel, data: TrainingData, penalties: Penalties, remembers: bool
) -> None:
    model.asker.remembers.fill_(remembers)
    learner = _Learner(model, job.oracle(), job.override(penalties))
    run_ppo(job, learner, PpoConfig(), partial(RolloutCollector, model, data, [UNLIMITED]))


def by_imitation(job: Job, model: PaperModel, data: TrainingData) -> None:
    """DAgger on a teacher that asks wherever answers could lead to the goal. True moves answer."""
    config, asker = job.override(AskerImitationConfig()), model.asker
    if "asker" not in model.trained:
        asker.begin_from(model.navigator.policy)
    asker.remembers.fill_(True)

    def batches(trainer: Trainer) -> Iterator[list[_Example]]:
        trainer.enable_validation()
        collector, rng = RolloutCollector(model, data, [QUERY_BUDGET], trainer), trainer.rng
        replay: deque[_Example] = deque(maxlen=config.replay)

        def act(step: RolloutStep) -> Action:
            search, world, logits = step.search, step.environment, step.output.logits
            action = model.draw(logits, rng)
            if not search.may_ask:
                return action
            inputs = model.asker_inputs(search, step.output, search.trigger_input(logits, action))
            replay.append((inputs, bool(world.episode.paths.moves[world.state] <= config.reach)))
            if model.wants_to_ask(inputs, rng):
                search.spend_query()
                search.start_option(DemonstrationOption(world.directions(ANSWER_STEPS)[1]))
            return step.answer_or(action)

        while True:
            with torch.no_grad():
                steps = collector.observe()
                collector.step([x if isinstance(x, Action) else act(x) for x in steps])
            yield [replay[k] for k in rng.integers(len(replay), size=config.batch)]

    def losses(examples: list[_Example]) -> dict[str, Tensor]:
        inputs, asks = zip(*examples, strict=True)
        logits = asker.evaluate(inputs)[0]
        wanted = torch.tensor(asks, device=logits.device).long()
        asking = logits.argmax(1).float().mean()
        return {"loss": functional.cross_entropy(logits, wanted), "asking": asking}

    cost = job.override(RolloutConfig()).environments
    train_supervised(job, asker, batches, losses, config.learning_rate, cost)
