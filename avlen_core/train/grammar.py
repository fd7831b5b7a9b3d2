"""Instructions for a stretch of path, grounded in its moves and in what is in view."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from avlen_core.agent.follower import Reply
from avlen_core.categories import LANDMARKS
from avlen_core.train import phrases
from avlen_core.types import ANSWER_STEPS, Action

NO_LANDMARK = len(LANDMARKS)
ONWARD_STEPS = 3
"""How far "go straight" goes."""
_TURNS = (Action.LEFT, Action.RIGHT)
_LANDMARKS_ONLY_CHANCE = 0.55


class Sighted(NamedTuple):
    """The nearest landmark of its kind in one view of the path."""

    category: str
    forward: float
    left: float
    """Of its centre, from where it is seen."""
    leads: int
    """How many of the path's actions from there are also the best way to it."""
    reached: bool
    """Whether those actions end at it (for a doorway, just through it)."""


class Situation(NamedTuple):
    actions: Sequence[Action]
    views: Sequence[Sequence[Sighted]]
    """What is in view before each action."""


class Clause(NamedTuple):
    text: str
    steps: int
    landmark: int = NO_LANDMARK
    open_ended: bool = False
    """True if the words reach beyond the known actions."""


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

    def describe(self, situation: Situation) -> Instruction:
        if self.rng.random() < _LANDMARKS_ONLY_CHANCE and (
            clauses := self._by_landmarks(situation)
        ):
            return self._sentence(clauses, situation.actions)._replace(landmarks_only=True)
        clauses, done = [], 0
        while done < len(situation.actions):
            clauses.append(self._next_clause(situation, done))
            done += clauses[-1].steps
        return self._sentence(clauses, situation.actions)

    def go_to(self, category: str, actions: Sequence[Action], reached: bool) -> Instruction:
        """Send the robot to a landmark by `actions`."""
        clause = self._about("towards", category, len(actions), open_ended=not reached)
        return self._sentence([clause], actions)._replace(landmarks_only=True)

    def go_to_unseen(self, category: str) -> Instruction:
        """An instruction whose only guidance is a thing that the robot has not seen."""
        kinds = ("towards", "towards", "towards", "past", "turn_to", "turn_from", "back_to")
        kind = "through" if category == "doorway" else kinds[self.rng.integers(len(kinds))]
        instruction = self._sentence([self._about(kind, category, 0)], [])
        return instruction._replace(replies=[Reply.NOT_UNDERSTOOD])

    def program(self) -> Instruction:
        """Random moves that need no scene, in longer chains than the speaker's."""
        actions: list[Action] = []
        clauses = []
        count = self.rng.choice([1, 1, 2, 2, 3, 3, 4, 5])
        for index in range(count):
            kind, last = self.rng.random(), index == count - 1
            if kind < 0.5:
                moves = [Action.LEFT] * 2 if kind < 0.1 else [_TURNS[self.rng.integers(2)]]
                text = self._turn(moves)
            elif kind < 0.65:
                # Before another move, "go forward" is one step: it names no end of its own.
                moves, text = [Action.FORWARD] * (ONWARD_STEPS if last else 1), self._say("onward")
            else:
                moves = [Action.FORWARD] * int(self.rng.choice([1, 1, 2, 2, 2, 3, 3, 4, 5, 6]))
                text = self._counted(len(moves))
            if last and self.rng.random() < 0.15:
                moves, text = [Action.STOP], self._say("stop" if index else "stop_here")
            actions += moves
            clauses.append(Clause(text, len(moves)))
        return self._sentence(clauses, actions)

    def small_talk(self) -> Instruction:
        text = phrases.expand(phrases.NO_INSTRUCTION, self.rng)
        return Instruction(text, [Reply.NOT_UNDERSTOOD], [NO_LANDMARK])

    def _by_landmarks(self, situation: Situation) -> list[Clause]:
        """Clauses with no side and no count for the first three actions, if the view allows."""
        actions, first = list(situation.actions), situation.actions[0]
        options = []
        for thing in situation.views[0]:
            arrives = thing.reached and actions[thing.leads : thing.leads + 1] == [Action.STOP]
            if thing.leads >= ANSWER_STEPS or (thing.leads and arrives):
                options.append(
                    [self._heading_for(thing), *[Clause(self._say("stop"), 1)] * arrives]
                )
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

    def _next_clause(self, situation: Situation, done: int) -> Clause:
        rest, view = list(situation.actions[done:]), situation.views[done]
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

    def _heading_for(self, thing: Sighted) -> Clause:
        kind = "through" if thing.category == "doorway" else "towards"
        return self._about(kind, thing.category, thing.leads, open_ended=not thing.reached)

    def _about(
        self, kind: str, category: str, steps: int, open_ended: bool = False, turn: str = ""
    ) -> Clause:
        text = self._say(kind, thing=phrases.expand(phrases.NAMES[category], self.rng), turn=turn)
        return Clause(text, steps, LANDMARKS.index(category), open_ended)

    def _turn(self, turns: Sequence[Action]) -> str:
        return self._say("turn" if len(turns) == 1 else "turn_around", side=turns[0].word)

    def _counted(self, count: int) -> str:
        steps = phrases.expand(phrases.STEPS[count - 1], self.rng)
        if self.loose and self.rng.random() < 0.3:
            unit = phrases.expand("(step|meter|metre)", self.rng) + "s" * (count > 1)
            steps = f"{count if self.rng.random() < 0.7 else steps.split()[0]} {unit}"
        return self._say("counted", steps=steps)

    def _say(self, kind: str, **fields: str) -> str:
        loosely = self.loose and kind in phrases.LOOSE_PATTERNS and self.rng.random() < 0.4
        pattern = (phrases.LOOSE_PATTERNS if loosely else phrases.PATTERNS)[kind]
        return phrases.expand(pattern, self.rng).format(**fields)

    def _sentence(self, clauses: Sequence[Clause], actions: Sequence[Action]) -> Instruction:
        text = clauses[0].text + "".join(self._say("join") + clause.text for clause in clauses[1:])
        if self.loose:
            text = phrases.expand(phrases.LOOSE_PATTERNS["wrapping"], self.rng).format(text=text)
        landmarks = [clause.landmark for clause in clauses for _ in range(clause.steps)]
        replies = [Reply(action) for action in actions[: len(landmarks)]]
        if not clauses[-1].open_ended and Reply.STOP not in replies:
            replies.append(Reply.DONE)
            landmarks.append(clauses[-1].landmark)
        return Instruction(text, replies, landmarks)
