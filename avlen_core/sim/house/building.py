"""A furnished house: a floor plan turned into solids, a graph and a `Scene`."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from avlen_core.categories import DOORWAY, FLOOR, LABELS, WALL
from avlen_core.kernels import njit
from avlen_core.sim.graph import NavGraph, lay_grid
from avlen_core.sim.house.acoustics import HouseAcoustics
from avlen_core.sim.house.clutter import CLUTTER
from avlen_core.sim.house.floorplan import (
    DOOR_HEIGHT,
    HALF_WALL,
    Doorway,
    Floorplan,
    Rectangle,
    Room,
    generate_floorplan,
)
from avlen_core.sim.house.furnishing import Placement, furnish
from avlen_core.sim.house.ray_casting import BOX
from avlen_core.sim.house.renderer import Renderer
from avlen_core.sim.house.solids import Extent, Solid, SolidArrays, random_material
from avlen_core.sim.scene import REACH, Landmark, Scene
from avlen_core.types import Array

_TRIM = 0.09
_TILED_ROOMS = ("bathroom", "kitchen", "laundry")


@dataclass(frozen=True)
class House(Scene):
    """A generated scene, with its floor plan."""

    sight: Renderer
    acoustics: HouseAcoustics
    plan: Floorplan


def generate_house(rng: np.random.Generator, scale: int = 1, clutter: float = 0.0) -> House:
    """`scale` multiplies the area. `clutter` is the chance of each chair, cabinet and counter."""
    plan = generate_floorplan(rng, scale)
    contents = [furnish(plan, index, rng, clutter) for index in range(len(plan.rooms))]
    return build_house(plan, contents, rng)


def empty_room(side: int) -> House:
    """One bare room, `side` metres square."""
    plan = Floorplan((Room("living", (0, 0, side, side), (0, 0, side, side)),), (), 2.7)
    return build_house(plan, [[]], np.random.default_rng(0))


def build_house(
    plan: Floorplan, contents: list[list[Placement]], rng: np.random.Generator
) -> House:
    """Give materials, light and acoustics to a plan and the contents of each of its rooms."""
    solids = [solid for index in range(len(plan.rooms)) for solid in _shell(plan, index, rng)]
    walls = np.array(
        [_footprint(s.extent) for s in solids if s.label == WALL and s.extent[2] == 0], float
    )
    placed = [(index, item) for index, items in enumerate(contents) for item in items]
    graph = _graph(plan, np.array([*walls, *(item.footprint for _, item in placed)], float))
    landmarks: list[Landmark] = []
    clutter = [(index, item) for index, item in placed if item.category in CLUTTER]
    for index, item in placed:
        if item.category not in CLUTTER:
            solids += object_solids(item, index, len(landmarks), rng)
            landmarks.append(_object_landmark(item, plan.rooms[index], graph))
    trim = random_material("white" if rng.random() < 0.5 else "wood", rng)
    for door in plan.doorways:
        solids += [
            Solid(BOX, extent, trim, DOORWAY, door.rooms[0], len(landmarks))
            for extent in _door_frame(door)
        ]
        landmarks.append(_doorway_landmark(door, graph))
    for owner, (index, item) in enumerate(clutter, len(landmarks)):
        solids += object_solids(item, index, owner, rng)
    renderer = Renderer(SolidArrays.pack(solids), _lamps(plan, rng))
    acoustics = HouseAcoustics(plan, _absorption(plan, rng))
    return House(graph, tuple(landmarks), renderer, acoustics, walls, plan)


def object_solids(item: Placement, room: int, owner: int, rng: np.random.Generator) -> list[Solid]:
    finishes = dict.fromkeys(part.finish for part in item.parts)
    materials = {finish: random_material(finish, rng) for finish in finishes}
    label = FLOOR if item.category in CLUTTER else LABELS.index(item.category)
    return [
        Solid(part.shape, extent, materials[part.finish], label, room, owner)
        for part, extent in zip(item.parts, item.extents, strict=True)
    ]


def _footprint(extent: Extent) -> Rectangle:
    return extent[0], extent[1], extent[3], extent[4]


def _slab(
    axis: int, through: tuple[float, float], along: tuple[float, float], up: tuple[float, float]
) -> Extent:
    x, y = (through, along) if axis == 0 else (along, through)
    return x[0], y[0], up[0], x[1], y[1], up[1]


def _shell(plan: Floorplan, index: int, rng: np.random.Generator) -> Iterator[Solid]:
    """A room's floor, its ceiling and its half of each wall."""
    room, top = plan.rooms[index], plan.ceiling
    x0, y0, x1, y1 = room.bounds
    tiled = room.kind in _TILED_ROOMS
    floor = random_material("tile" if tiled else "boards" if rng.random() < 0.6 else "carpet", rng)
    paint = random_material("tile" if tiled and rng.random() < 0.4 else "paint", rng)
    yield Solid(BOX, (x0, y0, -0.1, x1, y1, 0), floor, FLOOR, index)
    yield Solid(BOX, (x0, y0, top, x1, y1, top + 0.1), random_material("white", rng), FLOOR, index)
    for axis in (0, 1):
        for far in (0, 1):
            line = room.bounds[axis + 2 * far]
            through = (line - HALF_WALL, line) if far else (line, line + HALF_WALL)
            gaps = sorted(
                (door.low, door.high)
                for door in plan.doorways_of_room[index]
                if door.axis == axis and door.rooms[1 - far] == index
            )
            ends = [room.bounds[1 - axis], *(e for gap in gaps for e in gap), room.bounds[3 - axis]]
            for along in zip(ends[::2], ends[1::2], strict=True):
                yield Solid(BOX, _slab(axis, through, along, (0, top)), paint, WALL, index)
            for gap in gaps:
                yield Solid(BOX, _slab(axis, through, gap, (DOOR_HEIGHT, top)), paint, WALL, index)


