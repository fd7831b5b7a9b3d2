"""Environment steps a second in `default`'s training, updates and new houses included."""

from __future__ import annotations

import io
import tempfile
import time
from contextlib import redirect_stderr
from pathlib import Path

from avlen_core.agent import Checkpoint
from avlen_core.agent.default import DefaultModel
from avlen_core.train.material import Material
from avlen_core.train.navigating import train_by_imitation, train_by_ppo
from avlen_core.train.progress import Job
from avlen_core.train.team import Team


def measure_training(steps: int, team: Team) -> dict[str, float | None]:
    """Each stage runs for `steps` or a little more, on a copy of the shipped weights."""
    model, speeds = Checkpoint.load().model, dict[str, float | None]()
    assert isinstance(model, DefaultModel)
    model.to(team.device)
    runs = (
        ("warm-up", train_by_imitation, 1),
        ("imitation", train_by_imitation, steps),
        ("ppo", train_by_ppo, steps),
    )
    with tempfile.TemporaryDirectory() as folder, redirect_stderr(io.StringIO()):
        for name, train, budget in runs:
            job = Job(name, Path(folder), budget, lambda: None, team=team)
            began = time.perf_counter()
            train(job, model, Material())
            speeds[name] = job.state()["done"] / (time.perf_counter() - began)
    return {f"{name}_steps_per_s": speeds[name] for name in ("imitation", "ppo")}
