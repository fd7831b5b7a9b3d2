"""The paper's experiments, redone in generated houses, as Markdown with plots."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from avlen_core.choices import SPLITS, TRIGGER_NAMES
from avlen_core.evaluation.metrics import Estimate, Record, estimate, paired_gain, summarise
from avlen_core.evaluation.report import plots
from avlen_core.evaluation.report.experiments import Experiments
from avlen_core.files import replacing
from avlen_core.sim.episodes import MAX_STEPS

_ALONE, _LANGUAGE, _ACTIONS = "Never asking", "Language", "True actions"
_LARGEST_BUDGET = 5


def write_report(experiments: Experiments) -> Path:
    sections = (
        _introduction,
        _sound_settings,
        _triggers,
        _budgets,
        _query_times,
        _controls,
        _failing_senses,
        _recordings,
    )
    text = "\n\n".join(block for section in sections for block in section(experiments))
    path = experiments.folder / "README.md"
    with replacing(path) as scratch:
        scratch.write_text(text + "\n", encoding="utf-8")
    return path


def _introduction(experiments: Experiments) -> Iterator[str]:
    houses = "validation" if experiments.base.validation else "test"
    yield "# Results"
    yield (
        f"Written by `avlen report`, on the {houses} houses of seed {experiments.base.seed}. "
        "These are generated houses: the figures are not Matterport3D results. "
        "Success, SPL, SNA and SWS are percentages, and DTG is in metres. "
        "Brackets hold 95% intervals. Every difference is paired, on the episodes that both "
        "runs played."
    )


def _sound_settings(experiments: Experiments) -> Iterator[str]:
    many, few = experiments.episodes, experiments.few_episodes
    groups = {
        split: {
            "Random actions": experiments.run(
                few, split=split, feedback="none", control="random-actions"
            ),
            _ALONE: experiments.run(many, split=split, feedback="none"),
            _LANGUAGE: experiments.run(many, split=split),
            _ACTIONS: experiments.run(few, split=split, feedback="actions"),
        }
        for split in SPLITS
    }
    plots.plot_success(experiments.folder / "sounds.png", groups, "Three sound settings")
    yield "## Three sound settings"
    distance = summarise(groups["heard"][_ALONE])["mean_geodesic"]
    yield (
        f"The trigger is `{experiments.base.trigger}`. "
        f"Starts are {distance:.1f} m from the goal on average."
    )
    yield "![Success by sound setting](sounds.png)"
    yield _scores(
        {
            f"{split}: {name.lower()}": records
            for split, runs in groups.items()
            for name, records in runs.items()
        }
    )
    rows = []
    for split, runs in groups.items():
        alone, spoken, shown = runs[_ALONE], runs[_LANGUAGE], runs[_ACTIONS]
        by_actions = paired_gain(shown, alone, "success")
        alongside = paired_gain(spoken[:few], alone, "success").mean
        kept = f"{alongside / by_actions.mean:.0%}" if by_actions.mean > 0 else "n/a"
        rows.append(
            [split, _points(paired_gain(spoken, alone, "success")), _points(by_actions), kept]
        )
    yield f"Points of success that asking adds. The last two columns use the first {few} episodes."
    yield _table(["Sounds", _LANGUAGE, _ACTIONS, "Share that language keeps"], rows)


def _triggers(experiments: Experiments) -> Iterator[str]:
    own = str(experiments.base.trigger)
    names = [name for name in TRIGGER_NAMES if name != "learned" or own == "learned"]
    groups = {
        name: {
            kind: experiments.run(experiments.few_episodes, trigger=name, feedback=feedback)
            for kind, feedback in ((_LANGUAGE, "language"), (_ACTIONS, "actions"))
        }
        for name in names
    }
    plots.plot_success(experiments.folder / "triggers.png", groups, "When to ask (heard sounds)")
    yield "## Triggers"
    yield "![Success by trigger](triggers.png)"
    yield _scores(
        {
            f"{name}: {kind.lower()}": records
            for name, runs in groups.items()
            for kind, records in runs.items()
        }
    )
    rows = []
    for name in names:
        pair = groups[own][_LANGUAGE], groups[name][_LANGUAGE]
        queries = "{:+.2f} ({:+.2f} to {:+.2f})".format(*paired_gain(*pair, "queries"))
        points = [_points(paired_gain(*pair, metric)) for metric in ("success", "spl")]
        if name != own:
            rows.append([name, *points, queries])
    yield f"`{own}` less each other trigger, with language:"
    yield _table(["Trigger", "Success", "SPL", "Queries"], rows)


def _budgets(experiments: Experiments) -> Iterator[str]:
    runs = [
        experiments.run(experiments.few_episodes, budget=budget)
        for budget in range(_LARGEST_BUDGET + 1)
    ]
    plots.plot_budgets(experiments.folder / "budgets.png", runs)
    yield "## Budgets"
    yield "![Success and SPL by budget](budgets.png)"
    yield _scores({f"budget {budget}": records for budget, records in enumerate(runs)})


def _query_times(experiments: Experiments) -> Iterator[str]:
    records = experiments.run(experiments.episodes)
    plots.plot_query_times(experiments.folder / "queries.png", records)
    silent = [x.step >= r.outcome.sound_seconds for r in records for x in r.dialogue]
    yield "## When queries happen"
    yield "![Steps at which the agent asks](queries.png)"
    yield f"With heard sounds, {sum(silent)} of {len(silent)} queries come after the sound stops."


def _controls(experiments: Experiments) -> Iterator[str]:
    # A lost agent runs to the step limit, so these are the slowest episodes, and the plainest.
    few, fewer = experiments.few_episodes, max(experiments.few_episodes // 4, 2)
    yield "## Controls"
    yield "With heard sounds. An agent that uses its ears and the words must fail without them."
    yield _scores(
        {
            "never asking": experiments.run(few, feedback="none"),
            "never asking, ears muted": experiments.run(fewer, feedback="none", control="mute"),
            "never asking, ears swapped": experiments.run(
                fewer, feedback="none", control="swap-ears"
            ),
            "another episode's answers": experiments.run(few, control="other-text"),
        }
    )


def _failing_senses(experiments: Experiments) -> Iterator[str]:
    run = partial(experiments.run, experiments.robustness_episodes)
    alone = partial(run, feedback="none")
    yield "## When the senses fail"
    yield (
        "With heard sounds. These are not the benchmark's rules. With no labels the sight names "
        "only walls and floor, and wrong labels are shuffled anew in each picture."
    )
    yield _scores(
        {
            "no labels, a sound that never stops, never asking": alone(
                control="no-labels", sound_seconds=MAX_STEPS
            ),
            "wrong labels, never asking": alone(control="wrong-labels"),
            "wrong labels, language": run(control="wrong-labels"),
            "noise floor of -55 dBFS, never asking": alone(noise_floor=-55.0),
        }
    )


def _recordings(experiments: Experiments) -> Iterator[str]:
    if not experiments.recordings:
        return
    runs, rows = {}, []
    for name, feedback in ((_ALONE, "none"), (_LANGUAGE, "language")):
        run = {"split": "unheard", "feedback": feedback}
        real = runs[name.lower()] = experiments.run(
            experiments.robustness_episodes, **run, sounds=experiments.recordings
        )
        rows.append(
            [
                name,
                _points(paired_gain(real, experiments.run(experiments.episodes, **run), "success")),
            ]
        )
    yield "## Real recordings"
    yield _scores(runs)
    yield (
        "Success less that with unheard sounds, in the same houses. "
        "The goals may differ, as only objects with recordings can sound."
    )
    yield _table(["", "Points"], rows)


def _scores(runs: Mapping[str, Sequence[Record]]) -> str:
    rows = []
    for name, records in runs.items():
        means = summarise(records)
        success = "{:.1f} ({:.1f} to {:.1f})".format(
            *(100 * x for x in estimate(records, "success"))
        )
        rates = [f"{100 * means[metric]:.1f}" for metric in ("spl", "sna", "sws")]
        rows.append(
            [
                name,
                str(len(records)),
                success,
                *rates,
                f"{means['dtg']:.1f}",
                f"{means['queries']:.2f}",
            ]
        )
    return _table(["", "Episodes", "Success", "SPL", "SNA", "SWS", "DTG", "Queries"], rows)


def _points(gain: Estimate) -> str:
    return "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * x for x in gain))


def _table(header: list[str], rows: Sequence[list[str]]) -> str:
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
