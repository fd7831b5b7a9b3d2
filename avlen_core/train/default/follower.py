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

from avlen_core.agent.default.follower import BEGIN, Follower, Reading, Reply
from avlen_core.agent.default.memory import MapMemory
from avlen_core.agent.default.model import DefaultModel
from avlen_core.agent.inference.tensors import device_of, full_precision
from avlen_core.agent.language.dialogue_log import LoggedExchange
from avlen_core.agent.language.landmarks import ANCHOR_FEATURES, SIDES, SURROUNDINGS, Anchors
from avlen_core.categories import LANDMARKS
from avlen_core.held_out import is_held_out
from avlen_core.train.default.instruction_walks import walks
from avlen_core.train.engine.config import RateConfig
from avlen_core.train.engine.supervised import train_supervised
from avlen_core.train.engine.teacher_forcing import Scenes
from avlen_core.train.engine.trainer import Job, Trainer
from avlen_core.train.language.grammar import IGNORED, Grammar, Instruction
from avlen_core.train.language.pairs import Pair, some_pairs
from avlen_core.train.language.route_views import HouseViews
from avlen_core.types import Camera

_RATE = RateConfig(learning_rate=1.5e-3)
_BATCH = 128
_PROGRAMS_PER_HOUSE = 190
_CHATS_PER_HOUSE = 40
_PEOPLE_PER_HOUSE = 16
_BATCHES_PER_HOUSE = 10
_SHARE_WITH_SCENES = 0.38
_LOGGED_PER_BATCH = 24
_TEXTS_AT_A_TIME = 40


class FollowerExample(NamedTuple):
    instruction: Instruction
    text: Tensor
    scenes: Scenes
    """πl's view at each step; empty if the instruction needs none."""


def train_follower(
    job: Job,
    model: DefaultModel,
    pairs: Sequence[Pair] = (),
    dialogue: Sequence[LoggedExchange] = (),
) -> None:
    follower, rate = model.follower, job.override(_RATE).learning_rate
    batches = partial(grammar_examples, model=model, people=pairs, dialogue=dialogue)
    train_supervised(job, follower, batches, partial(follower_losses, follower), rate, cost=_BATCH)


