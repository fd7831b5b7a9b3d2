"""Training πq by PPO over options, against the real speaker and πl."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from avlen_core.agent.asker import asker_features
from avlen_core.agent.checkpoint import Checkpoint
from avlen_core.agent.narration import describe
from avlen_core.agent.navigator import sample_action
from avlen_core.agent.options import SpokenGuide
from avlen_core.agent.tensors import batch_for
from avlen_core.train.critic import critic_features
from avlen_core.train.expedition import Expedition, Survey
from avlen_core.train.material import Material
from avlen_core.train.ppo import Learner, PpoSettings, run_ppo
from avlen_core.train.progress import Job
from avlen_core.train.trajectories import Decision
from avlen_core.types import ANSWER_STEPS, QUERY_BUDGET, Action

_SETTINGS = PpoSettings(learning_rate=1.5e-3, entropy=0.002, epochs=6, minibatches=4)


@dataclass(frozen=True)
class Penalties:
    """The paper's Eq. 4, at its values. `scale` multiplies both terms."""

    scale: float = 1.0
    r_neg: float = -1.2
    r_f: float = -0.5
    tau: int = 11

    def for_count(self, k: int) -> float:
        """ζq for an episode's k-th query, from 1."""
        if k < QUERY_BUDGET:
            return self.scale * k * (self.r_neg + math.exp(-ANSWER_STEPS)) / ANSWER_STEPS
        return self.scale * (self.r_neg + math.exp(-k))

    def for_haste(self, j: int | None) -> float:
        """ζf for a query j steps after the one before."""
        return self.scale * self.r_f / j if j and j < self.tau else 0.0


class _AskerLearner(Learner):
    def __init__(self, checkpoint: Checkpoint, penalties: Penalties) -> None:
        super().__init__(checkpoint.asker)
        self._checkpoint, self._penalties = checkpoint, penalties

    def act(self, survey: Survey, rng: np.random.Generator) -> tuple[Action, Decision | None]:
        search, wishes = survey.search, survey.logits - survey.boredom
        action = sample_action(wishes, rng)
        if not search.may_ask:
            return action, None
        moment = search.moment(survey.inputs, wishes, survey.goal, action)
        inputs = {"features": asker_features(moment)}
        logits = self.policy(**batch_for(self, [inputs]))[0].numpy(force=True)
        inputs["truth"] = critic_features(survey, np.eye(len(Action))[action])
        decision = self.choose(inputs, logits, rng)
        if not decision.choice:
            return action, decision
        search.spend_query()
        decision.reward = self._penalties.for_count(len(search.query_steps))
        decision.reward += self._penalties.for_haste(moment.steps_since_query)
        checkpoint = self._checkpoint
        [words] = checkpoint.text_encoder([describe(survey.environment.route(), checkpoint)])
        search.be_guided(SpokenGuide(checkpoint.follower, words, search.memory.lattice))
        return survey.answer_or(action), decision

    def evaluate(self, batch: dict[str, Tensor]) -> tuple[Tensor, float]:
        return self.policy(batch["features"]), 0.0


def train_asker(job: Job, checkpoint: Checkpoint, material: Material, penalties: Penalties) -> None:
    learner = _AskerLearner(checkpoint, penalties)
    run_ppo(
        job,
        learner,
        _SETTINGS,
        lambda progress: Expedition(progress, checkpoint, material, [QUERY_BUDGET]),
    )
