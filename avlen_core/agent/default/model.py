"""The `default` preset's networks, serving searches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from avlen_core.agent.belief import Belief
from avlen_core.agent.config import AgentConfig
from avlen_core.agent.default.asker import Asker, asker_features
from avlen_core.agent.default.dialogue import MapDialogue
from avlen_core.agent.default.follower import Follower, LanguageOption
from avlen_core.agent.default.known_goal import site_weights, with_known_map
from avlen_core.agent.default.memory import MapMemory
from avlen_core.agent.default.navigator import (
    TEMPERATURE,
    Navigator,
    denied_stop_penalty,
    early_stop_penalty,
)
from avlen_core.agent.default.silent_goal import is_silent_search, with_nearest_thing
from avlen_core.agent.default.sizes import DefaultSizes
from avlen_core.agent.dialogue.evidence import GoalEstimate
from avlen_core.agent.inference.runtime import run_rows, runner
from avlen_core.agent.language.landmarks import Anchors
from avlen_core.agent.language.open_names import OpenNames, resolve_names
from avlen_core.agent.mapping import FloorPlan
from avlen_core.agent.mapping.ego_grid import FORWARD, LEFT
from avlen_core.agent.mapping.surroundings import Surroundings
from avlen_core.agent.mapping.visit_history import revisit_penalty
from avlen_core.agent.model import SPEAKER_NETWORKS, Model, PolicyOutput, Viewer
from avlen_core.agent.perception.detector.lookout import Lookout
from avlen_core.agent.perception.pipeline import Perception
from avlen_core.agent.perception.sight import View
from avlen_core.agent.perception.sound_classifier import SoundClassifier
from avlen_core.agent.perception.sound_localiser import SoundLocaliser
from avlen_core.agent.search import Search
from avlen_core.agent.triggers import TriggerInput
from avlen_core.categories import UNKNOWN
from avlen_core.config import parse
from avlen_core.seams import HEARING, SIGHT
from avlen_core.types import Array, Frame, Observation, Pose, Rig

if TYPE_CHECKING:
    from avlen_core.agent.mapping.known_map import KnownMap

_PLACES_IN_BELIEF = 40


class DefaultModel(Model[MapMemory]):
    """A `PolicyOutput`'s goal is the log-probability of each place of the flat egocentric grid."""

    NETWORKS = (*SPEAKER_NETWORKS, "listener", "recogniser", "navigator", "follower", "asker")
    temperature = TEMPERATURE

    def __init__(self, config: AgentConfig) -> None:
        sizes = parse(DefaultSizes, config.sizes, "sizes")
        super().__init__(config, sizes)
        self.listener = SoundLocaliser(**dict(sizes.listener))
        self.recogniser = SoundClassifier(**dict(sizes.recogniser))
        self.navigator = Navigator(**dict(sizes.navigator))
        self.follower = Follower(**dict(sizes.follower))
        self.asker = Asker(**dict(sizes.asker))

    def begin(self, rig: Rig, category: str | None, budget: int) -> Search[MapMemory]:
        return Search(rig, category, budget, MapMemory(rig.camera, category, rig.sidesteps))

    def perception(
        self, sight: str = SIGHT.default, hearing: str = HEARING.default, tuned: bool = False
    ) -> Perception:
        run = runner(tuned)
        return Perception(
            SIGHT.build(sight, self, run), HEARING.build(hearing, self, run), self.listener, run
        )

    def perceive(
        self,
        searches: Sequence[Search[MapMemory]],
        observations: Sequence[Observation],
        perception: Perception | None = None,
    ) -> None:
        frames, audio, odometry = zip(*observations, strict=True)
        perception, rigs = perception or self.perception(), [search.rig for search in searches]
        views = _views(searches, frames, perception)
        targets = [search.target.sound or search.category for search in searches]
        sounds = perception.hear(audio, [rig.ears for rig in rigs], targets)
        for search, view, heard, pose in zip(searches, views, sounds, odometry, strict=True):
            search.memory.see(view, search.own_pose(pose), search.interrupted)
            search.interrupted = False
            if search.lookout:
                search.lookout.update(search.memory.map, search.memory.pose)
            search.memory.hear(heard)

    def see(self, search: Search[MapMemory], frame: Frame, pose: Pose, senses: Perception) -> View:
        [view] = _views([search], [frame], senses)
        search.memory.add_view(view, pose)
        if search.lookout:
            search.lookout.update(search.memory.map, pose)
        return view

    def hear(self, search: Search[MapMemory], audio: Array, pose: Pose, senses: Perception) -> None:
        [heard] = senses.hear([audio], [search.rig.ears], [search.target.sound or search.category])
        search.memory.hear(heard, pose)

    def stand(self, search: Search[MapMemory], pose: Pose, again: bool) -> None:
        search.memory.stand(pose, search.interrupted, again)
        search.interrupted = False

    def localise(self, search: Search[MapMemory], known: KnownMap, start: Pose) -> None:
        search.memory.localise(known, start, search.target.thing)

    def remember(self, search: Search[MapMemory]) -> None:
        if search.memory.building:
            search.memory.building.remember(search.memory.map)

    def run_policy(self, searches: Sequence[Search[MapMemory]]) -> list[PolicyOutput]:
        rows = [search.memory.navigator_inputs() for search in searches]
        outputs = run_rows(runner(searches[0].tuned), self.navigator, rows)
        return list(map(self._output, searches, rows, *zip(*outputs, strict=True)))

    def _output(
        self,
        search: Search[MapMemory],
        inputs: dict[str, Array],
        logits: Array,
        goal: Array,
        features: Array,
    ) -> PolicyOutput:
        memory, estimated = search.memory, goal
        sites = memory.building.around(memory.ego_grid) if memory.building else None
        surroundings = Surroundings(memory.ego_grid, memory.sound.category, sites)
        if sites:
            sites.weights = site_weights(sites, memory.category, memory.trusted_advice())
            goal = with_known_map(goal, sites, surroundings) if sites.known.is_whole else goal
        if is_silent_search(search):
            goal = with_nearest_thing(goal, search, surroundings)
        own = goal
        if memory.answers.shifts:
            goal = memory.answers.shifted(own, surroundings)
        if goal is not estimated:
            logits = self.navigator.act_on(goal, inputs) - denied_stop_penalty(own, goal)
        memory.estimate = GoalEstimate(surroundings, np.exp(goal), np.exp(own))
        return PolicyOutput(inputs, goal, logits, self._penalty(memory, goal), features=features)

    def _penalty(self, memory: MapMemory, goal: Array) -> Array:
        cost = revisit_penalty(memory.repeats())
        # A navigator without the inputs of reliability never grows sure by ear alone.
        return cost + early_stop_penalty(goal, memory.sound) if self.navigator.reliability else cost

    def belief(self, search: Search[MapMemory], output: PolicyOutput, odometry: Pose) -> Belief:
        chances = np.exp(output.goal)
        likely = np.flatnonzero(
            chances >= np.partition(chances, -_PLACES_IN_BELIEF)[-_PLACES_IN_BELIEF]
        )
        best = likely[np.argsort(-chances[likely], kind="stable")[:_PLACES_IN_BELIEF]]
        places = np.stack(odometry.to_world(FORWARD.ravel()[best], LEFT.ravel()[best]), axis=1)
        category, sound, thing = search.target
        if name := sound if category == UNKNOWN else thing:
            return Belief(places, chances[best], name, 1.0)
        return Belief.of(places, chances[best], search.memory.category)

    def asker_inputs(
        self, search: Search[MapMemory], output: PolicyOutput, moment: TriggerInput
    ) -> dict[str, Array]:
        goal, distances = np.exp(output.goal), search.memory.ego_grid.distances.ravel()
        return {"features": asker_features(moment, goal, distances, output.inputs["scalars"])}

    def wants_to_ask(
        self, inputs: dict[str, Array], rng: np.random.Generator, tuned: bool = False
    ) -> bool:
        # A draw, as in training: a chance of 0.2 a step means "soon", which argmax makes never.
        [(chance,)] = run_rows(runner(tuned), self.asker, [inputs])
        return bool(rng.random() < chance)

    def language_option(self, search: Search[MapMemory], text: str) -> LanguageOption:
        memory, names = search.memory, OpenNames(text)
        if lookout := search.lookout:
            names = resolve_names(text, lambda name: lookout.locate(name, memory.map))
        [words] = self.text_encoder([names.text])
        return LanguageOption(self.follower, words, memory, names, search.tuned)

    def dialogue(self, search: Search[MapMemory]) -> MapDialogue:
        return MapDialogue(search)

    def viewer(self, search: Search[MapMemory]) -> Viewer:
        anchors = Anchors(search.memory.ego_grid, sides=True)
        return lambda last: anchors.follower_inputs(search.memory.ego_grid, last)

    def bearing(self, search: Search[MapMemory]) -> float | None:
        return search.memory.bearing

    def floor_plan(self, search: Search[MapMemory]) -> FloorPlan:
        return search.memory.map.floor_plan()


def _views(
    searches: Sequence[Search[MapMemory]], frames: Sequence[Frame], perception: Perception
) -> list[View]:
    cameras = [search.rig.camera for search in searches]
    if lookouts := [search.lookout for search in searches if search.lookout]:
        off_grid = (search.rig.sidesteps for search in searches)
        return list(map(Lookout.look, lookouts, frames, cameras, off_grid))
    return perception.look(frames, cameras)
