"""The verb that shows what the detector finds in photographs: look."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from avlen_core.cli import parsing
from avlen_core.errors import UserError
from avlen_core.terminal import printable

if TYPE_CHECKING:
    from PIL.Image import Image

    from avlen_core.agent.perception.detector import Detection

_MOST_NAMES = 200
_DETAIL = 1024
"""Pixels that a large photograph keeps on its shorter side. The detector takes fewer."""
_COLOURS = "#58a6ff", "#ffb347", "#5fd38d", "#ff6b9d", "#c9a0ff", "#f2e85c", "#5fe0e0"


def add_verbs(verbs: parsing.Verbs) -> None:
    look = parsing.add_verb(verbs, "look", _look, "Find things in photographs, by any name.")
    add = look.add_argument
    add("files", nargs="+", metavar="IMAGE", help="JPEG, PNG, WebP, TIFF, BMP, GIF, PPM or AVIF")
    add(
        "--for",
        dest="names",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help="such as 'red armchair' (default: the household things that the robot looks for)",
    )
    add("--out", type=parsing.path, metavar="DIR", help="draw each picture's boxes, in here")


def _look(arguments: Namespace) -> None:
    import numpy as np

    from avlen_core.agent.perception.detector import DetectorSight
    from avlen_core.files import make_folder, replacing
    from avlen_core.photos import read_photo

    paths, names = list(map(parsing.path, arguments.files)), list(dict.fromkeys(arguments.names))
    if len(names) > _MOST_NAMES:
        raise UserError(f"--for takes at most {_MOST_NAMES} names, not {len(names)}")
    # A bad file is refused before a download, or minutes of work on the others.
    for path in paths:
        read_photo(path, 1)
    if arguments.out:
        make_folder(arguments.out)
    detector, rows = DetectorSight(), []
    taken = {path.resolve() for path in paths}
    for file, path in zip(arguments.files, paths, strict=True):
        image, size = read_photo(path, _DETAIL)
        found = detector.find(np.asarray(image), names)
        if arguments.out:
            with replacing(_free_name(arguments.out, path.stem, taken)) as scratch:
                _drawn(image, found).save(scratch, quality=90)
        scale = np.tile(np.divide(size, image.size), 2)
        objects = [
            {"label": label, "score": round(score, 3), "box": (scale * box).round(1).tolist()}
            for label, score, box in found
        ]
        rows.append({"file": file, "objects": objects})
    parsing.show(arguments, rows, "\n".join(map(_in_words, rows)))


def _in_words(row: dict[str, Any]) -> str:
    things = ", ".join(f"{thing['label']} {thing['score']:.2f}" for thing in row["objects"])
    return printable(f"{row['file']}: {things or 'nothing found'}")


def _free_name(folder: Path, stem: str, taken: set[Path]) -> Path:
    """One that is no input, nor the drawing of another with the same name."""
    names = (folder / f"{stem}{f'-{k}' if k > 1 else ''}.boxes.jpg" for k in count(1))
    name = next(name for name in names if name.resolve() not in taken)
    taken.add(name.resolve())
    return name


def _drawn(image: Image, found: Sequence[Detection]) -> Image:
    from matplotlib import font_manager
    from PIL import ImageDraw, ImageFont

    unit = max(round(max(image.size) / 400), 1)
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans"), 6 * unit + 2)
    pen, labels = ImageDraw.Draw(image), sorted({thing.label for thing in found})
    for label, score, box in reversed(found):
        colour, text = _COLOURS[labels.index(label) % len(_COLOURS)], f"{label} {score:.2f}"
        pen.rectangle(box, outline=colour, width=unit)
        corner = max(min(box[0], image.width - pen.textlength(text, font)), 0), box[1]
        pen.rectangle((*corner, *pen.textbbox(corner, text, font)[2:]), fill=colour)
        pen.text(corner, text, "black", font)
    return image
