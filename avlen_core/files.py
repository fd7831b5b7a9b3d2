"""Reading users' files, and writing files so that no reader or killed run finds half of one."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from avlen_core.errors import UserError, WriteFailed

_BLANK_TO_THE_END = re.compile(r"[ \t]*[#\r\n\0]")


def cache_folder() -> Path:
    """For what is built on first use. It may not exist yet, and deleting it loses nothing."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "avlen_ros"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch path to write, which takes the place of `path` if all goes well."""
    scratch = path.with_name(f".{path.stem}.partial{path.suffix}")
    try:
        yield scratch
        # Some file systems report a full disk only now, and a power cut must not leave it empty.
        with scratch.open("rb") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        raise WriteFailed(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def as_path(path: Path | str) -> Path:
    """What a user of the Python API gave, with `~` for their home."""
    return Path(path).expanduser()


def read_limited(path: Path, kind: str, largest: int) -> bytes:
    """A user's file, which is a `kind`, of at most `largest` bytes."""
    if not path.is_file():
        raise UserError(f"there is no {kind} {path}")
    if path.stat().st_size > largest:
        raise UserError(f"{path} is not a {kind}: it has over {largest:,} bytes")
    return path.read_bytes()


class _Loader(yaml.SafeLoader):
    def peek(self, index: int = 0) -> str:
        """YAML takes a tab for a space, except to indent. PyYAML never does."""
        place = self.pointer + index
        if (character := self.buffer[place]) != "\t":
            return character
        before = self.buffer[self.buffer.rfind("\n", 0, place) + 1 : place]
        return " " if before.strip() or _BLANK_TO_THE_END.match(self.buffer, place) else character

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """PyYAML keeps the last of two equal keys, and would drop the other's values unseen."""
        mapping = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key, _ in mapping.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                line = key.start_mark.line + 1
                if key.value in lines:
                    where = f"on lines {lines[key.value]} and {line}"
                    raise ValueError(f"the key {key.value!r} comes twice, {where}")
                lines[key.value] = line
        return mapping


def read_yaml(path: Path, kind: str, largest: int, newest_format: int) -> dict[str, Any]:
    """The keys and values of a file that `read_limited` takes."""
    content = read_limited(path, kind, largest)
    try:
        values = yaml.load(content, _Loader)
        # Aliases let a few lines stand for billions of values.
        if next(islice(_within(values), largest, None), None):
            raise ValueError(f"its aliases make over {largest:,} values")
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(values, dict):
        raise UserError(f"{path} is not a {kind}: it has no keys")
    _check_format(path, values, newest_format)
    return values


def _within(value: Any) -> Iterator[bool]:
    yield True
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _within(item)


def read_json(path: Path, kind: str, largest: int, newest_format: int) -> dict[str, Any]:
    """Like `read_yaml`, for a file that this package wrote, and so has a format number."""
    content = read_limited(path, kind, largest)
    try:
        values = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(values, dict) or not isinstance(values.get("format"), int):
        raise UserError(f"{path} is not a {kind}: it has no format number")
    _check_format(path, values, newest_format)
    return values


def _check_format(path: Path, values: dict[str, Any], newest: int) -> None:
    if isinstance(version := values.get("format"), int) and version > newest:
        raise UserError(f"{path} has format {version}, which needs a newer avlen_ros")


def make_folder(path: Path) -> None:
    """Make a folder for output, or refuse it before the work that would fill it."""
    if path.exists() and not path.is_dir():
        raise UserError(f"{path} is a file, not a folder")
    try:
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    except OSError as error:
        raise UserError(f"cannot write in the folder {path}: {error.strerror}") from None


def check_writable(path: Path) -> None:
    """Refuse a file that cannot be written, before the work that would fill it."""
    if path.is_dir():
        raise UserError(f"{path} is a folder, not a file")
    if not path.parent.is_dir():
        raise UserError(f"cannot write {path}: there is no folder {path.parent}")
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
