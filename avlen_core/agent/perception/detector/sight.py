"""The sight `detector`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from avlen_core.agent.perception.detector.lookout import Lookout
from avlen_core.agent.perception.detector.masks import Masker
from avlen_core.agent.perception.detector.proposals import Proposals
from avlen_core.agent.perception.detector.queries import (
    Detection,
    Query,
    check_name,
    detections,
    prompt,
)
from avlen_core.agent.perception.detector.surfaces import is_wall, surface_labels
from avlen_core.agent.perception.detector.vocabulary import NAMES
from avlen_core.agent.perception.sight import SIZE, View, sample_picture
from avlen_core.categories import OBJECTS
from avlen_core.types import Array, Camera, Frame

_QUERIES_KEPT = 256


class DetectorSight:
    """It takes a sight's two arguments, and needs neither. Raises `ModelUnavailable`."""

    picture_size = 7 * SIZE
    """An odd multiple, so that the map samples the same rays as from a picture of SIZE."""

    def __init__(self, model: Any = None, run: Any = None) -> None:
        # `onnx` takes time and memory to import, which the segmenter's users need not pay.
        from avlen_core.agent.perception.detector.owlvit import OwlViT

        self._network = network = OwlViT()
        self._prompts = network.text.remembered([prompt(name) for name in NAMES])
        self.query = lru_cache(_QUERIES_KEPT)(lambda name: Query.of(name, network.text))

    def check_name(self, name: str) -> str:
        return check_name(name, self._network.text)

    def begin(self, thing: str | None = None, realtime: bool = False) -> Lookout:
        return Lookout(self, thing, realtime)

    def propose(self, colour: Array) -> tuple[Proposals, Array]:
        """The boxes of an (H, W, 3) uint8 picture, and their scores for NAMES."""
        proposals = self._network.propose(colour)
        return proposals, proposals.scores(self._prompts)

    def find(self, colour: Array, names: Sequence[str] = ()) -> list[Detection]:
        """The things of these names in a picture, best first. By default they are NAMES."""
        queries = [self.query(name) for name in names]
        proposals, scores = self.propose(colour)
        if queries:
            scores = np.stack([query.scores(proposals) for query in queries], axis=1)
        return detections(proposals.boxes, scores, names or NAMES, *colour.shape[1::-1])

    def look(self, frames: Sequence[Frame], cameras: Sequence[Camera]) -> list[View]:
        """Each frame by itself, as a key frame. A search goes through `begin`."""
        return [self._view(*pair) for pair in zip(frames, cameras, strict=True)]

    def _view(self, frame: Frame, camera: Camera) -> View:
        walls = is_wall(picture := sample_picture(frame, camera))
        objects = Masker(picture, camera, walls).landmarks(*self.propose(frame.colour))[::2, ::2]
        objects /= np.maximum(objects.sum(axis=2, keepdims=True), 1)
        labels = surface_labels(picture, walls) * (1 - objects.sum(axis=2, keepdims=True)).clip(0)
        labels[..., : len(OBJECTS)] = objects
        return View(picture, labels)
