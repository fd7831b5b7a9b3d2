"""A training run: it takes a folder through the stages of a recipe."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import torch

from avlen_core.agent.checkpoint import Checkpoint
from avlen_core.agent.config import AgentConfig
from avlen_core.agent.language.speaker_oracle import ORACLE_FOLDER, load_oracle_checkpoint
from avlen_core.agent.language.text_encoders import load_text_encoder
from avlen_core.agent.model import SPEAKER_NETWORKS, Model
from avlen_core.agent.paper.model import PaperModel
from avlen_core.errors import UserError, unknown_name
from avlen_core.files import make_folder
from avlen_core.sim.backends.soundspaces1.world import SoundSpaces
from avlen_core.train.data import TrainingData
from avlen_core.train.default import stages as default
from avlen_core.train.engine.asker import Penalties
from avlen_core.train.engine.distributed import Workers
from avlen_core.train.engine.trainer import Job
from avlen_core.train.engine.validation import ValidationTask
from avlen_core.train.language.pairs import common_words
from avlen_core.train.language.phrases import vocabulary
from avlen_core.train.paper import stages as paper
from avlen_core.train.recipe import Recipe, read_recipe

_POLICY_STAGES = {"imitation-memory", "ppo-memory"}


@dataclass(frozen=True)
class Run:
    folder: Path
    """Receives the checkpoint, `state/` for resuming and `curves/` for TensorBoard."""
    start: Path | None = None
    """A checkpoint to begin from, when `folder` holds none yet."""
    preset: str | None = None
    """None is that of `folder` or of `start`, or else `default`."""
    recipe: Path | None = None
    """Changes to the preset's recipe."""
    text_encoder: str | None = None
    scale: float = 1.0
    """Multiplies every stage's budget."""
    seed: int = 0
    bfloat16: bool = False
    data: TrainingData = field(default_factory=TrainingData)
    penalties: Penalties = field(default_factory=Penalties)


