"""Writing episodes as an MP4 or GIF file."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import imageio.v2 as imageio
import numpy as np
from PIL import Image

from avlen_core.errors import UserError
from avlen_core.evaluation.metrics import Record
from avlen_core.evaluation.trial import Turn
from avlen_core.evaluation.video.episode_frames import draw_episode
from avlen_core.files import check_writable, replacing
from avlen_core.sim.episodes import Episode
from avlen_core.types import Array

Search = tuple[Episode, Sequence[Turn]] | tuple[Episode, Sequence[Turn], Record]
"""The arguments of `draw_episode`."""

_STEPS_A_SECOND = 4
_ENCODINGS: dict[str, dict[str, Any]] = {
    ".mp4": {"fps": _STEPS_A_SECOND, "quality": 7},
    ".gif": {"duration": 1000 / _STEPS_A_SECOND, "loop": 0},
}


def check_video_path(path: Path) -> None:
    if path.suffix.lower() not in _ENCODINGS:
        raise UserError(f"{path}: a video's name must end in {' or '.join(_ENCODINGS)}")
    check_writable(path)


def write_video(path: Path, searches: Iterable[Search]) -> None:
    write_pictures(path, (picture for search in searches for picture in draw_episode(*search)))


def write_pictures(path: Path, pictures: Iterable[Array]) -> None:
    suffix, pictures = path.suffix.lower(), iter(pictures)
    # A writer that is closed empty would hide the error that kept the first picture from coming.
    first = list(islice(pictures, 1))
    with replacing(path) as scratch, imageio.get_writer(scratch, **_ENCODINGS[suffix]) as writer:
        for picture in chain(first, pictures):
            writer.append_data(_in_256_colours(picture) if suffix == ".gif" else picture)


def _in_256_colours(picture: Array) -> Array:
    """The writer's own median cut loses the colours of thin lines, such as the path."""
    return np.asarray(Image.fromarray(picture).quantize(method=Image.Quantize.FASTOCTREE).convert())
