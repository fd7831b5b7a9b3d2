"""Labelling each picture once. On the grid a robot that comes back sees the very same picture."""

from __future__ import annotations

from collections.abc import Sequence

from avlen_core.agent.perception.sight import SightModel, View
from avlen_core.types import Camera, Frame

_KEPT = 400
"""About 70 MB."""


class CachedSight:
    """For a sight whose view depends only on the frame. It keeps the views that were used last."""

    def __init__(self, sight: SightModel) -> None:
        self._sight = sight
        self._views: dict[tuple[bytes, bytes, Camera], View] = {}

    def look(self, frames: Sequence[Frame], cameras: Sequence[Camera]) -> list[View]:
        return list(map(self._view, frames, cameras))

    def _view(self, frame: Frame, camera: Camera) -> View:
        key = frame.colour.tobytes(), frame.depth.tobytes(), camera
        view = self._views.pop(key, None) or self._sight.look([frame], [camera])[0]
        self._views[key] = view
        if len(self._views) > _KEPT:
            del self._views[next(iter(self._views))]
        return view
