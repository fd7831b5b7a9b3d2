"""Training the sound localiser on single seconds, heard from any pose with any ears."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from scipy import signal
from torch import Tensor
from torch.nn import functional

from avlen_core.agent.default.model import DefaultModel
from avlen_core.agent.perception.sound_localiser import (
    BEARINGS,
    PATH_LENGTHS,
    RANGES,
    localiser_inputs,
)
from avlen_core.audio.features import BANDS
from avlen_core.categories import CATEGORIES, UNKNOWN, nearest_category
from avlen_core.sim.audio.synthesis import normalised
from avlen_core.sim.episodes import Episode
from avlen_core.sim.graph import State
from avlen_core.sim.house import House
from avlen_core.sim.house.acoustics import HouseAcoustics
from avlen_core.sim.soundscape import Source, record
from avlen_core.train.data import TrainingData
from avlen_core.train.engine.replay_buffer import ReplayBuffer
from avlen_core.train.engine.supervised import train_supervised
from avlen_core.train.engine.trainer import Job, Trainer
from avlen_core.types import SAMPLE_RATE, Action, Array, Pose

_BATCH = 64
_NEW_PER_BATCH = 20
_MOVES_TO_APPARENT_SOURCE = 6
_INPUTS = ("level", "level_difference", "phase", "spacing", "target")


def train_localiser(job: Job, model: DefaultModel, data: TrainingData) -> None:
    localiser = model.listener

    def losses(batch: dict[str, Tensor]) -> dict[str, Tensor]:
        audible, category, arrival, location, path = localiser(*(batch[name] for name in _INPUTS))
        heard = batch["audible"] > 0
        untold = heard & (batch["target"] == 0)

        def entropy(logits: Tensor, name: str, rows: Tensor = heard) -> Tensor:
            return (
                functional.cross_entropy(logits[rows], batch[name][rows], reduction="sum") / _BATCH
            )

        figures = {
            "audible": functional.binary_cross_entropy_with_logits(audible, batch["audible"]),
            "category": entropy(category, "category", untold),
            "arrival": entropy(arrival, "arrival"),
            "location": entropy(location, "location"),
            "path": entropy(path, "path_length"),
        }
        return {"loss": torch.stack(list(figures.values())).sum(), **figures}

    train_supervised(
        job, localiser, partial(_batches, data), losses, learning_rate=2e-3, cost=_BATCH
    )


def _batches(data: TrainingData, trainer: Trainer) -> Iterator[dict[str, Tensor]]:
    replay, rng = ReplayBuffer(30_000), trainer.rng
    for episode in data.episodes(rng, per_house=24, ideal_share=0.2):
        episode = replace(episode, sources=tuple(_varied(s, rng) for s in episode.sources))
        for _ in range(_NEW_PER_BATCH // 4):
            replay.add(**_example(episode, rng))
        if replay.added % _NEW_PER_BATCH == 0:
            batch = replay.sample(_BATCH, rng)
            # Microphones and sources each colour the sound in their own way.
            curves = torch.from_numpy(rng.normal(0, 2.5, (_BATCH, 1, 6))).float()
            colouring = functional.interpolate(curves, BANDS, mode="linear", align_corners=True)
            batch["level"] += colouring.transpose(1, 2)
            yield _mirrored(batch) if rng.random() < 0.5 else batch


def _mirrored(batch: dict[str, Tensor]) -> dict[str, Tensor]:
    """The same examples with left and right exchanged."""
    opposite = -torch.arange(BEARINGS) % BEARINGS
    batch["level_difference"].neg_()
    batch["phase"][:, 1].neg_()
    batch["arrival"] = batch["arrival"][:, opposite]
    batch["location"] = batch["location"].unflatten(1, (BEARINGS, -1))[:, opposite].flatten(1)
    return batch


def _varied(source: Source, rng: np.random.Generator) -> Source:
    """The source at another level and, half of the time, at another speed and brightness."""
    clip = source.clip
    if rng.random() < 0.5:
        start = rng.integers(len(clip))
        places = start + np.arange(3 * SAMPLE_RATE) * rng.uniform(0.85, 1.18)
        clip = np.interp(places % len(clip), np.arange(len(clip)), clip)
        clip = normalised(signal.lfilter([1], [1, -rng.uniform(-0.5, 0.7)], clip)).astype("f4")
    return source._replace(clip=clip, level_db=source.level_db + rng.uniform(-6, 6), seconds=3)


def _example(episode: Episode, rng: np.random.Generator) -> dict[str, Any]:
    house, metres, conditions = episode.scene, episode.paths.metres, episode.conditions
    target, *others = episode.sources
    node = rng.choice(np.flatnonzero(metres <= rng.choice([3, 8, 16, 60])))
    x, y = house.graph.points[node]
    # Stored responses have only the four headings.
    square = rng.random() < 0.6 or not isinstance(house, House)
    pose = Pose(x, y, rng.integers(4) * math.pi / 2 if square else rng.uniform(0, math.tau))
    acoustics = house.acoustics
    if isinstance(house, House) and metres[node] <= 4 and rng.random() < 0.15:
        # Recordings also come from deader rooms than a house has, and at higher levels.
        acoustics = HouseAcoustics(
            house.plan, np.full((len(house.plan.rooms), 2), rng.uniform(0.4, 0.999))
        )
        target = target._replace(level_db=target.level_db + rng.uniform(0, 12))
        conditions = replace(conditions, noise_floor_db=rng.uniform(-110, -55))
    second = int(rng.integers(3))
    # Untold, the localiser would rightly take a distractor alone for the target.
    beside_distractor = 0.4 if episode.names_category else 0.0
    silent = rng.random() < (beside_distractor if others else 0.12)
    sources = others if silent else [target, *others]
    audio = record(acoustics, sources, second, pose, conditions, rng)
    if silent and not others and rng.random() < 0.1:
        audio *= 10 ** rng.uniform(-4, 0)
    playing = target.clip.take(np.arange(SAMPLE_RATE) + second * SAMPLE_RATE, mode="wrap")
    forward, left = pose.to_local(*target.position[:2])
    ranges = _between(math.hypot(forward, left), RANGES)
    way = pose.to_local(*_apparent_source(episode, int(node), pose))
    category = nearest_category(episode.category)
    told = category if episode.names_category and category != UNKNOWN else None
    inputs = localiser_inputs(audio, conditions.hrtf.ears, told)
    return {
        **inputs,
        "level": inputs["level"].astype("f2"),
        "level_difference": inputs["level_difference"].astype("f2"),
        "audible": np.float32(not silent and playing.std() > 0.03),
        "category": CATEGORIES.index(category),
        "arrival": _around(*way),
        "location": np.outer(_around(forward, left), ranges).ravel(),
        "path_length": _between(metres[node], PATH_LENGTHS),
    }


def _apparent_source(episode: Episode, node: int, pose: Pose) -> tuple[float, float]:
    """Where the sound seems to be. With no plan of the rooms, that is some way along the path."""
    scene, source = episode.scene, episode.goal.position
    if isinstance(scene, House):
        return scene.acoustics.apparent_source(source, pose)
    states, actions = episode.paths.follow(State(node, 0), _MOVES_TO_APPARENT_SOURCE)
    return source[:2] if Action.STOP in actions else scene.graph.pose(states[-1])[:2]


def _between(value: float, centres: Array) -> Array:
    """Weights on the two bins on either side of `value`."""
    place = np.interp(value, centres, np.arange(len(centres)))
    return np.maximum(1 - np.abs(np.arange(len(centres)) - place), 0).astype("f4")


def _around(forward: float, left: float) -> Array:
    """Weights on the two bearing bins on either side of a direction."""
    place = math.atan2(left, forward) / math.tau * BEARINGS
    offsets = (np.arange(BEARINGS) - place + BEARINGS / 2) % BEARINGS - BEARINGS / 2
    return np.maximum(1 - np.abs(offsets), 0).astype("f4")
