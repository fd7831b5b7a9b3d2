"""Landmarks of any name, for a πl that knows only LANDMARKS.

A thing that the detector finds borrows a landmark which the instruction does not use: πl reads
"go to the plant" for "go to the red armchair", and its plant is where the armchair is.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import NamedTuple

from avlen_core.categories import LANDMARKS
from avlen_core.types import Array

_LEADS = (
    "to|towards?|past|pass|at|by|near|beside|behind|from|of|for|on|find|approach|reach|see|"
    "check|try|face|visit|locate|around|beyond|alongside|it's|is"
)
_ENDS = (
    "and|then|or|but|on|in|at|to|by|near|next|beside|behind|with|that|which|you|i|is|it|of|over|"
    "there|here|ahead|please|now|first|again|before|after|until|when|turn|go|take|stop|wait|"
    "not|instead|rather|straight|for|from|thanks|thank|quickly|slowly|just|if|so"
)
_PHRASE = re.compile(
    rf"\b(?:{_LEADS})\s+(?:the|that|this|an?|my|our)\s+(?:(?:nearest|closest|left|right)\s+)?"
    rf"((?:(?!(?:{_ENDS})\b)[^\W\d_][\w'-]*[ ]*){{1,4}})",
    re.IGNORECASE,
)
_PLACES_AND_WAYS = (
    "left right side way direction front back rear end middle centre center corner edge top "
    "bottom north south east west other same one opposite start spot place step metre meter bit "
    "while moment second sound noise source wall floor room hall hallway corridor passage area "
    "kitchen bedroom bathroom office study garage lounge lobby garden house door doorway opening "
    "archway entrance exit frame"
)
_NO_THINGS = set(_PLACES_AND_WAYS.split())
"""Last words of phrases that are not for the detector. The depth finds doorways."""
_SPARE = {
    "plant": "plant houseplant fern pot",
    "bookshelf": "bookshelf bookcase shelves shelf books",
    "fridge": "fridge refrigerator freezer icebox",
    "sofa": "sofa couch settee loveseat",
}
"""Landmarks to borrow, with what πl knows them as."""
_OTHER_WORDS = (
    "man woman guy lady human child figure dog cat animal puppy kitten doggy basin tap faucet "
    "washbasin loo lavatory wc bowl stall cubicle machine washer dryer television telly set "
    "screen fire hearth mantelpiece desk pc laptop monitor workstation oven cooker hob range "
    "stovetop mattress cleaner hoover"
)
_FAMILIAR = set(" ".join([*_SPARE.values(), *LANDMARKS, _OTHER_WORDS]).split())
"""Last words of the names that πl was trained on."""


class OpenNames(NamedTuple):
    text: str
    """For πl to read."""
    borrowed: Mapping[int, Array] = {}
    """By label: a score for each row of the map's things, in place of that landmark's own."""
    unseen: str = ""
    """A thing that was not found, if the text names nothing else that πl could go to."""


def resolve_names(text: str, locate: Callable[[str], Array | None]) -> OpenNames:
    """`locate` gives the scores of a name, or None if no such thing was seen."""
    words = set(re.findall(r"\w+", text.lower()))
    spare = [name for name, known_as in _SPARE.items() if words.isdisjoint(known_as.split())]
    lent: dict[str, str] = {}
    borrowed: dict[int, Array] = {}
    unseen: list[str] = []
    usable = False

    def replaced(match: re.Match[str]) -> str:
        nonlocal usable
        phrase = match[1].rstrip()
        name = " ".join(phrase.lower().split())
        last = name.split()[-1]
        if last in _NO_THINGS or last.removesuffix("s") in _NO_THINGS:
            usable |= last in ("door", "doorway", "opening", "archway", "entrance", "exit")
            return match[0]
        is_new = name not in lent and name.replace(" ", "_") not in LANDMARKS
        if is_new and spare and (scores := locate(name)) is not None:
            lent[name] = spare.pop(0)
            borrowed[LANDMARKS.index(lent[name])] = scores
        if name in lent or get_close_matches(last, _FAMILIAR, 1, 0.8):
            usable = True
        else:
            unseen.append(name)
        start = match.start(1) - match.start()
        return match[0][:start] + lent.get(name, phrase) + match[1][len(phrase) :]

    text = _PHRASE.sub(replaced, text)
    return OpenNames(text, borrowed, unseen[0] if unseen and not usable else "")
