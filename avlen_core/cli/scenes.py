"""The verbs for scenes and data from elsewhere: export, check and pairs."""

from __future__ import annotations

import json
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from avlen_core.choices import MAX_EPISODES
from avlen_core.cli import parsing
from avlen_core.errors import UserError
from avlen_core.files import check_writable, replacing
from avlen_core.terminal import printable
from avlen_core.world_options import WorldOptions

PAIRS_FORMAT = 1
_PROBLEMS_SHOWN = 40


def add_verbs(verbs: parsing.Verbs) -> None:
    export = parsing.add_verb(verbs, "export", _export, "Write a generated house as a GLB scene.")
    export.add_argument(
        "--out", type=parsing.path, default="house.glb", metavar="FILE", help="default: house.glb"
    )
    export.add_argument(
        "--episode",
        type=parsing.between(0, MAX_EPISODES),
        default=0,
        help="whose house it is (default: 0)",
    )
    parsing.add_seed(export)
    check = parsing.add_verb(
        verbs, "check", _check, "Check SoundSpaces data or a scene, and name what is missing."
    )
    check.add_argument("--deep", action="store_true", help="also read the responses and pictures")
    check.add_argument("--plan", type=parsing.path, metavar="PNG", help="draw the scene from above")
    parsing.add_world_options(check)
    pairs = parsing.add_verb(
        verbs, "pairs", _pairs, "Turn Fine-Grained R2R into pairs of words and moves."
    )
    pairs.add_argument("r2r", type=parsing.path, metavar="FILE", help="such as FGR2R_train.json")
    parsing.add_r2r_graphs(pairs)
    pairs.add_argument("--data", metavar="DIR", help="SoundSpaces data, whose graphs to move on")
    pairs.add_argument("--out", type=parsing.path, metavar="FILE", help="list the pairs, as JSON")


def _export(arguments: Namespace) -> None:
    if arguments.out.suffix.lower() != ".glb":
        raise UserError(f"{arguments.out}: a scene's name must end in .glb")
    check_writable(arguments.out)
    from avlen_core.sim.backends.habitat.export import write_glb
    from avlen_core.sim.backends.habitat.sources import sources_beside, write_sources
    from avlen_core.sim.episodes import benchmark_episode
    from avlen_core.sim.house import House

    house = benchmark_episode("heard", arguments.seed, arguments.episode).scene
    assert isinstance(house, House)
    sources = sources_beside(arguments.out)
    write_sources(house, sources)
    write_glb(house.sight, arguments.out)
    files = {"scene": str(arguments.out), "sources": str(sources)}
    parsing.show(arguments, files, f"Scene: {arguments.out}\nSources: {sources}")


def _check(arguments: Namespace) -> int:
    options = parsing.world_options(arguments)
    if not options.data and not options.scene:
        raise UserError("give --data or --scene")
    if options.data and arguments.plan:
        raise UserError("--plan needs --scene")
    if options.data:
        from avlen_core.sim.backends.soundspaces1.check import check_data
        from avlen_core.sim.backends.soundspaces1.world import SoundSpaces

        found = asdict(check_data(SoundSpaces(options), arguments.deep))
        lines = [f"{split}: {count} episodes" for split, count in found["episodes"].items()]
        lines += [f"{split}: not there" for split in found["absent_splits"]]
    else:
        found, lines = _check_scenes(options, arguments.plan)
    problems = found["problems"]
    lines += [printable(problem) for problem in problems[:_PROBLEMS_SHOWN]]
    if len(problems) > _PROBLEMS_SHOWN:
        lines.append(f"... and {len(problems) - _PROBLEMS_SHOWN} more, which --json lists")
    if not problems:
        unreached = not options.data and any(scene["unreached"] for scene in found["scenes"])
        lines.append("Episodes leave those sources out." if unreached else "Nothing is missing.")
    parsing.show(arguments, found, "\n".join(lines))
    return int(bool(problems))


def _check_scenes(options: WorldOptions, plan: Path | None) -> tuple[dict[str, Any], list[str]]:
    from avlen_core.evaluation.scene_plot import write_plan
    from avlen_core.sim.backends.habitat.world import HabitatScenes

    world, scenes, problems, lines = HabitatScenes(options), [], [], []
    if plan:
        if plan.suffix.lower() != ".png" or len(world.scenes) > 1:
            raise UserError("--plan draws one scene, into a file whose name ends in .png")
        check_writable(plan)
    versions = world.versions()
    for path in world.scenes:
        try:
            scene, floor = world.scene(path), round(world.survey(path).sight.floor, 2) + 0.0
            nodes, up = len(scene.graph.points), world.up_axes.get(path)
            unreached = [
                "{} at ({:.2f}, {:.2f}, {:.2f})".format(x.category, *x.position)
                for x in scene.landmarks
                if not len(x.view_points)
            ]
            usable = len(scene.landmarks) - len(unreached)
            counts = {"floor": floor, "nodes": nodes, "sources": usable, "unreached": unreached}
            scenes.append({"scene": str(path), **counts})
            lines.append(
                f"{printable(str(path))}{f' ({up}-up)' if up else ''}: {nodes} nodes on the floor "
                f"at {floor:g} m, {usable} of {len(scene.landmarks)} sources within reach"
            )
            lines += [f"  No node sees the {source} from within 1 m." for source in unreached]
            if plan:
                write_plan(scene, plan)
            world.check_playable(path)
        except UserError as error:
            problems.append(str(error))
    lines.insert(0, ", ".join(f"{name} {version}" for name, version in versions.items()))
    return {"versions": versions, "scenes": scenes, "problems": problems}, lines


def _pairs(arguments: Namespace) -> None:
    if arguments.out:
        check_writable(arguments.out)
    from avlen_core.sim.backends import open_world
    from avlen_core.train.language.pairs import read_pairs

    world = open_world(WorldOptions(data=arguments.data or ""))
    pairs, counts = read_pairs(arguments.r2r, arguments.r2r_graphs, world)
    if arguments.out:
        listed = [
            {
                "text": pair.text,
                "actions": [action.word for action in pair.actions],
                "scan": pair.scan,
                "start": [round(number, 3) for number in pair.start],
            }
            for pair in pairs
        ]
        with replacing(arguments.out) as scratch:
            scratch.write_text(json.dumps({"format": PAIRS_FORMAT, "pairs": listed}) + "\n")
    text = (
        f"{counts.pairs} pairs, from {counts.chunks} chunks in {counts.scans} scans. "
        f"{len(counts.scans_without_graph)} scans have no viewpoint graph."
    )
    parsing.show(arguments, counts._asdict(), text)
