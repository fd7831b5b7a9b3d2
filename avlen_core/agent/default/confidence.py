"""How likely a stop is to be at the source: a logistic regression, fitted on validation houses."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from avlen_core.agent.default.memory import MapMemory
from avlen_core.agent.mapping.surroundings import Thing
from avlen_core.agent.search import Search
from avlen_core.categories import CATEGORIES


class StopFeatures(NamedTuple):
    bias: float
    belief: float
    """The log-odds of the goal estimate, within a step."""
    match: float
    """The probability that the sound is of the thing beside it."""
    confirmed: float
    """Whether an answer said to stop here, or yes to this thing."""
    steps: float
    silence: float
    """The steps since the sound. Like `steps`, it is a logarithm."""


_WEIGHTS = StopFeatures(-0.69, 0.46, 2.1, 2.44, 0.35, -0.53)


def stop_features(search: Search[MapMemory], thing: Thing | None, confirmed: bool) -> StopFeatures:
    memory = search.memory
    assert memory.estimate
    match = float(thing is not None)
    if thing and not search.target.thing:
        match = float(memory.category[CATEGORIES.index(thing.name)])
    return StopFeatures(
        bias=1.0,
        belief=float(special.logit(np.clip(memory.estimate.within_a_step, 0.01, 0.99))),
        match=match,
        confirmed=confirmed * memory.answers.reliability(),
        steps=math.log1p(search.step),
        silence=math.log1p(memory.sound.seconds_silent if memory.sound.seconds_heard else 500),
    )


def confidence_of(features: StopFeatures) -> float:
    return float(special.expit(np.dot(features, _WEIGHTS)))
