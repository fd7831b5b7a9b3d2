"""πg's two stages: first without memory, then with memory and frozen encoders."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from avlen_core.agent.paper.encoders import Encoders
from avlen_core.agent.paper.model import PaperModel
from avlen_core.agent.paper.transformer import pack
from avlen_core.agent.tensors import batch_for
from avlen_core.train.expedition import Expedition, Survey
from avlen_core.train.imitation import Example, imitate
from avlen_core.train.material import Material
from avlen_core.train.paper.describing import offset_of_goal
from avlen_core.train.ppo import Evaluation, Learner, PpoSettings, run_ppo
from avlen_core.train.progress import Job, Progress
from avlen_core.train.trajectories import Decision, decide
from avlen_core.types import Action


@dataclass(frozen=True)
class LocationSettings:
    location_rate: float = 1e-3
    location_passes: int = 5


class _Learner(Learner):
    """πg, as PPO's learner and as a pupil. The locator learns from PPO's rollouts."""

    def __init__(self, model: PaperModel, remembers: bool) -> None:
        super().__init__(model.navigator)
        self._model, self._remembers = model, remembers
        model.navigator.policy.remembers.fill_(remembers)

    @property
    def parts(self) -> list[nn.Module]:
        navigator = self._model.navigator
        encoders = [] if self._remembers else [navigator.encoders]
        return [nn.ModuleList([navigator.policy, *encoders]), navigator.locator]

    def rates(self, settings: PpoSettings, fraction: float) -> list[float | None]:
        return [settings.learning_rate, None]

    def example(self, survey: Survey) -> Example:
        environment, senses = survey.environment, survey.search.memory.senses
        example = {**survey.appraisal.inputs, **senses}
        if self._remembers:
            del example["picture"]
        return {**example, "offset": offset_of_goal(environment.episode, environment.pose)}

    def act(self, survey: Survey, rng: np.random.Generator) -> tuple[Action, Decision]:
        logits = survey.appraisal.logits / self._model.temperature
        decision = decide(self.example(survey), logits, survey.appraisal.value, rng)
        return Action(decision.choice), decision

    def evaluate(self, rows: Sequence[Example]) -> Evaluation:
        logits, values = self._judge(rows)
        return Evaluation(logits / self._model.temperature, values)

    def review(self, progress: Progress, rows: Sequence[Example]) -> dict[str, float]:
        settings = progress.job.tuned(LocationSettings())
        for _ in range(settings.location_passes):
            with progress.job.autocast():
                loss = self._location_loss(rows)
            progress.descend(loss, None, settings.location_rate)
        return {} if loss is None else {"location": loss.item()}

    def attempt(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        logits = self._judge(examples)[0]
        return logits, logits.new_zeros(())

    def _judge(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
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


def by_imitation(job: Job, model: PaperModel, material: Material, remembers: bool) -> None:
    imitate(job, _Learner(model, remembers), partial(Expedition, model, material, [0]))


def by_ppo(job: Job, model: PaperModel, material: Material, remembers: bool) -> None:
    learner = _Learner(model, remembers)
    run_ppo(job, learner, PpoSettings(), partial(Expedition, model, material, [0]))
