"""The verbs that try πl alone: follow and language."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from avlen_core.cli import parsing
from avlen_core.terminal import printable


def add_verbs(verbs: parsing.Verbs) -> None:
    follow = parsing.add_verb(
        verbs, "follow", _follow, "Show the moves for instructions, in an empty room."
    )
    follow.add_argument("texts", nargs="+", metavar="TEXT", help="an instruction, in quotes")
    language = parsing.add_verb(
        verbs, "language", _score_language, "Score how well πl understands."
    )
    add = language.add_argument
    add("--r2r", type=parsing.path, metavar="FILE", help="Fine-Grained R2R, for people's words")
    add("--rooms", type=parsing.between(1, 100_000), default=200, help="to mirror (default: 200)")
    for parser in (follow, language):
        parsing.add_checkpoint(parser)


def _follow(arguments: Namespace) -> None:
    from avlen_core.agent import Agent
    from avlen_core.agent.language.text_encoders import check_instruction
    from avlen_core.evaluation.benchmark import use_one_thread
    from avlen_core.evaluation.instruction_following import follow_in_empty_room

    for text in arguments.texts:
        check_instruction(text)
    use_one_thread()
    agent = Agent.load(arguments.checkpoint)
    lines, rows = [], []
    for text in arguments.texts:
        words = [action.word for action in follow_in_empty_room(agent, text)]
        cause = f"(not understood: {agent.refusal})" if agent.refusal else "(not understood)"
        lines.append(f"{printable(text)} -> {' '.join(words) or cause}")
        rows.append({"instruction": text, "actions": words})
    parsing.show(arguments, rows, "\n".join(lines))


def _score_language(arguments: Namespace) -> None:
    from avlen_core.agent import Agent
    from avlen_core.evaluation import language
    from avlen_core.evaluation.benchmark import use_one_thread
    from avlen_core.train.language.r2r import read_chunks

    use_one_thread()
    chunks = read_chunks(arguments.r2r) if arguments.r2r else []
    agent = Agent.load(arguments.checkpoint)
    tests = language.held_out_trials(agent)
    tests["all held out"] = [trial for trials in tests.values() for trial in trials]
    tests["people's opening turns"] = language.opening_turn_trials(agent, chunks)
    tests["mirrored rooms"] = language.mirror_trials(agent, arguments.rooms)
    rows: list[dict[str, Any]] = [
        {
            "test": name,
            "count": len(trials),
            "right": sum(trial.right for trial in trials) / len(trials),
            "wrong": [{"instruction": x.text, "moves": x.moves} for x in trials if not x.right],
        }
        for name, trials in tests.items()
        if trials
    ]
    lines = ["{test:<24}{right:>7.1%} of {count}".format(**row) for row in rows]
    parsing.show(arguments, rows, "\n".join(lines))
