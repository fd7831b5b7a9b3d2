"""The speaker's wording, all of it model-written.

In a pattern, (a|b) is a choice, which may be empty. {side}, {steps} and {thing} are filled in.
"""

from __future__ import annotations

import re

import numpy as np

NAMES = {
    "door": "(closed door|closed door|front door|wooden door)",
    "person": "(person|person|man|woman)",
    "pet": "(pet|dog|cat|animal)",
    "sink": "(sink|sink|basin|tap)",
    "toilet": "toilet",
    "shower": "shower",
    "washing_machine": "(washing machine|washer)",
    "tv": "(tv|television)",
    "fireplace": "(fireplace|fireplace|fire)",
    "clock": "clock",
    "computer": "(computer|desk)",
    "stove": "(stove|oven|cooker)",
    "fridge": "(fridge|refrigerator)",
    "bed": "bed",
    "table": "(table|table|dining table)",
    "vacuum": "(vacuum|vacuum cleaner)",
    "window": "window",
    "sofa": "(sofa|couch)",
    "plant": "(plant|potted plant)",
    "bookshelf": "(bookshelf|bookcase|shelves)",
    "doorway": "(door|doorway|opening)",
}

STEPS = (
    "(one step|one step|a step|one metre|a single step)",
    "two (steps|steps|metres|paces)",
    "three (steps|steps|metres|paces)",
    "four (steps|steps|metres|paces)",
    "five (steps|steps|metres|paces)",
    "six (steps|steps|metres|paces)",
)

PATTERNS = {
    "turn": (
        "(turn {side}|turn {side}|turn to (the|your) {side}|(take|make) a {side}( turn|)|go {side})"
    ),
    "turn_around": "(turn around|turn around|turn back|make a u turn|face the other way)",
    "counted": (
        "((go|walk|move) (forward |straight |ahead |){steps}|(take|go|walk) {steps}( forward"
        "| ahead|))"
    ),
    "onward": (
        "((go|walk|head|continue) (straight|forward|straight ahead|ahead)|keep (going"
        "|walking)( straight|))"
    ),
    "stop_here": (
        "(stop here|stop here|stop|you are there|you have arrived|this is the place"
        "|stop , you found it)"
    ),
    "stop": "(stop|stop|stop there|wait there|you will be there)",
    "join": "( and | and | , then | and then | , )",
    "towards": "(go|walk|head|move) (to|towards|over to|up to) {thing}",
    "through": "((go|walk|head|pass|leave) through {thing}|take {thing})",
    "past": "((go|walk|continue) past|pass) {thing}",
    "turn_at": ("({turn} at {thing}|at {thing} , {turn}|when you reach {thing} , {turn})"),
    "turn_to": "(turn towards {thing}|turn to the side with {thing})",
    "turn_from": "(turn|veer) away from {thing}",
    "back_to": "(turn your back (on|to)|put your back to) {thing}",
}

_CHOICE = re.compile(r"\(([^()]*)\)")


def expand(pattern: str, rng: np.random.Generator, skew: float = 1.0) -> str:
    """Make each choice in a pattern, innermost first. A `skew` over 1 favours early options."""

    def choose(match: re.Match[str]) -> str:
        options = match[1].split("|")
        return options[int(rng.random() ** skew * len(options))]

    while "(" in pattern:
        pattern = _CHOICE.sub(choose, pattern)
    return pattern


def vocabulary() -> list[str]:
    """The speaker's words, after the one that ends a sentence."""
    text = re.sub(r"{\w+}", " ", " ".join([*NAMES.values(), *STEPS, *PATTERNS.values()]))
    return ["<end>", *sorted({"left", "right", "the", *re.findall(r"[a-z]+|,", text)})]
