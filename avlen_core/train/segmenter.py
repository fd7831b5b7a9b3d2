"""Training the segmenter on labelled pictures from any pose and camera."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from avlen_core.agent.model import Model
from avlen_core.agent.perception.segmenter import picture_tensor
from avlen_core.agent.perception.sight import sample_picture
from avlen_core.categories import LABELS, OBJECTS, WALL
from avlen_core.sim.conditions import random_conditions
from avlen_core.sim.graph import hops
from avlen_core.sim.house import House, generate_house
from avlen_core.train.engine.replay_buffer import ReplayBuffer
from avlen_core.train.engine.supervised import train_supervised
from avlen_core.train.engine.trainer import Job, Trainer
from avlen_core.types import Pose

_BATCH = 32
_PICTURES_PER_HOUSE = 96
_USES_PER_PICTURE = 2


def train_segmenter(job: Job, model: Model[Any]) -> None:
    segmenter = model.segmenter
    # Walls and floors fill most pixels, and matter least.
    weights = torch.where(torch.arange(len(LABELS)) < WALL, 1.0, 0.35).to(job.workers.device)

    def losses(batch: dict[str, Tensor]) -> dict[str, Tensor]:
        logits = segmenter(batch["planes"].permute(0, 3, 1, 2)).flatten(0, 2).float()
        labels = batch["labels"].flatten().long()
        objects = labels < len(OBJECTS)
        return {
            "loss": functional.cross_entropy(logits, labels, weights),
            "object_pixels": (logits.detach()[objects].argmax(1) == labels[objects]).float().mean(),
        }

    train_supervised(job, segmenter, _batches, losses, learning_rate=4e-3, cost=_BATCH)


def _batches(trainer: Trainer) -> Iterator[dict[str, Tensor]]:
    replay, rng = ReplayBuffer(12_000), trainer.rng
    while True:
        house = generate_house(rng)
        pictures, labels = [], []
        for _ in range(_PICTURES_PER_HOUSE):
            conditions = random_conditions(rng)
            truth = house.sight.render_labelled(_viewpoint(house, rng), conditions.camera)
            pictures.append(sample_picture(conditions.degrade(truth.frame, rng), conditions.camera))
            labels.append(truth.labels[::2, ::2])
        planes = picture_tensor(pictures).permute(0, 2, 3, 1).half().numpy()
        for plane, label in zip(planes, labels, strict=True):
            replay.add(planes=plane, labels=label)
        for _ in range(_PICTURES_PER_HOUSE * _USES_PER_PICTURE // _BATCH):
            yield replay.sample(_BATCH, rng)


def _viewpoint(house: House, rng: np.random.Generator) -> Pose:
    """A pose that usually has some landmark in view, square to the walls or not."""
    landmark = house.landmarks[rng.integers(len(house.landmarks))]
    distance = hops(house.graph.neighbours, landmark.view_points)
    nodes = np.flatnonzero(distance <= max(rng.integers(1, 8), distance.min()))
    x, y = house.graph.points[rng.choice(nodes)] + rng.uniform(-0.12, 0.12, 2)
    yaw = math.atan2(landmark.position[1] - y, landmark.position[0] - x) + rng.normal(0, 0.4)
    if rng.random() < 0.7:
        yaw = round(yaw / (math.pi / 2)) * math.pi / 2
    return Pose(x, y, yaw)
