"""Reading Fine-Grained R2R: people's instructions, cut into chunks along paths of viewpoints."""

from __future__ import annotations

import ast
import json
import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from avlen_core.errors import UserError
from avlen_core.sim.backends.axes import from_z_up
from avlen_core.types import Array

_LARGEST_FILE = 200_000_000
_LONGEST_LIST = 20_000
_FAULTS = (KeyError, IndexError, TypeError, ValueError, OverflowError, SyntaxError, RecursionError)


class Chunk(NamedTuple):
    text: str
    first: int
    last: int
    """Indices into the path, from 0. They are equal for a chunk such as "turn left"."""


class Passage(NamedTuple):
    """One instruction for one path."""

    scan: str
    viewpoints: Array
    """(N, 3) camera positions, in our axes."""
    yaw: float
    chunks: list[Chunk]


def read_r2r(path: Path, graphs: Path) -> tuple[list[Passage], list[str]]:
    """The passages, and the scans that were left out because `graphs` has no file for them."""
    if not graphs.is_dir():
        raise UserError(f"{graphs}: no such folder of viewpoint graphs")
    files = {
        x.name.removesuffix("_connectivity.json"): x for x in graphs.glob("*_connectivity.json")
    }
    places: dict[str, dict[str, Array]] = {}
    passages: list[Passage] = []
    absent: set[str] = set()
    for number, item in enumerate(_read_list(path)):
        try:
            if (scan := item["scan"]) not in files:
                absent.add(str(scan))
                continue
            if scan not in places:
                places[scan] = _read_viewpoints(files[scan])
            if unknown := [name for name in item["path"] if name not in places[scan]]:
                raise ValueError(f"{files[scan]} has no viewpoint {unknown[0]!s:.40}")
            passages += _passages(item, np.array([places[scan][name] for name in item["path"]]))
        except UserError:
            raise
        except (*_FAULTS, MemoryError) as error:
            fault = f"it has no {error}" if isinstance(error, KeyError) else error
            raise UserError(f"{path}, item {number}: {fault}") from None
    if not passages:
        raise UserError(f"{path} has no path in a scan with a SCAN_connectivity.json in {graphs}")
    return passages, sorted(absent)


def read_chunks(path: Path) -> list[str]:
    """The words of every chunk, which need no graphs."""
    try:
        return [" ".join(x) for item in _read_list(path) for texts in _lemmas(item) for x in texts]
    except UserError:
        raise
    except (*_FAULTS, MemoryError) as error:
        raise UserError(f"{path} is not a file of Fine-Grained R2R: {error!r}") from None


def _lemmas(item: dict[str, Any]) -> Any:
    # They are a Python list, written out as text.
    if len(lemmas := item["new_instructions"]) > _LONGEST_LIST:
        raise ValueError(f"new_instructions has over {_LONGEST_LIST:,} characters")
    return ast.literal_eval(lemmas)


def _passages(item: dict[str, Any], viewpoints: Array) -> list[Passage]:
    if not math.isfinite(heading := float(item["heading"])):
        raise ValueError("the heading is not finite")
    passages = []
    for texts, views in zip(_lemmas(item), item["chunk_view"], strict=True):
        chunks = [
            Chunk(" ".join(words), int(first) - 1, int(last) - 1)
            for words, (first, last) in zip(texts, views, strict=True)
        ]
        if not all(0 <= first <= last < len(viewpoints) for _, first, last in chunks):
            raise ValueError("chunk_view reaches outside the path")
        passages.append(Passage(item["scan"], viewpoints, -heading, chunks))
    return passages


def _read_viewpoints(path: Path) -> dict[str, Array]:
    items = _read_list(path)
    try:
        places = {x["image_id"]: np.array(x["pose"], float)[[3, 7, 11]] for x in items}
    except _FAULTS as error:
        raise UserError(f"{path} is not a graph of viewpoints: {error!r}") from None
    if not all(place.shape == (3,) and np.abs(place).max() < 500 for place in places.values()):
        raise UserError(f"{path} has a pose that is not 16 numbers, within 500 m of the origin")
    return {name: from_z_up(place) for name, place in places.items()}


def _read_list(path: Path) -> list[Any]:
    if path.stat().st_size > _LARGEST_FILE:
        raise UserError(f"{path} has over {_LARGEST_FILE:,} bytes")
    try:
        items = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid JSON, or is cut short: {error}") from None
    if not isinstance(items, list):
        raise UserError(f"{path} is not a JSON list")
    return items
