"""The oracle `speaker`: it puts the true route into words, with weights of its own."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import torch

from avlen_core.agent.agent import Question
from avlen_core.agent.checkpoint import SHIPPED, Checkpoint
from avlen_core.agent.inference.runtime import run_tuned
from avlen_core.agent.model import SPEAKER_NETWORKS
from avlen_core.agent.narration import describe
from avlen_core.agent.oracle import Answer, GroundTruth
from avlen_core.agent.perception.segmenter import SegmenterSight
from avlen_core.agent.perception.sight import SightModel

__all__ = ["SpeakerOracle"]

ORACLE_FOLDER = "oracle"
"""Within a checkpoint: another that holds only the oracle's segmenter and speaker."""


def oracle_weights(checkpoint: Path | None) -> Path:
    """The folder of a checkpoint's oracle. One that has none lends its own two networks."""
    folder = Path(checkpoint or SHIPPED).expanduser()
    return folder / ORACLE_FOLDER if (folder / ORACLE_FOLDER / "config.json").exists() else folder


def load_oracle_checkpoint(
    checkpoint: Path | None, needed: Sequence[str] = SPEAKER_NETWORKS
) -> Checkpoint:
    # Building networks draws random weights, which must not shift a seeded training run.
    with torch.random.fork_rng(devices=[]):
        return Checkpoint.load(oracle_weights(checkpoint), needed)


class SpeakerOracle:
    """The benchmark's oracle. It has its own weights, so no change to an agent alters an answer."""

    def __init__(self, checkpoint: Path | None = None, device: torch.device | None = None) -> None:
        model = load_oracle_checkpoint(checkpoint).model
        self.segmenter, self.speaker = model.segmenter.to(device), model.speaker.to(device)
        self.sight: SightModel = SegmenterSight(self, run_tuned)

    def answer(self, question: Question, truth: GroundTruth) -> Answer:
        return Answer(describe(truth.route, self, truth.labels, self.sight, tuned=True))
