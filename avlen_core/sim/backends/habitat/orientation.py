"""Which way is up in a bare mesh: Y by glTF's standard, or Z as in scans and for habitat-sim."""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np

from avlen_core.sim.backends.meshes import read_mesh
from avlen_core.types import Array

_Y, _Z = 1, 2
_LEVEL = 0.95
_CLEARLY, _PLAINLY = 1.15, 2.0


def up_axis(triangles: Array) -> str:
    """`Y` or `Z` for (T, 3, 3) corners, or empty text if the shape does not tell.

    A building is wider than it is high, and has more floor and ceiling than walls of one direction.
    """
    normals = np.cross(*np.diff(triangles, axis=1).swapaxes(0, 1))
    areas = np.linalg.norm(normals, axis=1)
    facing = areas @ (np.abs(normals) > _LEVEL * areas[:, None]) + 1e-9
    extent = np.ptp(triangles, axis=(0, 1)) + 1e-9
    for name, up, other in (("Y", _Y, _Z), ("Z", _Z, _Y)):
        wider, flatter = extent[other] / extent[up], facing[up] / facing[other]
        # Many small rooms have as much wall as floor.
        if min(wider, flatter) > _CLEARLY or wider > _PLAINLY and flatter > 1 / _CLEARLY:
            return name
    return ""


def upright_scene(path: Path, scratch: Path) -> tuple[Path, str]:
    """What habitat-sim is to load for a bare mesh, and its `up_axis`. Z is the default."""
    if (up := up_axis(read_mesh(path).triangles)) != "Y":
        return path, up
    stage = scratch / f"{path.stem}.stage_config.json"
    stage.write_text(json.dumps({"render_asset": str(path), "up": [0, 1, 0], "front": [0, 0, -1]}))
    return stage, up
