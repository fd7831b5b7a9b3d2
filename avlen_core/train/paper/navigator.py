"""πg's two stages: first without memory, then with memory and frozen encoders."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from avlen_core.agent.inference.tensors import batch_for
from avlen_core.agent.paper.encoders import Encoders
from avlen_core.agent.paper.model import PaperModel
from avlen_core.agent.paper.transformer import pack
from avlen_core.train.data import TrainingData
from avlen_core.train.engine.config import LocationConfig, PpoConfig
from avlen_core.train.engine.imitation import Example, imitate
from avlen_core.train.engine.ppo import Evaluation, Learner, run_ppo
from avlen_core.train.engine.rollouts import RolloutCollector, RolloutStep
from avlen_core.train.engine.trainer import Job, Trainer
from avlen_core.train.engine.trajectories import Decision, decide
from avlen_core.train.paper.descriptor import offset_of_goal
from avlen_core.types import Action


class _Learner(Learner):
    """πg, for PPO and for imitation. The locator learns from PPO's rollouts."""

    def __init__(self, model: PaperModel, remembers: bool) -> None:
        super().__init__(model.navigator)
        self._model, self._remembers = model, remembers
        model.navigator.policy.remembers.fill_(remembers)

    @property
    def parts(self) -> list[nn.Module]:
        navigator = self._model.navigator
        encoders = [] if self._remembers else [navigator.encoders]
        return [nn.ModuleList([navigator.policy, *encoders]), navigator.locator]

    def rates(self, settings: PpoConfig, fraction: float) -> list[float | None]:
        return [settings.learning_rate, None]

    def example(self, step: RolloutStep) -> Example:
        environment, senses = step.environment, step.search.memory.senses
        example = {**step.output.inputs, **senses}
        if self._remembers:
            del example["picture"]
        return {**example, "offset": offset_of_goal(environment.episode, environment.pose)}

    def act(self, step: RolloutStep, rng: np.random.Generator) -> tuple[Action, Decision]:
        logits = step.output.raw_logits / self._model.temperature
        decision = decide(self.example(step), logits, step.output.value, rng)
        return Action(decision.choice), decision

    def evaluate(self, rows: Sequence[Example]) -> Evaluation:
        logits, values = self._forward(rows)
        return Evaluation(logits / self._model.temperature, values)

    def review(self, trainer: Trainer, rows: Sequence[Example]) -> dict[str, float]:
        settings = trainer.job.override(LocationConfig())
        for _ in range(settings.location_passes):
            with trainer.job.autocast():
                loss = self._location_loss(rows)
            trainer.update(loss, None, settings.location_rate)
        return {} if loss is None else {"location": loss.item()}

    def attempt(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        logits = self._forward(examples)[0]
        return logits, logits.new_zeros(())

    def _forward(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        navigator = self._model.navigator
        batch = pack(navigator, examples, ("rows", "poses"))
        if not self._remembers:
            senses = [{name: x[name] for name in Encoders.INPUTS} for x in examples]
            batch["rows"] = navigator.encoders(**batch_for(navigator, senses))
        return navigator.policy(**batch)  # type: ignore[no-any-return]

    def _location_loss(self, examples: Sequence[Example]) -> Tensor | None:
        names, locator = ("spectrogram", "told", "offset"), self._model.navigator.locator
        audible = [{name: x[name] for name in names} for x in examples if x["spectrogram"].any()]
        if not audible:
            return None
        spectrogram, told, offset = batch_for(locator, audible).values()
        return functional.mse_loss(locator(spectrogram, told), offset)


def by_imitation(job: Job, model: PaperModel, data: TrainingData, remembers: bool) -> None:
    imitate(job, _Learner(model, remembers), partial(RolloutCollector, model, data, [0]))


def by_ppo(job: Job, model: PaperModel, data: TrainingData, remembers: bool) -> None:
    learner = _Learner(model, remembers)
    run_ppo(job, learner, PpoConfig(), partial(RolloutCollector, model, data, [0]))
