"""The paper's five metrics, their intervals, and paired comparisons."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from avlen_core.sim.driving.robot import Drive
from avlen_core.sim.environment import Outcome

__all__ = ["METRICS", "Estimate", "Exchange", "Record", "estimate", "paired_gain", "summarise"]

METRICS = ("success", "spl", "sna", "sws", "dtg", "queries")
_HIGHEST = dict.fromkeys(METRICS, 1.0) | {"dtg": np.inf, "queries": np.inf}


@dataclass(frozen=True)
class Exchange:
    step: int
    question: str
    answer: str
    """Empty if none came."""


@dataclass(frozen=True)
class Record:
    """One finished episode."""

    index: int
    category: str
    outcome: Outcome
    dialogue: tuple[Exchange, ...]
    drive: Drive | None = None
    """Only with continuous motion."""

    @property
    def scores(self) -> dict[str, float]:
        result = self.outcome
        success = float(result.success)
        return {
            "success": success,
            "spl": success * result.geodesic / max(result.geodesic, result.travelled, 1),
            "sna": success * result.fewest_actions / max(result.fewest_actions, result.actions),
            "sws": success if result.actions > result.sound_seconds else 0.0,
            "dtg": result.distance_left,
            "queries": len(self.dialogue),
        }

    def to_json(self) -> dict[str, Any]:
        values = {**asdict(self), "outcome": self.outcome._asdict()}
        return {name: value for name, value in values.items() if value is not None}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Record:
        dialogue = tuple(Exchange(**exchange) for exchange in values["dialogue"])
        drive = Drive.from_json(values["drive"]) if "drive" in values else None
        outcome = Outcome(**values["outcome"])
        return cls(values["index"], values["category"], outcome, dialogue, drive)


class Estimate(NamedTuple):
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float


def estimate(records: Sequence[Record], metric: str) -> Estimate:
    """Wilson's interval for the two rates of success, and Student's for the others.

    It stays within the values that the metric can take.
    """
    values = [record.scores[metric] for record in records]
    if metric in ("success", "sws"):
        low, high = stats.binomtest(round(sum(values)), len(values)).proportion_ci(method="wilson")
        return Estimate(float(np.mean(values)), float(low), float(high))
    return _student(values, 0, _HIGHEST[metric])


def paired_gain(records: Sequence[Record], baseline: Sequence[Record], metric: str) -> Estimate:
    """How much higher `metric` is in `records`, over the episodes that both have."""
    before = {record.index: record.scores[metric] for record in baseline}
    gains = [r.scores[metric] - before[r.index] for r in records if r.index in before]
    return _student(gains, -_HIGHEST[metric], _HIGHEST[metric])


def summarise(records: Sequence[Record]) -> dict[str, Any]:
    estimates = {metric: estimate(records, metric) for metric in METRICS}
    drives = [(r.drive.collisions == 0, r.drive.seconds) for r in records if r.drive]
    means = np.mean(drives, axis=0).tolist() if drives else []
    return {
        "episodes": len(records),
        **{metric: value.mean for metric, value in estimates.items()},
        "mean_geodesic": float(np.mean([record.outcome.geodesic for record in records])),
        **dict(zip(("collision_free", "mean_seconds"), means, strict=False)),
        "intervals": {metric: [value.low, value.high] for metric, value in estimates.items()}
        if len(records) > 1
        else None,
    }


def _student(values: Sequence[float], lowest: float, highest: float) -> Estimate:
    mean = float(np.mean(values))
    if len(values) < 2:
        return Estimate(mean, lowest, highest)
    margin = float(stats.t.ppf(0.975, len(values) - 1) * stats.sem(values))
    return Estimate(mean, max(mean - margin, float(lowest)), min(mean + margin, highest))
