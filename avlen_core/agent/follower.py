"""The language policy πl: it reads an instruction word by word and looks at what it names."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import rnn

from avlen_core.agent.landmarks import ANCHOR_FEATURES, SURROUNDINGS, Anchors
from avlen_core.agent.memory import Memory
from avlen_core.agent.tensors import batch_for
from avlen_core.categories import DOORWAY, LANDMARKS
from avlen_core.types import Action


class Reply(IntEnum):
    """An `Action`, by the same number, or one of two ways to hand control back to πg."""

    STOP = 0
    FORWARD = 1
    LEFT = 2
    RIGHT = 3
    DONE = 4
    NOT_UNDERSTOOD = 5


BEGIN = len(Reply)
"""Stands for the previous reply at an instruction's first step."""


class Reading(NamedTuple):
    """πl's place in a batch of instructions."""

    words: Tensor
    """(B, tokens, width)"""
    padding: Tensor
    state: Tensor
    focus: Tensor
    """(B, width) the words last attended to."""


def attend(query: Tensor, items: Tensor, padding: Tensor | None = None) -> Tensor:
    """Dot-product attention of (B, width) over (B, N, width), leaving out (B, N) `padding`."""
    scores = (items * query[:, None]).sum(2) / query.shape[1] ** 0.5
    if padding is not None:
        scores = scores.masked_fill(padding, -1e4)
    return (scores.softmax(1)[..., None] * items).sum(1)


class Follower(nn.Module):
    def __init__(self, text_width: int = 384, width: int = 192) -> None:
        super().__init__()
        self.project = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(text_width, width), nn.LayerNorm(width)
        )
        self.reader = nn.GRU(width, width // 2, batch_first=True, bidirectional=True)
        self.start = nn.Linear(width, width)
        self.previous = nn.Embedding(BEGIN + 1, 32)
        self.progress = nn.GRUCell(32 + width, width)
        self.query = nn.Linear(width, 2 * width)
        self.pointer = nn.Linear(2 * width, len(LANDMARKS) + 1)
        self.scene = nn.Sequential(
            nn.Linear(2 * ANCHOR_FEATURES + 2 + SURROUNDINGS, width), nn.ReLU()
        )
        self.decide = nn.Sequential(
            nn.Linear(3 * width, width),
            nn.ReLU(),
            nn.Linear(width, width),
            nn.ReLU(),
            nn.Linear(width, len(Reply)),
        )

    def read(self, texts: list[Tensor]) -> Reading:
        """Begin on (tokens, text_width) features from the text encoder."""
        packed = rnn.pack_sequence(texts, enforce_sorted=False)
        packed = packed._replace(data=self.project(packed.data))
        context, ends = self.reader(packed)
        words, lengths = rnn.pad_packed_sequence(
            packed._replace(data=packed.data + context.data), True
        )
        state = self.start(torch.cat(list(ends), 1)).tanh()
        padding = (torch.arange(words.shape[1]) >= lengths[:, None]).to(words.device)
        return Reading(words, padding, state, torch.zeros_like(state))

    def forward(
        self, reading: Reading, previous: Tensor, anchors: Tensor, surroundings: Tensor
    ) -> tuple[Tensor, Tensor, Reading]:
        """One step: logits of the replies, logits of the landmark meant (or none), and the rest."""
        state = self.progress(torch.cat([self.previous(previous), reading.focus], 1), reading.state)
        focus, name = (
            attend(q, reading.words, reading.padding) for q in self.query(state).chunk(2, 1)
        )
        pointer = self.pointer(torch.cat([state, name], 1))
        weights = pointer.softmax(1)
        meant = (weights[:, :-1, None] * anchors).sum(1)
        # Only when a landmark is meant do the walls matter: plain moves are taken as spoken.
        scene = [meant, weights[:, [DOORWAY, -1]], surroundings * (1 - weights[:, -1:])]
        logits = self.decide(torch.cat([state, focus, self.scene(torch.cat(scene, 1))], 1))
        return logits, pointer, reading._replace(state=state, focus=focus)


class SpokenGuide:
    """πl carrying out one instruction, given as the text encoder's (tokens, width) features."""

    @torch.no_grad()
    def __init__(self, follower: Follower, words: Tensor, memory: Memory) -> None:
        self._follower, self._memory = follower, memory
        self._reading = follower.read([words])
        self._anchors = Anchors(memory.lattice)
        self._last: Action | None = None

    @torch.no_grad()
    def next_action(self) -> Action | None:
        inputs = self._anchors.follower_inputs(self._memory.lattice, self._last)
        inputs["previous"] = np.array(BEGIN if self._last is None else int(self._last))
        logits, pointer, self._reading = self._follower(
            self._reading, **batch_for(self._follower, [inputs])
        )
        reply, meant = Reply(int(logits.argmax())), int(pointer.argmax())
        if self._last is None and meant < len(LANDMARKS) and not inputs["anchors"][meant].any():
            # πl would guess that the thing is ahead, but the robot must not set off on a guess.
            reply = Reply.NOT_UNDERSTOOD
        self._last = None if reply in (Reply.DONE, Reply.NOT_UNDERSTOOD) else Action(reply)
        return self._last
