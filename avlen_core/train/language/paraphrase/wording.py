"""Drawing text from the rules in `wording/`."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

import numpy as np
import yaml

from avlen_core.train.language.phrases import expand

_RULE = re.compile(r"<(\w+)>")
_NUMBERS = (
    *("one", "two", "three", "four", "five", "six"),
    *("seven", "eight", "nine", "ten", "eleven", "twelve"),
)
_VAGUE = {1: "(a|a|a single)", 2: "(a couple of|a couple|a pair of)", 3: "(a few|a few|some)"}
_FEET = {1: "(3|three)", 2: "(6|six|7)", 3: "(10|ten|9)", 5: "(15|fifteen)", 6: "(20|twenty)"}
_DOUBLED = ("run", "step", "stop", "cut", "spin", "flip", "get", "put", "whip", "grab")
_PARTICIPLES = {
    **{"go": "gone", "take": "taken", "make": "made", "do": "done", "drive": "driven"},
    **{"hang": "hung", "swing": "swung", "spin": "spun", "keep": "kept", "come": "come"},
    **{"run": "run", "cut": "cut", "find": "found", "get": "got", "leave": "left", "put": "put"},
    **{"give": "given", "throw": "thrown", "bear": "borne", "stand": "stood", "hold": "held"},
    **{"bend": "bent", "stick": "stuck", "choose": "chosen", "carry": "carried", "try": "tried"},
}
MOST_STEPS = len(_NUMBERS)


@cache
def rules() -> dict[str, list[str]]:
    files = sorted(Path(__file__).with_suffix("").glob("*.yaml"))
    found = (entry for file in files for entry in yaml.safe_load(file.read_bytes()).items())
    return {name: patterns.splitlines() for name, patterns in found}


def say(rule: str, rng: np.random.Generator, **fields: str) -> str:
    # Rules list their commonest wording first, and that is how people mostly speak.
    return _draw(rule, rng, 2.5 if rng.random() < 0.45 else 1.0).format(**fields)


def _draw(rule: str, rng: np.random.Generator, skew: float) -> str:
    patterns = rules()[rule]
    chosen = expand(patterns[int(rng.random() ** min(skew, 1.7) * len(patterns))], rng, skew)
    return _RULE.sub(lambda match: _draw(match[1], rng, skew), chosen)


def side_fields(side: str, rng: np.random.Generator) -> dict[str, str]:
    if side == "left":
        spin, hour = "(counterclockwise|anticlockwise|counter-clockwise)", "(nine|9|9|ten|8)"
    else:
        spin, hour = "clockwise", "(three|3|3|two|4)"
    return {"side": side, "spin": expand(spin, rng), "hour": expand(hour, rng)}


def count_fields(count: int, rng: np.random.Generator) -> dict[str, str]:
    """A `length` of `count` steps, and that count as a `number`, in `digits` and as `times`."""
    number = _NUMBERS[count - 1] if rng.random() < 0.65 else str(count)
    unit, kind = say("unit", rng) + ("s" if count > 1 else ""), rng.random()
    if kind < 0.07:
        length = f"{count}{expand('(m| m)', rng)}"
    elif kind < 0.1 and count in _FEET:
        length = expand(f"{_FEET[count]} (feet|feet|ft)", rng)
    elif kind < 0.25 and count in _VAGUE:
        length = f"{expand(_VAGUE[count], rng)} {unit}"
    else:
        length = f"{number} {unit}"
    times = expand({1: "(once|one time)", 2: f"(twice|twice|{number} times)"}.get(count, ""), rng)
    return {
        "length": length,
        "number": number,
        "digits": str(count),
        "times": times or f"{number} times",
    }


def gerund(order: str) -> str:
    """From an order such as "turn left", "turning left"."""
    verb, space, rest = order.partition(" ")
    return f"{_stem(verb)}ing{space}{rest}"


def participle(order: str) -> str:
    """From an order such as "turn left", "turned left"."""
    verb, space, rest = order.partition(" ")
    return f"{_PARTICIPLES.get(verb, _stem(verb) + 'ed')}{space}{rest}"


def _stem(verb: str) -> str:
    if verb in _DOUBLED:
        return verb + verb[-1]
    return verb.removesuffix("e")