def grammar_examples(
    trainer: Trainer,
    model: DefaultModel,
    people: Sequence[Pair] = (),
    dialogue: Sequence[LoggedExchange] = (),
) -> Iterator[list[FollowerExample]]:
    """Endless batches of the grammar's instructions, with any of people's mixed in."""
    logged = list(_encoded(model, [_as_logged(entry) for entry in dialogue]))
    # Scenes are dear and words are cheap, so each kind of example has a store of its own.
    walked: deque[FollowerExample] = deque(maxlen=30_000)
    spoken: deque[FollowerExample] = deque(maxlen=60_000)
    rng = trainer.rng
    loose = Grammar(rng, loose=True)
    while True:
        with trainer.job.autocast():
            pairs = list(walks(HouseViews(model.segmenter, rng), rng, model.follower.sides))
            pairs += [(loose.program(), []) for _ in range(_PROGRAMS_PER_HOUSE)]
            pairs += [(loose.small_talk(), []) for _ in range(_CHATS_PER_HOUSE)]
            pairs += [_walked(model, x) for x in some_pairs(people, _PEOPLE_PER_HOUSE, rng)]
            for example in _encoded(model, [x for x in pairs if not is_held_out(x[0].text)]):
                (walked if example.scenes else spoken).append(example)
        count = _BATCHES_PER_HOUSE * _BATCH
        stores = [walked if x < _SHARE_WITH_SCENES else spoken for x in rng.random(count)]
        drawn = sorted((x[int(rng.integers(len(x)))] for x in stores), key=lambda x: len(x.text))
        # Texts of like length share a batch, which saves padding.
        for start in rng.permutation(_BATCHES_PER_HOUSE) * _BATCH:
            taught = [logged[k] for k in rng.permutation(len(logged))[:_LOGGED_PER_BATCH]]
            yield drawn[start : start + _BATCH] + taught * (_LOGGED_PER_BATCH // (len(taught) or 1))


def _encoded(
    model: DefaultModel, pairs: list[tuple[Instruction, Scenes]]
) -> Iterator[FollowerExample]:
    pairs = sorted(pairs, key=lambda pair: len(pair[0].text))
    for start in range(0, len(pairs), _TEXTS_AT_A_TIME):
        part = pairs[start : start + _TEXTS_AT_A_TIME]
        texts = model.text_encoder([said.text for said, _ in part])
        for (said, scenes), text in zip(part, texts, strict=True):
            yield FollowerExample(said, text.half().cpu(), scenes)


def follower_losses(follower: Follower, examples: list[FollowerExample]) -> dict[str, Tensor]:
    examples = sorted(examples, key=lambda example: -len(example.instruction.replies))
    shape = (len(examples[0].instruction.replies), len(examples))
    replies, landmarks = np.full((2, *shape), IGNORED)
    kinds = len(LANDMARKS) * (1 + len(SIDES) if follower.sides else 1)
    anchors = np.zeros((*shape, kinds, 2 * ANCHOR_FEATURES), "f4")
    surroundings = np.zeros((*shape, SURROUNDINGS), "f4")
    for row, (said, _, scenes) in enumerate(examples):
        replies[: len(said.replies), row] = said.replies
        landmarks[: len(said.replies), row] = said.landmarks
        for step, scene in enumerate(scenes[: len(said.replies)]):
            anchors[step, row] = scene["anchors"][:kinds]
            surroundings[step, row] = scene["surroundings"]
    tensor = partial(torch.as_tensor, device=device_of(follower))
    texts = [tensor(example.text).float() for example in examples]
    previous, outputs = np.full(len(examples), BEGIN), []
    reading = follower.read(texts)
    with full_precision(texts[0]):
        for step, wanted in enumerate(replies):
            # Examples are sorted by length, so those still going are the first ones.
            going = int((wanted != IGNORED).sum())
            inputs = (tensor(x[:going]) for x in (previous, anchors[step], surroundings[step]))
            if going < len(reading.state):
                reading = Reading(*(part[:going] for part in reading))
            *logits, reading = follower(reading, *inputs)
            outputs.append(logits)
            previous = wanted
    reply_logits, pointer_logits = (torch.cat(column) for column in zip(*outputs, strict=True))
    reply, landmark = (tensor(x[replies != IGNORED]) for x in (replies, landmarks))
    pointing = functional.cross_entropy(pointer_logits, landmark).nan_to_num()
    return {
        "loss": functional.cross_entropy(reply_logits, reply) + 0.5 * pointing,
        "pointing": pointing,
        "right": (reply_logits.argmax(1) == reply).float().mean(),
    }


def _as_logged(entry: LoggedExchange) -> tuple[Instruction, Scenes]:
    replies = [Reply(action) for action in entry.actions]
    if entry.finished and Reply.STOP not in replies:
        replies.append(Reply.DONE if replies else Reply.NOT_UNDERSTOOD)
    return Instruction(entry.text, replies, [IGNORED] * len(replies)), entry.scenes


def _walked(model: DefaultModel, pair: Pair) -> tuple[Instruction, Scenes]:
    poses, frames = pair.walk(camera := Camera())
    views, memory = model.segmenter.look(frames, [camera] * len(frames)), MapMemory(camera)
    memory.see(views[0], poses[0].relative_to(poses[0]))
    anchors = Anchors(memory.ego_grid, model.follower.sides)
    scenes = [anchors.follower_inputs(memory.ego_grid, None)]
    for pose, view, action in zip(poses[1:], views[1:], pair.actions, strict=True):
        memory.see(view, pose.relative_to(poses[0]))
        scenes.append(anchors.follower_inputs(memory.ego_grid, action))
    replies = [Reply(action) for action in pair.actions]
    if Reply.STOP not in replies:
        replies.append(Reply.DONE)
    return Instruction(pair.text, replies, [IGNORED] * len(replies)), scenes
