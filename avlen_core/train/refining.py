"""πl's second stage: the speaker's own instructions, met during hierarchical rollouts."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence

from avlen_core.agent.checkpoint import Checkpoint
from avlen_core.agent.follower import Reply
from avlen_core.agent.landmarks import Anchors
from avlen_core.agent.lattice import Lattice
from avlen_core.agent.narration import describe
from avlen_core.agent.navigator import sample_action
from avlen_core.train.expedition import ENVIRONMENTS, STEP_LIMIT, Expedition, Survey
from avlen_core.train.following import IGNORED, Lesson, Scenes, grammar_lessons, lesson_losses
from avlen_core.train.grammar import Instruction
from avlen_core.train.loop import optimise
from avlen_core.train.material import Material
from avlen_core.train.progress import Job, Progress
from avlen_core.types import ANSWER_STEPS, Action

_ROLLOUT_LESSONS = 16
_ASKING_CHANCE = 0.08


class _Teacher:
    """Takes the true moves, and notes what πl would have seen."""

    def __init__(self, actions: Sequence[Action], lattice: Lattice) -> None:
        self.scenes: Scenes = []
        self._actions, self._anchors = actions, Anchors(lattice)

    def next_action(self, lattice: Lattice) -> Action | None:
        step = len(self.scenes)
        if step == len(self._actions):
            return None
        last = self._actions[step - 1] if step else None
        self.scenes.append(self._anchors.follower_inputs(lattice, last))
        return self._actions[step]


def refine_follower(job: Job, checkpoint: Checkpoint, material: Material) -> None:
    def ask(survey: Survey) -> Lesson:
        route = survey.environment.route()
        text, actions = describe(route, checkpoint), route.actions[:ANSWER_STEPS]
        teacher = _Teacher(actions, survey.search.memory.lattice)
        survey.search.spend_query()
        survey.search.be_guided(teacher)
        said = Instruction(text, [Reply(action) for action in actions], [IGNORED] * len(actions))
        return Lesson(said, checkpoint.text_encoder([text])[0].half().cpu(), teacher.scenes)

    def batches(progress: Progress) -> Iterator[list[Lesson]]:
        expedition, rng = Expedition(progress, checkpoint, material, [STEP_LIMIT]), progress.rng
        met: deque[Lesson] = deque(maxlen=20_000)
        # The grammar stays in each batch, or πl would forget what the speaker never says.
        for lessons in grammar_lessons(progress, checkpoint):
            actions = []
            for survey, action in expedition.survey():
                if action is None:
                    action = sample_action(survey.logits - survey.boredom, rng)
                    if action == Action.STOP or rng.random() < _ASKING_CHANCE:
                        met.append(ask(survey))
                        action = survey.answer_or(action)
                actions.append(action)
            expedition.step(actions)
            drawn = [
                met[k] for k in rng.permutation(len(met))[: min(_ROLLOUT_LESSONS, len(met) // 8)]
            ]
            yield lessons + [x for x in drawn if len(x.scenes) == len(x.instruction.replies)]

    follower = checkpoint.follower
    optimise(
        job, follower, batches, lambda x: lesson_losses(follower, x), 1.5e-4, cost=ENVIRONMENTS
    )
