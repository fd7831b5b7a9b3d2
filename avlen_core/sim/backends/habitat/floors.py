"""From a navmesh to the 1 m graph of one floor."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import trimesh
from scipy import ndimage

from avlen_core.sim.cross_sections import painted, rectangles
from avlen_core.sim.graph import NavGraph
from avlen_core.sim.gridding import PER_METRE, SIDESTEP, lay_graph
from avlen_core.types import Array

FLOOR_TOLERANCE = 0.3
"""Metres above or below a floor that still count as that floor."""


class Floor(NamedTuple):
    graph: NavGraph
    walls: Array
    """(K, 4) rectangles that outline the room there is to move in."""


def main_floor_height(triangles: Array) -> float:
    """The lowest level with a third of the largest one's area. The largest is often the roof."""
    heights, areas = triangles[..., 2].mean(axis=1), trimesh.triangles.area(triangles)
    levels = np.unique(heights.round(1))
    spread = np.array([areas[np.abs(heights - level) < 0.15].sum() for level in levels])
    near = np.abs(heights - levels[np.argmax(spread >= spread.max() / 3)]) < FLOOR_TOLERANCE
    return float(np.average(heights[near], weights=areas[near] + 1e-9))


def lay_floor(triangles: Array, height: float, node: Array | None = None) -> Floor | None:
    """The largest connected graph on the (T, 3, 3) navmesh at `height`. None if there is no edge.

    The grid goes through the (2,) `node`, or else wherever it joins up the most places.
    """
    triangles = triangles[np.abs(triangles[..., 2].mean(axis=1) - height) < FLOOR_TOLERANCE]
    if not len(triangles):
        return None
    through = np.zeros(2) if node is None else node % 1
    origin = np.floor(triangles[..., :2].min(axis=(0, 1))) - 2 + through
    free = painted((triangles[..., :2] - origin) * PER_METRE, border=2 * PER_METRE)
    graph = lay_graph(free, origin, None if node is None else np.zeros(2, int))
    if graph is None:
        return None
    inside = np.round((graph.points[0] - origin) * PER_METRE).astype(int)
    return Floor(graph, _outline(free, inside) + np.tile(origin, 2))


def _outline(free: Array, inside: Array) -> Array:
    """Rectangles around the space that holds the pixel `inside`, in metres from pixel 0."""
    parts = ndimage.label(free)[0]
    room = ndimage.binary_dilation(parts == parts[tuple(inside)], np.ones((3, 3)), SIDESTEP)
    rim = ndimage.binary_dilation(room, np.ones((3, 3)), 2) & ~room
    return rectangles(rim) / PER_METRE
