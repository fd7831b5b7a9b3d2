"""SoundSpaces 2.0's engine, with one mesh, one source and one head. Axes are Habitat's."""

from __future__ import annotations

import json
import tempfile
from importlib import metadata
from typing import Any

import numpy as np
import rlr_audio_propagation as engine


class Service:
    def version(self) -> dict[str, Any]:
        return {"version": metadata.version("rlr-audio-propagation")}

    def load(
        self,
        settings: dict[str, Any],
        materials: dict[str, Any],
        vertices: Any,
        faces: Any,
        surfaces: Any,
        names: list[str],
        source: list[float],
    ) -> None:
        """`surfaces` gives each face's index into `names`."""
        config = engine.Config()
        for name, value in settings.items():
            setattr(config, name, value)
        # A new context begins its random rays anew, so that an episode sounds the same each time.
        self._context = context = engine.Context(config)
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
            json.dump(materials, file)
            file.flush()
            context.set_material_database_json(file.name)
        if len(faces):
            context.add_object()
            context.add_mesh_vertices(vertices.ravel().tolist())
            for index, name in enumerate(names):
                context.add_mesh_indices(faces[surfaces == index].ravel().tolist(), 3, name)
            context.finalize_object_mesh(0)
        context.add_source()
        context.set_source_position(0, source)
        context.add_listener(engine.ChannelLayout(engine.ChannelLayoutType.Binaural, 2))

    def listen(self, position: list[float], rotation: list[float]) -> dict[str, Any]:
        self._context.set_listener_position(0, position)
        self._context.set_listener_orientation_quaternion(0, rotation)
        self._context.simulate()
        return {"response": np.asarray(self._context.get_listener_source_audio(0, 0), "f4")}
