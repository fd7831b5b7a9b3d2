"""Trains a little as one of two workers, and leaves what it ended with."""

import json
import sys
import time
import weakref
from pathlib import Path

import torch
from safetensors.torch import save_file

from avlen_core.agent.checkpoint import SHIPPED
from avlen_core.train.engine.distributed import join_workers
from avlen_core.train.engine.trainer import Trainer
from avlen_core.train.recipe import read_recipe
from avlen_core.train.run import Run, train

folder, budget = Path(sys.argv[1]), int(sys.argv[2])
torch.set_num_threads(1)
# Closing hands everyone the leader's weights, which would hide workers that had drifted apart.
closing = Trainer.close


def close(trainer):
    weights = {k: v.contiguous() for k, v in trainer.network.state_dict().items()}
    save_file(weights, folder / f"rank{trainer.job.workers.rank}.safetensors")
    closing(trainer)


Trainer.close = close
with join_workers("cpu") as workers:
    group = weakref.ref(torch.distributed.group.WORLD)
    scale = budget / read_recipe("default", None).stages.ppo.budget
    train(Run(folder / "run", start=SHIPPED, scale=scale), ["ppo"], workers)
    steps = 0
    for _ in workers.count_steps(40, quorum=0.5):
        steps += 1
        while workers.rank == 1 and steps == 15 and not (folder / "steps0.json").exists():
            time.sleep(0.01)
    (folder / f"steps{workers.rank}.json").write_text(json.dumps(steps))
    workers.wait_for_all()
assert group() is None, "the threads of a group that lives on can abort Python as it exits"
