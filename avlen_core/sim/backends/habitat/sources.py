"""The file that says where a scene's sounds come from: SCENE.sources.yaml."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import yaml
from pydantic import AfterValidator, BeforeValidator

from avlen_core.categories import SOUNDING_OBJECTS, category_of, category_of_label
from avlen_core.config import Between, Config, expecting, parse
from avlen_core.errors import UserError
from avlen_core.files import read_yaml, replacing
from avlen_core.sim.scene import Landmark, Scene
from avlen_core.types import Array

FORMAT = 1
_LARGEST_FILE = 300_000
Coordinate = Annotated[float, Between(-10_000, 10_000)]
Length = Annotated[float, Between(0, 10_000)]


def _category(name: str) -> str:
    return category_of_label(name) or category_of(name)


class SourceConfig(Config):
    category: Annotated[str, AfterValidator(_category)]
    """An object's or a sound's name, or an annotation's, such as `refrigerator`."""
    position: Annotated[tuple[Coordinate, Coordinate, Coordinate], expecting("a list of 3 numbers")]
    """Metres to its centre, with z above the floor."""
    size: Annotated[
        tuple[Length, Length, Length], expecting("a list of 3 numbers, none negative")
    ] = (0.4, 0.4, 0.4)
    """Of its box, in metres."""


class SourcesConfig(Config):
    format: Any = FORMAT
    """`read_yaml` checks it."""
    floor: Coordinate | None = None
    """The height of the floor to use. None is the lowest large one."""
    node: Annotated[tuple[Coordinate, Coordinate], expecting("a list of 2 numbers")] | None = None
    """A point that the grid goes through."""
    sources: Annotated[list[SourceConfig], BeforeValidator(lambda listed: listed or [])] = []
    """If there are any, they take the place of the scene's own annotations."""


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
        config = parse(SourcesConfig, values)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    listed = (boxed(x.category, np.array(x.position), np.array(x.size)) for x in config.sources)
    return Sources(tuple(listed), config.floor, np.array(config.node) if config.node else None)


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
