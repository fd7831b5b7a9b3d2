"""The file that says where a scene's sounds come from: SCENE.sources.yaml."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

from avlen_core.categories import SOUNDING_OBJECTS, category_of
from avlen_core.errors import UserError, unknown_name
from avlen_core.files import read_yaml, replacing
from avlen_core.sim.scene import Landmark, Scene
from avlen_core.types import Array

FORMAT = 1
_LARGEST_FILE = 300_000
_FARTHEST = 10_000
_USUAL_SIZE = (0.4, 0.4, 0.4)


class Sources(NamedTuple):
    landmarks: tuple[Landmark, ...] = ()
    """Without their view points."""
    floor: float | None = None
    node: Array | None = None


def sources_beside(scene: Path) -> Path:
    return scene.with_name(f"{scene.name.removesuffix('.json').rsplit('.', 1)[0]}.sources.yaml")


def boxed(category: str, centre: Array, size: Array) -> Landmark:
    (x0, y0), (x1, y1) = (centre[:2] + sign * size[:2] / 2 for sign in (-1, 1))
    x, y, z = centre.tolist()
    return Landmark(category, (x, y, z), (x0, y0, x1, y1), np.zeros(0, int), float(size[2]))


def read_sources(path: Path) -> Sources:
    values = read_yaml(path, "file of sources", _LARGEST_FILE, FORMAT)
    try:
        _only(values, ("format", "floor", "node", "sources"))
        listed = values.get("sources") or []
        if not isinstance(listed, list) or not all(isinstance(item, dict) for item in listed):
            raise UserError("sources must be a list, with a category and a position in each item")
        return Sources(
            tuple(_landmark(item, number) for number, item in enumerate(listed, 1)),
            float(_numbers([values["floor"]], 1, "floor")[0]) if "floor" in values else None,
            _numbers(values["node"], 2, "node") if "node" in values else None,
        )
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def write_sources(house: Scene, path: Path) -> None:
    def listed(numbers: Iterable[float]) -> list[float]:
        return [round(float(number), 3) for number in numbers]

    sources = [
        {
            "category": item.category,
            "position": listed(item.position),
            "size": listed([*np.subtract(item.footprint[2:], item.footprint[:2]), item.height]),
        }
        for item in house.landmarks
        if item.category in SOUNDING_OBJECTS
    ]
    values = {"format": FORMAT, "floor": 0, "node": listed(house.graph.points[0])}
    with replacing(path) as scratch:
        text = yaml.safe_dump(
            values | {"sources": sources}, default_flow_style=None, sort_keys=False
        )
        scratch.write_text(text)


def _landmark(item: dict[Any, Any], number: int) -> Landmark:
    _only(item, ("category", "position", "size"))
    if not isinstance(item.get("category"), str):
        raise UserError(f"source {number} needs a category")
    size = _numbers(item.get("size", _USUAL_SIZE), 3, f"the size of source {number}")
    if size.min() < 0:
        raise UserError(f"the size of source {number} is negative")
    centre = _numbers(item.get("position"), 3, f"the position of source {number}")
    return boxed(category_of(item["category"]), centre, size)


def _only(values: dict[Any, Any], keys: tuple[str, ...]) -> None:
    for key in values:
        if key not in keys:
            raise unknown_name("key", str(key), keys)


def _numbers(values: Any, count: int, name: str) -> Array:
    try:
        if isinstance(values, list | tuple) and len(values) == count:
            numbers = np.array([float(value) for value in values])
            if (np.abs(numbers) <= _FARTHEST).all():
                return numbers
    except (TypeError, ValueError, OverflowError):
        pass
    raise UserError(f"{name} must be {f'a list of {count} numbers' if count > 1 else 'a number'}")
