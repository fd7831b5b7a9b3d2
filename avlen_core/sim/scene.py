"""The interface between the benchmark and a simulator.

A back end supplies a `Scene`: a graph, the things in it, and one object each for sight and sound.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from avlen_core.sim.graph import NavGraph
from avlen_core.sim.hrtf import Hrtf
from avlen_core.types import Array, Camera, Frame, Pose

if TYPE_CHECKING:
    from avlen_core.sim.cross_sections import CrossSections

__all__ = ["REACH", "Acoustics", "Landmark", "Point", "Scene", "Sight", "in_reach"]

Point = tuple[float, float, float]
REACH = 1.0
"""Metres from an object within which a search succeeds."""
_WALL_HEIGHTS, _OWN_SURFACE = (1.2, 1.3), 0.05


class Sight(Protocol):
    """A scene's renderer of colour and depth."""

    def render(self, pose: Pose, camera: Camera) -> Frame:
        """The picture from a robot at `pose`."""


class Acoustics(Protocol):
    """A scene's model of sound propagation."""

    def impulse_response(self, source: Point, pose: Pose, ear_height: float, hrtf: Hrtf) -> Array:
        """(2, samples) float32 at 16 kHz. A source 1 m away in free field has gain 1."""


class Landmark(NamedTuple):
    """An object or a doorway."""

    category: str
    position: Point
    """Its centre, where its sound comes from."""
    footprint: tuple[float, float, float, float]
    view_points: Array
    """The nodes within 1 m of path of it."""
    height: float = 0.0
    """From its bottom to its top."""

    def holds(self, points: Array, margin: float) -> Array:
        """Whether each of (..., 3) points is in its box, or within `margin` of it."""
        x0, y0, x1, y1 = self.footprint
        z, half = self.position[2], self.height / 2
        low, high = np.array([[x0, y0, z - half], [x1, y1, z + half]])
        return ((points >= low - margin) & (points <= high + margin)).all(axis=-1)


@dataclass(frozen=True)
class Scene:
    """A building: where the robot can stand, its objects, and how it looks and sounds."""

    graph: NavGraph
    landmarks: tuple[Landmark, ...]
    sight: Sight
    acoustics: Acoustics
    walls: Array
    """(K, 4) rectangles (x0, y0, x1, y1), for drawing."""
    sections: CrossSections | None = field(default=None, kw_only=True)
    """Of its mesh, for a robot on wheels. The built-in renderer's scenes need none."""

    def reaches(self, places: Array, landmark: Landmark) -> Array:
        """Whether a robot on wheels that stops at each of (N, 2) places has found the landmark."""
        if self.sections is None:
            return in_reach(places, landmark, self.walls)
        # A mesh does not say what is a wall, so whatever stands at eye level counts as one.
        box = np.add(landmark.footprint, np.repeat([-_OWN_SURFACE, _OWN_SURFACE], 2))
        walls = self.sections.between(*_WALL_HEIGHTS)
        near = in_reach(places, landmark, walls[:0])
        return near & in_reach(places, landmark._replace(footprint=tuple(box)), walls)


def in_reach(places: Array, landmark: Landmark, walls: Array) -> Array:
    """Whether each of (N, 2) places is within REACH of the landmark, with no wall between."""
    ways = places.clip(landmark.footprint[:2], landmark.footprint[2:]) - places
    near = np.linalg.norm(ways, axis=1) <= REACH
    for k in np.flatnonzero(near):
        # The last stretch is left out: the thing may hang on the wall.
        ends = (walls.reshape(-1, 2, 2) - places[k]) / (0.98 * ways[k] + 1e-12)
        enter, leave = ends.min(axis=1).max(axis=1), ends.max(axis=1).min(axis=1)
        near[k] = not (enter.clip(0) < leave.clip(None, 1)).any()
    return near
