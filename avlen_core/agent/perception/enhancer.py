"""Undoing a house's reverberation and noise in a spectrogram, as far as YAMNet minds them."""

from __future__ import annotations

from itertools import cycle, islice

import torch
from torch import Tensor, nn
from torch.nn import functional

from avlen_core.agent.perception.yamnet import BANDS

_RANGE = (-6.9, 5.3)
"""What YAMNet's first layer can take."""
_DILATIONS = (1, 1), (3, 2), (6, 1)


class Enhancer(nn.Module):
    """It only weighs and shifts the detail that is there, and so cannot draw a sound that it knows.

    That is what lets it serve the classes which it had no clips of.
    """

    def __init__(self, fine: int = 32, coarse: int = 64, blocks: int = 6) -> None:
        super().__init__()
        self.stem = nn.Conv2d(4, fine, 4, 2, 1)
        self.down = nn.Conv2d(fine, coarse, 4, 2, 1)
        self.blocks = nn.ModuleList(
            nn.Conv2d(coarse, coarse, 3, padding=gaps, dilation=gaps)
            for gaps in islice(cycle(_DILATIONS), blocks)
        )
        self.context = nn.Linear(2 * coarse, coarse)
        self.up = nn.Conv2d(coarse, 4 * fine, 1)
        self.out = nn.Conv2d(fine, 4 * 4, 3, padding=1)
        nn.init.zeros_(self.out.weight)
        nn.init.zeros_(self.out.get_parameter("bias"))

    def forward(self, patch: Tensor) -> Tensor:
        """From and to (B, FRAMES, BANDS) patches of `Yamnet`."""
        patch = patch[:, None]
        spectrum = patch.mean(2, keepdim=True)
        change = patch - spectrum
        grain = change - _smoothed(change, 5, 3)
        # The peaks and dips that a room's echoes put into every steady sound.
        ripple = (spectrum - _smoothed(spectrum, 1, 7)).expand_as(patch)
        pitch = torch.linspace(-1, 1, BANDS, device=patch.device).expand_as(patch)
        planes = torch.cat([patch / 2 + 1, change, 2 * ripple, pitch], 1)
        fine = self.stem(planes.contiguous(memory_format=torch.channels_last))
        coarse = self.down(fine.relu())
        for number, block in enumerate(self.blocks):
            coarse = coarse + block(coarse.relu())
            if number == 0:
                pooled = torch.cat([coarse.mean((2, 3)), coarse.relu().mean((2, 3))], 1)
                coarse = coarse + self.context(pooled)[..., None, None]
        fine = fine + functional.pixel_shuffle(self.up(coarse.relu()), 2)
        shift, *gains = functional.pixel_shuffle(self.out(fine.relu()), 2).float().split(1, 1)
        detail = sum(gain * part for gain, part in zip(gains, (change, grain, ripple), strict=True))
        return (patch + shift + detail).clamp(*_RANGE)[:, 0]

    def infer(self, patch: Tensor) -> tuple[Tensor]:
        return (self(patch),)


def _smoothed(planes: Tensor, frames: int, bands: int) -> Tensor:
    size, padding = (frames, bands), (frames // 2, bands // 2)
    return functional.avg_pool2d(planes, size, 1, padding, count_include_pad=False)
