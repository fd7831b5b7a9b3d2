"""The names that the detector always looks for. They are model-written, as are the sizes."""

from __future__ import annotations

from typing import NamedTuple


class Kind(NamedTuple):
    """What a landmark is called, and what the depth must show of it, in metres."""

    names: tuple[str, ...]
    size: tuple[float, float]
    """The least and the most for the longer side of its box."""
    lowest: float = 0.5
    """It reaches down at least to this height."""


KINDS = {
    "door": Kind(("door",), (1.4, 3.2)),
    "person": Kind(("person",), (0.6, 2.4), 1.3),
    "pet": Kind(("dog", "cat"), (0.2, 1.4), 1.2),
    "sink": Kind(("sink",), (0.25, 1.6), 1.1),
    "toilet": Kind(("toilet",), (0.35, 1.2)),
    "shower": Kind(("shower", "bathtub"), (0.9, 3.0), 1.0),
    "washing_machine": Kind(("washing machine",), (0.55, 1.4), 1.1),
    "tv": Kind(("television",), (0.5, 2.2), 2.2),
    "fireplace": Kind(("fireplace",), (0.6, 2.8), 0.7),
    "clock": Kind(("clock", "grandfather clock"), (0.08, 2.4), 3.0),
    "computer": Kind(("computer monitor", "laptop", "computer desk"), (0.25, 2.0), 1.4),
    "stove": Kind(("stove", "oven"), (0.4, 2.5), 1.2),
    "fridge": Kind(("refrigerator",), (0.75, 2.5)),
    "bed": Kind(("bed",), (1.1, 3.2), 0.7),
    "table": Kind(("table", "dining table", "desk"), (0.5, 3.5), 0.9),
    "vacuum": Kind(("vacuum cleaner",), (0.25, 1.5)),
    "window": Kind(("window",), (0.5, 4.0), 2.0),
    "sofa": Kind(("sofa",), (1.1, 3.8)),
    "plant": Kind(("potted plant",), (0.2, 2.5), 2.0),
    "bookshelf": Kind(("bookshelf",), (0.7, 4.0), 1.5),
}
"""For each of OBJECTS, in its order."""

OTHER_THINGS = (
    *("chair", "armchair", "stool", "cabinet", "chest of drawers", "wardrobe", "kitchen counter"),
    *("microwave", "dishwasher", "picture frame", "mirror", "curtain", "lamp", "rug", "pillow"),
    *("trash can", "cardboard box", "bag", "bottle", "cup", "bowl", "vase", "book", "radiator"),
    *("air conditioner", "stairs"),
)
"""No landmarks. Without a name of their own they would be taken for the most similar one."""

NAMES = (*(name for kind in KINDS.values() for name in kind.names), *OTHER_THINGS)
LABEL_OF_NAME = {name: label for label, kind in enumerate(KINDS.values()) for name in kind.names}
"""Indices into LABELS."""

COLOURS = (
    *("red", "orange", "yellow", "green", "blue", "purple", "pink"),
    *("brown", "black", "white", "grey"),
)
