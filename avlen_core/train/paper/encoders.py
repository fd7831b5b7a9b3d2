"""A warm start for πg's encoders: throwaway heads name what is in view and which way leads on."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from avlen_core.agent.paper.encoders import Encoders
from avlen_core.agent.paper.model import PaperModel
from avlen_core.agent.paper.preprocessing import Preprocessor
from avlen_core.categories import LABELS, LANDMARKS
from avlen_core.sim.episodes import Episode
from avlen_core.sim.graph import NavGraph, State, hops
from avlen_core.sim.house import House
from avlen_core.train.data import TrainingData
from avlen_core.train.engine.config import SupervisedConfig
from avlen_core.train.engine.replay_buffer import ReplayBuffer
from avlen_core.train.engine.supervised import train_supervised
from avlen_core.train.engine.trainer import Job, Trainer
from avlen_core.train.paper.config import EncoderLossConfig
from avlen_core.train.paper.descriptor import heard_anywhere
from avlen_core.types import Action, Array, Observation, Pose

_NOTICEABLE_PIXELS = 12
_STEPS_AHEAD = 3
_SIGHTS = 4 * len(LANDMARKS) + _STEPS_AHEAD
IN_VIEW = np.array([(x, y) for x in range(1, 7) for y in range(-3, 4) if abs(y) <= x])
"""Metres forward and to the left of the nodes that the camera faces."""
_UPSAMPLING = 4
_BACKGROUND_WEIGHT = 0.2


class _PixelHead(nn.Module):
    """Labels pixels from the two image encoders' last feature maps, which it hooks into."""

    weights: Tensor

    def __init__(self, encoders: Encoders) -> None:
        super().__init__()
        self._maps: list[Tensor] = []
        self.hooks = [
            resnet[-2].register_forward_pre_hook(lambda _, inputs: self._maps.append(inputs[0]))
            for resnet in (encoders.colour, encoders.depth)
        ]
        self.labels = nn.Conv2d(2 * encoders.channels, len(LABELS) * _UPSAMPLING**2, 1)
        landmarks = torch.arange(len(LABELS)) < len(LANDMARKS)
        self.register_buffer("weights", torch.where(landmarks, 1, _BACKGROUND_WEIGHT))

    def forward(self, labels: Tensor) -> Tensor:
        """The loss on (B, H, W) true labels of the images that the encoders have just read."""
        maps, self._maps = torch.cat(self._maps, 1), []
        logits = functional.pixel_shuffle(self.labels(maps).float(), _UPSAMPLING)
        labels = functional.interpolate(labels[:, None], logits.shape[2:], mode="nearest-exact")
        return functional.cross_entropy(logits, labels[:, 0].long(), self.weights)


def pretrain_encoders(job: Job, model: PaperModel, data: TrainingData) -> None:
    encoders = model.navigator.encoders
    head = nn.Linear(encoders.features, 5 + _SIGHTS)
    head.bias.data[5:-_STEPS_AHEAD] = -4
    weights = job.override(EncoderLossConfig())
    pixels = _PixelHead(encoders) if weights.segmentation_weight else None
    floor = nn.Linear(encoders.features, len(IN_VIEW)) if weights.floor_weight else None

    def losses(batch: dict[str, Tensor]) -> dict[str, Tensor]:
        rows = encoders(*(batch[name] for name in Encoders.INPUTS))
        way, nearness, sights = head(rows).float().split([4, 1, _SIGHTS], 1)
        onward = way.log_softmax(1).masked_fill(~batch["ways"], -1e4).logsumexp(1)
        figures = {
            "way": -onward.mean(),
            "nearness": functional.mse_loss(nearness[:, 0], batch["metres"].log1p()),
            "sight": functional.binary_cross_entropy_with_logits(sights, batch["sights"]),
        }
        loss = figures["way"] + figures["nearness"] + weights.sight_weight * figures["sight"]
        if pixels:
            figures["pixels"] = pixels(batch["labels"])
            loss = loss + weights.segmentation_weight * figures["pixels"]
        if floor:
            opens = floor(rows).float()
            figures["floor"] = functional.binary_cross_entropy_with_logits(opens, batch["floor"])
            loss = loss + weights.floor_weight * figures["floor"]
        return {"loss": loss, **figures}

    config, batches = job.override(SupervisedConfig()), partial(_batches, model.senses, data)
    network = nn.ModuleList([encoders, head, *filter(None, [pixels, floor])])
    train_supervised(job, network, batches, losses, config.learning_rate, config.batch)
    for hook in pixels.hooks if pixels else ():
        hook.remove()


def _batches(
    senses: Preprocessor, data: TrainingData, trainer: Trainer
) -> Iterator[dict[str, Tensor]]:
    config, rng = trainer.job.override(SupervisedConfig()), trainer.rng
    replay, moments = ReplayBuffer(config.replay), heard_anywhere(data, rng)
    while True:
        for episode, state, audio in islice(moments, config.fresh):
            replay.add(**_example(senses, episode, state, audio, Action(int(rng.integers(1, 4)))))
        yield replay.sample(config.batch, rng)


def _example(
    senses: Preprocessor, episode: Episode, state: State, audio: Array, previous: Action
) -> dict[str, Array]:
    house, metres = episode.scene, episode.paths.metres
    assert isinstance(house, House)
    truth = house.sight.render_labelled(house.graph.pose(state), episode.conditions.camera)
    thirds = [_noticed(part, len(LANDMARKS)) for part in np.array_split(truth.labels, 3, axis=1)]
    reached = np.zeros(len(LANDMARKS), bool)
    for index in np.flatnonzero(_noticed(truth.owners, len(house.landmarks))):
        landmark = house.landmarks[index]
        reached[LANDMARKS.index(landmark.category)] |= state.node in landmark.view_points
    walk = [state]
    for _ in range(_STEPS_AHEAD):
        walk.append(house.graph.after(walk[-1], Action.FORWARD))
    free = np.diff([at.node for at in walk]) != 0
    around = np.roll(house.graph.neighbours[state.node], -state.heading)
    sensed = senses(Observation(truth.frame, audio, Pose()), previous, episode.told_category)
    return {
        **{name: value.astype("f2") for name, value in sensed.items()},
        "sights": np.concatenate([*thirds, reached, free], dtype="f2"),
        "floor": open_floor(house.graph, state).astype("f2"),
        "labels": truth.labels,
        "metres": np.array(metres[state.node], "f4"),
        # At the goal no way leads on, so any will do.
        "ways": (around >= 0) & (metres[around] < metres[state.node]) | (metres[state.node] == 0),
    }


def open_floor(graph: NavGraph, state: State) -> Array:
    """(len(IN_VIEW),) whether the robot can reach each of those nodes with no detour."""
    forward, left = np.array(graph.pose(state).to_local(*graph.points.T)).round()
    direct = hops(graph.neighbours, np.array([state.node])) == forward + abs(left)
    return ((forward[direct] == IN_VIEW[:, :1]) & (left[direct] == IN_VIEW[:, 1:])).any(1)


def _noticed(indices: Array, count: int) -> Array:
    """(count,) whether each index fills enough of a picture."""
    return np.bincount(indices[indices >= 0], minlength=count)[:count] >= _NOTICEABLE_PIXELS
