"""Impulse responses of a mesh, traced by the engine and kept for the next visit."""

from __future__ import annotations

import hashlib
import json
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import wavfile

from avlen_core.audio.whole_wav import read_whole_wav
from avlen_core.errors import UserError
from avlen_core.files import make_folder, replacing
from avlen_core.sim.backends.axes import habitat_quaternion, to_habitat
from avlen_core.sim.backends.meshes import Mesh, without_object
from avlen_core.sim.backends.soundspaces2.materials import built_in, read_materials
from avlen_core.sim.backends.workers.pool import Program, Worker, borrow
from avlen_core.sim.hrtf import Hrtf
from avlen_core.sim.scene import Landmark, Point
from avlen_core.types import SAMPLE_RATE, Array, Pose
from avlen_core.world_options import WorldOptions

ENGINE = Program(
    "SoundSpaces 2.0",
    sys.executable,
    "acoustics_service",
    'Install it with `pip install ".[soundspaces]"`. Its licence, CC BY-NC, bars commercial use',
)
_SECONDS = 1.0
# Makes the energy 1 for a source 1 m ahead in free field.
_GAIN = 2.38
_MOST_KEPT = 1000
"""Responses to one source. A robot on wheels needs ten new ones a second."""


@dataclass(frozen=True)
class Tracing:
    rays: int = WorldOptions.rays
    materials: dict[str, Any] = field(default_factory=built_in)
    cache: Path | None = None
    """A folder that keeps responses between runs."""

    @classmethod
    def of(cls, options: WorldOptions) -> Tracing:
        full = options.with_full_paths()
        materials = read_materials(Path(full.materials)) if full.materials else built_in()
        return cls(full.rays, materials, Path(full.response_cache) if full.response_cache else None)


class MeshAcoustics:
    """The ears are the engine's own head, whatever `hrtf` says.

    Rays are random, and drawn in the order of the calls. So each episode has its own instance.
    """

    def __init__(
        self, name: object, mesh: Mesh, landmarks: tuple[Landmark, ...], tracing: Tracing
    ) -> None:
        self._name, self._mesh, self._tracing = name, mesh, tracing
        self._emitters = {landmark.position: landmark for landmark in landmarks}
        self._fields: dict[Point, _Field] = {}

    def impulse_response(self, source: Point, pose: Pose, ear_height: float, hrtf: Hrtf) -> Array:
        if source not in self._fields:
            # A source lies inside its object, which would muffle it.
            emitter = self._emitters.get(source)
            mesh = without_object(self._mesh, emitter) if emitter else self._mesh
            self._fields[source] = _Field(self._name, mesh, source, self._tracing)
        return self._fields[source].response((*pose, ear_height))


class _Field:
    """The responses to one source."""

    def __init__(self, name: object, mesh: Mesh, source: Point, tracing: Tracing) -> None:
        self._name, self._cache = name, tracing.cache
        corners = to_habitat(mesh.triangles).astype("f4").reshape(-1, 3)
        vertices, faces = np.unique(corners, axis=0, return_inverse=True)
        names, surfaces = np.unique(mesh.surfaces.astype(str), return_inverse=True)
        self._arrays = {"vertices": vertices, "faces": faces.reshape(-1, 3), "surfaces": surfaces}
        self._setting = {
            "settings": {
                "sample_rate": SAMPLE_RATE,
                "max_ir_length": _SECONDS,
                "indirect_ray_count": tracing.rays,
                "global_volume": _GAIN,
            },
            "materials": tracing.materials,
            "names": names.tolist(),
            "source": to_habitat(source).tolist(),
        }
        self._responses: dict[tuple[float, ...], Array] = {}

    def response(self, head: tuple[float, ...]) -> Array:
        """`head` is x, y, yaw and height."""
        if head not in self._responses:
            if len(self._responses) >= _MOST_KEPT:
                del self._responses[next(iter(self._responses))]
            self._responses[head] = self._stored(head) if self._cache else self._traced(head)
        return self._responses[head]

    def _stored(self, head: tuple[float, ...]) -> Array:
        path = self._folder / f"{'_'.join(f'{number:.3f}' for number in head)}.wav"
        with suppress(UserError, OSError):
            return read_whole_wav(path)[1].T
        response = self._traced(head)
        # The cache may be on a read-only disk, or a full one.
        with suppress(OSError), replacing(path) as scratch:
            scratch.parent.mkdir(parents=True, exist_ok=True)
            wavfile.write(scratch, SAMPLE_RATE, response.T)
        return response

    def _traced(self, head: tuple[float, ...]) -> Array:
        x, y, yaw, height = head
        place = {
            "position": to_habitat([x, y, height]).tolist(),
            "rotation": habitat_quaternion(yaw),
        }
        response: Array = self._worker.call(self._name, "listen", **place)["response"]
        return response

    @cached_property
    def _folder(self) -> Path:
        assert self._cache
        digest = hashlib.sha256(json.dumps(self._setting).encode())
        for array in self._arrays.values():
            digest.update(array.tobytes())
        if not self._cache.is_dir():
            make_folder(self._cache)
        return self._cache / digest.hexdigest()[:24]

    @cached_property
    def _worker(self) -> Worker:
        worker = borrow(ENGINE, self)
        worker.call(self._name, "load", **self._setting, **self._arrays)
        return worker
