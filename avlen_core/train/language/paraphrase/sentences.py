"""Joining clauses into a sentence, in either order, and dressing it as a person would."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from avlen_core.train.language.paraphrase.typos import mistyped
from avlen_core.train.language.paraphrase.wording import gerund, participle, say
from avlen_core.train.language.phrases import expand


class Phrase(NamedTuple):
    text: str
    is_order: bool = True
    """Whether it begins with a verb that can be inflected."""
    noun: str = ""
    """The same as a thing: "a left turn"."""


def sentence(phrases: Sequence[Phrase], rng: np.random.Generator) -> str:
    """Text that means the phrases, first to last."""
    phrases = list(phrases)
    if len(phrases) > 1 and rng.random() < 0.4:
        # At an end of the sentence, it is plain what "before" and "after" reach over.
        at = 0 if rng.random() < 0.6 else len(phrases) - 2
        if ordered := _ordered(phrases[at], phrases[at + 1], rng):
            phrases[at : at + 2] = [ordered]
    text = phrases[0].text
    for phrase in phrases[1:]:
        # Without a word between them, "two steps" and "left" would be one move.
        text += say("pause" if phrase.is_order and rng.random() < 0.3 else "join", rng)
        text += phrase.text
    return dressed(Phrase(text, phrases[0].is_order), rng)


def dressed(phrase: Phrase, rng: np.random.Generator) -> str:
    """With politeness, asides and slips, none of which changes the moves."""
    text, (modal, opener, closer, afterword) = phrase.text, rng.random(4)
    if not phrase.is_order:
        text = f"{say('hedge', rng)} {text}" if modal < 0.1 else text
    elif modal < 0.24:
        text = f"{say('modal', rng)} {text}"
    elif modal < 0.28:
        text = f"{say('modal_ing', rng)} {gerund(text)}"
    if opener < 0.2:
        text = say("opener", rng) + expand("(, |, |, | |. |! )", rng) + text
    elif opener < 0.21 and text.startswith("turn left"):
        text = f"right, {text}"
    if closer < 0.13:
        text += expand("(, | )", rng) + say("closer", rng)
    if afterword < 0.09:
        text += expand("(, |, |. | )", rng) + say("afterword", rng)
    return mistyped(text + expand("(|||||||.|.|.|.|!|?|...|!!)", rng), rng)


def _ordered(first: Phrase, second: Phrase, rng: np.random.Generator) -> Phrase | None:
    if not (first.is_order and second.is_order):
        return None
    fields: dict[str, str] = {}
    for name, phrase in (("a", first), ("b", second)):
        fields |= {
            name: phrase.text,
            f"{name}_ing": gerund(phrase.text),
            f"{name}_done": participle(phrase.text),
            f"{name}_noun": phrase.noun or gerund(phrase.text),
        }
    text = say("reversed" if rng.random() < 0.55 else "in_order", rng, **fields)
    return Phrase(text, text.startswith((first.text, second.text)))
