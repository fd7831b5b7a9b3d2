"""Legs in a laser scan: narrow things that stand free, and may carry something wider."""

from __future__ import annotations

import math

import numpy as np
from scipy import ndimage

from avlen_core.types import Array

# Lengths are in metres.
_NEAR, _WIDEST, _CELL = 1.2, 0.35, 0.1
_WINDOW = 2.0
"""Wide enough that its edge cuts no wall down to the size of a leg within _NEAR."""
_BESIDE = math.radians(3)


def legs_in(points: Array) -> Array:
    """(K, 2) the middles of the legs near the robot, among (N, 2) points in its frame."""
    points = points[np.hypot(*points.T) < _WINDOW]
    cells = tuple(((points + _WINDOW) // _CELL).astype(int).T)
    hit = np.zeros((round(2 * _WINDOW / _CELL) + 1,) * 2, bool)
    hit[cells] = True
    parts, count = ndimage.label(hit, np.ones((3, 3)))
    masks = (parts[cells] == number for number in range(1, count + 1))
    legs = [points[x].mean(axis=0) for x in masks if _is_leg(points[x], points[~x])]
    return np.reshape(legs, (-1, 2))


def _is_leg(part: Array, others: Array) -> bool:
    """A piece of wall between two shadows is as narrow, but has something nearer beside it."""
    middle = complex(*part.mean(axis=0))
    if abs(middle) > _NEAR or math.hypot(*np.ptp(part, axis=0)) > _WIDEST:
        return False
    own, nearer = (x @ (1, 1j) / middle for x in (part, others))
    nearer = nearer[np.abs(nearer) < 1]
    return not (np.abs(np.angle(nearer)) < np.abs(np.angle(own)).max() + _BESIDE).any()
