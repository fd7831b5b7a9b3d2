"""Options that take control from πg for a few steps after a question."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from avlen_core.agent.follower import BEGIN, Follower, Reply
from avlen_core.agent.landmarks import Anchors
from avlen_core.agent.lattice import Lattice
from avlen_core.agent.tensors import batch_for
from avlen_core.categories import LANDMARKS
from avlen_core.types import Action


class Option(IntEnum):
    """Who chose a move: πg, or an answer."""

    AUDIO_GOAL = 0
    LANGUAGE = 1


class Guide(Protocol):
    def next_action(self, lattice: Lattice) -> Action | None:
        """The move for this step, or None to hand control back."""


class SpokenGuide:
    """πl carrying out one instruction, given as the text encoder's (tokens, width) features."""

    @torch.no_grad()
    def __init__(self, follower: Follower, words: Tensor, lattice: Lattice) -> None:
        self._follower = follower
        self._reading = follower.read([words])
        self._anchors = Anchors(lattice)
        self._last: Action | None = None

    @torch.no_grad()
    def next_action(self, lattice: Lattice) -> Action | None:
        inputs = self._anchors.follower_inputs(lattice, self._last)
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


class ShownGuide:
    """An answer given as moves."""

    def __init__(self, actions: Sequence[Action]) -> None:
        self._actions = iter(actions)

    def next_action(self, lattice: Lattice) -> Action | None:
        return next(self._actions, None)
