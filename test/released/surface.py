"""What a user's program can depend on, as plain values that two releases can be compared by."""

import argparse
import inspect
from enum import Enum
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def parameters(function):
    """Each as `name`, `name=` if it has a default, and after a `*` if it takes only a keyword."""
    listed = []
    for name, item in inspect.signature(function).parameters.items():
        star = {item.KEYWORD_ONLY: "*", item.VAR_KEYWORD: "**"}.get(item.kind, "")
        default = "" if item.default is item.empty else "="
        plain = isinstance(item.default, bool | int | float | str | None)
        listed.append(f"{star}{name}{default}{repr(item.default) if plain else ''}")
    return listed


def shape_of(value):
    """A callable's parameters, an enumeration's number, or None for any other attribute."""
    if isinstance(value, Enum):
        return value.value
    own = getattr(value, "__module__", "").startswith("avlen_") and callable(value)
    bare = inspect.isclass(value) and issubclass(value, Enum | Exception)
    return parameters(value) if own and not bare else None


def flags(parser):
    """By command: its options and positional arguments."""
    found = {parser.prog: []}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                found |= flags(command)
        else:
            found[parser.prog] += action.option_strings or [action.dest]
    return found


def interface_fields(name):
    """The lines of a message, service or action, less its comments."""
    lines = (CHECKOUT / name).read_text().splitlines()
    return [text for line in lines if (text := " ".join(line.partition("#")[0].split()))]
