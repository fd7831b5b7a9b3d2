"""Raising a map into a scene, and placing things in it that make sounds."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from avlen_core.categories import FLOOR, WALL
from avlen_core.sim.graph import ROBOT_RADIUS
from avlen_core.sim.gridding import PER_METRE, lay_graph
from avlen_core.sim.house.building import object_solids
from avlen_core.sim.house.furnishing import Placement, propose
from avlen_core.sim.house.furniture import MODELS
from avlen_core.sim.house.ray_casting import BOX
from avlen_core.sim.house.renderer import Renderer
from avlen_core.sim.house.solids import Solid, SolidArrays, random_material
from avlen_core.sim.maps.acoustics import MapAcoustics
from avlen_core.sim.maps.occupancy import Occupancy
from avlen_core.sim.scene import Landmark, Scene, in_reach
from avlen_core.types import Array

CEILING = 2.6
_ISLAND_HEIGHT = 0.8
_ISLAND_SPAN = 2.5 * PER_METRE
_SQUARE_METRES_AN_OBJECT, _MOST_OBJECTS = 8, 40
_TRIES = 4
_PASSAGE = 0.4 * PER_METRE
_NEARBY = 2 * PER_METRE


class Building:
    """What stands apart in a map and is under 2.5 m across is furniture. The rest is wall."""

    def __init__(self, occupancy: Occupancy) -> None:
        self._free, self._origin = free, origin = occupancy
        parts = ndimage.label(~free, np.ones((3, 3)))[0]
        spans = [max(s.stop - s.start for s in box) for box in ndimage.find_objects(parts)]
        islands = np.append(False, np.less(spans, _ISLAND_SPAN))[parts]
        rim = ndimage.binary_dilation(free, np.ones((3, 3)), 2) & ~free & ~islands
        self._walls, self._islands = self._rectangles(rim), self._rectangles(islands)
        self._acoustics = MapAcoustics(free | islands, origin, CEILING)
        bare = lay_graph(_standing_room(free), origin)
        self._node = np.round((bare.points[0] - origin) * PER_METRE).astype(int) if bare else None

    def furnished(self, rng: np.random.Generator) -> Scene | None:
        """None if the robot has nowhere to go."""
        free, placed = self._placed(rng)
        graph = lay_graph(_standing_room(free), self._origin, self._node)
        if graph is None:
            return None
        solids, walls, landmarks = self._shell(rng), np.r_[self._walls, self._islands], []
        for owner, item in enumerate(placed):
            solids += object_solids(item, 0, owner, rng)
            box = Landmark(item.category, item.centre, item.footprint, np.zeros(0), item.height)
            near = np.flatnonzero(in_reach(graph.points, box, walls))
            landmarks.append(box._replace(view_points=near))
        lamp = np.array([[*graph.points.mean(axis=0), CEILING - 0.5, 1.2, 1.2, 1.2]], "f4")
        sight = Renderer(SolidArrays.pack(solids), lamp)
        return Scene(graph, tuple(landmarks), sight, self._acoustics, walls)

    def _shell(self, rng: np.random.Generator) -> list[Solid]:
        ground = [*self._origin, *(self._origin + np.divide(self._free.shape, PER_METRE))]
        layers = (
            ([ground], -0.1, 0.0, "boards", FLOOR),
            ([ground], CEILING, CEILING + 0.1, "white", FLOOR),
            (self._walls, 0.0, CEILING, "paint", WALL),
            (self._islands, 0.0, _ISLAND_HEIGHT, "wood", WALL),
        )
        solids = []
        for boxes, low, high, finish, label in layers:
            material = random_material(finish, rng)
            solids += [
                Solid(BOX, (a, b, low, c, d, high), material, label, 0) for a, b, c, d in boxes
            ]
        return solids

    def _placed(self, rng: np.random.Generator) -> tuple[Array, list[Placement]]:
        """Objects that block no way, and the space that they leave free."""
        free, placed, places = self._free.copy(), [], np.argwhere(self._free)
        count = min(len(places) // (PER_METRE**2 * _SQUARE_METRES_AN_OBJECT) + 2, _MOST_OBJECTS)
        for category in np.resize(rng.permutation(list(MODELS)), count).tolist():
            parts = MODELS[category][rng.integers(len(MODELS[category]))]
            for place in places[rng.integers(len(places), size=_TRIES)]:
                x0, y0, x1, y1 = self._metres(_open_box(self._free, place)).tolist()
                item = propose(category, parts, (x0, y0, x1, y1), rng)[0]
                corners = (np.reshape(item.footprint, (2, 2)) - self._origin) * PER_METRE + 0.5
                if _take(free, *corners.round().astype(int).clip(0)):
                    placed.append(item)
                    break
        return free, placed

    def _rectangles(self, mask: Array) -> Array:
        """(K, 4) that cover it: runs along y, joined where neighbouring columns have the same."""
        boxes: list[list[int]] = []
        open_runs: dict[tuple[int, int], list[int]] = {}
        xs, ends = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))
        for x, low, high in zip(
            xs[::2].tolist(), ends[::2].tolist(), ends[1::2].tolist(), strict=True
        ):
            if (box := open_runs.get((low, high))) and box[2] == x:
                box[2] += 1
            else:
                boxes.append([x, low, x + 1, high])
                open_runs[low, high] = boxes[-1]
        return self._metres(np.reshape(boxes, (-1, 4)))

    def _metres(self, boxes: Array) -> Array:
        """From first pixels and ends."""
        return (boxes - 0.5) / PER_METRE + np.tile(self._origin, 2)


def _standing_room(free: Array) -> Array:
    return ndimage.distance_transform_edt(free) > ROBOT_RADIUS * PER_METRE + 0.5


def _open_box(free: Array, place: Array) -> Array:
    """From a free pixel to the nearest obstacle on each of its four sides."""
    (x, y), lines = place, (free[:, place[1]], free[place[0]])
    low = [at + 1 - line[at::-1].argmin() for at, line in zip((x, y), lines, strict=True)]
    high = [at + line[at:].argmin() for at, line in zip((x, y), lines, strict=True)]
    return np.array([*low, *high])


def _take(free: Array, low: Array, high: Array) -> bool:
    """Mark a box of pixels as taken, if it is free and its neighbourhood stays joined up."""
    high = np.maximum(high, low + 1)
    box = np.s_[low[0] : high[0], low[1] : high[1]]
    if not (free[box].size and free[box].all()):
        return False
    (x, y), end = (low - _NEARBY).clip(0), high + _NEARBY
    around = free[x : end[0], y : end[1]]
    before = ndimage.label(ndimage.distance_transform_edt(around) > _PASSAGE)[1]
    free[box] = False
    joined = ndimage.label(ndimage.distance_transform_edt(around) > _PASSAGE)[1] == before
    free[box] = not joined
    return joined
