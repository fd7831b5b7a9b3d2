"""Environment steps a second in `default`'s training, updates and new houses included."""

from __future__ import annotations

import io
import tempfile
import time
from contextlib import redirect_stderr
from pathlib import Path

from avlen_core.agent import Checkpoint
from avlen_core.agent.default.model import DefaultModel
from avlen_core.train.data import TrainingData
from avlen_core.train.default.navigator import train_by_imitation, train_by_ppo
from avlen_core.train.engine.distributed import Workers
from avlen_core.train.engine.trainer import Job


def measure_training(steps: int, workers: Workers) -> dict[str, float | None]:
    """Each stage runs for `steps` or a little more, on a copy of the shipped weights."""
    model, speeds = Checkpoint.load().model, dict[str, float | None]()
    assert isinstance(model, DefaultModel)
    model.to(workers.device)
    runs = (
        ("warm-up", train_by_imitation, 1),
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
