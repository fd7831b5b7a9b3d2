"""How well πl understands: held-out instructions, people's opening turns, and mirrored rooms."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from avlen_core.agent import Agent
from avlen_core.evaluation.instruction_following import follow_in_empty_room, follow_instruction
from avlen_core.held_out import Case, cases
from avlen_core.sim.graph import State
from avlen_core.sim.house import House, generate_house
from avlen_core.sim.seeds import Stream, generator
from avlen_core.types import Camera

# Not "turn left at the stair", nor the like, where the turn comes later.
_OPENING_TURN = re.compile(
    r"(?:turn(?: to (?:the|your|you))?|(?:take|make) a) (left|right|around)\b"
    r"(?!(?: turn)? (?:at|after|when|once|before|by|just|near|as|past|behind|around|in front)\b)"
)
_PLAIN_PIXELS = 40
_MIRROR_STEPS = 12
_TRIALS_A_HOUSE = 2


class Trial(NamedTuple):
    text: str
    right: bool
    moves: str


def held_out_trials(agent: Agent) -> dict[str, list[Trial]]:
    """By kind. The whole list of moves must be right."""
    kinds: dict[str, list[Trial]] = {}
    for case in cases():
        kinds.setdefault(case.kind, []).append(_tried(agent, case))
    return kinds


def opening_turn_trials(agent: Agent, texts: Iterable[str]) -> list[Trial]:
    """Of the texts that open with a turn. The moves must begin with it."""
    starts = {"left": "L(?!L)", "right": "R(?!R)", "around": "B"}
    openings = ((text, _OPENING_TURN.match(text)) for text in texts)
    return [_tried(agent, Case("", text, starts[x[1]] + ".*"), 3) for text, x in openings if x]


def mirror_trials(agent: Agent, trials: int, stream: Stream = Stream.TEST) -> list[Trial]:
    """The robot must end on the landmark's side, both in a house and in its mirror image."""
    results = []
    for house, start, text, side in islice(_lopsided_views(stream), trials):
        origin, walks, sides = house.graph.pose(start), [], []
        for mirrored in (False, True):
            actions, end = follow_instruction(agent, house, start, text, _MIRROR_STEPS, mirrored)
            walks.append(" ".join(action.word for action in actions))
            sides.append(np.sign(round(house.graph.pose(end).relative_to(origin).y, 3)))
        results.append(Trial(text, bool(sides == [side, side]), " / ".join(walks)))
    return results


def _tried(agent: Agent, case: Case, *horizon: int) -> Trial:
    actions = follow_in_empty_room(agent, case.text, *horizon)
    return Trial(case.text, case.accepts(actions), " ".join(action.word for action in actions))


def _lopsided_views(stream: Stream) -> Iterator[tuple[House, State, str, int]]:
    """Starts with one landmark of its kind in plain view, which takes a step aside to reach."""
    for index in count():
        house = generate_house(rng := generator(stream, *b"mirror", index))
        nodes = rng.permutation(len(house.graph.points))[:20]
        starts = (State(int(node), int(rng.integers(4))) for node in nodes)
        found = (view for start in starts for view in islice(_lopsided_from(house, start), 1))
        yield from islice(found, _TRIALS_A_HOUSE)


def _lopsided_from(house: House, start: State) -> Iterator[tuple[House, State, str, int]]:
    pose = house.graph.pose(start)
    owners = house.sight.render_labelled(pose, Camera()).owners
    pixels = np.bincount(owners[owners >= 0], minlength=1)
    kinds = [house.landmarks[index].category for index in np.flatnonzero(pixels)]
    for landmark in (house.landmarks[k] for k in np.flatnonzero(pixels >= _PLAIN_PIXELS)):
        left = pose.to_local(*house.graph.points[landmark.view_points].T)[1].round(3)
        if kinds.count(landmark.category) == 1 and len(left) and abs(np.sign(left).mean()) == 1:
            texts = {"doorway": "go through the doorway", "door": "go to the closed door"}
            text = f"go to the {landmark.category.replace('_', ' ')}"
            yield house, start, texts.get(landmark.category, text), int(np.sign(left[0]))
