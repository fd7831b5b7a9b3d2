"""The detector at work in one search: key frames in, things on the map out."""

from __future__ import annotations

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from avlen_core.agent.mapping.depth_filter import denoised
from avlen_core.agent.mapping.metric_map import MetricMap
from avlen_core.agent.mapping.thing_evidence import ThingEvidence, Viewpoint
from avlen_core.agent.perception.detector.key_frames import KeyFrames
from avlen_core.agent.perception.detector.masks import Masker
from avlen_core.agent.perception.detector.proposals import Proposals
from avlen_core.agent.perception.detector.queries import Query
from avlen_core.agent.perception.detector.surfaces import is_wall, surface_labels
from avlen_core.agent.perception.sight import Picture, View, sample_picture
from avlen_core.categories import OBJECTS
from avlen_core.errors import UserError
from avlen_core.types import Array, Camera, Frame, Pose

if TYPE_CHECKING:
    from avlen_core.agent.perception.detector.sight import DetectorSight

KEY_FRAMES_KEPT = 150
"""For names that come later. Each takes 0.4 MB."""
_MOST_WAITING = 2
_DOUBTFUL = 0.15, 0.5
_SECOND_LOOK_RANGES = 1.0, 4.0
_CELLS_IN_DOUBT = 3
_BELIEVED = 0.3
"""With less, a thing is not on the map. It may earn a second look."""
_CLOSE_METRES = 1.5
_RIVAL_SHARE = 0.6
"""Of the best match's score. A weaker one is not what the speaker meant."""


class _KeyFrame(NamedTuple):
    viewpoint: Viewpoint
    masker: Masker
    proposals: Proposals
    rivals: Array
    """Each proposal's best score for any of NAMES."""

    def evidence_of(self, query: Query) -> Array:
        return self.masker.named(self.proposals, query.scores(self.proposals), self.rivals)


class _Result(NamedTuple):
    key_frame: _KeyFrame
    objects: Array


class Lookout:
    """At each step call `look`, add its view to the map, and call `update`.

    With `realtime`, the detector runs on a thread of its own. What it finds is put on the map at
    a later step, from the pose of its picture. Otherwise `update` waits, and so a search repeats.
    """

    def __init__(self, sight: DetectorSight, thing: str | None, realtime: bool) -> None:
        self._sight = sight
        self._worker = ThreadPoolExecutor(1, "detector") if realtime else None
        self._waiting: deque[Future[_Result]] = deque()
        self._selector = KeyFrames()
        self._kept: deque[_KeyFrame] = deque(maxlen=KEY_FRAMES_KEPT)
        self._objects = ThingEvidence(len(OBJECTS))
        self._query = sight.query(thing) if thing else None
        self._sought = ThingEvidence(1)
        self._latest: tuple[Array, Picture, Camera, Array]
        self._viewpoint: Viewpoint
        self.key_frames = 0

    def look(self, frame: Frame, camera: Camera, off_grid: bool = False) -> View:
        """Floor, walls and doorways. `off_grid` is as for `MetricMap.add_view`."""
        raw = sample_picture(frame, camera)
        # Noisy depth breaks up walls, and scatters a far thing over the floor before it.
        picture = denoised(raw, camera) if off_grid else raw
        self._latest = frame.colour, picture, camera, (walls := is_wall(picture))
        return View(raw, surface_labels(picture, walls))

    def update(self, metric_map: MetricMap, pose: Pose) -> None:
        """`pose` is that of the last `look`, in the map's frame."""
        colour, picture, camera, walls = self._latest
        viewpoint = self._viewpoint = Viewpoint(picture, camera, pose)
        while self._waiting and self._waiting[0].done():
            self._take_in(self._waiting.popleft().result())
        free = len(self._waiting) < _MOST_WAITING
        if free and self._selector.takes(viewpoint, walls, self._in_doubt(viewpoint)):
            if self._worker:
                # A driver may write its next picture into the same memory.
                job = self._worker.submit(self._detect, colour.copy(), viewpoint, walls)
                self._waiting.append(job)
            else:
                self._take_in(self._detect(colour, viewpoint, walls))
        objects = self._objects
        metric_map.set_objects(objects.boxes, _believed(objects.scores))
        metric_map.note_in_view(objects.boxes[objects.in_sight(viewpoint) > 0])
        if self._query:
            metric_map.sought = metric_map.spread(
                self._sought.boxes, _believed(self._sought.scores[:, 0])
            )

    def locate(self, name: str, metric_map: MetricMap) -> Array | None:
        """A score for each row of the map's things, if the kept key frames show such a thing."""
        try:
            query, evidence = self._sight.query(name), ThingEvidence(1)
        except UserError:
            return None
        for key_frame in self._kept:
            evidence.add(key_frame.viewpoint, key_frame.evidence_of(query))
        scores = evidence.scores[:, 0]
        believed = scores > max(_BELIEVED, _RIVAL_SHARE * scores.max(initial=0))
        if not believed.any():
            return None
        metric_map.note_in_view(evidence.boxes[believed & (evidence.in_sight(self._viewpoint) > 0)])
        return metric_map.spread(evidence.boxes[believed], scores[believed])

    def misses_thing(self) -> bool:
        """Whether a thing is sought, and none is believed to be close to the last pose."""
        if not self._query:
            return False
        boxes = self._sought.boxes[self._sought.scores[:, 0] > _BELIEVED]
        offsets = (boxes[:, :2] + boxes[:, 2:]) / 2 - self._viewpoint.pose[:2]
        return not (np.hypot(*offsets.T) <= _CLOSE_METRES).any()

    def close(self) -> None:
        """Drop the pictures that wait. One that is begun runs to its end, and is ignored."""
        if self._worker:
            self._worker.shutdown(wait=False, cancel_futures=True)
        self._waiting.clear()
        self._worker = None

    def _detect(self, colour: Array, viewpoint: Viewpoint, walls: Array) -> _Result:
        """It may run on the worker's thread, and so changes nothing."""
        proposals, scores = self._sight.propose(colour)
        masker = Masker(viewpoint.picture, viewpoint.camera, walls)
        key_frame = _KeyFrame(viewpoint, masker, proposals.compact(), scores.max(axis=1))
        return _Result(key_frame, masker.landmarks(proposals, scores))

    def _take_in(self, result: _Result) -> None:
        key_frame, objects = result
        self.key_frames += 1
        self._kept.append(key_frame)
        self._objects.add(key_frame.viewpoint, objects)
        if self._query:
            self._sought.add(key_frame.viewpoint, key_frame.evidence_of(self._query))

    def _in_doubt(self, viewpoint: Viewpoint) -> bool:
        """Whether a thing that is half believed is in good view."""
        for evidence, least in (self._objects, _CELLS_IN_DOUBT), (self._sought, 1):
            scores, depths = evidence.scores.max(axis=1), evidence.in_sight(viewpoint)
            near = (depths > _SECOND_LOOK_RANGES[0]) & (depths < _SECOND_LOOK_RANGES[1])
            if (near & (scores > _DOUBTFUL[0]) & (scores < _DOUBTFUL[1])).sum() >= least:
                return True
        return False


def _believed(scores: Array) -> Array:
    return np.where(scores > _BELIEVED, scores, 0)
