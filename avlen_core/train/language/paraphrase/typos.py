"""What a keyboard and haste do to a sentence."""

from __future__ import annotations

import re
import string

import numpy as np

from avlen_core.train.language.phrases import expand

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SHORTHAND = {
    **{"you": "(u|ya)", "your": "(ur|you|you're|yr)", "right": "(rite|wright|rght|rt)"},
    **{"forward": "(fwd|foward|forword|froward)", "straight": "(strait|str8|straigt|strate)"},
    **{
        "through": "(thru|threw|trough)",
        "to": "(too|2)",
        "two": "(too|to|tow)",
        "then": "(than|n)",
    },
    **{"and": "(n|an|nd)", "around": "(round|arround|aroud)", "the": "(teh|da)", "is": "be"},
    **{"left": "(lft|lef|leff)", "are": "(r|be)", "behind": "(behing|behid)", "past": "passed"},
}
_LITTLE_WORDS = re.compile(r"\b(the|a|your) ")
_MARKS = "!?.,:;*#@/-_=<>[]0123456789🙂🤖👋❤"


def mistyped(text: str, rng: np.random.Generator) -> str:
    """The same meaning, perhaps with slips, capitals, or fewer marks and little words."""
    slips, bare, clipped, singular, joined, case = rng.random(6)
    if bare < 0.2:
        text = re.sub(r"[,.;:!?]+ ?", " ", text).replace("'", "").strip()
    elif bare < 0.25:
        text = text.replace("'", "’")
    if clipped < 0.04:
        text = _LITTLE_WORDS.sub("", text)
    if singular < 0.04:
        text = re.sub(r"(step|stair|metre|meter|pace|degree)s\b", r"\1", text)
    words = text.split(" ")
    if slips < 0.22:
        # Long words are hit more often, and they carry the meaning.
        weights = np.array([min(len(word), 5) ** 2 + 1e-3 for word in words])
        for index in set(rng.choice(len(words), 1 + (slips < 0.06), p=weights / weights.sum())):
            words[index] = _slipped(words[index], rng)
    if joined < 0.02 and len(words) > 1:
        index = int(rng.integers(len(words) - 1))
        words[index : index + 2] = ["".join(words[index : index + 2])]
    text = " ".join(words)
    return text.upper() if case < 0.05 else text[:1].upper() + text[1:] if case < 0.5 else text


def gibberish(rng: np.random.Generator) -> str:
    """Mashed keys, marks, or words of no language."""
    kind = rng.random()

    def word() -> str:
        if kind < 0.5:
            syllable = "(b|d|f|g|k|l|m|n|p|r|s|t|v|z|ch|sh|j|)(a|e|i|o|u|ai|ou)(|||n|r|s|k)"
            return expand(syllable * int(rng.integers(1, 4)), rng)
        if kind > 0.9:
            row, start = _KEY_ROWS[rng.integers(3)], rng.integers(3)
            return row[start : start + rng.integers(4, 9)]
        keys = _MARKS if kind < 0.7 else _KEY_ROWS[1] if kind < 0.8 else string.ascii_lowercase
        return "".join(rng.choice(list(keys), rng.integers(1, 8)))

    return " ".join(word() for _ in range(rng.integers(1, 6 if kind < 0.5 else 3)))


def _slipped(word: str, rng: np.random.Generator) -> str:
    kind = rng.random()
    if word in _SHORTHAND and kind < 0.25:
        return expand(_SHORTHAND[word], rng)
    if len(word) < 3 or not word[:-1].isalpha():
        return word
    at = int(rng.integers(rng.random() < 0.8, len(word)))
    before, letter, after = word[:at], word[at], word[at + 1 :]
    if kind < 0.55 and after:
        return before + after[0] + letter + after[1:]
    if kind < 0.75:
        return before + after
    if kind < 0.85:
        return before + letter * 2 + after
    row = next((row for row in _KEY_ROWS if letter in row), letter)
    beside = row[min(max(row.index(letter) + int(rng.choice([-1, 1])), 0), len(row) - 1)]
    return before + (beside if kind < 0.96 else letter + beside) + after
