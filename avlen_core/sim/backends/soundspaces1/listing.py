"""The episode files: an index, and a shard for each scan."""

from __future__ import annotations

import gzip
import json
import math
import zlib
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from avlen_core.categories import SOUNDSPACES_CATEGORIES
from avlen_core.errors import UserError
from avlen_core.sim.backends.axes import from_habitat
from avlen_core.sim.backends.soundspaces1.layout import Layout, inside, present
from avlen_core.types import Array

_LARGEST_TEXT = 500_000_000
_SHARDS = "{data_path}/content/{scene}.json.gz"


class Entry(NamedTuple):
    """An episode as its file has it, in our axes."""

    name: str
    """The file and the episode's id, for messages."""
    scan: str
    start: Array
    heading: int
    source: Array
    view_points: Array
    """(N, 3) of all its goals."""
    category: str
    sound: str
    duration: int
    fewest_actions: int
    distractor: tuple[str, int] | None
    """Its sound and its node."""


def episode_files(layout: Layout, split: str) -> list[Path]:
    """The index, then its shards."""
    index = present(layout.index(split))
    pattern = _read(index).get("content_scenes_path") or _SHARDS
    try:
        shards = inside(str(pattern).removeprefix("{data_path}/")).replace("{scene}", "*")
        found = sorted(index.parent.glob(shards))
    except ValueError as error:
        raise UserError(f"{index}: content_scenes_path: {error}") from None
    return [index, *(path for path in found if path != index and not path.name.startswith("."))]


def read_entries(path: Path) -> list[Entry]:
    episodes = _read(path).get("episodes")
    if not isinstance(episodes, list):
        raise UserError(f"{path} has no list of episodes")
    entries: list[Entry] = []
    try:
        entries.extend(_entry(path, episode) for episode in episodes)
    except (KeyError, IndexError, TypeError, ValueError, OverflowError) as error:
        fault = f"it has no {error}" if isinstance(error, KeyError) else error
        raise UserError(f"{path}, item {len(entries)} of its episodes: {fault}") from None
    return entries


def _read(path: Path) -> dict[str, Any]:
    try:
        with gzip.open(path) as file:
            text = file.read(_LARGEST_TEXT + 1)
        if len(text) > _LARGEST_TEXT:
            raise ValueError(f"it unpacks to over {_LARGEST_TEXT:,} bytes")
        values = json.loads(text)
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, RecursionError) as error:
        raise UserError(f"{path} is not gzipped JSON, or is cut short: {error}") from None
    if not isinstance(values, dict):
        raise UserError(f"{path} has no list of episodes")
    return values


def _entry(path: Path, episode: dict[str, Any]) -> Entry:
    category, goals = episode["object_category"], episode["goals"]
    if category not in SOUNDSPACES_CATEGORIES:
        raise ValueError(f"{category!r:.40} is none of the 21 categories")
    _, y, _, w = episode["start_rotation"]
    distractor = None
    if episode.get("distractor_sound_id") is not None:
        distractor = (
            inside(episode["distractor_sound_id"]),
            int(episode["distractor_position_index"]),
        )
    start, source, *view_points = _places(
        [episode["start_position"], goals[0]["position"]]
        + [point for goal in goals for point in goal["view_points"]]
    )
    return Entry(
        name=f"{path}, episode {episode['episode_id']!s:.40}",
        scan=inside(PurePosixPath(episode["scene_id"]).stem),
        start=start,
        heading=round(2 * math.atan2(y, w) / (math.pi / 2)) % 4,
        source=source,
        view_points=np.reshape(view_points, (-1, 3)),
        category=category,
        sound=inside(episode["sound_id"]),
        duration=_whole(episode["duration"], 0),
        fewest_actions=_whole(episode["info"]["num_action"], 0),
        distractor=distractor,
    )


def _places(points: list[Any]) -> Array:
    places = np.array(points, float)
    if places.shape != (len(points), 3) or not np.isfinite(places).all():
        raise ValueError("a position is not three numbers")
    return from_habitat(places)


def _whole(value: Any, least: int) -> int:
    if not least <= (number := int(float(value))) < 2**31:
        raise ValueError(f"{value!r:.40} is out of range")
    return number
