"""The shape of each kind of object, and the rooms where it belongs.

A part's spans are in metres in the object's own frame: across its front (centred on 0), out
from its back, and up from the floor.
"""

from typing import NamedTuple

from avlen_core.sim.house.ray_casting import BOX, CYLINDER, ELLIPSOID

Span = tuple[float, float]


class Part(NamedTuple):
    shape: int
    finish: str
    across: Span
    out: Span
    up: Span


def _part(shape: int, finish: str, width: float, out: Span, up: Span, at: float = 0) -> list[Part]:
    return [Part(shape, finish, (at - width / 2, at + width / 2), out, up)]


def _box(finish: str, width: float, out: Span, up: Span, at: float = 0) -> list[Part]:
    return _part(BOX, finish, width, out, up, at)


def _post(finish: str, width: float, out: Span, up: Span, at: float = 0) -> list[Part]:
    return _part(CYLINDER, finish, width, out, up, at)


def _ball(finish: str, width: float, out: Span, up: Span, at: float = 0) -> list[Part]:
    return _part(ELLIPSOID, finish, width, out, up, at)


def _mirrored(parts: list[Part]) -> list[Part]:
    return parts + [part._replace(across=(-part.across[1], -part.across[0])) for part in parts]


def _legs(finish: str, at: float, out: Span, height: float) -> list[Part]:
    ends = (out[0], out[0] + 0.07), (out[1] - 0.07, out[1])
    return _mirrored([leg for end in ends for leg in _box(finish, 0.07, end, (0, height), at)])


_SOFA = (
    _box("fabric", 1.9, (0, 0.85), (0.05, 0.44))
    + _box("fabric", 1.9, (0, 0.25), (0.44, 0.88))
    + _mirrored(_box("fabric", 0.2, (0, 0.88), (0.05, 0.64), 0.87))
)
_BED = (
    _box("wood", 1.5, (0, 0.08), (0, 1.05))
    + _box("white", 1.44, (0.08, 1.95), (0.12, 0.5))
    + _box("fabric", 1.5, (0.65, 2.0), (0.25, 0.55))
    + _mirrored(_ball("white", 0.58, (0.1, 0.55), (0.46, 0.68), 0.35))
)
_HEAD = _ball("skin", 0.2, (0.04, 0.26), (1.48, 1.74)) + _ball("fur", 0.22, (0, 0.22), (1.58, 1.77))
_PET = (
    _ball("fur", 0.62, (0, 0.28), (0.2, 0.48))
    + _ball("fur", 0.24, (0.04, 0.24), (0.4, 0.62), 0.34)
    + _ball("dark", 0.14, (0.09, 0.19), (0.43, 0.52), 0.48)
    + _box("fur", 0.06, (0.04, 0.24), (0.58, 0.68), 0.3)
    + _ball("fur", 0.08, (0.1, 0.18), (0.36, 0.66), -0.33)
    + _legs("fur", 0.19, (0.03, 0.25), 0.3)
)
_TAP = _post("metal", 0.06, (0.03, 0.09), (0.85, 1.12)) + _box(
    "metal", 0.06, (0.03, 0.25), (1.08, 1.13)
)
_SCREEN = _box("dark", 1.2, (0.1, 0.16), (0.7, 1.42)) + _box(
    "screen", 1.1, (0.16, 0.17), (0.75, 1.37)
)

