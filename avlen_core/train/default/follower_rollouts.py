"""The second stage of `default`'s πl: the speaker's own instructions, met during searches."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from functools import partial

from avlen_core.agent.default.follower import Reply
from avlen_core.agent.default.model import DefaultModel
from avlen_core.agent.language.landmarks import Anchors
from avlen_core.agent.narration import describe
from avlen_core.train.data import TrainingData
from avlen_core.train.default.follower import FollowerExample, follower_losses, grammar_examples
from avlen_core.train.engine.config import RolloutConfig
from avlen_core.train.engine.rollouts import UNLIMITED, RolloutCollector, RolloutStep
from avlen_core.train.engine.supervised import train_supervised
from avlen_core.train.engine.teacher_forcing import Teacher, step_with_teachers
from avlen_core.train.engine.trainer import Job, Trainer
from avlen_core.train.language.grammar import IGNORED, Instruction
from avlen_core.types import ANSWER_STEPS

_ROLLOUT_EXAMPLES = 16


def train_follower_on_rollouts(job: Job, model: DefaultModel, data: TrainingData) -> None:
    oracle = job.oracle()
    met: deque[FollowerExample] = deque(maxlen=20_000)

    def ask(step: RolloutStep) -> Teacher:
        route, memory = step.environment.route(), step.search.memory
        text, actions = describe(route, oracle), route.actions[:ANSWER_STEPS]
        anchors = Anchors(memory.ego_grid, model.follower.sides)
        teacher = Teacher(actions, lambda last: anchors.follower_inputs(memory.ego_grid, last))
        said = Instruction(text, [Reply(action) for action in actions], [IGNORED] * len(actions))
        met.append(
            FollowerExample(said, model.text_encoder([text])[0].half().cpu(), teacher.scenes)
        )
        return teacher

    def batches(trainer: Trainer) -> Iterator[list[FollowerExample]]:
        collector, rng = RolloutCollector(model, data, [UNLIMITED], trainer), trainer.rng
        # The grammar stays in each batch, or πl would forget what the speaker never says.
        for examples in grammar_examples(trainer, model, data.pairs, data.dialogue):
            step_with_teachers(collector, ask, rng)
            drawn = [
                met[k] for k in rng.permutation(len(met))[: min(_ROLLOUT_EXAMPLES, len(met) // 8)]
            ]
            yield examples + [x for x in drawn if len(x.scenes) == len(x.instruction.replies)]

    losses = partial(follower_losses, model.follower)
    cost = job.override(RolloutConfig()).environments
    train_supervised(job, model.follower, batches, losses, 1.5e-4, cost)
