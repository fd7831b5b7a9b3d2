"""Training πl by imitation, on instructions that are carried out with the agent's own map."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from avlen_core.agent.default import DefaultModel
from avlen_core.agent.follower import BEGIN, Follower, Reading, Reply
from avlen_core.agent.landmarks import ANCHOR_FEATURES, SURROUNDINGS, Anchors
from avlen_core.agent.memory import Memory
from avlen_core.agent.tensors import device_of, full_precision
from avlen_core.categories import LANDMARKS, OBJECTS
from avlen_core.sim.graph import State
from avlen_core.train.grammar import Grammar, Instruction
from avlen_core.train.loop import optimise
from avlen_core.train.pairs import Pair, some_pairs
from avlen_core.train.progress import Job, Progress
from avlen_core.train.situations import Tour
from avlen_core.train.teaching import Scenes
from avlen_core.types import ROUTE_STEPS, Action, Camera

_BATCH = 64
_WALKS_PER_HOUSE = 16
_PROGRAMS_PER_HOUSE = 10
_PEOPLE_PER_HOUSE = 16
_BATCHES_PER_HOUSE = 8
_LONGEST_WALK = 8
IGNORED = -100


class Lesson(NamedTuple):
    instruction: Instruction
    text: Tensor
    scenes: Scenes
    """πl's view at each step; empty if the instruction needs none."""


def train_follower(job: Job, model: DefaultModel, pairs: Sequence[Pair] = ()) -> None:
    follower = model.follower
    batches = partial(grammar_lessons, model=model, people=pairs)
    optimise(job, follower, batches, partial(lesson_losses, follower), 2e-3, cost=_BATCH)


