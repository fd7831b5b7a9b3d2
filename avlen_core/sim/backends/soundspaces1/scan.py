"""One scanned building's points and graph."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from avlen_core.errors import UserError
from avlen_core.sim.backends.axes import from_habitat, from_z_up
from avlen_core.sim.backends.soundspaces1.layout import Layout, present
from avlen_core.sim.backends.soundspaces1.pickles import read_pickle
from avlen_core.sim.graph import UNREACHABLE, NavGraph, hops
from avlen_core.types import Array, Pose

EAR_HEIGHT = 1.5
"""Of sources and receivers, above their nodes."""
_NEAR = 0.02
_WAYS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])


class Component(NamedTuple):
    """A connected part of a scan's graph."""

    graph: NavGraph
    numbers: Array
    """(N,) what the data's files call each node."""
    heights: Array
    """(N,) of the floor at each node."""

    def node_under(self, pose: Pose) -> int:
        return int(np.abs(self.graph.points - pose[:2]).sum(axis=1).argmin())


class Scan:
    """`points` is (P, 3), on the floor. A point's row is its number, and some are nodes."""

    def __init__(self, layout: Layout, name: str) -> None:
        self.name = name
        self.points = _read_points(present(layout.points(name)))
        self._path = present(layout.graph(name))
        graph = read_pickle(self._path)
        try:
            places = {
                int(k): np.asarray(x["point"], float) for k, x in graph.state["_node"].items()
            }
            edges = [(int(a), int(b)) for a, ends in graph.state["_adj"].items() for b in ends]
            self._check(places, layout.points(name))
            self._neighbours = self._joined(edges, set(places))
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
            fault = error if isinstance(error, UserError) else "it is no networkx 2 graph of points"
            raise UserError(f"{self._path}: {fault}") from None
        self.nodes = np.array(sorted(places))

    def number_at(self, place: Array) -> int | None:
        """The node at a (3,) place. The files agree to two decimals."""
        errors = np.abs(self.points[self.nodes] - place).max(axis=1)
        return int(self.nodes[errors.argmin()]) if errors.min() < _NEAR else None

    def part_around(self, number: int) -> Component:
        numbers = np.flatnonzero(hops(self._neighbours, np.array([number])) < UNREACHABLE)
        # The extra last entry maps "no neighbour" (-1) to itself.
        renumbered = np.full(len(self.points) + 1, -1, np.int32)
        renumbered[numbers] = np.arange(len(numbers))
        points = self.points[numbers]
        if len(np.unique((points[:, :2] - points[0, :2]).round(), axis=0)) < len(points):
            raise UserError(f"{self._path} joins nodes that are above one another")
        graph = NavGraph(points[:, :2], renumbered[self._neighbours[numbers]])
        return Component(graph, numbers, points[:, 2])

    def _check(self, places: dict[int, Array], points_file: Path) -> None:
        if not places:
            raise UserError("it has no nodes")
        for number, place in places.items():
            if not 0 <= number < len(self.points):
                raise UserError(f"its node {number} has no row in {points_file}")
            if not np.abs(from_habitat(place) - self.points[number]).max() < _NEAR:
                raise UserError(f"its node {number} is not where {points_file} has it")

    def _joined(self, edges: list[tuple[int, int]], nodes: set[int]) -> Array:
        neighbours = np.full((len(self.points), 4), -1, np.int32)
        for a, b in edges:
            if not {a, b} <= nodes:
                raise UserError(f"its edge from {a} to {b} has no node at an end")
            errors = np.abs(_WAYS - (self.points[b] - self.points[a])[:2]).max(axis=1)
            if errors.min() > _NEAR:
                raise UserError(f"its edge from {a} to {b} is not a step of the 1 m grid")
            neighbours[a, errors.argmin()], neighbours[b, (errors.argmin() + 2) % 4] = b, a
        return neighbours


def _read_points(path: Path) -> Array:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            rows = np.loadtxt(path, ndmin=2, usecols=(1, 2, 3), encoding="utf-8-sig")
    except (ValueError, UserWarning) as error:
        raise UserError(f"{path} is not rows of an id, x, y and z: {error}") from None
    if not np.isfinite(rows).all():
        raise UserError(f"{path} holds a number that is not finite")
    return from_z_up(rows - (0, 0, EAR_HEIGHT))
