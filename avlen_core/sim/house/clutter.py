"""Furniture that makes no sound and has no label. Only training houses have it."""

from avlen_core.sim.house.furniture import Part
from avlen_core.sim.house.ray_casting import BOX, CYLINDER

_CHAIR = [
    Part(BOX, "wood", (-0.22, 0.22), (0, 0.05), (0, 0.92)),
    Part(BOX, "fabric", (-0.22, 0.22), (0, 0.45), (0.42, 0.48)),
    Part(BOX, "wood", (-0.22, -0.17), (0.4, 0.45), (0, 0.42)),
    Part(BOX, "wood", (0.17, 0.22), (0.4, 0.45), (0, 0.42)),
]

CLUTTER: dict[str, list[list[Part]]] = {
    "chair": [_CHAIR, [Part(CYLINDER, "fabric", (-0.2, 0.2), (0, 0.4), (0, 0.5))]],
    "cabinet": [
        [Part(BOX, "wood", (-0.55, 0.55), (0, 0.55), (0, 1.95))],
        [Part(BOX, "wood", (-0.45, 0.45), (0, 0.42), (0, 0.85))],
        [Part(BOX, "white", (-0.22, 0.22), (0, 0.4), (0, 0.55))],
    ],
    "counter": [
        [
            Part(BOX, "white", (-0.75, 0.75), (0, 0.56), (0, 0.86)),
            Part(BOX, "dark", (-0.77, 0.77), (0, 0.6), (0.86, 0.9)),
            Part(BOX, "white", (-0.75, 0.75), (0, 0.33), (1.45, 2.1)),
        ]
    ],
}

CLUTTER_OF_ROOM: dict[str, tuple[str, ...]] = {
    "living": ("cabinet", "cabinet", "chair", "chair"),
    "kitchen": ("counter", "counter", "cabinet", "chair", "chair"),
    "dining": ("cabinet", "chair", "chair", "chair", "chair"),
    "bedroom": ("cabinet", "cabinet", "chair"),
    "office": ("cabinet", "chair", "chair"),
    "bathroom": ("cabinet",),
    "laundry": ("counter", "cabinet"),
    "hallway": ("cabinet", "chair"),
}
