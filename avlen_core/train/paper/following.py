"""πl's two stages of imitation: the grammar along true paths, then the speaker during searches."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from avlen_core.agent.narration import describe
from avlen_core.agent.paper.follower import scene_of
from avlen_core.agent.paper.model import PaperModel
from avlen_core.sim.environment import Environment
from avlen_core.train.expedition import UNLIMITED, Expedition, Party, Survey
from avlen_core.train.grammar import Grammar
from avlen_core.train.loop import Drill, optimise
from avlen_core.train.material import Material
from avlen_core.train.pairs import Pair, pairs_of, some_pairs
from avlen_core.train.progress import Job, Progress
from avlen_core.train.situations import Tour
from avlen_core.train.teaching import ASKING_CHANCE, Scenes, Teacher, step_with_teachers
from avlen_core.types import (
    ANSWER_STEPS,
    ROUTE_STEPS,
    SAMPLE_RATE,
    Action,
    Camera,
    Observation,
    Rig,
)

Say = Callable[[Environment, np.random.Generator], str]
# About as many as a batch's steps give of the grammar's, in runs from one scan.
_PAIRS_CHANCE, _PAIRS_AT_A_TIME = 0.2, 64


class _Lesson(NamedTuple):
    text: Tensor
    actions: Sequence[Action]
    scenes: Scenes
    """Filled as the teacher walks."""


def from_the_grammar(job: Job, model: PaperModel, material: Material) -> None:
    if "follower" not in model.trained:
        model.follower.encoders.load_state_dict(model.navigator.encoders.state_dict())

    @lru_cache(2 * job.tuned(Party()).environments)
    def tour(environment: Environment, rng: np.random.Generator) -> Tour:
        return Tour(model.segmenter, rng, environment.episode)

    def say(environment: Environment, rng: np.random.Generator) -> str:
        stretch = environment.episode.paths.follow(environment.state, ROUTE_STEPS)
        return Grammar(rng).describe(tour(environment, rng).situation(*stretch)).text

    _train(job, model, material, say, chance=1)


def from_the_speaker(job: Job, model: PaperModel, material: Material) -> None:
    _train(job, model, material, lambda world, _: describe(world.route(), model), ASKING_CHANCE)


@torch.no_grad()
def _walked(model: PaperModel, pair: Pair) -> _Lesson:
    """In silence, as a pair has no sound."""
    search, actions, scenes = model.begin(Rig(), None, 0), pair.actions[:ANSWER_STEPS], []
    for action, pose, frame in zip(actions, *pair.walk(Camera()), strict=False):
        model.perceive([search], [Observation(frame, np.zeros((2, SAMPLE_RATE), "f4"), pose)])
        scenes.append(scene_of(search.memory))
        search.memory.actions.append(action)
    return _Lesson(model.text_encoder.pooled([pair.text])[0], actions, scenes)


def _train(job: Job, model: PaperModel, material: Material, say: Say, chance: float) -> None:
    drill, environments = job.tuned(Drill()), job.tuned(Party()).environments
    people = [*material.pairs, *pairs_of(material.dialogue)]
    steps = max(drill.fresh // environments, 1)

    def batches(progress: Progress) -> Iterator[list[_Lesson]]:
        expedition, rng = Expedition(model, material, [UNLIMITED], progress), progress.rng
        lessons: deque[_Lesson] = deque(maxlen=drill.replay)

        def ask(survey: Survey) -> Teacher:
            environment, memory = survey.environment, survey.search.memory
            actions = environment.episode.paths.follow(environment.state, ANSWER_STEPS)[1]
            teacher = Teacher(actions, lambda _: scene_of(memory))
            [text] = model.text_encoder.pooled([say(environment, rng)])
            lessons.append(_Lesson(text, actions, teacher.scenes))
            return teacher

        while True:
            if people and (not lessons or rng.random() < _PAIRS_CHANCE * chance):
                pairs = some_pairs(people, _PAIRS_AT_A_TIME, rng)
                lessons.extend(_walked(model, pair) for pair in pairs)
            for _ in range(steps):
                # A batch needs a lesson, so the first step always asks.
                step_with_teachers(expedition, ask, rng, chance if lessons else 1)
            yield [lessons[k] for k in rng.integers(len(lessons), size=drill.batch)]

    def losses(lessons: list[_Lesson]) -> dict[str, Tensor]:
        texts, actions, scenes = zip(*lessons, strict=True)
        logits = torch.cat(model.follower(list(texts), scenes))
        taken = [a for moves, seen in zip(actions, scenes, strict=True) for a in moves[: len(seen)]]
        wanted = torch.tensor(taken, device=logits.device)
        right = (logits.argmax(1) == wanted).float().mean()
        return {"loss": functional.cross_entropy(logits, wanted), "right": right}

    optimise(job, model.follower, batches, losses, drill.learning_rate, steps * environments)
