"""Moves that need no scene, in people's words: as orders, as hints, and with second thoughts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from avlen_core.train.language.paraphrase.sentences import Phrase, dressed, sentence
from avlen_core.train.language.paraphrase.typos import gibberish, mistyped
from avlen_core.train.language.paraphrase.wording import (
    MOST_STEPS,
    count_fields,
    gerund,
    say,
    side_fields,
)
from avlen_core.train.language.phrases import expand
from avlen_core.types import Action

ONWARD_STEPS = 3
"""How far "go straight" goes. Before another move it is one step, as it names no end."""
_ABOUT = (Action.LEFT, Action.LEFT)
_KINDS = {
    **{"turn": 0.36, "around": 0.11, "onward": 0.14, "counted": 0.25},
    **{"back": 0.04, "sideways": 0.045, "backwards": 0.025, "turns": 0.02, "one_step": 0.01},
}
_STRAIGHT = ("onward", "counted", "one_step")
_COUNTS = np.array([20, 28, 20, 10, 8, 4, 2.5, 2.5, 1.5, 2.5, 0.5, 0.5])


class MoveSpec(NamedTuple):
    kind: str
    """The rule that words it as an order."""
    actions: tuple[Action, ...]
    fields: dict[str, str]


class WordedMoves(NamedTuple):
    text: str
    actions: list[Action]
    grounded_from: int | None = None
    """From this step on the words name a landmark, which the robot heads for if it has seen it."""


@dataclass(frozen=True)
class Paraphraser:
    rng: np.random.Generator

    def program(self) -> WordedMoves:
        style = self.rng.random()
        if style < 0.14:
            return self._into_the_unknown()
        if style < 0.155:
            return self._spelled_out()
        count = int(self.rng.choice([1, 2, 3, 4, 5], p=[0.47, 0.35, 0.12, 0.045, 0.015]))
        moves: list[MoveSpec] = []
        while len(moves) < count:
            move = self._move(last=len(moves) == count - 1)
            # "Go straight, two steps" is one move.
            if not (moves and moves[-1].kind == "onward" and move.kind in _STRAIGHT):
                moves.append(move)
        if self.rng.random() < 0.12:
            moves[-1] = MoveSpec("stop", (Action.STOP,), {})
        actions = [action for move in moves for action in move.actions]
        if style < 0.25:
            bare = [self._bare(move) for move in moves]
            text = bare[0] + "".join(say("terse_join", self.rng) + x for x in bare[1:])
            return WordedMoves(mistyped(text, self.rng) if style < 0.19 else text, actions)
        phrases = [self._phrase(move, alone=count == 1) for move in moves]
        if self.rng.random() < 0.24:
            at = int(self.rng.integers(count))
            phrases[at] = self._corrected(moves[at])
        elif moves[0].kind == "counted" and count > 1 and phrases[1].is_order and style > 0.9:
            phrases[:2] = [Phrase(self._say("after_length", moves[0], b=phrases[1].text), False)]
        return WordedMoves(sentence(phrases, self.rng), actions)

    def no_direction(self) -> str:
        """Chat, noise, a place that the robot cannot know, or only where not to go."""
        kind = self.rng.random()
        if kind < 0.08:
            return gibberish(self.rng)
        if kind < 0.3:
            text = say("elsewhere", self.rng)
            return dressed(Phrase(text, is_order=False), self.rng)
        if kind < 0.38:
            move = self._move()
            wrong = self._say(move.kind, move)
            text = say("only_negated", self.rng, wrong=wrong, wrong_ing=gerund(wrong))
            if kind < 0.32 and (place := self._place(move)):
                text = f"{say('it_is_not', self.rng)} {place}"
        else:
            text = say("chat", self.rng)
            if kind > 0.8:
                lead = say("opener" if kind > 0.9 else "chat", self.rng)
                text = lead + expand("(, |. )", self.rng) + text
        return mistyped(text + expand("(|||.|.|?|!)", self.rng), self.rng)

    def _move(self, last: bool = True, kind: str = "") -> MoveSpec:
        rng = self.rng
        kind = kind or str(rng.choice(list(_KINDS), p=list(_KINDS.values())))
        side = (Action.LEFT, Action.RIGHT)[rng.integers(2)]
        count = int(rng.choice(MOST_STEPS, p=_COUNTS / _COUNTS.sum())) + 1
        count = int(rng.choice([2, 2, 2, 3])) if kind == "turns" else count
        steps, onward = (Action.FORWARD,) * count, (Action.FORWARD,) * (ONWARD_STEPS if last else 1)
        actions = {
            **{"turn": (side,), "around": _ABOUT, "onward": onward, "counted": steps},
            **{"back": _ABOUT + onward, "sideways": (side, *steps), "backwards": _ABOUT + steps},
            **{"turns": (side,) * count, "one_step": (Action.FORWARD,)},
        }
        return MoveSpec(kind, actions[kind], side_fields(side.word, rng) | count_fields(count, rng))

    def _say(self, rule: str, move: MoveSpec, **fields: str) -> str:
        return say(rule, self.rng, **move.fields, **fields)

    def _order(self, move: MoveSpec) -> Phrase:
        text = self._say(move.kind, move)
        nouns = {"turn": "turn_noun", "around": "around_noun"}
        noun = self._say(nouns[move.kind], move) if move.kind in nouns else ""
        noun = move.fields["length"] if move.kind == "counted" else noun
        return Phrase(text, not text.startswith(("don't", "just")), noun)

    def _bare(self, move: MoveSpec) -> str:
        has_short_form = move.kind in ("turn", "around", "onward", "counted", "back", "sideways")
        if move.kind == "turn" and self.rng.random() < 0.6:
            return move.fields["side"]
        return self._say(f"{move.kind}_bare" if has_short_form else move.kind, move)

    def _place(self, move: MoveSpec) -> str:
        """Where the move leads, such as "behind you". Empty if that has no name."""
        rules = {
            **{"turn": "where_side", "around": "where_behind", "onward": "where_ahead"},
            **{"counted": "far_ahead", "sideways": "far_side", "backwards": "far_behind"},
        }
        return self._say(rules[move.kind], move) if move.kind in rules else ""

    def _phrase(self, move: MoveSpec, alone: bool) -> Phrase:
        kind, rng = self.rng.random(), self.rng
        if move.kind == "stop" and kind < 0.45:
            both = [say("arrived", rng), say("stop", rng)][: 1 + (kind < 0.15)]
            return Phrase(", ".join(rng.permutation(both)), False)
        if kind < (0.25 if alone else 0.04) and (place := self._place(move)):
            hint = f"{say('it_is', rng)} {place}"
            if kind < 0.05 and alone and move.kind in ("turn", "around", "onward"):
                # The hint and the order are the same move, said twice.
                hint = ", ".join(rng.permutation([hint, self._order(move).text]))
            return Phrase(hint, False)
        reasons = {"around": "astray", "back": "astray", "onward": "on_track"}
        if kind > 0.8 and alone and move.kind in reasons:
            reason = say(reasons[move.kind], rng)
            enough = kind > 0.92 and move.kind != "back"
            order = say("pause", rng) + self._order(move).text
            return Phrase(reason if enough else reason + order, False)
        return Phrase(self._bare(move), False) if 0.3 < kind < 0.42 else self._order(move)

    def _corrected(self, move: MoveSpec) -> Phrase:
        """The move, beside another that is taken back or ruled out."""
        rng, kind = self.rng, self.rng.random()
        alike = move.kind in ("turn", "counted") and rng.random() < 0.65
        other = move
        while other.actions[:4] == move.actions[:4] and other.kind == move.kind:
            other = self._move(kind=move.kind if alike else "")
            if not alike and rng.random() < 0.1:
                other = MoveSpec("stop", (Action.STOP,), {})

        def short(x: MoveSpec) -> str:
            if alike and rng.random() < 0.7:
                return x.fields["side" if x.kind == "turn" else rng.choice(["number", "length"])]
            return self._bare(x)

        wrong, meant = self._order(other).text, self._order(move).text
        if kind < 0.36:
            wrong = short(other) if rng.random() < 0.2 else wrong
            meant = short(move) if rng.random() < 0.55 else meant
            text = say("retracted", rng, wrong=wrong, meant=meant)
        elif kind < 0.64:
            if other.kind == "turn" and move.kind in _STRAIGHT and rng.random() < 0.3:
                wrong = "turn"
            text = say("negated", rng, wrong=wrong, wrong_ing=gerund(wrong), meant=meant)
        elif kind < 0.76 and (there := self._place(other)) and (here := self._place(move)):
            hint = f"{say('it_is', rng)} {here}" if rng.random() < 0.7 else meant
            denial = f"{say('it_is_not', rng)} {there}"
            text = f"{denial}, {hint}" if rng.random() < 0.7 else f"{hint}, not {there}"
        else:
            meant = short(move) if rng.random() < 0.55 else meant
            text = say("not_this", rng, wrong=short(other), meant=meant)
        return Phrase(text, False)

    def _spelled_out(self) -> WordedMoves:
        """A word for each move: "forward forward left"."""
        numbers = self.rng.choice([1, 1, 2, 3], self.rng.integers(2, 6))
        actions = [Action(number) for number in numbers]
        if self.rng.random() < 0.2:
            actions.append(Action.STOP)
        text = expand("( | |, | then |, then )", self.rng).join(x.word for x in actions)
        # As everywhere, a last "forward" has no end of its own.
        if actions[-1] == Action.FORWARD:
            actions += [Action.FORWARD] * (ONWARD_STEPS - 1)
        return WordedMoves(text, actions)

    def _into_the_unknown(self) -> WordedMoves:
        """A move, and then places that the robot does not know. It goes as far as is sure."""
        rng, kind = self.rng, self.rng.random()
        move = self._move(kind=str(rng.choice(["turn", "around", "onward"], p=[0.66, 0.22, 0.12])))
        phrase, actions = self._order(move), list(move.actions)
        is_familiar, grounded_from = rng.random() < 0.25, None
        if move.kind == "onward":
            # Alone, "walk past the stairs" would give no direction.
            text = f"{say('straight_on', rng)} {say('until', rng)}"
        elif kind < 0.3:
            text = f"{phrase.text} {say('bound_for', rng)}"
        else:
            journey = say("journey", rng, thing=say("familiar" if is_familiar else "strange", rng))
            text = phrase.text + say("join" if kind < 0.9 else "pause", rng) + journey
            grounded_from = len(actions) if is_familiar else None
            actions += [Action.FORWARD] * ONWARD_STEPS
        if actions[-1] == Action.FORWARD and rng.random() < 0.3:
            text += say("join", rng) + say("later", rng, thing=say("any_thing", rng))
        return WordedMoves(dressed(phrase._replace(text=text), rng), actions, grounded_from)
