"""The second stage of `default`'s πl: the speaker's own instructions, met during searches."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from functools import partial

from avlen_core.agent.default import DefaultModel
from avlen_core.agent.follower import Reply
from avlen_core.agent.landmarks import Anchors
from avlen_core.agent.narration import describe
from avlen_core.train.expedition import UNLIMITED, Expedition, Party, Survey
from avlen_core.train.following import Lesson, grammar_lessons, lesson_losses
from avlen_core.train.grammar import IGNORED, Instruction
from avlen_core.train.loop import optimise
from avlen_core.train.material import Material
from avlen_core.train.progress import Job, Progress
from avlen_core.train.teaching import Teacher, step_with_teachers
from avlen_core.types import ANSWER_STEPS

_ROLLOUT_LESSONS = 16


def refine_follower(job: Job, model: DefaultModel, material: Material) -> None:
    met: deque[Lesson] = deque(maxlen=20_000)

    def ask(survey: Survey) -> Teacher:
        route, memory = survey.environment.route(), survey.search.memory
        text, actions = describe(route, model), route.actions[:ANSWER_STEPS]
        anchors = Anchors(memory.lattice, model.follower.sides)
        teacher = Teacher(actions, lambda last: anchors.follower_inputs(memory.lattice, last))
        said = Instruction(text, [Reply(action) for action in actions], [IGNORED] * len(actions))
        met.append(Lesson(said, model.text_encoder([text])[0].half().cpu(), teacher.scenes))
        return teacher

    def batches(progress: Progress) -> Iterator[list[Lesson]]:
        expedition, rng = Expedition(model, material, [UNLIMITED], progress), progress.rng
        # The grammar stays in each batch, or πl would forget what the speaker never says.
        for lessons in grammar_lessons(progress, model, material.pairs, material.dialogue):
            step_with_teachers(expedition, ask, rng)
            drawn = [
                met[k] for k in rng.permutation(len(met))[: min(_ROLLOUT_LESSONS, len(met) // 8)]
            ]
            yield lessons + [x for x in drawn if len(x.scenes) == len(x.instruction.replies)]

    losses, cost = partial(lesson_losses, model.follower), job.tuned(Party()).environments
    optimise(job, model.follower, batches, losses, 1.5e-4, cost)
