"""What a stage is, and the two that every preset begins with."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from avlen_core.train.data import TrainingData
from avlen_core.train.language.speaker import train_speaker
from avlen_core.train.segmenter import train_segmenter


class Stage(NamedTuple):
    trains: str
    needs: tuple[str, ...]
    run: Callable[..., None]
    """Takes a `Job` and the model."""


def speaker_stages(data: TrainingData) -> dict[str, Stage]:
    return {
        "segmenter": Stage("segmenter", (), train_segmenter),
        "speaker": Stage("speaker", ("segmenter",), partial(train_speaker, pairs=data.pairs)),
    }
