"""Leading a robot about a house, one instruction after another, as examples for πl."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from avlen_core.agent.default.memory import MapMemory
from avlen_core.agent.language.landmarks import SIDES, Anchors, lies_to, pointer_to
from avlen_core.categories import LANDMARKS
from avlen_core.sim.graph import State
from avlen_core.train.engine.teacher_forcing import Scenes
from avlen_core.train.language.grammar import Grammar, Instruction
from avlen_core.train.language.route_views import HouseViews
from avlen_core.types import ROUTE_STEPS, Action

_WALKS = 16
_LONGEST_WALK = 10
_WORDINGS = 3
_DOORWAY_SHARE = 0.3

Examples = Iterator[tuple[Instruction, Scenes]]


def walks(house_views: HouseViews, rng: np.random.Generator, sides: bool) -> Examples:
    """With `sides`, some instructions are like "the door on your left"."""
    walker = _Walker(house_views, rng, sides)
    for _ in range(_WALKS):
        kind = rng.random()
        yield from walker.to_the_unseen()
        if kind < 0.2 and sides:
            yield from walker.to_one_side()
        elif kind < 0.42:
            yield from walker.to_a_landmark()
        else:
            yield from walker.along_a_route()


class _Walker:
    def __init__(self, house_views: HouseViews, rng: np.random.Generator, sides: bool) -> None:
        self._house_views, self._rng, self._sides = house_views, rng, sides
        self._plain, self._loose = Grammar(rng), Grammar(rng, loose=True)
        self._graph = house_views.house.graph
        self._memory = MapMemory(house_views.conditions.camera)
        self._noticed: set[int] = set()
        self._arrive(house_views.random_state())
        self._goal = house_views.random_goal(self._state)

    def along_a_route(self) -> Examples:
        house_views = self._house_views
        if self._rng.random() < 0.6:
            self._goal = house_views.random_goal(self._state)
        states, actions = self._goal.follow(self._state, ROUTE_STEPS + 1)
        house_views.views(states)
        segment = house_views.segment(states[:ROUTE_STEPS], actions[:ROUTE_STEPS])
        said = [x.describe(segment) for x in (self._plain, self._plain, self._loose)]
        scenes = self._walk(actions[:-1])
        yield from ((instruction, scenes) for instruction in said)
        if actions[-1] == Action.STOP:
            self._goal = house_views.random_goal(self._state)

    def to_the_unseen(self) -> Examples:
        category = self._one_of(list(LANDMARKS))
        if category not in self._known() and self._rng.random() < 0.7:
            yield self._loose.go_to_unseen(category), self._walk([])

    def to_a_landmark(self) -> Examples:
        in_view = self._house_views.nearest_of_each_kind(
            self._house_views.noticed(self._state), self._state
        )
        known = in_view if self._rng.random() < 0.7 else self._known()
        if known:
            category = self._one_of(list(known))
            yield from self._go_to(category, known[category], self._state, None)

    def to_one_side(self) -> Examples:
        house_views, side = self._house_views, SIDES[self._rng.integers(2)]
        known = self._known(side)
        if known and self._rng.random() < 0.55:
            category = self._one_of(list(known))
            yield from self._go_to(category, known[category], self._state, side)
            return
        turned = self._graph.after(self._state, side)
        house_views.views([turned])
        found = house_views.nearest_of_each_kind(house_views.noticed(turned), turned)
        absent = self._one_of(list(LANDMARKS))
        if (new := [x for x in found if x not in known]) and self._rng.random() < 0.75:
            category = self._one_of(new)
            yield from self._go_to(category, found[category], turned, side)
        elif absent not in found and absent not in self._known():
            scenes = self._walk([side])
            for _ in range(_WORDINGS):
                yield self._loose.go_to(absent, [side], True, side), scenes

    def _go_to(self, category: str, index: int, start: State, side: Action | None) -> Examples:
        """The way to a landmark from `start`, which is here, or a turn to `side` from here."""
        nodes = self._house_views.ends_at(index, start)
        if not nodes:
            return
        actions = self._house_views.paths_to(nodes).follow(start, _LONGEST_WALK + 1)[1]
        looks = [side] if side and start != self._state else []
        scenes = self._walk(moves := looks + actions[:-1])
        # If the robot missed the thing, or saw one that is not there, the example would mislead.
        if side and bool(scenes[0]["anchors"][pointer_to(category, side) - 1, 0]) == bool(looks):
            return
        for _ in range(_WORDINGS):
            yield self._loose.go_to(category, moves, actions[-1] == Action.STOP, side), scenes

    def _one_of(self, categories: list[str]) -> str:
        if "doorway" in categories and self._rng.random() < _DOORWAY_SHARE:
            return "doorway"
        return categories[self._rng.integers(len(categories))]

    def _known(self, side: Action | None = None) -> dict[str, int]:
        """The landmark that each name means: the nearest in view, or else the nearest seen."""
        house_views, pose = self._house_views, self._graph.pose(self._state)
        known: dict[str, int] = {}
        for indices in (sorted(self._noticed), house_views.noticed(self._state)):
            places = [pose.to_local(*house_views.house.landmarks[k].position[:2]) for k in indices]
            kept = [
                k for k, x in zip(indices, places, strict=True) if not side or lies_to(side, *x)
            ]
            known |= house_views.nearest_of_each_kind(kept, self._state)
        return known

    def _walk(self, actions: list[Action]) -> Scenes:
        anchors = Anchors(self._memory.ego_grid, self._sides)
        scenes = [anchors.follower_inputs(self._memory.ego_grid, None)]
        states = list(accumulate(actions, self._graph.after, initial=self._state))[1:]
        self._house_views.views(states)
        for state, action in zip(states, actions, strict=True):
            self._arrive(state)
            scenes.append(anchors.follower_inputs(self._memory.ego_grid, action))
        return scenes

    def _arrive(self, state: State) -> None:
        self._state = state
        self._memory.see(self._house_views.views([state])[0], self._graph.pose(state))
        self._noticed.update(self._house_views.noticed(state))
