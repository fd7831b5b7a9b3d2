"""Stretches of true paths in a house, with what is truly in view and what the agent makes of it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from avlen_core.agent.perception.segmenter import Segmenter
from avlen_core.agent.perception.sight import View
from avlen_core.sim.conditions import Conditions, random_conditions
from avlen_core.sim.episodes import Episode
from avlen_core.sim.graph import Paths, State
from avlen_core.sim.house import House, generate_house
from avlen_core.train.language.grammar import RouteSegment, VisibleLandmark
from avlen_core.types import ROUTE_STEPS, Action

_NOTICEABLE_PIXELS = 14
_NOTICEABLE_METRES = 7.0


class HouseViews:
    """A house and one robot's way of seeing it: an episode's, or new ones."""

    def __init__(
        self, segmenter: Segmenter, rng: np.random.Generator, episode: Episode | None = None
    ) -> None:
        if episode:
            assert isinstance(episode.scene, House)
            self.house, self.conditions = episode.scene, episode.conditions
        else:
            self.house = generate_house(rng)
            self.conditions = Conditions() if rng.random() < 0.6 else random_conditions(rng)
        self._segmenter, self._rng = segmenter, rng
        self._views: dict[State, View] = {}
        self._noticed: dict[State, list[int]] = {}
        self.paths_to = cache(lambda nodes: Paths(self.house.graph, np.array(nodes)))

    def random_state(self) -> State:
        return State(
            int(self._rng.integers(len(self.house.graph.points))), int(self._rng.integers(4))
        )

    def random_goal(self, state: State) -> Paths:
        """Paths to some object, often a near one, so that arrivals are described too."""
        objects = [
            x for x in self.house.landmarks if x.category != "doorway" and len(x.view_points)
        ]
        if self._rng.random() < 0.25:
            here = self.house.graph.points[state.node]
            objects = sorted(objects, key=lambda x: math.dist(x.position[:2], here))[:3]
        return self.paths_to(tuple(objects[self._rng.integers(len(objects))].view_points))

    def views(self, states: list[State]) -> list[View]:
        new = [state for state in dict.fromkeys(states) if state not in self._views]
        camera, frames = self.conditions.camera, []
        for state in new:
            truth = self.house.sight.render_labelled(self.house.graph.pose(state), camera)
            frames.append(self.conditions.degrade(truth.frame, self._rng))
            near = (truth.owners >= 0) & (truth.frame.depth < _NOTICEABLE_METRES)
            counts = np.bincount(truth.owners[near])
            self._noticed[state] = np.flatnonzero(counts >= _NOTICEABLE_PIXELS).tolist()
        if new:
            self._views.update(
                zip(new, self._segmenter.look(frames, [camera] * len(new)), strict=True)
            )
        return [self._views[state] for state in states]

    def noticed(self, state: State) -> list[int]:
        """Indices of the landmarks that are plain to see from a state that was viewed."""
        return self._noticed[state]

    def nearest_of_each_kind(self, indices: list[int], state: State) -> dict[str, int]:
        here = self.house.graph.points[state.node]
        landmarks = self.house.landmarks
        order = sorted(indices, key=lambda index: -math.dist(landmarks[index].position[:2], here))
        return {landmarks[index].category: index for index in order}

    def ends_at(self, index: int, start: State) -> tuple[int, ...]:
        """The nodes at which a walk to a landmark ends: for a doorway, just through it."""
        landmark, points = self.house.landmarks[index], self.house.graph.points
        nodes = tuple(landmark.view_points)
        if landmark.category == "doorway" and nodes:
            return (max(nodes, key=lambda node: math.dist(points[node], points[start.node])),)
        return nodes

    def segment(self, states: list[State], actions: list[Action]) -> RouteSegment:
        self.views(states)
        steps = range(min(len(states), ROUTE_STEPS))
        return RouteSegment(actions, [list(self._visible(states[k], actions[k:])) for k in steps])

    def _visible(self, state: State, actions: list[Action]) -> Iterator[VisibleLandmark]:
        graph, pose = self.house.graph, self.house.graph.pose(state)
        for category, index in self.nearest_of_each_kind(self.noticed(state), state).items():
            landmark = self.house.landmarks[index]
            if not (nodes := self.ends_at(index, state)):
                continue
            paths, at, leads = self.paths_to(nodes), state, 0
            for action in actions:
                if action == Action.STOP or action != paths.best_actions(at)[0]:
                    break
                at, leads = graph.after(at, action), leads + 1
            reached = bool(paths.metres[at.node] == 0)
            yield VisibleLandmark(category, *pose.to_local(*landmark.position[:2]), leads, reached)
