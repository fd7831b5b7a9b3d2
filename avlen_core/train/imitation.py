"""Training the goal map and πg by DAgger."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from avlen_core.agent.checkpoint import Checkpoint
from avlen_core.agent.navigator import INPUTS, sample_action
from avlen_core.train.expedition import ENVIRONMENTS, Expedition
from avlen_core.train.loop import Replay, optimise
from avlen_core.train.material import Material
from avlen_core.train.progress import Job, Progress
from avlen_core.types import QUERY_BUDGET, Action

BUDGETS = (0, 0, QUERY_BUDGET)
"""πg mostly searches alone, and must also learn to make use of advice."""
_BATCH = 64
_TEACHER_LEADS_UNTIL = 0.06


def goal_loss(log_chances: Tensor, places: Tensor) -> Tensor:
    """Cross-entropy of the goal map with the (B, places) mask of where STOP succeeds."""
    return -(log_chances * places).sum(1).div(places.sum(1)).mean()


def train_by_imitation(job: Job, checkpoint: Checkpoint, material: Material) -> None:
    outcomes: dict[str, float] = {}

    def batches(progress: Progress) -> Iterator[dict[str, Tensor]]:
        expedition, rng = Expedition(progress, checkpoint, material, BUDGETS), progress.rng
        replay = Replay(60_000)
        while True:
            teacher_share = 1 - progress.fraction / _TEACHER_LEADS_UNTIL
            actions = []
            for survey, action in expedition.survey():
                if action is None:
                    environment = survey.environment
                    best = environment.episode.paths.best_actions(environment.state)
                    replay.add(
                        **{name: value.astype("f2") for name, value in survey.inputs.items()},
                        best=np.isin(list(Action), best),
                        goal=survey.goal_places(),
                    )
                    own = sample_action(survey.logits, rng)
                    action = best[0] if rng.random() < teacher_share else own
                    action = survey.with_true_advice(action, rng)
                actions.append(action)
            expedition.step(actions)
            outcomes.update(expedition.figures())
            yield replay.sample(_BATCH, rng)

    def losses(batch: dict[str, Tensor]) -> dict[str, Tensor]:
        logits, goal = checkpoint.navigator(*(batch[name] for name in INPUTS))
        # Where paths tie, any of the teacher's actions is right.
        acting = -logits.log_softmax(1).masked_fill(~batch["best"], -1e4).logsumexp(1).mean()
        placing = goal_loss(goal, batch["goal"])
        figures = {name: torch.tensor(value) for name, value in outcomes.items()}
        return {"loss": acting + placing, "action": acting, "goal": placing, **figures}

    optimise(job, checkpoint.navigator, batches, losses, learning_rate=2e-3, cost=ENVIRONMENTS)
