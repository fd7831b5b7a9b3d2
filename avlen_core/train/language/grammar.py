"""Instructions for a stretch of path, grounded in its moves and in what is in view."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from avlen_core.agent.default.follower import Reply
from avlen_core.agent.language.landmarks import NO_LANDMARK, pointer_to
from avlen_core.categories import LANDMARKS
from avlen_core.train.language import phrases
from avlen_core.train.language.paraphrase import wording
from avlen_core.train.language.paraphrase.moves import ONWARD_STEPS, Paraphraser
from avlen_core.train.language.paraphrase.sentences import Phrase, sentence
from avlen_core.types import ANSWER_STEPS, Action

IGNORED = -100
"""In place of a label that is not known."""
_TURNS = (Action.LEFT, Action.RIGHT)
_LANDMARKS_ONLY_CHANCE = 0.55
_LOOSE_RULES = {"turn_around": "around", "stop_here": "stop"}
_NOT_ORDERS = ("at ", "when ", "once ", "on ", "through ", "out ", "it", "you ", "this ", "don't ")


class VisibleLandmark(NamedTuple):
    """The nearest landmark of its kind in one view of the path."""

    category: str
    forward: float
    left: float
    """Of its centre, from where it is seen."""
    leads: int
    """How many of the path's actions from there are also the best way to it."""
    reached: bool
    """Whether those actions end at it (for a doorway, just through it)."""


class RouteSegment(NamedTuple):
    actions: Sequence[Action]
    views: Sequence[Sequence[VisibleLandmark]]
    """What is in view before each action."""


class Clause(NamedTuple):
    text: str
    steps: int
    landmark: int = NO_LANDMARK
    open_ended: bool = False
    """True if the words reach beyond the known actions."""
    is_order: bool = True


class Instruction(NamedTuple):
    text: str
    replies: list[Reply]
    """What πl should answer, step by step."""
    landmarks: list[int]
    """The landmark that matters at each step."""
    landmarks_only: bool = False


