"""Fixed rules for when to ask."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from avlen_core.types import Action, Array


class TriggerInput(NamedTuple):
    step: int
    chances: Array
    """πg's probability of each action."""
    action: Action
    """What πg is about to do."""
    queries_left: int
    steps_since_query: int | None


Trigger = Callable[[TriggerInput], bool]


def _at_random(budget: int, rng: np.random.Generator) -> Trigger:
    """At `budget` of the first 50 steps, far enough apart that no answer covers the next."""
    steps = rng.permutation(np.arange(0, 50, 3))[:budget]
    return lambda moment: moment.step in steps


def _uncertain(moment: TriggerInput) -> bool:
    second, first = np.sort(moment.chances)[-2:]
    return bool(first - second < 0.1)


TRIGGERS: dict[str, Callable[[int, np.random.Generator], Trigger]] = {
    "random": _at_random,
    "uniform": lambda *_: lambda moment: moment.step > 0 and moment.step % 15 == 0,
    "uncertainty": lambda *_: _uncertain,
    "before-stop": lambda *_: lambda moment: moment.action == Action.STOP,
}
"""By name, what makes an episode's trigger from its budget and its generator."""
