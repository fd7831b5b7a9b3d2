"""The verb that measures speed."""

from __future__ import annotations

import os
from argparse import Namespace

from avlen_core.cli import parsing
from avlen_core.cli.plugins import load_plugins
from avlen_core.errors import UserError

_NODE_FIGURES = ("ros_step_ms", "bare_step_ms", "node_ready_s", "node_memory_mb")
_STEPS_A_HOUSE = 40
_TRAINING_STEPS_A_STEP = 15


def add_verbs(verbs: parsing.Verbs) -> None:
    summary = "Measure speed beside baselines, on one thread."
    parser = parsing.add_verb(verbs, "bench", _bench, summary)
    add = parser.add_argument
    add("--steps", type=parsing.between(1, 10_000), default=200, help="default: 200")
    add("--all", action="store_true", help="also long searches, large houses and training")
    add("--device", choices=("cpu", "cuda"), default="cpu", help="for the training of --all")
    parsing.add_checkpoint(parser)


def _bench(arguments: Namespace) -> None:
    if arguments.device != "cpu" and not arguments.all:
        raise UserError("--device is for training, so it needs --all")
    # NumPy and SciPy read this as they load.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"

    from avlen_core.agent import Checkpoint
    from avlen_core.agent.config import AgentConfig
    from avlen_core.agent.paper.model import PaperModel
    from avlen_core.evaluation.benchmark import use_one_thread
    from avlen_core.evaluation.scaling import measure_scaling
    from avlen_core.evaluation.speed import measure
    from avlen_core.train.engine.distributed import join_workers
    from avlen_core.train.recipe import read_recipe

    use_one_thread()
    ours, sizes = Checkpoint.load(arguments.checkpoint), read_recipe("paper", None).stored_sizes
    steps = arguments.steps
    # Random weights take as long as trained ones.
    paper = Checkpoint(AgentConfig(preset="paper", sizes=sizes, vocabulary=ours.config.vocabulary))
    paper.model.trained.update(paper.model.NETWORKS)
    assert isinstance(paper.model, PaperModel)
    # An untrained policy reads only the current step.
    for policy in paper.model.navigator.policy, paper.model.asker:
        policy.remembers.fill_(True)
    with join_workers(arguments.device) as workers:
        figures = measure(ours, paper, steps) | dict.fromkeys(_NODE_FIGURES)
        for measure_node in load_plugins("avlen.benches"):
            figures |= measure_node(arguments.checkpoint, steps)
        if arguments.all:
            from avlen_core.train.speed import measure_training

            figures |= measure_scaling(ours, -(-steps // _STEPS_A_HOUSE))
            figures |= measure_training(steps * _TRAINING_STEPS_A_STEP, workers)
    lines = [f"{name:<28}{f'{x:.1f}' if x else 'not installed':>13}" for name, x in figures.items()]
    parsing.show(arguments, figures, "\n".join(lines))
