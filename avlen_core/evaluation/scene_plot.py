"""A scene from above, with axes to read positions from."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from avlen_core.categories import UNKNOWN
from avlen_core.files import replacing
from avlen_core.sim.scene import Scene
from avlen_core.types import Array

_REACHABLE, _UNREACHABLE = "#1a7f4b", "#c0392b"


def write_plan(scene: Scene, path: Path) -> None:
    figure = Figure((9, 8), 110, layout="constrained")
    axes, points = figure.subplots(), scene.graph.points
    axes.add_collection(PolyCollection(_corners(scene.walls), color="#444b55", linewidths=0.3))
    nodes, ways = np.nonzero(scene.graph.neighbours[:, :2] >= 0)
    edges = np.stack([points[nodes], points[scene.graph.neighbours[nodes, ways]]], axis=1)
    axes.add_collection(LineCollection(list(edges), color="#9cc3ee", linewidths=1))
    axes.plot(*points.T, ".", color="#3b82d6", ms=4)
    for item in scene.landmarks:
        if item.category != UNKNOWN or item.height:
            colour = _REACHABLE if len(item.view_points) else _UNREACHABLE
            box = _corners(np.array([item.footprint]))
            axes.add_collection(PolyCollection(box, color=colour, alpha=0.3))
            name = item.category.replace("_", " ")
            axes.text(*item.position[:2], name, color=colour, size=7, ha="center", va="center")
    axes.set(aspect="equal", xlabel="x (m)", ylabel="y (m)")
    axes.set_title("Sources are green, or red where no node within 1 m sees them", size=10)
    with replacing(path) as scratch:
        figure.savefig(scratch)


def _corners(boxes: Array) -> list[Array]:
    return list(boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]])
