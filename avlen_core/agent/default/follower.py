"""The language policy πl: it reads an instruction word by word and looks at what it names."""

from __future__ import annotations

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import rnn

from avlen_core.agent.default.memory import MapMemory
from avlen_core.agent.inference.attention import Part, attend_to_heads, heads
from avlen_core.agent.inference.runtime import run_frozen, run_plain
from avlen_core.agent.inference.tensors import full_precision, stacked
from avlen_core.agent.language.landmarks import (
    ANCHOR_FEATURES,
    NO_LANDMARK,
    SIDES,
    SURROUNDINGS,
    Anchors,
)
from avlen_core.agent.language.open_names import OpenNames
from avlen_core.categories import DOORWAY, LANDMARKS
from avlen_core.types import Action, Array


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
ALREADY_THERE = "I am there already"
_LONGEST_PHRASE = 24


class Reading(NamedTuple):
    """πl's place in a batch of instructions."""

    words: Tensor
    """(B, tokens, width)"""
    padding: Tensor
    state: Tensor
    focus: Tensor
    """(B, width) the words last attended to."""


def attend_each(queries: Tensor, items: Tensor, padding: Tensor | None = None) -> Tensor:
    """Dot-product attention of (B, Q, width) over (B, N, width), leaving out (B, N) `padding`."""
    scores = queries @ items.transpose(1, 2) / queries.shape[2] ** 0.5
    if padding is not None:
        scores = scores.masked_fill(padding[:, None], -1e4)
    return scores.softmax(2) @ items


def attend(query: Tensor, items: Tensor, padding: Tensor | None = None) -> Tensor:
    """`attend_each` for one (B, width) query."""
    return attend_each(query[:, None], items, padding)[:, 0]


