"""A generated house as a GLB file. Like a scan, it is Z-up, and has its light baked in."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image
from trimesh.visual.material import PBRMaterial

from avlen_core.files import replacing
from avlen_core.sim.backends.axes import to_z_up
from avlen_core.sim.backends.meshes import SubMesh, parts_of
from avlen_core.sim.house.ray_casting import GLOW, pattern_brightness
from avlen_core.sim.house.renderer import Renderer
from avlen_core.types import Array

_SIDES = 16
_TEXTURE_PERIODS = 8
_TEXTURE_PIXELS = 128


def write_glb(house: Renderer, path: Path) -> None:
    """Each kind of surface is a part of its own, whose name picks its acoustic material."""
    groups: dict[tuple[str, int], list[tuple[Array, Array, Array]]] = defaultdict(list)
    for part in parts_of(house.solids, _SIDES):
        groups[part.surface, int(house.solids.pattern[part.solid])].append(_corners(house, part))
    scene = trimesh.Scene()
    for (surface, pattern), parts in groups.items():
        places, colours, uv = (np.concatenate(column) for column in zip(*parts, strict=True))
        material = PBRMaterial(surface, baseColorTexture=_texture(pattern), metallicFactor=0.0)
        visual = trimesh.visual.TextureVisuals(uv, material)
        visual.vertex_attributes["color"] = colours
        faces = np.arange(len(places)).reshape(-1, 3)
        mesh = trimesh.Trimesh(to_z_up(places), faces, visual=visual, process=False)
        scene.add_geometry(mesh, geom_name=f"{surface}_{pattern}")
    with replacing(path) as scratch:
        scratch.write_bytes(trimesh.exchange.gltf.export_glb(scene))


def _corners(house: Renderer, part: SubMesh) -> tuple[Array, Array, Array]:
    """Each triangle's three corners: (N, 3) places, (N, 4) RGBA and (N, 2) texture coordinates."""
    solids, triangles = house.solids, part.vertices[part.faces]
    normals = trimesh.util.unitize(trimesh.triangles.cross(triangles)).repeat(3, axis=0)
    places, lamp = triangles.reshape(-1, 3), house.lamps[solids.room[part.solid]]
    towards = trimesh.util.unitize(lamp[:3] - places)
    light = (0.55 + 0.4 * (normals * towards).sum(1, keepdims=True).clip(0)) * lamp[3:]
    if solids.pattern[part.solid] == GLOW:
        light = np.ones_like(light)
    colours = np.c_[light * solids.colour[part.solid], np.ones(len(places))]
    x, y, z = places.T
    uv = np.where(np.abs(normals[:, 2:]) > 0.99, np.c_[x, y], np.c_[x + y, z])
    uv = uv / solids.period[part.solid] / _TEXTURE_PERIODS
    return places, (255 * colours.clip(0, 1)).astype("u1"), uv


@cache
def _texture(pattern: int) -> Image.Image:
    steps = (np.arange(_TEXTURE_PIXELS) + 0.5) * _TEXTURE_PERIODS / _TEXTURE_PIXELS
    grey = np.array([[pattern_brightness(pattern, u, v) for u in steps] for v in steps[::-1]])
    return Image.fromarray((255 * grey.clip(0, 1)).astype("u1")).convert("RGB")
