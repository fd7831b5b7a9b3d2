"""Floor, walls and doorways, from a picture's depth alone."""

from __future__ import annotations

import numpy as np

from avlen_core.agent.perception.sight import MAX_DEPTH, Picture
from avlen_core.categories import DOORWAY, FLOOR, LABELS, WALL
from avlen_core.types import Array

# Lengths are in metres.
_FLOOR_HEIGHT, _FLOOR_TOLERANCE_PER_METRE = 0.06, 0.015
_ABOVE_FURNITURE = 1.95
# What leaves the picture at its top may be a wall, if it is higher than a counter there.
_ABOVE_COUNTERS = 1.1
_LEAST_RISE = 0.25
_LEAN, _NOISE, _NOISE_AT_ONE_METRE = 0.25, 0.02, 0.004
_DOORWAY_WIDTHS = 0.65, 1.35
_HEADROOM = 1.8
_HIGHEST_LINTEL = 2.35
_ROOM_BEYOND = 0.5
_DOORWAY_RANGE = 6.0


def is_valid(picture: Picture) -> Array:
    return (picture.depth > 0) & (picture.depth < MAX_DEPTH)


def is_floor(picture: Picture) -> Array:
    return picture.points[2] < _FLOOR_HEIGHT + _FLOOR_TOLERANCE_PER_METRE * picture.depth


def is_wall(picture: Picture) -> Array:
    """(64, 64) the pixels of upright surfaces that rise above furniture."""
    valid = is_valid(picture)
    rows, columns = np.indices(valid.shape)
    # A hole takes the point above it, so that it does not cut a wall in two.
    above = np.maximum.accumulate(np.where(valid, rows, valid.argmax(axis=0)), axis=0)
    points = picture.points[:, above, columns]
    steps = np.diff(points, axis=1)
    noise = _NOISE + _NOISE_AT_ONE_METRE * picture.depth[above, columns][1:] ** 2
    breaks = np.ones_like(valid)
    breaks[1:] = np.hypot(*steps[:2]) > _LEAN * np.abs(steps[2]) + noise
    # Each unbroken run of a column gets a number, and its top and bottom.
    starts, heights = np.flatnonzero(breaks.T), points[2].T.ravel()
    top, bottom = np.maximum.reduceat(heights, starts), np.minimum.reduceat(heights, starts)
    least = np.where(starts % len(valid) == 0, _ABOVE_COUNTERS, _ABOVE_FURNITURE)
    walls = (top > least) & (top - bottom > _LEAST_RISE)
    walls = walls[breaks.T.cumsum() - 1].reshape(valid.T.shape).T
    # The wall goes on below whatever hangs on it.
    behind = np.where(walls, points[0], -np.inf).max(axis=0)
    walls |= np.abs(points[0] - behind) < 2 * _NOISE
    return walls & valid & ~is_floor(picture)


def is_doorway(picture: Picture, walls: Array) -> Array:
    """(64, 64) the lintels and jambs of openings that a person could walk through."""
    near = picture.depth < _DOORWAY_RANGE
    return (_lintels(picture, walls) | _jambs(picture, walls)) & near


def surface_labels(picture: Picture, walls: Array) -> Array:
    """A `View`'s labels, in which all that is no wall or doorway is background."""
    labels = np.where(is_doorway(picture, walls), DOORWAY, np.where(walls, WALL, FLOOR))
    return np.eye(len(LABELS), dtype="f4")[labels[::2, ::2]]


def _lintels(picture: Picture, walls: Array) -> Array:
    """Wall overhead, under which the camera sees well into another room."""
    forward, _, height = picture.points
    below = is_valid(picture) & ~is_floor(picture) & (height < _HEADROOM)
    # Far floor shows an open way too.
    beyond = np.where(below, forward, np.inf).min(axis=0)
    beyond = np.minimum(beyond, np.where(is_valid(picture), forward, 0).max(axis=0))
    overhead = walls & (height > _HEADROOM) & (height < _HIGHEST_LINTEL)
    return overhead & (forward + _ROOM_BEYOND < beyond)


def _jambs(picture: Picture, walls: Array) -> Array:
    """The two ends of wall that are a door's width apart, with only farther things between."""
    low = walls & (picture.points[2] < _HEADROOM) & (picture.points[2] > 0)
    columns = np.flatnonzero(is_valid(picture).any(axis=0))
    nearest_wall = np.where(low, picture.depth, np.inf).argmin(axis=0)
    has_wall = low.sum(axis=0) >= len(low) // 8
    rows = np.where(has_wall, nearest_wall, picture.depth.argmax(axis=0))[columns]
    forward, left = picture.points[:2, rows, columns]
    jumps, has_wall = np.diff(forward), has_wall[columns]
    jambs = np.zeros_like(walls)
    for first in np.flatnonzero((jumps > _ROOM_BEYOND) & has_wall[:-1]):
        ends = np.flatnonzero((jumps < -_ROOM_BEYOND) & has_wall[1:]) + 1
        for last in ends[ends > first + 1][:1]:
            width = np.hypot(forward[last] - forward[first], left[last] - left[first])
            if _DOORWAY_WIDTHS[0] < width < _DOORWAY_WIDTHS[1]:
                # Labels are kept for even columns: those on the wall's side of each edge.
                for end, column in (first, columns[first] // 2), (last, -(-columns[last] // 2)):
                    column = min(2 * column, walls.shape[1] - 1)
                    same = np.abs(picture.points[0, :, column] - forward[end]) < _LEAST_RISE
                    jambs[:, column] = walls[:, column] & same
    return jambs