class Follower(nn.Module):
    """`FollowerSizes` explains the arguments."""

    def __init__(self, text_width: int, width: int, layers: int, sides: bool) -> None:
        super().__init__()
        self.sides = sides
        self.project = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(text_width, width), nn.LayerNorm(width)
        )
        self.reader = nn.GRU(width, width // 2, batch_first=True, bidirectional=True)
        self.relate = nn.ModuleList(
            nn.TransformerEncoderLayer(width, 4, 2 * width, 0.0, batch_first=True, norm_first=True)
            for _ in range(layers)
        )
        self.start = nn.Linear(width, width)
        self.previous = nn.Embedding(BEGIN + 1, 32)
        self.progress = nn.GRUCell(32 + width, width)
        self.query = nn.Linear(width, 2 * width)
        self.pointer = nn.Linear(2 * width, len(LANDMARKS) + 1)
        if sides:
            self.side = nn.Linear(2 * width, 1 + len(SIDES))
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
        packed = packed._replace(data=self.project(packed.data).float())
        with full_precision(packed.data):
            context, ends = self.reader(packed)
        words, lengths = rnn.pad_packed_sequence(
            packed._replace(data=packed.data + context.data), True
        )
        state = self.start(torch.cat(list(ends), 1)).float().tanh()
        padding = (torch.arange(words.shape[1]) >= lengths[:, None]).to(words.device)
        for layer in self.relate:
            words = layer(words, src_key_padding_mask=padding)
        return Reading(words, padding, state, torch.zeros_like(state))

    def _read_one(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """`read`'s words and state for one instruction, which needs no padding."""
        words = self.project(words[None])
        context, ends = self.reader(words)
        words = words + context
        for layer in self.relate:
            words = _related(layer, words)
        return words[0], self.start(ends.transpose(0, 1).flatten(1)).tanh()

    def forward(
        self, reading: Reading, previous: Tensor, anchors: Tensor, surroundings: Tensor
    ) -> tuple[Tensor, Tensor, Reading]:
        """One step: logits of the replies, logits of `pointer_to`'s classes, and the rest."""
        state = self.progress(torch.cat([self.previous(previous), reading.focus], 1), reading.state)
        queries = self.query(state).unflatten(1, (2, -1))
        focus, name = attend_each(queries, reading.words, reading.padding).unbind(1)
        pointer = self.pointer(cue := torch.cat([state, name], 1)).log_softmax(1)
        kinds = pointer.exp()
        things, none = pointer.split(NO_LANDMARK, 1)
        if self.sides:
            things = (self.side(cue).log_softmax(1)[..., None] + things[:, None]).flatten(1)
            pointer = torch.cat([things[:, :NO_LANDMARK], none, things[:, NO_LANDMARK:]], 1)
        meant = (things.exp()[:, None] @ anchors)[:, 0]
        # Only when a landmark is meant do the walls matter: plain moves are taken as spoken.
        scene = [meant, kinds[:, [DOORWAY, -1]], surroundings * (1 - kinds[:, -1:])]
        logits = self.decide(torch.cat([state, focus, self.scene(torch.cat(scene, 1))], 1))
        return logits, pointer, reading._replace(state=state, focus=focus)

    def infer(self, words: Tensor, state: Tensor, focus: Tensor, **step: Tensor) -> list[Tensor]:
        """`forward` for one instruction's (tokens, width) words: both logits, state and focus."""
        padding = torch.zeros_like(words[None, :, 0], dtype=torch.bool)
        logits, pointer, reading = self(Reading(words[None], padding, state, focus), **step)
        return [logits, pointer, reading.state, reading.focus]


def _related(layer: Any, words: Tensor) -> Tensor:
    """A layer of `relate`. Its own `forward` would export a graph for one length of text only."""
    attention, normed = layer.self_attn, layer.norm1(words)
    keys, values = (heads(attention, normed, part) for part in (Part.KEY, Part.VALUE))
    words = words + attend_to_heads(attention, normed, keys, values)
    return words + layer.linear2(layer.linear1(layer.norm2(words)).relu())


@torch.no_grad()
def sure_moves(follower: Follower, words: Tensor, least_chance: float) -> list[Action]:
    """What πl makes of (tokens, width) features with nothing in view. None if it hesitates."""
    kinds = len(LANDMARKS) * (1 + len(SIDES) * follower.sides)
    anchors, walls = (
        words.new_zeros(1, kinds, 2 * ANCHOR_FEATURES),
        words.new_zeros(1, SURROUNDINGS),
    )
    reading, moves = follower.read([words]), list[Action]()
    while Action.STOP not in moves and len(moves) < _LONGEST_PHRASE:
        previous = torch.tensor([int(moves[-1]) if moves else BEGIN], device=words.device)
        logits, _, reading = follower(reading, previous, anchors, walls)
        chance, reply = logits[0].softmax(0).max(0)
        if chance < least_chance or reply == Reply.NOT_UNDERSTOOD:
            return []
        if reply == Reply.DONE:
            break
        moves.append(Action(int(reply)))
    return moves


class LanguageOption:
    """πl carrying out one instruction, given as the text encoder's (tokens, width) features."""

    def __init__(
        self,
        follower: Follower,
        words: Tensor,
        memory: MapMemory,
        names: OpenNames | None = None,
        tuned: bool = False,
    ) -> None:
        self._follower, self._memory, self._names = follower, memory, names or OpenNames("")
        self._run = run_frozen if tuned else run_plain
        self._words, state = self._run(follower, {"words": words.numpy(force=True)}, "_read_one")
        self._progress = [state, np.zeros_like(state)]
        self._anchors = self._anchored()
        self._last: Action | None = None
        self.refusal = ""

    def next_action(self) -> Action | None:
        reply, meant, unseen, progress = self._step()
        if self._last is None and unseen:
            self._anchors = self._anchored(meant)
            reply, meant, unseen, progress = self._step()
        self._progress = progress
        lost = meant < NO_LANDMARK or reply == Reply.NOT_UNDERSTOOD
        if self._last is None and self._names.unseen and lost:
            reply = Reply.NOT_UNDERSTOOD
            self.refusal = f"I have not seen any {self._names.unseen} yet"
        elif self._last is None and unseen:
            # πl would guess that the thing is ahead, but the robot must not set off on a guess.
            reply = Reply.NOT_UNDERSTOOD
            self.refusal = f"I have not seen any {LANDMARKS[meant].replace('_', ' ')} yet"
        elif self._last is None and reply == Reply.DONE and meant != NO_LANDMARK:
            self.refusal = ALREADY_THERE
        elif self._last is None and reply in (Reply.DONE, Reply.NOT_UNDERSTOOD):
            self.refusal = "I found no direction in that"
        self._last = None if reply in (Reply.DONE, Reply.NOT_UNDERSTOOD) else Action(reply)
        return self._last

    def _anchored(self, named: int | None = None) -> Anchors:
        return Anchors(self._memory.ego_grid, self._follower.sides, named, self._names.borrowed)

    def _step(self) -> tuple[Reply, int, bool, list[Array]]:
        """The reply, the landmark meant, whether that is not on the map, and πl's next state."""
        inputs = self._anchors.follower_inputs(self._memory.ego_grid, self._last)
        inputs["previous"] = np.array(BEGIN if self._last is None else int(self._last))
        state, focus = self._progress
        batch = {"words": self._words, "state": state, "focus": focus, **stacked([inputs])}
        logits, pointer, *progress = self._run(self._follower, batch)
        meant = int(pointer.argmax())
        unseen = meant < NO_LANDMARK and not inputs["anchors"][meant].any()
        return Reply(int(logits.argmax())), meant, unseen, progress
