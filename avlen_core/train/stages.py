"""The stages in order, and the run that takes a folder through them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch

from avlen_core.agent.checkpoint import AgentConfig, Checkpoint
from avlen_core.errors import UserError
from avlen_core.train.asking import Penalties, train_asker
from avlen_core.train.following import train_follower
from avlen_core.train.hearing import train_listener
from avlen_core.train.imitation import train_by_imitation
from avlen_core.train.material import Material
from avlen_core.train.phrases import vocabulary
from avlen_core.train.progress import Job
from avlen_core.train.recognising import train_recogniser
from avlen_core.train.refining import refine_follower
from avlen_core.train.reinforcing import train_by_ppo
from avlen_core.train.speaking import train_speaker
from avlen_core.train.team import Team
from avlen_core.train.vision import train_segmenter


@dataclass(frozen=True)
class Run:
    folder: Path
    """Receives the checkpoint, `state/` for resuming and `curves/` for TensorBoard."""
    start: Path | None = None
    """A checkpoint to begin from, when `folder` holds none yet."""
    scale: float = 1.0
    """Multiplies every stage's budget."""
    seed: int = 0
    bfloat16: bool = False
    material: Material = field(default_factory=Material)
    penalties: Penalties = field(default_factory=Penalties)


class Stage(NamedTuple):
    trains: str
    needs: tuple[str, ...]
    budget: int
    run: Callable[[Job, Checkpoint], None]


def stages(run: Run) -> dict[str, Stage]:
    """Budgets of the first five are in examples, and of the others in environment steps."""
    senses = ("segmenter", "listener", "recogniser")
    agent = (*senses, "navigator", "speaker", "follower")

    def on_material(train: Callable[..., None], **more: object) -> Callable[..., None]:
        return partial(train, material=run.material, **more)

    return {
        "segmenter": Stage("segmenter", (), 528_000, train_segmenter),
        "listener": Stage("listener", (), 1_024_000, on_material(train_listener)),
        "recogniser": Stage("recogniser", (), 448_000, on_material(train_recogniser)),
        "speaker": Stage("speaker", ("segmenter",), 384_000, train_speaker),
        "follower": Stage("follower", ("segmenter",), 576_000, train_follower),
        "imitation": Stage("navigator", senses, 200_000, on_material(train_by_imitation)),
        "ppo": Stage("navigator", senses, 120_000, on_material(train_by_ppo)),
        "follower-rollouts": Stage("follower", agent, 12_000, on_material(refine_follower)),
        "asker": Stage("asker", agent, 150_000, on_material(train_asker, penalties=run.penalties)),
    }


def train(run: Run, names: Sequence[str], team: Team) -> Checkpoint:
    """Run the named stages in their proper order. Each resumes, and a finished one is skipped."""
    torch.manual_seed(run.seed)
    # Denormal numbers make a CPU several times slower.
    torch.set_flush_denormal(True)
    chosen = {name: stage for name, stage in stages(run).items() if name in names}
    checkpoint = _open(run, team).to(team.device)
    available = set(checkpoint.trained)
    for name, stage in chosen.items():
        if missing := [network for network in stage.needs if network not in available]:
            raise UserError(
                f"the stage {name} needs a trained {missing[0]}: train it, or use --from"
            )
        available.add(stage.trains)
    for name, stage in chosen.items():
        budget = max(round(stage.budget * run.scale), 1)
        publish = partial(checkpoint.save, run.folder, [stage.trains])
        job = Job(name, run.folder, budget, publish, run.seed, run.bfloat16, team)
        if job.state()["done"] < budget:
            stage.run(job, checkpoint)
            checkpoint.trained.add(stage.trains)
    return checkpoint


def _open(run: Run, team: Team) -> Checkpoint:
    resuming = (run.folder / "config.json").exists()
    # No worker may look again until all have looked, as the leader is about to write.
    if team.total(resuming) not in (0, team.size):
        raise UserError(f"the workers do not share the folder {run.folder}")
    if resuming:
        return Checkpoint.load(run.folder, needed=())
    if run.start:
        checkpoint = Checkpoint.load(run.start, needed=())
    else:
        checkpoint = Checkpoint(AgentConfig(vocabulary=vocabulary()))
    if team.leads:
        run.folder.mkdir(parents=True, exist_ok=True)
        checkpoint.save(run.folder, sorted(checkpoint.trained))
    return checkpoint
