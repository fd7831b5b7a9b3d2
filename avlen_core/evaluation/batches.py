"""Playing a batch of episodes in step with each other, in one process."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from copy import copy
from typing import NamedTuple

from avlen_core.agent import Agent, Move, Question
from avlen_core.agent.default.model import DefaultModel
from avlen_core.evaluation.metrics import Record
from avlen_core.evaluation.paces import Steps
from avlen_core.evaluation.trial import Trial, Trials
from avlen_core.types import Observation

BATCH = 16
"""A larger one is no faster."""


class _Running(NamedTuple):
    agent: Agent
    trial: Trial


def as_they_end(
    trials: Trials, episodes: Iterator[int], size: Callable[[], int] = lambda: BATCH
) -> Iterator[Record]:
    """The records, in any order. They are the same as those of `Trials.play`.

    `size` gives the number of episodes to have running from now on, which is at least 1.
    """
    if not _can_batch(trials):
        yield from (trials.play(index)[0] for index in episodes)
        return
    due: list[tuple[_Running, Move | Question | None]] = []
    while True:
        while len(due) < size() and (index := next(episodes, None)) is not None:
            due.append((_begin(trials, index), None))
        if not due:
            return
        waiting: dict[_Running, Observation] = {}
        for running, decision in due:
            try:
                pace = running.trial.send(decision)
            except StopIteration as end:
                yield end.value[0]
            else:
                assert isinstance(pace, Steps)
                waiting[running] = pace.observation
        agents = [running.agent for running in waiting]
        decisions = Agent.act_together(agents, list(waiting.values()), beliefs=False)
        due = list(zip(waiting, decisions, strict=True))


def _can_batch(trials: Trials) -> bool:
    """A user's part or a control may keep the state of one episode. PyTorch rounds by the batch."""
    agent, settings = trials.agent, trials.settings
    return (
        trials.built_in
        and isinstance(agent, Agent)
        and isinstance(agent.model, DefaultModel)
        and settings.control is None
        and not settings.motion.continuous
    )


def _begin(trials: Trials, index: int) -> _Running:
    own = copy(trials)
    own.agent = agent = copy(trials.agent)
    assert isinstance(agent, Agent)
    return _Running(agent, own.begin(index))
