"""The benchmark's oracles other than the speaker."""

from __future__ import annotations

from collections.abc import Iterator

from avlen_core.agent import Question
from avlen_core.agent.oracle import Answer, GroundTruth
from avlen_core.types import ANSWER_STEPS


class TrueActionsOracle:
    """For the feedback `actions`."""

    def answer(self, question: Question, truth: GroundTruth) -> Answer:
        return Answer(actions=truth.route.actions[:ANSWER_STEPS])


class ScriptedOracle:
    """For the control `other-text`: it says its lines whatever the truth is, and then declines."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines

    def answer(self, question: Question, truth: GroundTruth) -> Answer:
        return Answer(next(self._lines, ""))