@contextmanager
def without_denormals() -> Iterator[None]:
    """They make a CPU several times slower."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@without_denormals()
def train(run: Run, names: Sequence[str] | None, workers: Workers) -> Checkpoint:
    """Run the named stages, or all, in order. Each resumes, and a finished one is skipped."""
    torch.manual_seed(run.seed)
    resuming = (run.folder / "config.json").exists()
    # No worker may look again until all have looked, as the leader is about to write.
    if workers.total(resuming) not in (0, workers.size):
        raise UserError(f"the workers do not share the folder {run.folder}")
    checkpoint, recipe = _open(run, resuming, names)
    model, settings = checkpoint.model, recipe.stages.by_name()
    model.to(workers.device)
    if isinstance(model, PaperModel):
        known = paper.stages(model, run.data, run.penalties)
    else:
        known = default.stages(run.data, run.penalties)
    for name in names or ():
        if name not in known:
            raise unknown_name(f"stage of the {model.config.preset} preset", name, known)
        if not settings[name].budget:
            raise UserError(f"the stage {name} has a budget of 0: give it one with --recipe")
    chosen = {k: v for k, v in known.items() if k in (names or known) and settings[k].budget}
    available = set(model.trained)
    for name, stage in chosen.items():
        if missing := [network for network in stage.needs if network not in available]:
            raise UserError(
                f"the stage {name} needs a trained {missing[0]}: train it, or use --from"
            )
        available.add(stage.trains)
    if any(stage.trains in ("follower", "asker") for stage in chosen.values()):
        # If the text encoder cannot be had, say so now and not after days of πg.
        model.text_encoder(["left"])
    if workers.is_leader and not resuming:
        make_folder(run.folder)
        if run.start and "speaker" in model.trained:
            _save_oracle(load_oracle_checkpoint(run.start, needed=()), run.folder)
        checkpoint.save(run.folder, sorted(model.trained))
    for name, stage in chosen.items():
        budget = max(round(settings[name].budget * run.scale), 1)
        publish = partial(_publish, checkpoint, run.folder, stage.trains)
        asks = stage.trains == "asker" and {"speaker", "follower"} <= model.trained
        task = ValidationTask(checkpoint, run.data.world, recipe.validation, asks)
        job = Job(
            name, run.folder, budget, publish, run.seed, run.bfloat16, workers, settings[name], task
        )
        # The stage may load an oracle that the leader has only just written.
        workers.wait_for_all()
        if job.state()["done"] < budget:
            stage.run(job, model)
            model.trained.add(stage.trains)
    return checkpoint


def _publish(checkpoint: Checkpoint, folder: Path, network: str) -> None:
    """The oracle is a copy of the speaker, with the segmenter that it learned to read."""
    if network == "speaker":
        _save_oracle(checkpoint, folder)
    checkpoint.save(folder, [network])


def _save_oracle(checkpoint: Checkpoint, folder: Path) -> None:
    if "segmenter" in checkpoint.model.trained:
        make_folder(folder / ORACLE_FOLDER)
        checkpoint.save(folder / ORACLE_FOLDER, SPEAKER_NETWORKS)


def _open(run: Run, resuming: bool, names: Sequence[str] | None) -> tuple[Checkpoint, Recipe]:
    source = run.folder if resuming else run.start
    old = Checkpoint.load(source, needed=()) if source else None
    preset = run.preset or (old.config.preset if old else "default")
    alike = old.config if old and old.config.preset == preset else None
    recipe = read_recipe(preset, run.recipe, alike, isinstance(run.data.world, SoundSpaces))
    encoder, sizes = run.text_encoder or recipe.text_encoder, recipe.stored_sizes
    if encoder != read_recipe(preset, None, alike).text_encoder:
        text = load_text_encoder(encoder, torch.device("cpu"))
        [features] = (text.pooled if preset == "paper" else text)(["left"])
        sizes = sizes | {"follower": sizes["follower"] | {"text_width": features.shape[1]}}
    words = old.config.vocabulary if old else vocabulary()
    # New words make a new speaker, so a trained one keeps its own unless it is to be trained again.
    retrained = "speaker" in (names or ["speaker"]) and recipe.stages.speaker.budget
    if retrained or not old or "speaker" not in old.model.trained:
        words = words + [word for word in common_words(run.data.pairs) if word not in words]
    config = AgentConfig(preset=preset, text_encoder=encoder, sizes=sizes, vocabulary=words)
    if old and config == old.config:
        return old, recipe
    if resuming:
        raise UserError(
            f"{run.folder} holds a run of another preset, text encoder, vocabulary or size: "
            "use a new --out"
        )
    checkpoint = Checkpoint(config)
    if old:
        _inherit(checkpoint, old)
        stages = recipe.stages.by_name()
        if any(
            name in (names or stages) and stages[name].budget for name in _POLICY_STAGES & {*stages}
        ):
            _inherit_senses(checkpoint.model, old.model)
    return checkpoint, recipe


def _inherit_senses(new: Model[Any], old: Model[Any]) -> None:
    """For a run that trains another kind of πg, on the encoders and the locator of `old`."""
    if not (isinstance(new, PaperModel) and isinstance(old, PaperModel)):
        return
    parts = "senses", "encoders", "locator"
    alike = all(getattr(new.sizes, part) == getattr(old.sizes, part) for part in parts)
    if alike and "navigator" in old.trained - new.trained:
        new.navigator.encoders, new.navigator.locator = (
            old.navigator.encoders,
            old.navigator.locator,
        )
        new.trained.add("navigator")


def _inherit(new: Checkpoint, old: Checkpoint) -> None:
    """Take over the trained networks that still fit. Presets share only SPEAKER_NETWORKS."""
    names = set(old.model.trained)
    if new.config.preset != old.config.preset:
        names &= set(SPEAKER_NETWORKS)
    if new.config.text_encoder != old.config.text_encoder:
        names.discard("follower")
    senses = (x.config.sizes.get("senses", {}) for x in (new, old))
    if len({bool(x.get("soundspaces")) for x in senses}) > 1:
        names &= set(SPEAKER_NETWORKS)
    for name in names:
        weights, network = old.model.network(name).state_dict(), new.model.network(name)
        shapes = [{k: v.shape for k, v in x.items()} for x in (weights, network.state_dict())]
        if shapes[0] == shapes[1]:
            network.load_state_dict(weights)
            new.model.trained.add(name)