def _door_frame(door: Doorway) -> list[Extent]:
    through = (door.position - HALF_WALL - 0.02, door.position + HALF_WALL + 0.02)
    low, high, top = door.low - _TRIM, door.high + _TRIM, DOOR_HEIGHT - 0.01
    return [
        _slab(door.axis, through, (low, door.low + 0.01), (0, top)),
        _slab(door.axis, through, (door.high - 0.01, high), (0, top)),
        _slab(door.axis, through, (low, high), (top, top + _TRIM)),
    ]


def _graph(plan: Floorplan, obstacles: Array) -> NavGraph:
    nx, ny = (max(room.cells[k] for room in plan.rooms) for k in (2, 3))
    neighbours = lay_grid(0, 0, nx, ny, obstacles)
    indoors = np.zeros((nx, ny), bool)
    for x0, y0, x1, y1 in (room.cells for room in plan.rooms):
        indoors[x0:x1, y0:y1] = True
    kept = np.flatnonzero(indoors.ravel() & (neighbours >= 0).any(axis=1))
    # The extra last entry maps "no neighbour" (-1) to itself.
    renumbered = np.full(nx * ny + 1, -1, np.int32)
    renumbered[kept] = np.arange(len(kept))
    return NavGraph(np.stack(np.divmod(kept, ny), axis=1) + 0.5, renumbered[neighbours[kept]])


@njit()
def _within(points: Array, box: Array, reach: float) -> Array:
    """Indices of the (N, 2) points within `reach` of a box x0, y0, x1, y1."""
    near = np.zeros(len(points), np.bool_)
    for k in range(len(points)):
        dx = max(box[0] - points[k, 0], points[k, 0] - box[2], 0.0)
        dy = max(box[1] - points[k, 1], points[k, 1] - box[3], 0.0)
        near[k] = math.sqrt(dx * dx + dy * dy) <= reach
    return np.flatnonzero(near)


def _object_landmark(item: Placement, room: Room, graph: NavGraph) -> Landmark:
    near = _within(graph.points, np.array(item.footprint, float), REACH)
    # Rooms are convex, so within one the straight line to the object crosses no wall.
    view_points = near[_within(graph.points[near], np.array(room.bounds, float), 0.0)]
    return Landmark(item.category, item.centre, item.footprint, view_points, item.height)


def _doorway_landmark(door: Doorway, graph: NavGraph) -> Landmark:
    x, y = door.point()
    view_points = _within(graph.points, np.array([x, y, x, y], float), 0.75)
    return Landmark("doorway", (x, y, 1.0), _footprint(_door_frame(door)[2]), view_points)


def _lamps(plan: Floorplan, rng: np.random.Generator) -> Array:
    """(rooms, 6) position and RGB strength of each room's lamp."""
    lamps = []
    for x0, y0, x1, y1 in (room.bounds for room in plan.rooms):
        u, v = rng.uniform(0.3, 0.7, 2)
        warmth, strength = rng.uniform(-0.06, 0.14), rng.uniform(0.7, 1.25)
        colour = strength * np.array([1 + warmth, 1, 1 - warmth])
        lamps.append([x0 + u * (x1 - x0), y0 + v * (y1 - y0), plan.ceiling - 0.5, *colour])
    return np.array(lamps, "f4")


def _absorption(plan: Floorplan, rng: np.random.Generator) -> Array:
    """(rooms, 2) mean absorption of each room's surfaces, at low and at high frequencies."""
    hard = np.array([room.kind in (*_TILED_ROOMS, "hallway") for room in plan.rooms])
    low = np.where(hard, rng.uniform(0.13, 0.2, len(hard)), rng.uniform(0.18, 0.32, len(hard)))
    return np.stack([low, low * rng.uniform(1.0, 1.5, len(hard))], axis=1)