MODELS: dict[str, list[list[Part]]] = {
    "door": [
        _box("white", 1.04, (0, 0.03), (0, 2.1))
        + _box("wood", 0.88, (0, 0.07), (0, 2.02))
        + _box("wood", 0.56, (0.07, 0.09), (1.15, 1.85))
        + _box("wood", 0.56, (0.07, 0.09), (0.2, 0.9))
        + _ball("metal", 0.11, (0.07, 0.17), (0.97, 1.08), 0.35)
    ],
    "person": [
        _mirrored(_post("dark", 0.17, (0.05, 0.24), (0, 0.88), 0.1))
        + _post("fabric", 0.42, (0.02, 0.28), (0.85, 1.47))
        + _mirrored(_ball("fabric", 0.12, (0.08, 0.22), (0.78, 1.48), 0.26))
        + _HEAD
    ],
    "pet": [_PET],
    "sink": [
        _post("white", 0.2, (0.08, 0.3), (0, 0.72))
        + _post("white", 0.6, (0, 0.48), (0.7, 0.87))
        + _post("metal", 0.44, (0.11, 0.42), (0.87, 0.875))
        + _TAP,
        _box("wood", 0.85, (0, 0.52), (0, 0.8))
        + _post("white", 0.58, (0.1, 0.5), (0.8, 0.94))
        + _post("metal", 0.46, (0.15, 0.45), (0.94, 0.945))
        + _TAP,
    ],
    "toilet": [
        _box("white", 0.44, (0, 0.2), (0.36, 0.82))
        + _post("white", 0.26, (0.1, 0.55), (0, 0.25))
        + _ball("white", 0.4, (0.15, 0.7), (0.15, 0.5))
        + _post("white", 0.42, (0.18, 0.72), (0.38, 0.44))
        + _post("metal", 0.24, (0.3, 0.62), (0.44, 0.505))
    ],
    "shower": [
        _box("white", 0.9, (0, 0.85), (0, 0.14))
        + _box("tile", 0.9, (0, 0.04), (0.14, 2.1))
        + _box("fabric", 0.05, (0, 0.85), (0.2, 2.0), 0.43)
        + _post("metal", 0.06, (0.04, 0.1), (0.95, 2.0))
        + _post("metal", 0.28, (0.08, 0.4), (1.92, 2.0))
        + _box("metal", 0.9, (0.8, 0.85), (2.0, 2.05))
    ],
    "washing_machine": [
        _box("white", 0.62, (0, 0.58), (0, 0.86))
        + _ball("metal", 0.48, (0.53, 0.63), (0.16, 0.64))
        + _ball("dark", 0.36, (0.52, 0.67), (0.22, 0.58))
        + _box("metal", 0.54, (0.58, 0.59), (0.73, 0.82))
    ],
    "tv": [
        _box("wood", 1.3, (0, 0.4), (0, 0.48))
        + _box("dark", 0.16, (0.08, 0.16), (0.48, 0.72))
        + _SCREEN,
        _box("dark", 0.6, (0, 0.34), (0, 0.06))
        + _box("metal", 0.12, (0.04, 0.1), (0, 1.0))
        + _SCREEN,
    ],
    "fireplace": [
        _mirrored(_box("brick", 0.28, (0, 0.42), (0, 0.8), 0.5))
        + _box("brick", 1.28, (0, 0.42), (0.8, 1.08))
        + _box("wood", 1.45, (0, 0.5), (1.08, 1.16))
        + _box("brick", 0.8, (0, 0.28), (1.16, 2.15))
        + _box("dark", 0.72, (0, 0.08), (0, 0.8))
        + _ball("flame", 0.42, (0.1, 0.36), (0, 0.52))
    ],
    "clock": [
        _box("wood", 0.46, (0, 0.3), (0, 0.4))
        + _box("wood", 0.3, (0, 0.24), (0.4, 1.45))
        + _box("wood", 0.5, (0, 0.3), (1.45, 1.98))
        + _ball("white", 0.42, (0.27, 0.34), (1.5, 1.92))
        + _box("dark", 0.04, (0.33, 0.35), (1.7, 1.88))
        + _ball("metal", 0.18, (0.22, 0.28), (0.65, 0.83)),
        _ball("dark", 0.62, (0, 0.08), (1.39, 2.01))
        + _ball("white", 0.52, (0, 0.14), (1.44, 1.96))
        + _box("dark", 0.04, (0.13, 0.15), (1.7, 1.91))
        + _box("dark", 0.16, (0.13, 0.15), (1.68, 1.72), 0.08),
    ],
    "computer": [
        _box("wood", 1.25, (0, 0.62), (0.7, 0.75))
        + _mirrored(_box("wood", 0.05, (0, 0.62), (0, 0.7), 0.6))
        + _box("dark", 0.56, (0.12, 0.16), (0.88, 1.24))
        + _box("screen", 0.5, (0.16, 0.17), (0.91, 1.21))
        + _box("dark", 0.08, (0.08, 0.13), (0.75, 0.9))
        + _box("dark", 0.45, (0.36, 0.52), (0.75, 0.78))
        + _box("dark", 0.2, (0.08, 0.52), (0, 0.45), 0.42)
    ],
    "stove": [
        _box("metal", 0.7, (0, 0.6), (0, 0.88))
        + _box("dark", 0.7, (0, 0.6), (0.88, 0.91))
        + _box("dark", 0.52, (0.6, 0.61), (0.22, 0.64))
        + _post("bright", 0.24, (0.26, 0.5), (0.91, 1.08), 0.15)
        + _box("metal", 0.7, (0, 0.48), (1.6, 1.72))
        + _box("metal", 0.28, (0, 0.26), (1.72, 2.15))
    ],
    "fridge": [
        _box("dark", 0.7, (0, 0.6), (0, 1.8))
        + _box("white", 0.74, (0, 0.66), (0.05, 1.18))
        + _box("white", 0.74, (0, 0.66), (1.23, 1.83))
        + _box("metal", 0.05, (0.66, 0.71), (0.7, 1.6), 0.27)
    ],
    "bed": [_BED],
    "table": [
        _box("wood", 1.4, (0, 0.82), (0.7, 0.76))
        + _legs("wood", 0.62, (0.04, 0.78), 0.7)
        + _mirrored(_post("white", 0.25, (0.28, 0.53), (0.76, 0.79), 0.38)),
        _post("wood", 1.0, (0, 1.0), (0.7, 0.76))
        + _post("wood", 0.14, (0.43, 0.57), (0, 0.7))
        + _post("wood", 0.55, (0.22, 0.78), (0, 0.06))
        + _post("white", 0.25, (0.38, 0.63), (0.76, 0.8)),
    ],
    "vacuum": [
        _box("dark", 0.38, (0, 0.36), (0, 0.11))
        + _post("bright", 0.24, (0.02, 0.26), (0.11, 0.7))
        + _post("metal", 0.06, (0.06, 0.12), (0.7, 1.12))
        + _box("dark", 0.18, (0.05, 0.13), (1.1, 1.17))
    ],
    "window": [
        _box("white", 1.25, (0, 0.04), (0.9, 2.1))
        + _box("sky", 1.11, (0.04, 0.05), (0.97, 2.03))
        + _box("white", 0.06, (0, 0.08), (0.9, 2.1))
        + _box("white", 1.25, (0, 0.08), (1.52, 1.58))
        + _box("white", 1.35, (0, 0.15), (0.85, 0.9))
    ],
    "sofa": [_SOFA],
    "plant": [
        _post("brick", 0.34, (0.12, 0.46), (0, 0.34))
        + _post("wood", 0.06, (0.26, 0.32), (0.34, 0.8))
        + _ball("leaf", 0.58, (0, 0.58), (0.6, 1.15))
        + _ball("leaf", 0.36, (0.1, 0.46), (1.0, 1.42), 0.06)
    ],
    "bookshelf": [
        _mirrored(_box("wood", 0.05, (0, 0.34), (0, 1.85), 0.48))
        + _box("wood", 1.0, (0, 0.03), (0, 1.85))
        + [p for z in (0, 0.6, 1.2, 1.8) for p in _box("wood", 1.0, (0, 0.34), (z, z + 0.05))]
        + [p for z in (0.05, 0.65, 1.25) for p in _box("books", 0.8, (0, 0.25), (z, z + 0.34))]
    ],
}

