"""The verbs that run the agent's perception on a recording: listen and replay."""

from __future__ import annotations

import sys
from argparse import Namespace
from functools import cache, partial
from typing import TYPE_CHECKING

from avlen_core.choices import SPACINGS
from avlen_core.cli import parsing
from avlen_core.errors import UserError
from avlen_core.seams import HEARING, SIGHT
from avlen_core.terminal import printable

if TYPE_CHECKING:
    from avlen_core.agent.perception.recordings import Location
    from avlen_core.types import Array


def add_verbs(verbs: parsing.Verbs) -> None:
    listen = parsing.add_verb(verbs, "listen", _listen, "Locate the sound in stereo recordings.")
    listen.add_argument(
        "files", nargs="+", metavar="FILE", help="WAV, FLAC, MP3, M4A and so on; left ear first"
    )
    replay = parsing.add_verb(
        verbs, "replay", _replay, "Run the agent's perception over a rosbag2, as a video."
    )
    add = replay.add_argument
    add("bag", type=parsing.path, metavar="BAG", help="its folder, or one of its files")
    add(
        "--out", type=parsing.path, default="replay.mp4", metavar="FILE", help="default: replay.mp4"
    )
    add("--config", type=parsing.path, metavar="FILE", help="the robot's YAML file")
    add("--category", help="a sound or a thing, such as doorbell or microwave (default: any)")
    for parser in (listen, replay):
        parser.add_argument(
            "--spacing",
            type=parsing.between(*SPACINGS),
            metavar="METRES",
            help="between two bare microphones (default: the ears of a head)",
        )
        parsing.add_checkpoint(parser)
    parsing.add_senses(listen, HEARING, default="tagger")
    parsing.add_senses(replay, SIGHT, HEARING, default="the pretrained one")


def _listen(arguments: Namespace) -> int:
    from avlen_core.agent import Checkpoint
    from avlen_core.agent.perception.recordings import check_can_listen, locate
    from avlen_core.agent.senses import SenseChoice
    from avlen_core.types import Ears

    model = Checkpoint.load(arguments.checkpoint, needed=["listener", "recogniser"]).model
    small = check_can_listen(model.perception(SIGHT.default, HEARING.default, False))
    choice = SenseChoice(hearing=arguments.hearing, taught=arguments.taught, real_sounds=True)
    # Only once a file has been read, so that nothing is fetched for one that will not do.
    fitted = cache(partial(choice.fitted, model, small))
    ears, found = Ears(arguments.spacing), []
    for file in arguments.files:
        try:
            audio = _read_pair(file, ears.spacing)
        except UserError as error:
            print(f"avlen: {printable(str(error))}", file=sys.stderr)
            continue
        perception, senses = fitted()
        found.append((file, locate(audio, ears, perception)))
    lines = [f"{printable(file)}: {_in_words(location)}" for file, location in found]
    rows = [
        {"file": file, **location._asdict(), "hearing": senses.hearing} for file, location in found
    ]
    if found:
        parsing.show(arguments, rows, "\n".join(lines))
    return 2 * (len(found) < len(arguments.files))


def _read_pair(file: str, spacing: float | None) -> Array:
    from avlen_core.audio.resampling import read_audio
    from avlen_core.audio.wiring import SILENT, wiring_fault

    audio = read_audio(parsing.path(file))
    if len(audio) != 2:
        kind = "is mono" if len(audio) == 1 else f"has {len(audio)} channels"
        raise UserError(f"{file} {kind}: a direction takes two channels, left then right")
    if (fault := wiring_fault(audio, spacing)) not in ("", SILENT):
        raise UserError(f"{file}: {fault}")
    return audio


def _in_words(location: Location) -> str:
    if location.bearing_deg is None:
        return "nothing audible"
    side = "left" if location.bearing_deg > 0 else "right"
    way = f"{abs(location.bearing_deg):.0f} degrees to the {side}"
    return f"{location.category}, {way}, about {location.distance_m} m away"


def _replay(arguments: Namespace) -> None:
    from avlen_core.agent import Agent
    from avlen_core.agent.senses import SenseChoice
    from avlen_core.evaluation.benchmark import use_one_thread
    from avlen_core.evaluation.video.bag_replay import BagReplay, has_frames
    from avlen_core.evaluation.video.writer import check_video_path, write_pictures
    from avlen_core.robot.bags import Bag
    from avlen_core.robot.config import RobotConfig

    check_video_path(arguments.out)
    use_one_thread()
    bag, file = Bag(arguments.bag), arguments.config
    config = RobotConfig.read(file) if file else RobotConfig(use_tf=has_frames(bag))
    # A recorder's clock need not be the robot's.
    spacing = arguments.spacing or config.microphone_spacing
    config = config.replace(microphone_spacing=spacing, max_stamp_error=0.0)
    agent = Agent.load(arguments.checkpoint)
    # A bag that will not do is refused before a model is fetched.
    replay = BagReplay(bag, agent, config, arguments.category)
    named = arguments.sight, arguments.hearing, arguments.taught
    senses = SenseChoice(*named, real_pictures=replay.has_colour, real_sounds=True).equip(agent)
    write_pictures(arguments.out, replay)
    found = replay.summary | {"sight": senses.sight, "hearing": senses.hearing}
    text = f"{found['audible_seconds']} of {found['seconds']} seconds had a sound."
    if found["goal"]:
        text += f" Its likeliest source: {found['category']}, at {tuple(found['goal'])} m."
    if found["warning"]:
        text += f" That may be mirrored. {found['warning']}."
    parsing.show(arguments, found, f"{text}\nVideo: {arguments.out}")
