"""DAgger: πg walks, and learns the shortest path's move for each place that it comes to."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from avlen_core.train.expedition import Expedition, Party, Survey
from avlen_core.train.loop import optimise
from avlen_core.train.progress import Job, Progress
from avlen_core.types import Action, Array

Example = dict[str, Array]


@dataclass(frozen=True)
class ImitationSettings:
    learning_rate: float = 2e-3
    batch: int = 64
    replay: int = 60_000
    teacher_until: float = 0.06
    """Share of the budget over which the teacher hands the walking to πg."""


class Pupil(Protocol):
    policy: nn.Module

    @property
    def parts(self) -> Sequence[nn.Module]:
        """What of `policy` learns. Each part's gradient is clipped on its own."""

    def example(self, survey: Survey) -> Example: ...

    def attempt(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """Logits of the actions, and the loss of the goal estimate."""


def imitate(job: Job, pupil: Pupil, setting_out: Callable[[Progress], Expedition]) -> None:
    settings = job.tuned(ImitationSettings())
    outcomes: dict[str, float] = {}

    def batches(progress: Progress) -> Iterator[list[Example]]:
        expedition, rng = setting_out(progress), progress.rng
        replay: deque[Example] = deque(maxlen=settings.replay)
        while True:
            actions = []
            for survey, action in expedition.survey():
                if action is None:
                    environment = survey.environment
                    best = environment.episode.paths.best_actions(environment.state)
                    replay.append({**pupil.example(survey), "best": np.isin(list(Action), best)})
                    own = expedition.model.draw(survey.appraisal.logits, rng)
                    led = progress.fraction < rng.random() * settings.teacher_until
                    action = survey.with_true_advice(best[0] if led else own, rng)
                actions.append(action)
            expedition.step(actions)
            outcomes.update(expedition.figures())
            yield [replay[k] for k in rng.integers(len(replay), size=settings.batch)]

    def losses(examples: list[Example]) -> dict[str, Tensor]:
        logits, placing = pupil.attempt(examples)
        best = torch.from_numpy(np.stack([x["best"] for x in examples])).to(logits.device)
        # Where paths tie, any of the teacher's actions is right.
        acting = -logits.log_softmax(1).masked_fill(~best, -1e4).logsumexp(1).mean()
        figures = {name: torch.tensor(value) for name, value in outcomes.items()}
        return {"loss": acting + placing, "action": acting, "goal": placing, **figures}

    cost = job.tuned(Party()).environments
    optimise(job, pupil.policy, batches, losses, settings.learning_rate, cost, pupil.parts)
