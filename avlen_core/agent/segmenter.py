"""The image encoder: a small U-Net that names what each part of an RGB-D picture shows."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from avlen_core.agent.tensors import device_of
from avlen_core.categories import LABELS
from avlen_core.types import Array, Camera, Frame

SIZE = 64
"""Pictures are sampled to this many pixels a side, and labelled at every second pixel."""
MAX_DEPTH = 10.0


class Picture(NamedTuple):
    colour: Array
    """(64, 64, 3) uint8."""
    depth: Array
    """(64, 64) metres, at most MAX_DEPTH; 0 where invalid."""
    points: Array
    """(3, 64, 64) in the robot's frame, z from the floor."""


class View(NamedTuple):
    picture: Picture
    labels: Array
    """(32, 32, len(LABELS)) probabilities, for the pixels of even row and column."""


@lru_cache(maxsize=256)
def _sampling(camera: Camera) -> tuple[Array, Array]:
    """Flat indices of the sampled pixels, and their rays."""
    rows, columns = (
        (2 * np.arange(SIZE) + 1) * n // (2 * SIZE) for n in (camera.height, camera.width)
    )
    pixels = rows[:, None] * camera.width + columns
    return pixels, camera.rays().reshape(3, -1).take(pixels, axis=1)


def usable_depth(depth: Array) -> Array:
    """float32 metres, at most MAX_DEPTH, and 0 where invalid."""
    depth = depth.astype("f4")
    return np.where(np.isfinite(depth), depth, np.float32(0)).clip(0, MAX_DEPTH)


def sample_picture(frame: Frame, camera: Camera) -> Picture:
    """Bring a frame of any size to the network's."""
    pixels, rays = _sampling(camera)
    depth = usable_depth(frame.depth.take(pixels))
    points = rays * depth
    points[2] += camera.mount_height
    return Picture(frame.colour.reshape(-1, 3).take(pixels, axis=0), depth, points)


def picture_tensor(pictures: Sequence[Picture]) -> Tensor:
    """(B, 8, 64, 64): colour, validity, log depth, its two slopes, and height above the floor."""
    planes = np.zeros((8, len(pictures), SIZE, SIZE), "f4")
    planes[:3] = np.stack([p.colour for p in pictures]).transpose(3, 0, 1, 2)
    planes[:3] = planes[:3] * np.float32(1 / 64) - np.float32(2)
    depth = np.stack([p.depth for p in pictures])
    valid = depth > 0
    log = np.log(np.maximum(depth, np.float32(0.1)))
    planes[3], planes[4] = ~valid, (log - 1) * valid
    planes[5, :, 1:] = np.tanh(12 * (log[:, 1:] - log[:, :-1])) * (valid[:, 1:] & valid[:, :-1])
    planes[6, ..., 1:] = np.tanh(12 * np.diff(log)) * (valid[..., 1:] & valid[..., :-1])
    planes[7] = (np.stack([p.points[2] for p in pictures]) - 1) * valid * 1.5
    return (
        torch.from_numpy(planes).permute(1, 0, 2, 3).contiguous(memory_format=torch.channels_last)
    )


def _layer(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - stride) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Segmenter(nn.Module):
    def __init__(self, widths: Sequence[int] = (48, 96, 160)) -> None:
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
        fine = self.fine(planes)
        middle = self.middle(fine)
        middle = self.middle_up(
            middle + functional.interpolate(self.coarse(middle), scale_factor=2)
        )
        blocks = self.fine_up(torch.cat([fine, functional.interpolate(middle, scale_factor=2)], 1))
        blocks = blocks.permute(0, 2, 3, 1).unflatten(-1, (2, -1))
        return blocks.transpose(2, 3).reshape(len(planes), SIZE // 2, SIZE // 2, len(LABELS))

    @torch.no_grad()
    def look(self, frames: Sequence[Frame], cameras: Sequence[Camera]) -> list[View]:
        pictures = [sample_picture(*pair) for pair in zip(frames, cameras, strict=True)]
        planes = picture_tensor(pictures).to(device_of(self))
        labels = self(planes).float().softmax(-1).numpy(force=True)
        return [View(*pair) for pair in zip(pictures, labels, strict=True)]
