"""What surfaces do to sound, in the engine's format of material database."""

from __future__ import annotations

import json
import math
from pathlib import Path
from typing import Any

from avlen_core.errors import UserError
from avlen_core.types import SPEED_OF_SOUND

_OCTAVES = (125, 250, 500, 1000, 2000, 4000)
_LARGEST_FILE = 10_000_000
_CURVES = ("absorption", "scattering", "transmission", "damping")
# Words that pick the material, the share of energy absorbed in each octave, and that scattered.
# These are the usual figures of room acoustics. `default` is a furnished room's mean.
_MATERIALS = {
    "default": ((), (0.18, 0.18, 0.2, 0.22, 0.24, 0.25), 0.3),
    "plasterboard": (("wall", "ceiling"), (0.29, 0.1, 0.05, 0.04, 0.07, 0.09), 0.15),
    "tile": (
        ("tile", "sink", "toilet", "shower", "bathtub", "fireplace"),
        (0.01, 0.01, 0.01, 0.01, 0.02, 0.02),
        0.1,
    ),
    "wood": (
        ("wood", "boards", "floor", "door", "table", "cabinet", "counter", "chair"),
        (0.15, 0.11, 0.1, 0.07, 0.06, 0.07),
        0.2,
    ),
    "carpet": (("carpet", "rug"), (0.08, 0.24, 0.57, 0.69, 0.71, 0.73), 0.2),
    "upholstery": (
        ("sofa", "couch", "bed", "cushion", "pillow", "clothes", "towel", "person", "fabric"),
        (0.49, 0.66, 0.8, 0.88, 0.82, 0.7),
        0.5,
    ),
    "curtain": (("curtain", "blinds"), (0.07, 0.31, 0.49, 0.75, 0.7, 0.6), 0.3),
    "books": (("shel", "book", "plant"), (0.3, 0.4, 0.4, 0.3, 0.3, 0.2), 0.7),
    "glass": (("glass", "window", "mirror"), (0.35, 0.25, 0.18, 0.12, 0.07, 0.04), 0.05),
}
_TRANSMISSION = (0.03, 0.003, 0.0005, 0.0001, 0.0001, 0.0001)


def built_in() -> dict[str, Any]:
    def curve(values: tuple[float, ...]) -> list[float]:
        return [number for pair in zip(_OCTAVES, values, strict=True) for number in pair]

    materials = [
        {
            "name": name,
            "labels": list(labels or [name]),
            # The engine's header says pressure, but its rooms decay as if these were of energy.
            "absorption": curve(absorption),
            "scattering": curve((scattering,) * len(_OCTAVES)),
            "transmission": curve(_TRANSMISSION),
            "damping": curve((10.0,) * len(_OCTAVES)),
            "speed": SPEED_OF_SOUND,
            "density": 1000.0,
        }
        for name, (labels, absorption, scattering) in _MATERIALS.items()
    ]
    return {"materials": materials}


def read_materials(path: Path) -> dict[str, Any]:
    """Checked here, as the engine names no fault."""
    if path.stat().st_size > _LARGEST_FILE:
        raise UserError(f"{path} is not a file of materials: it has over {_LARGEST_FILE:,} bytes")
    try:
        materials = [_checked(material) for material in json.loads(path.read_bytes())["materials"]]
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise UserError(f"{path} is not a file of materials: {error!r}") from None
    return {"materials": materials}


def _checked(material: dict[str, Any]) -> dict[str, Any]:
    labels = material["labels"]
    if not isinstance(labels, list) or not all(isinstance(label, str) for label in labels):
        raise ValueError("labels must be a list of words")
    curves = {key: [float(number) for number in material[key]] for key in _CURVES}
    for key, curve in curves.items():
        if not curve or len(curve) % 2 or not all(0 <= number < math.inf for number in curve):
            raise ValueError(f"{key} must be pairs of a frequency and a value")
    medium = {key: float(material[key]) for key in ("speed", "density")}
    if not all(0 < number < math.inf for number in medium.values()):
        raise ValueError("speed and density must be above 0")
    return {"name": str(material["name"]), "labels": labels, **curves, **medium}
