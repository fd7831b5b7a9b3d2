"""Habitat's axes, which SoundSpaces shares: X right, Y up and -Z forward. Ours are REP 103's."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from avlen_core.types import Array

_OURS_IN_HABITAT = np.array([[0, 0, -1], [-1, 0, 0], [0, 1, 0]], float)


def to_habitat(points: ArrayLike) -> Array:
    """(..., 3) points."""
    return np.asarray(points, float) @ _OURS_IN_HABITAT


def from_habitat(points: ArrayLike) -> Array:
    return np.asarray(points, float) @ _OURS_IN_HABITAT.T


def from_z_up(points: ArrayLike) -> Array:
    """From the axes of Matterport3D's files, which Habitat takes any bare mesh to have."""
    return from_habitat(np.asarray(points, float)[..., [0, 2, 1]] * (1, 1, -1))


def to_z_up(points: ArrayLike) -> Array:
    return to_habitat(points)[..., [0, 2, 1]] * (1, -1, 1)


def habitat_quaternion(yaw: float, pitch: float = 0.0) -> list[float]:
    """w, x, y, z of a head that is turned left by `yaw`, and down by `pitch`."""
    x, y, z, w = Rotation.from_euler("YX", [yaw, -pitch]).as_quat().tolist()
    return [w, x, y, z]