FREE_STANDING = frozenset({"table", "person", "pet", "vacuum", "chair"})
ON_OUTER_WALLS = frozenset({"window", "door"})

CONTENTS: dict[str, dict[str, float]] = {
    "living": {
        "sofa": 1,
        "tv": 0.9,
        "fireplace": 0.8,
        "window": 0.7,
        "table": 0.4,
        "clock": 0.4,
        "bookshelf": 0.4,
        "plant": 0.6,
        "person": 0.4,
        "pet": 0.5,
        "vacuum": 0.2,
        "door": 0.3,
    },
    "kitchen": {
        "stove": 1,
        "sink": 1,
        "fridge": 1,
        "table": 0.7,
        "window": 0.5,
        "washing_machine": 0.4,
        "clock": 0.3,
        "person": 0.3,
        "pet": 0.2,
        "door": 0.3,
    },
    "dining": {
        "table": 1,
        "fireplace": 0.5,
        "window": 0.6,
        "clock": 0.5,
        "plant": 0.6,
        "fridge": 0.4,
        "person": 0.3,
    },
    "bedroom": {
        "bed": 1,
        "window": 0.6,
        "tv": 0.25,
        "computer": 0.3,
        "bookshelf": 0.3,
        "clock": 0.15,
        "plant": 0.3,
        "person": 0.2,
        "pet": 0.2,
        "vacuum": 0.15,
    },
    "office": {
        "computer": 1,
        "bookshelf": 0.9,
        "window": 0.6,
        "sofa": 0.4,
        "clock": 0.3,
        "plant": 0.5,
        "person": 0.4,
    },
    "bathroom": {"toilet": 1, "sink": 1, "shower": 0.9, "washing_machine": 0.25, "window": 0.2},
    "laundry": {"washing_machine": 1, "vacuum": 0.8, "sink": 0.4, "fridge": 0.3, "door": 0.3},
    "hallway": {"door": 1, "clock": 0.3, "plant": 0.5, "vacuum": 0.3, "pet": 0.2},
}
"""For each kind of room, the chance that it holds each kind of object."""
