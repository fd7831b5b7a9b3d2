"""Placing objects in a room so that it can still be crossed."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from avlen_core.sim.graph import UNREACHABLE, hops, lay_grid
from avlen_core.sim.house.clutter import CLUTTER, CLUTTER_OF_ROOM
from avlen_core.sim.house.floorplan import HALF_WALL, Floorplan, Rectangle
from avlen_core.sim.house.furniture import (
    CONTENTS,
    FREE_STANDING,
    MODELS,
    ON_OUTER_WALLS,
    Part,
    Span,
)
from avlen_core.sim.house.solids import Extent

_TRIES = 12
_GAP = 0.2
_DOORWAY_CLEARANCE = 0.8


class Placement(NamedTuple):
    category: str
    parts: list[Part]
    extents: list[Extent]
    """Each part's bounding box in the house's frame."""
    footprint: Rectangle

    @property
    def centre(self) -> tuple[float, float, float]:
        x0, y0, x1, y1 = self.footprint
        return (x0 + x1) / 2, (y0 + y1) / 2, sum(self._heights) / 2

    @property
    def height(self) -> float:
        return self._heights[1] - self._heights[0]

    @property
    def _heights(self) -> tuple[float, float]:
        return min(e[2] for e in self.extents), max(e[5] for e in self.extents)


class _Site(NamedTuple):
    """A place with its back to a wall, and the signed scales of a model that stands there."""

    axis: int
    back: float
    middle: float
    outwards: float
    wide: float
    tall: float
    behind: Rectangle
    """The strip behind that wall."""

    def covered(self, out: Span, across: Span) -> Rectangle:
        axis, back, middle, outwards, wide, _, _ = self
        front, rear = back + outwards * out[0], back + outwards * out[1]
        return _rectangle(axis, front, rear, middle + wide * across[0], middle + wide * across[1])

    def place(self, category: str, parts: list[Part]) -> Placement:
        extents: list[Extent] = []
        for _, _, across, out, up in parts:
            x0, y0, x1, y1 = self.covered(out, across)
            extents.append((x0, y0, self.tall * up[0], x1, y1, self.tall * up[1]))
        return Placement(category, parts, extents, self.covered(*_hull(parts)))


def furnish(
    plan: Floorplan, index: int, rng: np.random.Generator, clutter: float = 0.0
) -> list[Placement]:
    """Draw the contents of room `index`. What finds no place is left out.

    `clutter` is the chance of each piece of it.
    """
    room = plan.rooms[index]
    inside = _grown(room.bounds, -HALF_WALL)
    entries = [
        door.point(-0.5 if door.rooms[0] == index else 0.5) for door in plan.doorways_of_room[index]
    ]
    taken = [_grown((x, y, x, y), _DOORWAY_CLEARANCE - _GAP) for x, y in entries]
    placed: list[Placement] = []
    pieces = [(piece, clutter) for piece in CLUTTER_OF_ROOM[room.kind] if clutter]
    for category, chance in [*CONTENTS[room.kind].items(), *pieces]:
        if rng.random() >= chance:
            continue
        models = CLUTTER.get(category) or MODELS[category]
        parts = models[rng.integers(len(models))]
        hull = _hull(parts)
        for _ in range(_TRIES):
            site = _draw_site(category, hull, inside, rng)
            footprint = site.covered(*hull)
            with_gap = _grown(footprint, _GAP)
            if (
                _contains(_grown(inside, 1e-6), footprint)
                and not any(_overlap(with_gap, other) for other in taken)
                and not (category in ON_OUTER_WALLS and _is_indoors(site.behind, plan))
                and _crossable(room.cells, [*(p.footprint for p in placed), footprint], entries)
            ):
                placed.append(site.place(category, parts))
                taken.append(footprint)
                break
    return placed


def propose(
    category: str, parts: list[Part], inside: Rectangle, rng: np.random.Generator
) -> tuple[Placement, Rectangle]:
    """A random size and place with its back to one wall, and the strip behind that wall."""
    site = _draw_site(category, _hull(parts), inside, rng)
    return site.place(category, parts), site.behind


def _hull(parts: list[Part]) -> tuple[Span, Span]:
    """The `out` and `across` that hold all the parts."""
    out = [edge for part in parts for edge in part.out]
    across = [edge for part in parts for edge in part.across]
    return (min(out), max(out)), (min(across), max(across))


def _draw_site(
    category: str, hull: tuple[Span, Span], inside: Rectangle, rng: np.random.Generator
) -> _Site:
    side, flip, along, away, *size = rng.random(7).tolist()
    axis, far = divmod(int(side * 4), 2)
    wide, deep, tall = (0.88 + 0.24 * draw for draw in size)
    wide *= 1 if flip < 0.5 else -1
    facing = -1 if far else 1
    wall = inside[axis + 2 * far]
    out, across = hull
    depth, half_width = deep * out[1], abs(wide) * max(-across[0], across[1])
    low, high = inside[1 - axis] + half_width, inside[3 - axis] - half_width
    middle = low + along * (high - low)
    back = wall
    if category in FREE_STANDING:
        back += facing * away * (inside[axis + 2] - inside[axis] - depth) / 2
    behind = _rectangle(
        axis, wall - facing * 0.3, wall - facing * 0.4, middle - half_width, middle + half_width
    )
    return _Site(axis, back, middle, facing * deep, wide, tall, behind)


def _rectangle(axis: int, front: float, rear: float, first: float, second: float) -> Rectangle:
    """From two edges along a wall, and two across it, each pair in either order."""
    a0, a1 = (front, rear) if front < rear else (rear, front)
    b0, b1 = (first, second) if first < second else (second, first)
    return (a0, b0, a1, b1) if axis == 0 else (b0, a0, b1, a1)


def _crossable(
    cells: tuple[int, int, int, int], obstacles: list[Rectangle], entries: list[tuple[float, float]]
) -> bool:
    """Whether every entry, and all of the open floor, can be reached from the first entry."""
    x0, y0, x1, y1 = cells
    neighbours = lay_grid(x0, y0, x1 - x0, y1 - y0, np.array(obstacles))
    nodes = np.array([(int(x) - x0) * (y1 - y0) + int(y) - y0 for x, y in entries])
    reached = hops(neighbours, nodes[:1]) < UNREACHABLE
    open_floor = (neighbours >= 0).any(axis=1)
    return bool(reached[nodes].all() and (reached == open_floor).all())


def _is_indoors(box: Rectangle, plan: Floorplan) -> bool:
    return any(_overlap(box, room.bounds) for room in plan.rooms)


def _grown(box: Rectangle, margin: float) -> Rectangle:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


def _overlap(a: Rectangle, b: Rectangle) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def _contains(outer: Rectangle, inner: Rectangle) -> bool:
    x0, y0, x1, y1 = inner
    return outer[0] <= x0 and outer[1] <= y0 and x1 <= outer[2] and y1 <= outer[3]
