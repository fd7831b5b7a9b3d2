"""πq's two stages. Only the penalties limit its queries while it trains."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from avlen_core.agent.paper.model import PaperModel
from avlen_core.train.data import TrainingData
from avlen_core.train.engine.asker import AskerLearner, Penalties
from avlen_core.train.engine.config import PpoConfig
from avlen_core.train.engine.ppo import Evaluation, run_ppo
from avlen_core.train.engine.rollouts import UNLIMITED, RolloutCollector
from avlen_core.train.engine.trainer import Job
from avlen_core.types import Array


class _Learner(AskerLearner[PaperModel]):
    def evaluate(self, rows: Sequence[dict[str, Array]]) -> Evaluation:
        return Evaluation(*self.model.asker.evaluate(rows))


def train_asker(
    job: Job, model: PaperModel, data: TrainingData, penalties: Penalties, remembers: bool
) -> None:
    model.asker.remembers.fill_(remembers)
    learner = _Learner(model, job.oracle(), job.override(penalties))
    run_ppo(job, learner, PpoConfig(), partial(RolloutCollector, model, data, [UNLIMITED]))
