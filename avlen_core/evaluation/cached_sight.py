"""Labelling each picture once. On the grid a robot that comes back sees the very same picture."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import torch

from avlen_core.agent import Agent
from avlen_core.agent.language.speaker_oracle import SpeakerOracle
from avlen_core.agent.oracle import Oracle
from avlen_core.agent.perception.segmenter import Segmenter, SegmenterSight
from avlen_core.agent.perception.sight import SightModel, View
from avlen_core.agent.policy import Policy
from avlen_core.types import Camera, Frame

_KEPT = 400
"""About 70 MB."""
_HASHED_EVERY = 97


class _Key(NamedTuple):
    colour: bytes
    depth: bytes
    camera: Camera

    def __hash__(self) -> int:
        """Of a sample, as hashing a whole picture takes a twentieth as long as labelling it."""
        return hash(self.colour[::_HASHED_EVERY])


class CachedSight:
    """For a sight whose view depends only on the frame. It keeps the views that were used last."""

    def __init__(self, sight: SightModel) -> None:
        self._sight = sight
        self._views: dict[_Key, View] = {}

    def look(self, frames: Sequence[Frame], cameras: Sequence[Camera]) -> list[View]:
        pairs = zip(frames, cameras, strict=True)
        keys = [_Key(frame.colour.tobytes(), frame.depth.tobytes(), x) for frame, x in pairs]
        views = {key: self._views.pop(key) for key in keys if key in self._views}
        if new := [k for k, key in enumerate(keys) if key not in views]:
            seen = self._sight.look([frames[k] for k in new], [cameras[k] for k in new])
            views.update(zip([keys[k] for k in new], seen, strict=True))
        self._views.update(views)
        while len(self._views) > _KEPT:
            del self._views[next(iter(self._views))]
        return [views[key] for key in keys]


def cache_sight(policy: Policy, oracle: Oracle | None) -> None:
    """Cache an agent's segmenter. It soon sees what the oracle saw, so an equal one shares that."""
    senses = policy.perception if isinstance(policy, Agent) else None
    if isinstance(policy, Agent) and senses and type(senses.sight) is SegmenterSight:
        policy.perception = replace(senses, sight=CachedSight(senses.sight))
        if type(oracle) is SpeakerOracle and _equal(oracle.segmenter, policy.model.segmenter):
            oracle.sight = policy.perception.sight


def _equal(one: Segmenter, other: Segmenter) -> bool:
    others = other.state_dict()
    return all(torch.equal(weights, others[name]) for name, weights in one.state_dict().items())
