"""The wording of the instruction grammar, all of it model-written.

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
    "towards": "(go|walk|head|move) (to|towards|over to|up to) the {thing}",
    "through": "((go|walk|head|pass|leave) through the {thing}|take the {thing})",
    "past": "((go|walk|continue) past|pass) the {thing}",
    "turn_at": (
        "({turn} at the {thing}|at the {thing} , {turn}|when you reach the {thing} , {turn})"
    ),
    "turn_to": "(turn towards the {thing}|turn to the side with the {thing})",
    "turn_from": "(turn|veer) away from the {thing}",
    "back_to": "(turn your back (on|to)|put your back to) the {thing}",
}
"""What the speaker can say."""

LOOSE_PATTERNS = {
    "turn": (
        "({side}|rotate {side}|face {side}|head {side}|turn 90 degrees {side}|(make a "
        "|)turn to the {side})"
    ),
    "turn_around": (
        "(turn round|spin around|turn 180 degrees|do a u-turn|turn {side} twice|about face)"
    ),
    "counted": (
        "({steps} (forward|ahead|straight ahead)|(forward|advance) {steps}|(drive|continue"
        "|go straight|go forward) for {steps})"
    ),
    "onward": (
        "(forward|straight ahead|straight on|move (forward|ahead)|go forwards|go straight on"
        "|carry on|drive forward)"
    ),
    "stop_here": (
        "(stop now|halt|that's it|you're there|stay here|it is right here|stop right there)"
    ),
    "stop": "(halt|stop here|wait|you're there)",
    "join": "( then |. |. then |; |, after that |, next |, and )",
    "towards": "(approach|head for|drive to|make your way to|go toward) the {thing}",
    "wrapping": "(|||||please |now |ok, |first |can you |you should ){text}(||||.|.|!| please)",
}
"""More ways to say the same, which only πl learns."""

NO_INSTRUCTION = (
    "((sorry, |well, |hmm, |||)(i (do not|don't) know( where it is| the way|)|(i have |)no (idea"
    "|clue)"
    "|(i am |i'm |)not sure|i (cannot|can't) (help|hear it|tell|see you)|ask (someone else"
    "|me later)"
    "|never mind|good luck|who knows)"
    "|(hello|hi|hey|good morning|good night|thanks|thank you|goodbye|yes|no|maybe|okay)( there"
    "| robot|||)"
    "|(what|how|where|who) (is|was) (the|your|my|that) (time|name|weather|battery|score|news|day"
    "|noise)( today| like||)(?|)"
    "|(i|we|they) (like|had|bought|want|made|lost) (pizza|coffee|a book|music|some apples"
    "|a new phone|dinner)"
    "|(the|my|this) (weather|food|film|sky|cat|sofa|house|table) (is|was|looks) (nice|blue|cold"
    "|old|great|strange)"
    "|(tell|sing|read|give) me a (joke|song|story|recipe)"
    "|(asdf|qwerty|blah blah|lorem ipsum|banana|xyz|123|...|?|)"
    ")"
)

_CHOICE = re.compile(r"\(([^()]*)\)")


def expand(pattern: str, rng: np.random.Generator) -> str:
    """Make each choice in a pattern, innermost first."""

    def choose(match: re.Match[str]) -> str:
        options = match[1].split("|")
        return options[int(rng.random() * len(options))]

    while "(" in pattern:
        pattern = _CHOICE.sub(choose, pattern)
    return pattern


def vocabulary() -> list[str]:
    """The speaker's words, after the one that ends a sentence."""
    text = re.sub(r"{\w+}", " ", " ".join([*NAMES.values(), *STEPS, *PATTERNS.values()]))
    return ["<end>", *sorted({"left", "right", *re.findall(r"[a-z]+|,", text)})]
