"""The segmenter: a small U-Net that names what each part of an RGB-D picture shows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from avlen_core.agent.inference.runtime import Runner, run_plain, run_rows
from avlen_core.agent.perception.sight import SIZE, Picture, View, sample_picture
from avlen_core.categories import LABELS
from avlen_core.kernels import njit
from avlen_core.types import Array, Camera, Frame


def picture_planes(pictures: Sequence[Picture]) -> Array:
    """(B, 8, 64, 64): colour, validity, log depth, its two slopes, and height above the floor."""
    batch = np.zeros((len(pictures), 8, SIZE, SIZE), "f4")
    for planes, (colour, depth, points) in zip(batch, pictures, strict=True):
        log = np.log(np.maximum(depth, np.float32(0.1)))
        _fill_planes(planes, colour.astype("f4"), depth, log, points[2])
        np.tanh(planes[5:7], out=planes[5:7])
    return batch


def picture_tensor(pictures: Sequence[Picture]) -> Tensor:
    planes = torch.from_numpy(picture_planes(pictures))
    return planes.contiguous(memory_format=torch.channels_last)


@njit()
def _fill_planes(planes: Array, colour: Array, depth: Array, log: Array, height: Array) -> None:
    """One picture's `picture_planes`, but for the tanh of its slopes. `planes` comes as zeros."""
    one, steepness = np.float32(1), np.float32(12)
    for v in range(depth.shape[0]):
        for u in range(depth.shape[1]):
            for k in range(3):
                planes[k, v, u] = colour[v, u, k] / 64 - 2
            if not depth[v, u] > 0:
                planes[3, v, u] = 1
                continue
            planes[4, v, u] = log[v, u] - one
            if v and depth[v - 1, u] > 0:
                planes[5, v, u] = steepness * (log[v, u] - log[v - 1, u])
            if u and depth[v, u - 1] > 0:
                planes[6, v, u] = steepness * (log[v, u] - log[v, u - 1])
            planes[7, v, u] = (height[v, u] - one) * 1.5


def _layer(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - stride) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _as_picture(blocks: Tensor) -> Tensor:
    rows = blocks.reshape(-1, SIZE // 4, SIZE // 4, 2, 2 * len(LABELS)).transpose(2, 3)
    return rows.reshape(-1, SIZE // 2, SIZE // 2, len(LABELS))


class Segmenter(nn.Module):
    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        fine, middle, coarse = widths
        self.fine = nn.Sequential(_layer(8, fine, 4, 4), _layer(fine, fine, 3))
        self.middle = nn.Sequential(_layer(fine, middle, 2, 2), _layer(middle, middle, 3))
        self.coarse = nn.Sequential(
            _layer(middle, coarse, 2, 2), _layer(coarse, coarse, 3), _layer(coarse, middle, 1)
        )
        self.middle_up = nn.Sequential(_layer(middle, middle, 3), _layer(middle, fine, 1))
        self.fine_up = nn.Sequential(
            _layer(2 * fine, 2 * fine, 1), nn.Conv2d(2 * fine, 4 * len(LABELS), 1)
        )
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, planes: Tensor) -> Tensor:
        """(B, 32, 32, len(LABELS)) logits."""
        return _as_picture(self._blocks(planes))

    def _blocks(self, planes: Tensor) -> Tensor:
        """(B, 16, 16, 4, len(LABELS)) logits of each 2 × 2 block of the picture."""
        fine = self.fine(planes)
        middle = self.middle(fine)
        middle = self.middle_up(
            middle + functional.interpolate(self.coarse(middle), scale_factor=2)
        )
        blocks = self.fine_up(torch.cat([fine, functional.interpolate(middle, scale_factor=2)], 1))
        return blocks.permute(0, 2, 3, 1).reshape(-1, SIZE // 4, SIZE // 4, 4, len(LABELS))

    def infer(self, planes: Tensor) -> tuple[Tensor]:
        """The probabilities."""
        # A softmax between the two permutations keeps ONNX Runtime from merging them to a slow one.
        blocks = self._blocks(planes.contiguous(memory_format=torch.channels_last))
        return (_as_picture(blocks.float().softmax(4)),)

    def look(
        self, frames: Sequence[Frame], cameras: Sequence[Camera], run: Runner = run_plain
    ) -> list[View]:
        pictures = [sample_picture(*pair) for pair in zip(frames, cameras, strict=True)]
        outputs = run_rows(run, self, ({"planes": picture_planes([x])[0]} for x in pictures))
        return [View(picture, *output) for picture, output in zip(pictures, outputs, strict=True)]


class _HasSegmenter(Protocol):
    segmenter: Segmenter


class SegmenterSight:
    """The sight `segmenter`: the checkpoint's own network."""

    def __init__(self, model: _HasSegmenter, run: Runner) -> None:
        self._model, self._run = model, run

    def look(self, frames: Sequence[Frame], cameras: Sequence[Camera]) -> list[View]:
        return self._model.segmenter.look(frames, cameras, self._run)
