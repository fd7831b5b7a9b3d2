"""What `avlen bench` needs of training: its speed, and an agent of the paper's sizes."""

from __future__ import annotations

import io
import tempfile
import time
from contextlib import redirect_stderr
from pathlib import Path

from avlen_core.agent import Checkpoint
from avlen_core.agent.config import AgentConfig
from avlen_core.agent.default.model import DefaultModel
from avlen_core.agent.paper.model import PaperModel
from avlen_core.train.data import TrainingData
from avlen_core.train.default.navigator import train_by_imitation, train_by_ppo
from avlen_core.train.default.rollouts import FROZEN_FROM_STEPS
from avlen_core.train.engine.distributed import Workers
from avlen_core.train.engine.trainer import Job
from avlen_core.train.recipe import read_recipe
from avlen_core.train.run import without_denormals


def untrained_paper_agent(ours: Checkpoint) -> Checkpoint:
    """Random weights take as long as trained ones."""
    sizes = read_recipe("paper", None).stored_sizes
    paper = Checkpoint(AgentConfig(preset="paper", sizes=sizes, vocabulary=ours.config.vocabulary))
    paper.model.trained.update(paper.model.NETWORKS)
    assert isinstance(paper.model, PaperModel)
    # An untrained policy reads only the current step.
    for policy in paper.model.navigator.policy, paper.model.asker:
        policy.remembers.fill_(True)
    return paper


@without_denormals()
def measure_training(steps: int, workers: Workers) -> dict[str, float | None]:
    """Environment steps a second of `default`'s stages, updates and new houses included.

    Each stage runs for `steps` or a little more, on a copy of the shipped weights.
    """
    model, speeds = Checkpoint.load().model, dict[str, float | None]()
    assert isinstance(model, DefaultModel)
    model.to(workers.device)
    runs = (
        # It loads the kernels, and the graphs of the senses if the timed stages will use them.
        ("warm-up", train_by_ppo, min(steps, FROZEN_FROM_STEPS)),
        ("imitation", train_by_imitation, steps),
        ("ppo", train_by_ppo, steps),
    )
    with tempfile.TemporaryDirectory() as folder, redirect_stderr(io.StringIO()):
        for name, train, budget in runs:
            job = Job(name, Path(folder), budget, lambda: None, workers=workers)
            began = time.perf_counter()
            train(job, model, TrainingData())
            speeds[name] = job.state()["done"] / (time.perf_counter() - began)
    return {f"{name}_steps_per_s": speeds[name] for name in ("imitation", "ppo")}