def grammar_lessons(
    progress: Progress, model: DefaultModel, people: Sequence[Pair] = ()
) -> Iterator[list[Lesson]]:
    """Endless batches of the grammar's instructions, with any of people's mixed in."""
    lessons: deque[Lesson] = deque(maxlen=60_000)
    rng = progress.rng
    loose = Grammar(rng, loose=True)
    while True:
        with progress.job.autocast():
            pairs = list(_walks(Tour(model.segmenter, rng), rng))
            pairs += [(loose.program(), []) for _ in range(_PROGRAMS_PER_HOUSE)]
            pairs += [(loose.small_talk(), []) for _ in range(2)]
            pairs += [_walked(model, x) for x in some_pairs(people, _PEOPLE_PER_HOUSE, rng)]
            # Short and long texts are encoded apart, which saves padding.
            pairs.sort(key=lambda pair: len(pair[0].text))
            for part in (pairs[: len(pairs) * 2 // 3], pairs[len(pairs) * 2 // 3 :]):
                texts = model.text_encoder([said.text for said, _ in part])
                lessons.extend(
                    Lesson(said, text.half().cpu(), scenes)
                    for (said, scenes), text in zip(part, texts, strict=True)
                )
        for _ in range(_BATCHES_PER_HOUSE):
            yield [lessons[k] for k in rng.integers(len(lessons), size=_BATCH)]


def lesson_losses(follower: Follower, lessons: list[Lesson]) -> dict[str, Tensor]:
    lessons = sorted(lessons, key=lambda lesson: -len(lesson.instruction.replies))
    shape = (len(lessons[0].instruction.replies), len(lessons))
    replies, landmarks = np.full((2, *shape), IGNORED)
    anchors = np.zeros((*shape, len(LANDMARKS), 2 * ANCHOR_FEATURES), "f4")
    surroundings = np.zeros((*shape, SURROUNDINGS), "f4")
    for row, (said, _, scenes) in enumerate(lessons):
        replies[: len(said.replies), row] = said.replies
        landmarks[: len(said.replies), row] = said.landmarks
        for step, scene in enumerate(scenes[: len(said.replies)]):
            anchors[step, row], surroundings[step, row] = scene["anchors"], scene["surroundings"]
    tensor = partial(torch.as_tensor, device=device_of(follower))
    texts = [tensor(lesson.text).float() for lesson in lessons]
    previous, outputs = np.full(len(lessons), BEGIN), []
    with full_precision(texts[0]):
        reading = follower.read(texts)
        for step, wanted in enumerate(replies):
            # Lessons are sorted by length, so those still going are the first ones.
            going = int((wanted != IGNORED).sum())
            inputs = (tensor(x[:going]) for x in (previous, anchors[step], surroundings[step]))
            *logits, reading = follower(Reading(*(part[:going] for part in reading)), *inputs)
            outputs.append(logits)
            previous = wanted
    reply_logits, pointer_logits = (torch.cat(column) for column in zip(*outputs, strict=True))
    reply, landmark = (tensor(x[replies != IGNORED]) for x in (replies, landmarks))
    pointing = functional.cross_entropy(pointer_logits, landmark)
    return {
        "loss": functional.cross_entropy(reply_logits, reply) + 0.5 * pointing,
        "pointing": pointing,
        "right": (reply_logits.argmax(1) == reply).float().mean(),
    }


def _walked(model: DefaultModel, pair: Pair) -> tuple[Instruction, Scenes]:
    poses, frames = pair.walk(camera := Camera())
    views, memory = model.segmenter.look(frames, [camera] * len(frames)), Memory(camera)
    memory.see(views[0], poses[0].relative_to(poses[0]))
    anchors = Anchors(memory.lattice)
    scenes = [anchors.follower_inputs(memory.lattice, None)]
    for pose, view, action in zip(poses[1:], views[1:], pair.actions, strict=True):
        memory.see(view, pose.relative_to(poses[0]))
        scenes.append(anchors.follower_inputs(memory.lattice, action))
    replies = [Reply(action) for action in pair.actions]
    replies += [Reply.DONE] * (Reply.STOP not in replies)
    return Instruction(pair.text, replies, [IGNORED] * len(replies)), scenes


def _walks(tour: Tour, rng: np.random.Generator) -> Iterator[tuple[Instruction, Scenes]]:
    """Lead a robot about a house, one instruction after another."""
    graph, memory = tour.house.graph, Memory(tour.conditions.camera)
    state = tour.random_state()
    goal = tour.random_goal(state)
    noticed: set[int] = set()

    def walk(states: list[State], actions: list[Action]) -> Scenes:
        """Take the actions, from a state that the memory has already seen."""
        anchors = Anchors(memory.lattice)
        scenes = [anchors.follower_inputs(memory.lattice, None)]
        for after, view, action in zip(states[1:], tour.views(states[1:]), actions, strict=True):
            memory.see(view, graph.pose(after))
            noticed.update(tour.noticed(after))
            scenes.append(anchors.follower_inputs(memory.lattice, action))
        return scenes

    memory.see(tour.views([state])[0], graph.pose(state))
    noticed.update(tour.noticed(state))
    for _ in range(_WALKS_PER_HOUSE):
        grammars = Grammar(rng), Grammar(rng, loose=True)
        known = tour.nearest_of_each_kind(list(noticed), state)
        known |= tour.nearest_of_each_kind(tour.noticed(state), state)
        category = OBJECTS[rng.integers(len(OBJECTS))]
        if "doorway" not in known and rng.random() < 0.3:
            yield grammars[1].go_to_unseen("doorway"), walk([state], [])
        if category not in known and rng.random() < 0.2:
            yield grammars[1].go_to_unseen(category), walk([state], [])
        nodes = tour.house.landmarks[known[category]].view_points if category in known else ()
        if len(nodes) and rng.random() < 0.35:
            states, actions = tour.paths_to(tuple(nodes)).follow(state, _LONGEST_WALK + 1)
            said = [grammars[1].go_to(category, actions[:-1], actions[-1] == Action.STOP)]
        else:
            if rng.random() < 0.6:
                goal = tour.random_goal(state)
            states, actions = goal.follow(state, ROUTE_STEPS + 1)
            tour.views(states)
            situation = tour.situation(states[:ROUTE_STEPS], actions[:ROUTE_STEPS])
            said = [grammar.describe(situation) for grammar in grammars]
        scenes = walk(states, actions[:-1])
        yield from ((instruction, scenes) for instruction in said)
        state = states[-1]
        if actions[-1] == Action.STOP:
            goal = tour.random_goal(state)
