"""The names that the detector always looks for. They are model-written, as are the sizes.

OWL-ViT scores some names high for almost anything, and others low even when they are right. A
name's chance score is what it exceeds for 3% of things of other kinds, in 120 pictures of
generated validation houses.
"""

from __future__ import annotations

from typing import NamedTuple


class Kind(NamedTuple):
    """What a landmark is called, and what the depth must show of it, in metres."""

    names: dict[str, float]
    """Each with its chance score."""
    size: tuple[float, float]
    """The least and the most for the longer side of its box."""
    lowest: float = 0.5
    """It reaches down at least to this height."""


KINDS = {
    "door": Kind({"door": 0.44}, (1.4, 3.2)),
    "person": Kind({"person": 0.06}, (0.6, 2.4), 1.3),
    "pet": Kind({"dog": 0.01, "cat": 0.03, "animal": 0.03}, (0.2, 1.4), 1.2),
    "sink": Kind({"sink": 0.05, "faucet": 0.04}, (0.25, 1.6), 1.1),
    "toilet": Kind({"toilet": 0.2}, (0.35, 1.2)),
    "shower": Kind({"shower": 0.05, "shower curtain": 0.07, "bathtub": 0.08}, (0.9, 3.0), 1.0),
    "washing_machine": Kind({"washing machine": 0.13}, (0.55, 1.4), 1.1),
    "tv": Kind({"television": 0.07}, (0.5, 2.2), 2.2),
    "fireplace": Kind({"fireplace": 0.11}, (0.6, 2.8), 0.7),
    "clock": Kind({"clock": 0.02, "wall clock": 0.07}, (0.08, 2.4), 3.0),
    "computer": Kind(
        {"computer monitor": 0.08, "laptop": 0.02, "computer desk": 0.18}, (0.25, 2.0), 1.4
    ),
    "stove": Kind({"stove": 0.06, "oven": 0.06, "range hood": 0.07}, (0.4, 2.5), 1.2),
    "fridge": Kind({"refrigerator": 0.09, "fridge": 0.13}, (0.75, 2.5)),
    "bed": Kind({"bed": 0.17}, (1.1, 3.2), 0.7),
    "table": Kind({"dining table": 0.11, "coffee table": 0.16, "desk": 0.19}, (0.5, 3.5), 0.9),
    "vacuum": Kind({"vacuum cleaner": 0.06}, (0.25, 1.5)),
    "window": Kind({"window": 0.18}, (0.5, 4.0), 2.0),
    "sofa": Kind({"sofa": 0.15}, (1.1, 3.8)),
    "plant": Kind({"houseplant": 0.03, "potted plant": 0.03}, (0.2, 2.5), 2.0),
    "bookshelf": Kind({"bookshelf": 0.14}, (0.7, 4.0), 1.5),
}
"""For each of OBJECTS, in its order."""

FLUSH = ("door", "window", "clock", "tv", "fireplace", "fridge", "bookshelf", "computer")
"""Those that the depth may not tell from the wall."""

OTHER_THINGS = {
    "chair": 0.14,
    "armchair": 0.14,
    "stool": 0.18,
    "cabinet": 0.19,
    "chest of drawers": 0.24,
    "wardrobe": 0.26,
    "kitchen counter": 0.09,
    "microwave": 0.07,
    "dishwasher": 0.05,
    "picture frame": 0.15,
    "mirror": 0.14,
    "curtain": 0.12,
    "lamp": 0.25,
    "rug": 0.12,
    "pillow": 0.16,
    "trash can": 0.1,
    "cardboard box": 0.17,
    "bag": 0.04,
    "bottle": 0.03,
    "cup": 0.04,
    "bowl": 0.06,
    "vase": 0.07,
    "book": 0.04,
    "radiator": 0.08,
    "air conditioner": 0.08,
    "stairs": 0.19,
}
"""No landmarks. Without a name of their own they would be taken for the most similar one."""

CHANCE_SCORES = {
    name: x for kind in KINDS.values() for name, x in kind.names.items()
} | OTHER_THINGS
NAMES = tuple(CHANCE_SCORES)
LABEL_OF_NAME = {name: label for label, kind in enumerate(KINDS.values()) for name in kind.names}
"""Indices into LABELS."""

COLOURS = (
    *("red", "orange", "yellow", "green", "blue", "purple", "pink"),
    *("brown", "black", "white", "grey"),
)
