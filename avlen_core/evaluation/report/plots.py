"""The report's figures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from avlen_core.evaluation.metrics import Estimate, Record, estimate
from avlen_core.files import replacing

Runs = Mapping[str, Sequence[Record]]


def plot_success(path: Path, groups: Mapping[str, Runs], title: str) -> None:
    """Bars of success: one cluster for each group, one colour for each run in it."""
    figure, [axes] = _figure(1)
    series = list(next(iter(groups.values())))
    width = 0.8 / len(series)
    for number, name in enumerate(series):
        means, errors = _with_errors([estimate(runs[name], "success") for runs in groups.values()])
        places = np.arange(len(groups)) + (number - (len(series) - 1) / 2) * width
        axes.bar(places, means, width, yerr=errors, label=name, capsize=2)
    axes.set_xticks(range(len(groups)), list(groups))
    _as_percent(axes, title, "Success")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.08), ncols=len(series), frameon=False)
    _save(figure, path)


def plot_budgets(path: Path, by_budget: Sequence[Sequence[Record]]) -> None:
    figure, [axes] = _figure(1)
    for metric, name in (("success", "Success"), ("spl", "SPL")):
        means, errors = _with_errors([estimate(records, metric) for records in by_budget])
        axes.errorbar(range(len(by_budget)), means, errors, marker="o", capsize=3, label=name)
    _as_percent(axes, "What each query adds", "")
    axes.set_xlabel("Budget of queries")
    axes.legend(frameon=False, loc="lower right")
    _save(figure, path)


def plot_query_times(path: Path, records: Sequence[Record]) -> None:
    figure, (by_step, by_silence) = _figure(2)
    for number, name in enumerate(("first query", "second", "third")):
        asked = [
            (r.dialogue[number].step, r.outcome.sound_seconds)
            for r in records
            if len(r.dialogue) > number
        ]
        steps, sounding = np.array(asked, int).reshape(-1, 2).T
        by_step.hist(steps.clip(max=120), range(0, 125, 4), histtype="step", lw=2, label=name)
        by_silence.hist(
            (steps - sounding).clip(-40, 100), range(-40, 105, 4), histtype="step", lw=2
        )
    by_step.set(xlabel="Step (120 or later in the last bin)", ylabel="Queries")
    by_step.legend(frameon=False)
    by_silence.axvline(0, color="grey", ls=":")
    by_silence.set(xlabel="Steps since the sound stopped")
    figure.suptitle("When the agent asks")
    _save(figure, path)


def _figure(columns: int) -> tuple[Figure, list[Axes]]:
    figure = Figure((7.5, 3.6), 100, layout="constrained")
    panels = list(figure.subplots(1, columns, squeeze=False)[0])
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch)


def _with_errors(estimates: Sequence[Estimate]) -> tuple[np.ndarray, np.ndarray]:
    mean, low, high = np.array(estimates).T
    return mean, np.clip([mean - low, high - mean], 0, 1)


def _as_percent(axes: Axes, title: str, label: str) -> None:
    axes.set(title=title, ylabel=label, ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
