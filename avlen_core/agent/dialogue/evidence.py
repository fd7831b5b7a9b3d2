"""The answers of one search, and how far each is to be trusted.

Whoever answers has an unknown rate of wrong answers. An answer that the belief and the map make
likely is evidence of a low rate, and one that they make unlikely of a high rate. So a
contradiction counts against the answer, and also against the others.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from avlen_core.agent.dialogue.claims import Claim
from avlen_core.agent.mapping.ego_grid import RADIUS, SIDE
from avlen_core.agent.mapping.surroundings import Surroundings
from avlen_core.categories import CATEGORIES
from avlen_core.types import Array

_ERROR_RATES = np.array([0.02, 0.35, 0.9])
_OF_PERSON, _OF_SPEAKER = np.array([0.8, 0.18, 0.02]), np.array([0.7, 0.15, 0.15])
"""How likely each rate is, before any answer."""
DISTRUSTED, _TRUSTED = 0.3, 0.6
_STOP_IS_RIGHT = 0.7
"""How often πg is right to stop, without answers."""
_KEPT = 64
_UNEXPECTED = 0.01
"""The share of the belief that is spread evenly, so that an answer can name any place."""
_OVERLOOKED = 0.05
"""The same over the seen floor, which the estimator rules out too firmly."""


class GoalEstimate(NamedTuple):
    surroundings: Surroundings
    chances: Array
    """Of each place of their grid, flat."""
    unadvised: Array
    """The same before the claims were weighed in."""

    @property
    def tempered(self) -> Array:
        """With the estimator counted by half, as it is too sure of itself when lost."""
        if (sites := self.surroundings.sites) and sites.known.is_whole:
            # The weights of a known map have calibrated it already.
            return self.chances
        weights = self.chances / np.sqrt(_with_unexpected(self.unadvised))
        return weights / weights.sum()

    @property
    def within_a_step(self) -> float:
        """The probability that the goal is the robot's own place, or one beside it."""
        around = slice(RADIUS - 1, RADIUS + 2)
        return float(self.chances.reshape(SIDE, SIDE)[around, around].sum())

    def expect(self, fit: Array) -> float:
        """The probability that a claim with this (SIDE, SIDE) fit is true."""
        return float(fit.ravel() @ _with_unexpected(self.chances))


class _Answer(NamedTuple):
    ratio: float
    """How much likelier it was to be said if true than if wrong, by what was known then."""
    certainty: float
    claim: Claim | None
    forgone: tuple[float, float] | None


