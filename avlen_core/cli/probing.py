"""The verbs that try one part of the agent: listen and follow."""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING

from avlen_core.choices import SPACINGS
from avlen_core.cli import parsing
from avlen_core.errors import UserError
from avlen_core.terminal import printable

if TYPE_CHECKING:
    from avlen_core.agent.locating import Location


def add_verbs(verbs: parsing.Verbs) -> None:
    listen = parsing.add_verb(verbs, "listen", _listen, "Locate the sound in stereo recordings.")
    listen.add_argument(
        "files", nargs="+", metavar="FILE", help="WAV, FLAC, Ogg or MP3; left ear first"
    )
    listen.add_argument(
        "--spacing",
        type=parsing.between(*SPACINGS),
        metavar="METRES",
        help="between two bare microphones (default: the ears of a head)",
    )
    follow = parsing.add_verb(
        verbs, "follow", _follow, "Show the moves for instructions, in an empty room."
    )
    follow.add_argument("texts", nargs="+", metavar="TEXT", help="an instruction, in quotes")
    for parser in (listen, follow):
        parsing.add_checkpoint(parser)


def _listen(arguments: Namespace) -> None:
    from avlen_core.agent import Checkpoint
    from avlen_core.agent.locating import locate
    from avlen_core.audio.resampling import read_audio
    from avlen_core.types import Ears

    checkpoint = Checkpoint.load(arguments.checkpoint, needed=["listener", "recogniser"])
    found = []
    for file in arguments.files:
        audio = read_audio(parsing.path(file))
        if len(audio) != 2:
            kind = "is mono" if len(audio) == 1 else f"has {len(audio)} channels"
            raise UserError(f"{file} {kind}: a direction takes two channels, left then right")
        found.append((file, locate(audio, Ears(arguments.spacing), checkpoint)))
    lines = [f"{printable(file)}: {_in_words(location)}" for file, location in found]
    rows = [{"file": file, **location._asdict()} for file, location in found]
    parsing.show(arguments, rows, "\n".join(lines))


def _in_words(location: Location) -> str:
    if location.bearing_deg is None:
        return "nothing audible"
    side = "left" if location.bearing_deg > 0 else "right"
    way = f"{abs(location.bearing_deg):.0f} degrees to the {side}"
    return f"{location.category}, {way}, about {location.distance_m} m away"


def _follow(arguments: Namespace) -> None:
    from avlen_core.agent import Agent
    from avlen_core.agent.text import check_instruction
    from avlen_core.evaluation.benchmark import use_one_thread
    from avlen_core.evaluation.rehearsal import rehearse

    for text in arguments.texts:
        check_instruction(text)
    use_one_thread()
    agent = Agent.load(arguments.checkpoint)
    moves = [(text, [action.word for action in rehearse(agent, text)]) for text in arguments.texts]
    lines = [
        f"{printable(text)} -> {' '.join(words) or '(not understood)'}" for text, words in moves
    ]
    rows = [{"instruction": text, "actions": words} for text, words in moves]
    parsing.show(arguments, rows, "\n".join(lines))
