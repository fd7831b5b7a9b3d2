"""Decisions that last one step or several, and their advantages (a semi-Markov process)."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from avlen_core.types import Array


@dataclass
class Decision:
    inputs: dict[str, Array]
    choice: int
    log_chance: float
    value: float
    reward: float = 0.0
    """Discounted sum over the steps that the decision lasted."""
    discount: float = 1.0
    """On the next decision's value: gamma to the power of those steps, or 0 at the end."""
    advantage: float = 0.0


def decide(
    inputs: dict[str, Array], logits: Array, value: float, rng: np.random.Generator
) -> Decision:
    """Sample a choice."""
    choice = int(np.argmax(logits + rng.gumbel(size=len(logits))))
    return Decision(inputs, choice, float(logits[choice] - np.logaddexp.reduce(logits)), value)


class Trajectories:
    """For each slot of a batch, the decisions not yet learned from."""

    def __init__(self, gamma: float, gae_lambda: float) -> None:
        self._gamma, self._lambda = gamma, gae_lambda
        self._slots: dict[int, list[Decision]] = defaultdict(list)

    def decide(self, slot: int, decision: Decision) -> None:
        self._slots[slot].append(decision)

    def reward(self, slot: int, reward: float, ended: bool) -> None:
        """Credit one step to the slot's latest decision."""
        if decisions := self._slots[slot]:
            latest = decisions[-1]
            latest.reward += latest.discount * reward
            latest.discount *= 0 if ended else self._gamma

    def pop_finished(self) -> list[Decision]:
        """Take the finished decisions, with GAE. One that is still running waits for next time."""
        finished: list[Decision] = []
        for slot, decisions in self._slots.items():
            running = self._slots[slot] = [d for d in decisions[-1:] if d.discount]
            value, advantage = running[0].value if running else 0.0, 0.0
            for decision in reversed(decisions[: len(decisions) - len(running)]):
                future = decision.discount * (value + self._lambda * advantage)
                advantage = decision.advantage = decision.reward + future - decision.value
                value = decision.value
                finished.append(decision)
        return finished
