"""The verb that says what recordings are."""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING

from avlen_core.categories import UNKNOWN
from avlen_core.cli import parsing
from avlen_core.terminal import printable

if TYPE_CHECKING:
    from avlen_core.agent.perception.tagger import Recognition


def add_verbs(verbs: parsing.Verbs) -> None:
    parser = parsing.add_verb(verbs, "recognise", _recognise, "Say what each recording is.")
    parser.add_argument("files", nargs="+", metavar="FILE", help="WAV, FLAC, Ogg or MP3")
    parser.add_argument(
        "--taught",
        type=parsing.path,
        metavar="DIR",
        help="sounds of your own: a folder of about five clips for each",
    )


def _recognise(arguments: Namespace) -> None:
    import torch

    from avlen_core.agent.perception.tagger import TaggerHearing
    from avlen_core.audio.resampling import read_audio

    torch.set_num_threads(1)
    tagger, found = None, []
    for file in arguments.files:
        # A wrong path is refused before a model is fetched.
        audio = read_audio(parsing.path(file))
        if tagger is None:
            tagger = TaggerHearing()
            if arguments.taught:
                tagger.teach(arguments.taught)
        found.append((file, tagger.recognise(audio)))
    rows = [
        {"file": file, **x._asdict(), "confidence": round(x.confidence, 3)} for file, x in found
    ]
    lines = [printable(f"{file}: {_in_words(recognition)}") for file, recognition in found]
    parsing.show(arguments, rows, "\n".join(lines))


def _in_words(found: Recognition) -> str:
    if found.sound == UNKNOWN:
        return UNKNOWN
    category = "" if found.category in (UNKNOWN, found.sound) else f" ({found.category})"
    return f"{found.sound}{category}, {found.confidence:.0%} sure"