class AnswerEvidence:
    def __init__(self) -> None:
        self._answers: dict[int, _Answer] = {}
        self._count = 0
        self._reliabilities: dict[tuple[int, bool], float] = {}
        self.of_speaker = False

    def add(
        self,
        ratio: float,
        certainty: float = 1.0,
        claim: Claim | None = None,
        forgone: tuple[float, float] | None = None,
    ) -> int:
        """Returns its number. `forgone` is where πg would have stopped, but for this answer."""
        self._count += 1
        self._reliabilities = {}
        self._answers[self._count] = _Answer(ratio, certainty, claim, forgone)
        self._answers.pop(self._count - _KEPT, None)
        return self._count

    @property
    def count(self) -> int:
        """How many were ever added."""
        return self._count

    def trust(self, number: int) -> float:
        """The probability that an answer is true, given all the answers."""
        if number not in self._answers:
            return 0.0
        return self.trust_of(*self._answers[number][:2], without=number)

    def weight(self, number: int) -> float:
        """Of a route, for a navigator that learned from true ones: mostly all or nothing."""
        return min(max((self.trust(number) - DISTRUSTED) / (_TRUSTED - DISTRUSTED), 0.0), 1.0)

    def trust_of(self, ratio: float, certainty: float = 1.0, without: int = 0) -> float:
        """The same for an answer that is yet to be added."""
        prior = certainty * self.reliability(without)
        return prior * ratio / (prior * ratio + 1 - prior)

    def reliability(self, without: int = 0) -> float:
        """The probability that an answer is true, by the other answers alone."""
        if (key := (without, self.of_speaker)) not in self._reliabilities:
            self._reliabilities[key] = self._reliability(without)
        return self._reliabilities[key]

    def _reliability(self, without: int) -> float:
        chances = (_OF_SPEAKER if self.of_speaker else _OF_PERSON).copy()
        for number, (ratio, certainty, *_) in self._answers.items():
            if number != without:
                chances *= 1 + (1 - _ERROR_RATES) * certainty * (ratio - 1)
        return float(chances @ (1 - _ERROR_RATES) / chances.sum())

    @property
    def shifts(self) -> bool:
        """Whether `shifted` would change anything."""
        return any(answer.claim for answer in self._answers.values()) or bool(self._forgone())

    @property
    def forgone_stops(self) -> list[tuple[float, float]]:
        """Where πg would have stopped, but for an answer. In the map's frame."""
        return [answer.forgone for answer in self._answers.values() if answer.forgone]

    @property
    def weighted_forgone_stops(self) -> list[tuple[float, tuple[float, float]]]:
        """The same, each after the `weight` of its answer."""
        return [(self.weight(k), x.forgone) for k, x in self._answers.items() if x.forgone]

    def shifted(self, goal: Array, surroundings: Surroundings) -> Array:
        """The navigator's flat log-probabilities of the goal, with the answers weighed in."""
        chances = _with_unexpected(np.exp(goal))
        for weight, point in self._forgone()[:1]:
            # The navigator takes a place that it has left for one that was wrong.
            chances *= 1 - weight
            chances.reshape(SIDE, SIDE)[surroundings.grid.place(*point)] += weight
        if self._claims():
            chances = self._with_claims(chances, surroundings)
        return np.log(chances + 1e-30).astype("f4")

    def ratio(self, claim: Claim, estimate: GoalEstimate) -> float:
        """How much likelier a new claim is if true than if wrong, by the senses and the others."""
        chances = self._with_claims(_with_unexpected(estimate.unadvised), estimate.surroundings)
        return float(claim.fit(estimate.surroundings).ravel() @ chances) / claim.chance

    def likelihood(self, surroundings: Surroundings) -> Array:
        """Of all the claims, if the source is at each place. Flat, and up to a factor."""
        fits = (
            prior * claim.fit(surroundings).ravel() / claim.chance + 1 - prior
            for prior, claim in self._claims()
        )
        return math.prod(fits, start=np.ones(SIDE * SIDE))

    def category(self, heard: Array) -> Array:
        """The probability of each of CATEGORIES, from that which was `heard`."""
        for prior, claim in self._claims():
            fit = claim.category_fit / (claim.category_fit.mean() or 1)
            heard = ((1 - _UNEXPECTED) * heard + _UNEXPECTED / len(CATEGORIES)) * (
                prior * fit + 1 - prior
            )
            heard /= heard.sum()
        return heard

    def _with_claims(self, chances: Array, surroundings: Surroundings) -> Array:
        seen = 1.001 - surroundings.unseen.ravel()
        chances = (1 - _OVERLOOKED) * chances + _OVERLOOKED * seen / seen.sum()
        chances *= self.likelihood(surroundings)
        return chances / chances.sum()

    def _forgone(self) -> list[tuple[float, tuple[float, float]]]:
        """The stops that it was led away from by answers that it now doubts, with their chances."""
        stops = [(1 - weight, point) for weight, point in self.weighted_forgone_stops]
        return [(_STOP_IS_RIGHT * doubt, point) for doubt, point in stops if doubt]

    def _claims(self) -> list[tuple[float, Claim]]:
        answers = self._answers.items()
        return [(x.certainty * self.reliability(k), x.claim) for k, x in answers if x.claim]


def _with_unexpected(chances: Array) -> Array:
    return (1 - _UNEXPECTED) * chances.astype(float) + _UNEXPECTED / chances.size
