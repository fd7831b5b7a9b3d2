"""Episodes and their scores as lines of text."""

from __future__ import annotations

from typing import Any

from avlen_core.evaluation.metrics import METRICS, Record
from avlen_core.terminal import printable


def verdict(record: Record) -> str:
    outcome = record.outcome
    if outcome.success:
        return f"Found it in {outcome.actions} steps."
    return f"Missed it by {outcome.distance_left:.0f} m after {outcome.actions} steps."


def transcript(record: Record) -> str:
    outcome = record.outcome
    lasts = f"{outcome.sound_seconds} {'steps' if record.drive else 's'}"
    lines = [
        f"Episode {record.index}: {record.category.replace('_', ' ')}, "
        f"{outcome.geodesic:.0f} m away, sounding for {lasts}"
    ]
    for exchange in record.dialogue:
        lines.append(f"  step {exchange.step:>3}  robot:  {exchange.question}")
        lines.append(f"            oracle: {printable(exchange.answer) or '(no answer)'}")
    return "\n".join([*lines, f"  {verdict(record)}"])


def score_table(summary: dict[str, Any]) -> str:
    count = summary["episodes"]
    episodes = "1 episode" if count == 1 else f"{count} episodes"
    lines = [f"{episodes}, {summary['mean_geodesic']:.1f} m from the goal"]
    for metric in METRICS:
        style = ".2f" if metric in ("dtg", "queries") else ".1%"
        line = f"  {metric:<8}{summary[metric]:>8{style}}"
        # Over a handful of episodes an interval says nothing.
        if count >= 20:
            low, high = summary["intervals"][metric]
            line += f"   95% interval {low:{style}} to {high:{style}}"
        lines.append(line)
    if "collision_free" in summary:
        clean, seconds = summary["collision_free"], summary["mean_seconds"]
        lines.append(f"  {clean:.1%} had no collision, and one took {seconds:.0f} s on average")
    return "\n".join(lines)
