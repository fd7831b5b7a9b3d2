"""The verb that lists the pretrained models, and fetches them for a robot with no network."""

from __future__ import annotations

from argparse import Namespace

from avlen_core.cli import parsing
from avlen_core.errors import unknown_name
from avlen_core.pretrained import FOLDER_VARIABLE, MODELS
from avlen_core.terminal import printable


def add_verbs(verbs: parsing.Verbs) -> None:
    parser = parsing.add_verb(verbs, "models", _models, "List or fetch the pretrained models.")
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"{', '.join(MODELS)} (default: all)"
    )
    parser.add_argument(
        "--fetch",
        type=parsing.path,
        metavar="DIR",
        help=f"put them in this folder, for {FOLDER_VARIABLE} to name",
    )


def _models(arguments: Namespace) -> None:
    if wrong := [name for name in arguments.names if name not in MODELS]:
        raise unknown_name("model", wrong[0], MODELS)
    if folder := arguments.fetch:
        folder.mkdir(parents=True, exist_ok=True)
    rows, lines = [], []
    for model in (MODELS[name] for name in arguments.names or MODELS):
        path = model.copy_to(folder) if folder else model.local()
        told = {key: getattr(model, key) for key in ("name", "source", "megabytes", "licence")}
        rows.append({**told, "path": str(path) if path else None})
        lines.append(f"{model.name:<13}{model.megabytes:>4} MB  {model.licence}  {model.purpose}")
        lines.append(f"{'':<14}{printable(str(path)) if path else 'not on this machine'}")
    if folder:
        lines.append(
            f"Copy {printable(str(folder))} to the robot, and name it in {FOLDER_VARIABLE}."
        )
    parsing.show(arguments, rows, "\n".join(lines))
