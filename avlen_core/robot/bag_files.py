"""Finding a recording's files by what they hold, as their names and metadata are often wrong."""

from __future__ import annotations

import tarfile
import zipfile
from contextlib import suppress
from pathlib import Path

import zstandard

from avlen_core.errors import UserError
from avlen_core.files import read_yaml

ZSTD = b"\x28\xb5\x2f\xfd"
# By a file's first bytes: the suffix by which rosbags knows its format.
_SUFFIXES = {b"\x89MCAP": ".mcap", b"SQLite format 3": ".db3", b"#ROSBAG V": ".bag"}
_HEAD_BYTES = 16
_LARGEST_METADATA = 10_000_000


def storage_files(path: Path, scratch: Path) -> list[Path]:
    """The files of the bag at `path`, unpacked or linked into `scratch` under fitting names."""
    folder = path.parent if path.name == "metadata.yaml" else path
    files = sorted(x for x in folder.glob("[!.]*") if x.is_file()) if folder.is_dir() else [path]
    # `ros2 bag play` leaves an unpacked copy beside each compressed file.
    files = [x for x in files if x.suffix != ".zstd" or x.with_suffix("") not in files]
    found = [(file, suffix) for file in files if (suffix := _suffix_of(file))]
    if not found:
        raise UserError(_why_no_bag(path))
    if folder.is_dir() and len(found) < (listed := _files_listed(folder)):
        raise UserError(f"{folder} has {len(found)} of the {listed} files that its metadata lists")
    return [_placed(file, scratch / f"{k}{suffix}") for k, (file, suffix) in enumerate(found)]


def _head(file: Path) -> bytes:
    with file.open("rb") as content:
        return content.read(_HEAD_BYTES)


def _suffix_of(file: Path) -> str:
    if (head := _head(file)).startswith(ZSTD):
        with suppress(zstandard.ZstdError), zstandard.open(file) as content:
            head = content.read(_HEAD_BYTES)
    return next((suffix for magic, suffix in _SUFFIXES.items() if head.startswith(magic)), "")


def _placed(file: Path, place: Path) -> Path:
    if not _head(file).startswith(ZSTD):
        place.symlink_to(file.absolute())
        return place
    try:
        with file.open("rb") as packed, place.open("wb") as plain:
            zstandard.ZstdDecompressor().copy_stream(packed, plain)
    except (OSError, zstandard.ZstdError) as error:
        raise UserError(f"cannot unpack {file} into {place.parent}: {error}") from None
    return place


def _files_listed(folder: Path) -> int:
    try:
        values = read_yaml(folder / "metadata.yaml", "bag's metadata", _LARGEST_METADATA, 1)
        return len(values["rosbag2_bagfile_information"]["relative_file_paths"])
    except (UserError, KeyError, TypeError):
        return 0


def _why_no_bag(path: Path) -> str:
    if path.is_dir() and (inner := sorted(path.glob("*/metadata.yaml"))):
        return f"{path} is a folder of bags: pass one, such as {inner[0].parent}"
    packed = path.suffix.lower() in (".gz", ".bz2", ".xz", ".7z", ".zst", ".lz4")
    if path.is_file() and (packed or zipfile.is_zipfile(path) or tarfile.is_tarfile(path)):
        return f"{path} is an archive: unpack it, and pass the bag's folder"
    return f"{path} is no bag: it holds no MCAP, SQLite or ROS 1 recording"
