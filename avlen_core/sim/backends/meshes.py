"""Triangle meshes, of a generated house or from a file."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import trimesh

from avlen_core.categories import FLOOR, LABELS
from avlen_core.errors import UserError
from avlen_core.sim.house.ray_casting import BOX, CYLINDER, PLANKS, SPECKLE, TILES
from avlen_core.sim.house.solids import SolidArrays
from avlen_core.sim.scene import Landmark
from avlen_core.types import Array

_MARGIN = 0.005
_FLOORINGS = {TILES: "tile", PLANKS: "boards", SPECKLE: "carpet"}


class Mesh(NamedTuple):
    triangles: Array
    """(T, 3, 3) corners, anticlockwise from outside."""
    surfaces: Array
    """(T,) the name of what each is a part of, such as "wall" or "sofa"."""


class SubMesh(NamedTuple):
    """One solid of a house."""

    solid: int
    surface: str
    vertices: Array
    faces: Array


def parts_of(solids: SolidArrays, sides: int) -> Iterator[SubMesh]:
    """Round solids have `sides` facets around."""
    for index, (shape, extent) in enumerate(zip(solids.shape, solids.extent, strict=True)):
        unit = _unit_mesh(int(shape), sides)
        vertices = extent[:3] + (unit.vertices + 0.5) * (extent[3:] - extent[:3])
        surface = LABELS[solids.label[index]]
        if solids.label[index] == FLOOR:
            surface = "ceiling" if extent[2] > 0 else _FLOORINGS[solids.pattern[index]]
        yield SubMesh(index, surface, vertices, unit.faces)


def house_mesh(solids: SolidArrays) -> Mesh:
    """Coarse, as sound does not need more."""
    return _joined([(part.vertices[part.faces], part.surface) for part in parts_of(solids, 8)])


def read_mesh(path: Path) -> Mesh:
    """In the file's own axes. Surfaces are named after the file's parts and their materials."""
    try:
        parts = trimesh.load_scene(path, process=False).dump()
        named = [(x.triangles, _name_of(x)) for x in parts if isinstance(x, trimesh.Trimesh)]
    except Exception as error:  # Each format's parser fails in its own ways.
        raise UserError(f"{path} is not a mesh, or is damaged: {error}") from None
    if not any(len(triangles) for triangles, _ in named):
        raise UserError(f"{path} has no triangles")
    mesh = _joined(named)
    if not np.isfinite(mesh.triangles).all():
        raise UserError(f"{path} has corners that are not finite")
    return mesh


def without_object(mesh: Mesh, landmark: Landmark) -> Mesh:
    """The mesh, less the triangles that lie wholly in the landmark's box."""
    kept = ~landmark.holds(mesh.triangles, _MARGIN).all(axis=1)
    return Mesh(mesh.triangles[kept], mesh.surfaces[kept])


def named_after(mesh: Mesh, objects: Sequence[Landmark]) -> Mesh:
    """Each triangle takes the name of the smallest object whose box holds its centre."""
    centres, surfaces = mesh.triangles.mean(axis=1), mesh.surfaces.copy()
    order = centres[:, 0].argsort()
    along_x = centres[order, 0]
    for item in sorted(objects, key=_size, reverse=True):
        first, last = np.searchsorted(along_x, np.add(item.footprint[::2], (-_MARGIN, _MARGIN)))
        strip = order[first:last]
        surfaces[strip[item.holds(centres[strip], _MARGIN)]] = item.category
    return Mesh(mesh.triangles, surfaces)


def _size(landmark: Landmark) -> float:
    return math.hypot(math.dist(landmark.footprint[:2], landmark.footprint[2:]), landmark.height)


def _name_of(part: trimesh.Trimesh) -> str:
    material = getattr(getattr(part.visual, "material", None), "name", None)
    return f"{part.metadata.get('name', '')} {material or ''}".strip()


def _joined(parts: list[tuple[Array, str]]) -> Mesh:
    triangles, names = zip(*parts, strict=True)
    surfaces = np.repeat(np.array(names, object), [len(part) for part in triangles])
    return Mesh(np.concatenate(triangles, dtype="f4"), surfaces)


@cache
def _unit_mesh(shape: int, sides: int) -> trimesh.Trimesh:
    if shape == BOX:
        return trimesh.creation.box()
    if shape == CYLINDER:
        return trimesh.creation.cylinder(0.5, 1.0, sides)
    angles = np.linspace(0, np.pi, sides // 2 + 1)
    return trimesh.creation.revolve(np.c_[np.sin(angles), -np.cos(angles)] / 2, sections=sides)
