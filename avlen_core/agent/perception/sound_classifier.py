"""The small sound classifier, on one second's spectrogram. Its weights are `recogniser`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from avlen_core.agent.inference.runtime import Runner
from avlen_core.audio.features import BANDS
from avlen_core.categories import CATEGORIES
from avlen_core.types import Array

if TYPE_CHECKING:
    from avlen_core.agent.default.model import DefaultModel

_DYNAMIC_RANGE_DB = 50.0
_STRIDES = ((1, 2), (2, 2), (2, 2), (1, 1), (2, 2))


class SoundClassifier(nn.Module):
    """Its convolutions run along frequency too, so a sound keeps its pattern at another pitch."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for (inputs, outputs), stride in zip(pairwise([3, *widths]), _STRIDES, strict=True):
            convolution = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
            self.layers.append(nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU()))
        self.decide = nn.Sequential(nn.Dropout(0.2), nn.Linear(2 * widths[-1], len(CATEGORIES)))

    def forward(self, level: Tensor) -> Tensor:
        """(B, len(CATEGORIES)) logits, from (B, BANDS, FRAMES) levels in dB."""
        relative = (level - level.amax((1, 2), keepdim=True)).clamp(min=-_DYNAMIC_RANGE_DB) / 12 + 2
        change = 2 * (relative - relative.mean(2, keepdim=True))
        pitch = torch.linspace(-1, 1, BANDS, device=level.device)[:, None].expand_as(level)
        planes = torch.stack([relative, change, pitch], 1)
        hidden = self.layers(planes.contiguous(memory_format=torch.channels_last)).flatten(2)
        return self.decide(torch.cat([hidden.mean(2), hidden.amax(2)], 1)).float()

    def infer(self, level: Tensor) -> tuple[Tensor]:
        """The probabilities."""
        return (self(level).softmax(1),)


class SmallHearing:
    """The hearing `small`: the checkpoint's own network."""

    def __init__(self, model: DefaultModel, run: Runner) -> None:
        self._model, self._run = model, run

    def classify(self, audio: Sequence[Array], levels: Array) -> Array:
        return self._run(self._model.recogniser, {"level": levels})[0]
