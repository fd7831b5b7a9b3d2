"""Training πg by PPO with the paper's reward, while the goal map goes on learning on-policy."""

from __future__ import annotations

import numpy as np
import torch
from scipy import special
from torch import Tensor

from avlen_core.agent.checkpoint import Checkpoint
from avlen_core.agent.navigator import INPUTS, TEMPERATURE
from avlen_core.train.critic import critic_features
from avlen_core.train.expedition import Expedition, Survey
from avlen_core.train.imitation import BUDGETS, goal_loss
from avlen_core.train.material import Material
from avlen_core.train.ppo import Learner, PpoSettings, run_ppo
from avlen_core.train.progress import Job
from avlen_core.train.trajectories import Decision
from avlen_core.types import Action

_AFTER_IMITATION = PpoSettings(learning_rate=1e-4, entropy=0.01, minibatches=12)
_FROM_SCRATCH = PpoSettings(learning_rate=7e-4, entropy=0.03, minibatches=12, critic_warm_up=0)


class _NavigatorLearner(Learner):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint.navigator)
        self.register_buffer("pretrained", torch.tensor(int("navigator" in checkpoint.trained)))

    def act(self, survey: Survey, rng: np.random.Generator) -> tuple[Action, Decision]:
        boredom = survey.boredom
        logits = (survey.logits - boredom) / TEMPERATURE
        truth = critic_features(survey, special.softmax(logits))
        inputs = {**survey.inputs, "truth": truth, "goal": survey.goal_places(), "boredom": boredom}
        decision = self.choose(inputs, logits, rng)
        return survey.with_true_advice(Action(decision.choice), rng), decision

    def evaluate(self, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        logits, goal = self.policy(*(batch[name] for name in INPUTS))
        return (logits - batch["boredom"]) / TEMPERATURE, goal_loss(goal, batch["goal"])


def train_by_ppo(job: Job, checkpoint: Checkpoint, material: Material) -> None:
    learner = _NavigatorLearner(checkpoint)
    # A resumed run finds its own navigator in the checkpoint, so the state file has the last word.
    pretrained = job.state().get("network", learner.state_dict())["pretrained"]
    settings = _AFTER_IMITATION if pretrained else _FROM_SCRATCH
    run_ppo(
        job, learner, settings, lambda progress: Expedition(progress, checkpoint, material, BUDGETS)
    )
