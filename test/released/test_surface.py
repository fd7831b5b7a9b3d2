"""Whatever release 0.1.0 offered is still there, and takes the same arguments."""

from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest
import surface
import yaml

from avlen_core.cli import build_parser
from avlen_ros import bringup
from avlen_ros.__main__ import NODES

RELEASED = yaml.safe_load(Path(__file__).with_name("surface.yaml").read_bytes())


@pytest.mark.parametrize("name", RELEASED["python"])
def test_a_module_keeps_its_names_and_their_parameters(name):
    if name.startswith("avlen_ros"):
        pytest.importorskip("rclpy")
    module, released = import_module(name), RELEASED["python"][name]
    assert {x for x in released if "." not in x} <= set(module.__all__) <= set(vars(module))
    for attribute, then in released.items():
        now = surface.shape_of(attrgetter(attribute)(module))
        if not isinstance(then, list):
            assert now == then, attribute
            continue
        positional = [x for x in then if not x.startswith("*")]
        assert now[: len(positional)] == positional and set(then) <= set(now), attribute
        assert all("=" in added for added in set(now) - set(then)), attribute


def test_every_command_keeps_its_options():
    now = surface.flags(build_parser())
    assert not [
        (command, option)
        for command, options in RELEASED["commands"].items()
        for option in options
        if option not in now[command]
    ]


@pytest.mark.parametrize("options", RELEASED["launch"])
def test_a_launch_file_keeps_its_arguments_and_their_defaults(options):
    now = {name: default for name, default, _ in getattr(bringup, options).described()}
    assert RELEASED["launch"][options].items() <= now.items()


def test_every_node_can_still_be_started_by_its_name():
    assert set(RELEASED["nodes"]) <= set(NODES)


@pytest.mark.parametrize("file", RELEASED["interfaces"])
def test_an_interface_keeps_its_fields(file):
    """Its type hash is in users' bags. Constants are no part of that, so more may come."""
    then, now = RELEASED["interfaces"][file], surface.interface_fields(file)
    assert [line for line in now if "=" not in line or line in then] == then