@dataclass(frozen=True)
class Grammar:
    """With `loose`, the wording goes beyond the speaker's vocabulary."""

    rng: np.random.Generator
    loose: bool = False

    def describe(self, segment: RouteSegment) -> Instruction:
        if self.rng.random() < _LANDMARKS_ONLY_CHANCE and (clauses := self._by_landmarks(segment)):
            return self._sentence(clauses, segment.actions)._replace(landmarks_only=True)
        clauses, done = [], 0
        while done < len(segment.actions):
            clauses.append(self._next_clause(segment, done))
            done += clauses[-1].steps
        return self._sentence(clauses, segment.actions)

    def go_to(
        self, category: str, actions: Sequence[Action], reached: bool, side: Action | None = None
    ) -> Instruction:
        """Send the robot to a landmark by `actions`. With a `side`, to the one on that side."""
        rng, thing = self.rng, self._name(category)
        if side:
            name = wording.say(f"name_{category}", rng)
            thing = wording.say("on_side", rng, thing=thing, name=name, side=side.word)
        kind, style = "through" if category == "doorway" else "towards", rng.random()
        text, is_order = self._say(kind, thing=thing), True
        if self.loose and style < 0.15 and category != "doorway":
            text, is_order = wording.say("beside", rng, thing=thing), False
        elif self.loose and style > 0.88:
            wrong = self._name(str(rng.choice([x for x in LANDMARKS if x != category])))
            text = wording.say("other_thing", rng, wrong=wrong, meant=text, thing=thing)
            is_order = False
        clauses = [Clause(text, len(actions), pointer_to(category, side), not reached, is_order)]
        if reached and len(actions) > bool(side) and rng.random() < 0.2:
            then = Action.STOP if rng.random() < 0.5 else _TURNS[rng.integers(2)]
            clauses.append(Clause(self._turn([then]) if then else self._say("stop"), 1))
            actions = [*actions, then]
        return self._sentence(clauses, actions)._replace(landmarks_only=side is None)

    def go_to_unseen(self, category: str) -> Instruction:
        """An instruction whose only guidance is a thing that the robot has not seen."""
        if self.rng.random() < 0.7:
            instruction = self.go_to(category, [], reached=False)
        else:
            kind = str(self.rng.choice(["past", "turn_to", "turn_from", "back_to", "turn_at"]))
            turn = self._turn([_TURNS[self.rng.integers(2)]])
            instruction = self._sentence([self._about(kind, category, 0, turn=turn)], [])
        return Instruction(instruction.text, [Reply.NOT_UNDERSTOOD], [pointer_to(category)])

    def program(self) -> Instruction:
        """Random moves that need no scene, in people's words."""
        text, actions, grounded_from = Paraphraser(self.rng).program()
        replies = [Reply(action) for action in actions]
        if Action.STOP not in actions:
            replies.append(Reply.DONE)
        plain = [NO_LANDMARK] * (grounded_from or len(replies))
        return Instruction(text, replies, plain + [IGNORED] * (len(replies) - len(plain)))

    def small_talk(self) -> Instruction:
        return Instruction(
            Paraphraser(self.rng).no_direction(), [Reply.NOT_UNDERSTOOD], [NO_LANDMARK]
        )

    def _by_landmarks(self, segment: RouteSegment) -> list[Clause]:
        """Clauses with no side and no count for the first three actions, if the view allows."""
        actions, first = list(segment.actions), segment.actions[0]
        options = []
        for thing in segment.views[0]:
            arrives = thing.reached and actions[thing.leads : thing.leads + 1] == [Action.STOP]
            if thing.leads >= ANSWER_STEPS or (thing.leads and arrives):
                go, stop = self._heading_for(thing), Clause(self._say("stop"), 1)
                options.append([go, stop] if arrives else [go])
            turning = len(list(takewhile(_TURNS.__contains__, actions)))
            onward = len(list(takewhile(Action.FORWARD.__eq__, actions[turning:])))
            if not turning or turning + onward < ANSWER_STEPS or Action.STOP in actions:
                continue
            if turning == 2 and abs(thing.left) < 0.6 * thing.forward:
                turn = self._about("back_to", thing.category, 2)
            elif turning == 1 and abs(thing.left) > max(0.4, 0.25 * thing.forward):
                towards = (thing.left > 0) == (first == Action.LEFT)
                turn = self._about("turn_to" if towards else "turn_from", thing.category, 1)
            else:
                continue
            options.append([turn, Clause(self._say("onward"), onward, open_ended=True)])
        return options[self.rng.integers(len(options))] if options else []

    def _next_clause(self, segment: RouteSegment, done: int) -> Clause:
        rest, view = list(segment.actions[done:]), segment.views[done]
        if rest[0] == Action.STOP:
            return Clause(self._say("stop" if done else "stop_here"), 1)
        run = len(list(takewhile(rest[0].__eq__, rest)))
        if rest[0] != Action.FORWARD:
            return Clause(self._turn(rest[:run]), run)
        options = []
        for thing in view:
            beside = abs(thing.forward - run) < 0.45 and abs(thing.left) < 2.2
            facing = 0.4 < thing.forward - run < 1.3 and abs(thing.left) < 0.6
            if thing.leads == len(rest) or (thing.reached and thing.leads >= run):
                options.append(self._heading_for(thing))
            elif thing.category == "doorway":
                continue
            elif run == len(rest) > 1 and thing.forward < run + 0.5 and 0.5 < abs(thing.left) < 2:
                options.append(self._about("past", thing.category, run, open_ended=True))
            elif run < len(rest) and rest[run] in _TURNS and (beside or facing):
                turn = self._turn(rest[run : run + 1])
                options.append(self._about("turn_at", thing.category, run + 1, turn=turn))
        if options and self.rng.random() < 0.6:
            return options[self.rng.integers(len(options))]
        if run == len(rest) <= ONWARD_STEPS and self.rng.random() < 0.7:
            return Clause(self._say("onward"), run, open_ended=True)
        return Clause(self._counted(run), run)

    def _heading_for(self, thing: VisibleLandmark) -> Clause:
        kind = "through" if thing.category == "doorway" else "towards"
        return self._about(kind, thing.category, thing.leads, open_ended=not thing.reached)

    def _about(
        self, kind: str, category: str, steps: int, open_ended: bool = False, turn: str = ""
    ) -> Clause:
        text = self._say(kind, thing=self._name(category), turn=turn)
        return Clause(text, steps, pointer_to(category), open_ended)

    def _name(self, category: str) -> str:
        if self.loose:
            return f"{wording.say('the', self.rng)} {wording.say(f'name_{category}', self.rng)}"
        return f"the {phrases.expand(phrases.NAMES[category], self.rng)}"

    def _turn(self, turns: Sequence[Action]) -> str:
        fields = wording.side_fields(turns[0].word, self.rng) if self.loose else {}
        kind = "turn" if len(turns) == 1 else "turn_around"
        return self._say(kind, **fields | {"side": turns[0].word})

    def _counted(self, count: int) -> str:
        if self.loose:
            return self._say("counted", **wording.count_fields(count, self.rng))
        return self._say("counted", steps=phrases.expand(phrases.STEPS[count - 1], self.rng))

    def _say(self, kind: str, **fields: str) -> str:
        if self.loose:
            return wording.say(_LOOSE_RULES.get(kind, kind), self.rng, **fields)
        return phrases.expand(phrases.PATTERNS[kind], self.rng).format(**fields)

    def _sentence(self, clauses: Sequence[Clause], actions: Sequence[Action]) -> Instruction:
        if self.loose:
            orders = [x.is_order and not x.text.startswith(_NOT_ORDERS) for x in clauses]
            text = sentence(list(map(Phrase, (x.text for x in clauses), orders)), self.rng)
        else:
            text = clauses[0].text + "".join(self._say("join") + x.text for x in clauses[1:])
        landmarks = [clause.landmark for clause in clauses for _ in range(clause.steps)]
        replies = [Reply(action) for action in actions[: len(landmarks)]]
        if not clauses[-1].open_ended and Reply.STOP not in replies:
            replies.append(Reply.DONE)
            landmarks.append(clauses[-1].landmark)
        return Instruction(text, replies, landmarks)
