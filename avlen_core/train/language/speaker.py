"""Training the speaker by teacher forcing on the grammar's sentences."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils import rnn

from avlen_core.agent.inference.tensors import batch_for, full_precision
from avlen_core.agent.language.landmarks import sightings
from avlen_core.agent.language.speaker import END, speaker_inputs
from avlen_core.agent.model import Model
from avlen_core.train.engine.supervised import train_supervised
from avlen_core.train.engine.trainer import Job, Trainer
from avlen_core.train.language.grammar import Grammar, RouteSegment
from avlen_core.train.language.pairs import Pair, some_pairs
from avlen_core.train.language.route_views import HouseViews
from avlen_core.types import ROUTE_STEPS, Array, Camera

_BATCH = 64
_WALKS_PER_HOUSE = 40
_BATCHES_PER_HOUSE = 20
_PAIRS_PER_HOUSE = 100
_PADDING = -100


def routes(house_views: HouseViews) -> list[tuple[RouteSegment, dict[str, Array]]]:
    """Route segments in one house, each with the speaker's inputs."""
    stretches = []
    for _ in range(_WALKS_PER_HOUSE):
        start = house_views.random_state()
        states, actions = house_views.random_goal(start).follow(start, ROUTE_STEPS + 3)
        for first in range(min(4, len(states))):
            stretches.append((states[first:][:ROUTE_STEPS], actions[first:][:ROUTE_STEPS]))
    house_views.views([state for states, _ in stretches for state in states])
    seen = cache(lambda state: sightings(house_views.views([state])[0]))
    return [
        (house_views.segment(states, actions), speaker_inputs(actions, [seen(s) for s in states]))
        for states, actions in stretches
    ]


def _spoken(model: Model[Any], pair: Pair) -> tuple[str, dict[str, Array]]:
    frames = pair.walk(Camera())[1][: len(pair.actions)][:ROUTE_STEPS]
    views = model.segmenter.look(frames, [Camera()] * len(frames))
    return pair.text, speaker_inputs(pair.actions[:ROUTE_STEPS], [sightings(x) for x in views])


def train_speaker(job: Job, model: Model[Any], pairs: Sequence[Pair] = ()) -> None:
    speaker = model.speaker
    numbers = {word: number for number, word in enumerate(speaker.vocabulary)}

    def batches(trainer: Trainer) -> Iterator[dict[str, Tensor]]:
        grammar, rng = Grammar(trainer.rng), trainer.rng
        known: deque[tuple[RouteSegment | str, dict[str, Array]]] = deque(maxlen=60_000)
        while True:
            with job.autocast():
                known.extend(routes(HouseViews(model.segmenter, rng)))
                known.extend(_spoken(model, x) for x in some_pairs(pairs, _PAIRS_PER_HOUSE, rng))
            for _ in range(_BATCHES_PER_HOUSE):
                segments, inputs = zip(
                    *(known[k] for k in rng.integers(len(known), size=_BATCH)), strict=True
                )
                texts = [x if isinstance(x, str) else grammar.describe(x).text for x in segments]
                words = [
                    torch.tensor([END, *(numbers[x] for x in text.split() if x in numbers), END])
                    for text in texts
                ]
                yield {
                    **batch_for(speaker, inputs),
                    "words": rnn.pad_sequence(words, True, _PADDING),
                }

    def losses(batch: dict[str, Tensor]) -> dict[str, Tensor]:
        words = batch.pop("words")
        with full_precision(words):
            logits = speaker(*speaker.encode(**batch), words[:, :-1].clamp(min=0))
        return {"loss": functional.cross_entropy(logits.flatten(0, 1), words[:, 1:].flatten())}

    train_supervised(job, speaker, batches, losses, learning_rate=3e-3, cost=_BATCH)
