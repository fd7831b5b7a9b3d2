"""`avlen ros`: the graph and its tools, started without `ros2`."""

from __future__ import annotations

import json
import os
import sys
import tempfile
from argparse import Namespace
from dataclasses import fields, replace
from pathlib import Path

from avlen_core.choices import MAX_EPISODES, ORACLES
from avlen_core.cli import parsing
from avlen_core.errors import UserError
from avlen_core.files import check_writable
from avlen_ros import bringup


def add_verbs(verbs: parsing.Verbs) -> None:
    summary = "Run the ROS 2 nodes."
    ros = verbs.add_parser("ros", help=summary, description=summary)
    verbs = ros.add_subparsers(metavar="COMMAND", required=True)
    sim = parsing.add_verb(verbs, "sim", _simulate, "Run episodes through the ROS graph.")
    described = {name: text for name, _, text in bringup.SimOptions.described()}
    sim.add_argument(
        "--episodes",
        type=parsing.between(0, MAX_EPISODES),
        help=f"{described['episodes']} (default: 3)",
    )
    sim.add_argument("--oracle", choices=ORACLES, help="who answers (default: speaker)")
    parsing.add_episode_options(sim)
    for name in ("video", "results", "params_file"):
        sim.add_argument(f"--{name.replace('_', '-')}", metavar="FILE", help=described[name])
    sim.add_argument("--rviz", action="store_true", help=described["rviz"])
    sim.add_argument("--verbose", action="store_true", help="show the nodes' logs")
    summary = "Answer the agent's questions from this terminal (with `sim --oracle external`)."
    operator = verbs.add_parser("operator", help=summary, description=summary)
    operator.set_defaults(run=_operate)
    for parser in (sim, operator):
        parser.add_argument("--namespace", default="", help="of the nodes")


def _simulate(arguments: Namespace) -> int:
    from avlen_ros.supervisor import supervise

    given = {option.name: getattr(arguments, option.name) for option in fields(bringup.SimOptions)}
    given = {name: str(value) for name, value in given.items() if value is not None}
    options = bringup.SimOptions.from_text(given)
    if arguments.json and not options.episodes:
        raise UserError("--json needs at least one episode")
    for file in filter(None, (options.video, options.results)):
        check_writable(parsing.path(file))
    _build_interfaces()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.json and not options.results:
            options = replace(options, results=str(Path(scratch, "results.json")))
        quiet = [] if arguments.verbose or not options.episodes else ["--log-level", "warn"]
        nodes = [n._replace(arguments=n.arguments + quiet) for n in bringup.sim_nodes(options)]
        status = supervise(nodes, sys.stderr if arguments.json else None)
        if arguments.json and status == 0:
            results = parsing.path(options.results)
            if not results.exists():
                raise UserError("a node stopped before the episodes were done")
            print(json.dumps(json.loads(results.read_bytes())["summary"]))
    return status


def _operate(arguments: Namespace) -> None:
    from avlen_ros.__main__ import start

    namespace = bringup.SimOptions(namespace=arguments.namespace).namespace
    os.environ.update(bringup.local_discovery(os.environ))
    _build_interfaces()
    sys.argv[1:] = ["--ros-args", "-r", f"__ns:=/{namespace.lstrip('/')}"]
    start("terminal_operator")


def _build_interfaces() -> None:
    """Before any node starts, so that none of them waits for a compiler."""
    from avlen_ros import interfaces

    interfaces.require_ros()
    import avlen_ros.msg  # noqa: F401

    interfaces.provide_tf2_msgs()
