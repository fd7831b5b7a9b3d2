"""DAgger: πg walks, and learns the shortest path's move for each place that it comes to."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from avlen_core.train.engine.config import ImitationConfig, RolloutConfig
from avlen_core.train.engine.rollouts import RolloutCollector, RolloutStep
from avlen_core.train.engine.supervised import train_supervised
from avlen_core.train.engine.trainer import Job, Trainer
from avlen_core.types import Action, Array

Example = dict[str, Array]


class ImitationLearner(Protocol):
    policy: nn.Module

    @property
    def parts(self) -> Sequence[nn.Module]:
        """What of `policy` learns. Each part's gradient is clipped on its own."""

    def example(self, step: RolloutStep) -> Example: ...

    def attempt(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """Logits of the actions, and the loss of the goal estimate."""


def teacher_leads(settings: ImitationConfig, fraction: float, rng: np.random.Generator) -> bool:
    """Whether the next move is the teacher's, when `fraction` of the budget is spent."""
    draw = rng.random()
    return fraction < draw * settings.teacher_until or 1 - draw <= settings.teacher_share


def imitate(
    job: Job,
    learner: ImitationLearner,
    make_collector: Callable[[Trainer], RolloutCollector],
    defaults: ImitationConfig | None = None,
) -> None:
    settings = job.override(defaults or ImitationConfig(learning_rate=2e-3))
    outcomes: dict[str, float] = {}

    def batches(trainer: Trainer) -> Iterator[list[Example]]:
        trainer.enable_validation()
        collector, rng = make_collector(trainer), trainer.rng
        replay: deque[Example] = deque(maxlen=settings.replay)

        def act(step: RolloutStep) -> Action:
            environment = step.environment
            best = environment.episode.paths.best_actions(environment.state)
            is_best = np.array([option in best for option in Action])
            replay.append({**learner.example(step), "best": is_best})
            own = collector.model.draw(step.output.raw_logits, rng)
            led = teacher_leads(settings, trainer.fraction, rng)
            return step.with_true_advice(best[0] if led else own, rng)

        while True:
            collector.step([x if isinstance(x, Action) else act(x) for x in collector.observe()])
            outcomes.update(collector.figures())
            yield [replay[k] for k in rng.integers(len(replay), size=settings.batch)]

    def losses(examples: list[Example]) -> dict[str, Tensor]:
        logits, placing = learner.attempt(examples)
        best = torch.from_numpy(np.stack([x["best"] for x in examples])).to(logits.device)
        # Where paths tie, any of the teacher's actions is right.
        acting = -logits.log_softmax(1).masked_fill(~best, -1e4).logsumexp(1).mean()
        figures = {name: torch.tensor(value) for name, value in outcomes.items()}
        return {"loss": acting + placing, "action": acting, "goal": placing, **figures}

    cost = job.override(RolloutConfig()).environments
    train_supervised(
        job, learner.policy, batches, losses, settings.learning_rate, cost, learner.parts
    )
