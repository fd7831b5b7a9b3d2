"""πq's two stages. Only the penalties limit its queries while it trains."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from avlen_core.agent.paper.model import PaperModel
from avlen_core.train.asking import AskerLearner, Penalties
from avlen_core.train.expedition import UNLIMITED, Expedition
from avlen_core.train.material import Material
from avlen_core.train.ppo import Evaluation, PpoSettings, run_ppo
from avlen_core.train.progress import Job
from avlen_core.types import Array


class _Learner(AskerLearner[PaperModel]):
    def evaluate(self, rows: Sequence[dict[str, Array]]) -> Evaluation:
        return Evaluation(*self.model.asker.judge(rows))


def train_asker(
    job: Job, model: PaperModel, material: Material, penalties: Penalties, remembers: bool
) -> None:
    model.asker.remembers.fill_(remembers)
    learner = _Learner(model, job.tuned(penalties))
    run_ppo(job, learner, PpoSettings(), partial(Expedition, model, material, [UNLIMITED]))
