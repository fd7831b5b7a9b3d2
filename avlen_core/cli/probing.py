"""The verbs that try one part of the agent: listen, follow, language and replay."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace
from typing import TYPE_CHECKING, Any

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
    follow = parsing.add_verb(
        verbs, "follow", _follow, "Show the moves for instructions, in an empty room."
    )
    follow.add_argument("texts", nargs="+", metavar="TEXT", help="an instruction, in quotes")
    language = parsing.add_verb(
        verbs, "language", _score_language, "Score how well πl understands."
    )
    add = language.add_argument
    add("--r2r", type=parsing.path, metavar="FILE", help="Fine-Grained R2R, for people's words")
    add("--rooms", type=parsing.between(1, 100_000), default=200, help="to mirror (default: 200)")
    replay = parsing.add_verb(
        verbs, "replay", _replay, "Run the agent's perception over a rosbag2, as a video."
    )
    add = replay.add_argument
    add("bag", type=parsing.path, metavar="BAG", help="its folder, or its MCAP or SQLite file")
    add(
        "--out", type=parsing.path, default="replay.mp4", metavar="FILE", help="default: replay.mp4"
    )
    add("--config", type=parsing.path, metavar="FILE", help="the robot's YAML file")
    add("--category", help="what to listen for, such as sink (default: any sound)")
    for parser in (listen, replay):
        parser.add_argument(
            "--spacing",
            type=parsing.between(*SPACINGS),
            metavar="METRES",
            help="between two bare microphones (default: the ears of a head)",
        )
    for parser in (listen, follow, language, replay):
        parsing.add_checkpoint(parser)


def _listen(arguments: Namespace) -> None:
    from avlen_core.agent import Checkpoint
    from avlen_core.agent.locating import locate
    from avlen_core.audio.joint_stereo import with_delay_restored
    from avlen_core.audio.resampling import is_lossy, read_audio
    from avlen_core.types import Ears

    checkpoint = Checkpoint.load(arguments.checkpoint, needed=["listener", "recogniser"])
    ears, found = Ears(arguments.spacing), []
    for file in arguments.files:
        audio = read_audio(parsing.path(file))
        if len(audio) != 2:
            kind = "is mono" if len(audio) == 1 else f"has {len(audio)} channels"
            raise UserError(f"{file} {kind}: a direction takes two channels, left then right")
        if is_lossy(parsing.path(file)):
            audio = with_delay_restored(audio, ears)
        found.append((file, locate(audio, ears, checkpoint)))
    lines = [f"{printable(file)}: {_in_words(location)}" for file, location in found]
    rows = [{"file": file, **location._asdict()} for file, location in found]
    parsing.show(arguments, rows, "\n".join(lines))


def _in_words(location: Location) -> str:
    if location.bearing_deg is None:
        return "nothing audible"
    side = "left" if location.bearing_deg > 0 else "right"
    way = f"{abs(location.bearing_deg):.0f} degrees to the {side}"
    return f"{location.category}, {way}, about {location.distance_m} m away"


def _replay(arguments: Namespace) -> None:
    from avlen_core.agent import Agent
    from avlen_core.evaluation.benchmark import use_one_thread
    from avlen_core.evaluation.replay import Replay, has_frames
    from avlen_core.evaluation.video import check_video_path, write_pictures
    from avlen_core.robot.bags import Bag
    from avlen_core.robot.config import RobotConfig

    check_video_path(arguments.out)
    use_one_thread()
    bag, file = Bag(arguments.bag), arguments.config
    config = RobotConfig.read(file) if file else RobotConfig(use_tf=has_frames(bag))
    # A recorder's clock need not be the robot's.
    spacing = arguments.spacing or config.microphone_spacing
    config = replace(config, microphone_spacing=spacing, max_stamp_error=0.0)
    replay = Replay(bag, Agent.load(arguments.checkpoint), config, arguments.category)
    write_pictures(arguments.out, replay)
    found = replay.summary
    text = f"{found['audible_seconds']} of {found['seconds']} seconds had a sound."
    if found["goal"]:
        text += f" Its likeliest source: {found['category']}, at {tuple(found['goal'])} m."
    parsing.show(arguments, found, f"{text}\nVideo: {arguments.out}")


def _follow(arguments: Namespace) -> None:
    from avlen_core.agent import Agent
    from avlen_core.agent.text import check_instruction
    from avlen_core.evaluation.benchmark import use_one_thread
    from avlen_core.evaluation.rehearsal import rehearse

    for text in arguments.texts:
        check_instruction(text)
    use_one_thread()
    agent = Agent.load(arguments.checkpoint)
    lines, rows = [], []
    for text in arguments.texts:
        words = [action.word for action in rehearse(agent, text)]
        cause = f"(not understood{': ' * bool(agent.refusal)}{agent.refusal})"
        lines.append(f"{printable(text)} -> {' '.join(words) or cause}")
        rows.append({"instruction": text, "actions": words})
    parsing.show(arguments, rows, "\n".join(lines))


def _score_language(arguments: Namespace) -> None:
    from avlen_core.agent import Agent
    from avlen_core.evaluation import language
    from avlen_core.evaluation.benchmark import use_one_thread
    from avlen_core.train.r2r import read_chunks

    use_one_thread()
    chunks = read_chunks(arguments.r2r) if arguments.r2r else []
    agent = Agent.load(arguments.checkpoint)
    tests = language.held_out_trials(agent)
    tests["all held out"] = [trial for trials in tests.values() for trial in trials]
    tests["people's opening turns"] = language.opening_turn_trials(agent, chunks)
    tests["mirrored rooms"] = language.mirror_trials(agent, arguments.rooms)
    rows: list[dict[str, Any]] = [
        {
            "test": name,
            "count": len(trials),
            "right": sum(trial.right for trial in trials) / len(trials),
            "wrong": [{"instruction": x.text, "moves": x.moves} for x in trials if not x.right],
        }
        for name, trials in tests.items()
        if trials
    ]
    lines = ["{test:<24}{right:>7.1%} of {count}".format(**row) for row in rows]
    parsing.show(arguments, rows, "\n".join(lines))
