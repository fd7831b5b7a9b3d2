"""The `default` preset: supervised perception, a metric map, and policies that read the map."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from avlen_core.agent.asker import Asker, asker_features
from avlen_core.agent.belief import Belief
from avlen_core.agent.config import AgentConfig
from avlen_core.agent.follower import Follower, SpokenGuide
from avlen_core.agent.hearing import Hearing, hear
from avlen_core.agent.landmarks import Anchors
from avlen_core.agent.lattice import FORWARD, LEFT
from avlen_core.agent.listener import Listener
from avlen_core.agent.mapping import FloorPlan
from avlen_core.agent.memory import Memory
from avlen_core.agent.model import ORACLE, Appraisal, Model, Viewer, sized
from avlen_core.agent.navigator import TEMPERATURE, Navigator, boredom
from avlen_core.agent.recogniser import Recogniser
from avlen_core.agent.runtime import Runner, run_plain, run_tuned
from avlen_core.agent.search import Search
from avlen_core.agent.tensors import stacked
from avlen_core.agent.triggers import Moment
from avlen_core.types import Action, Array, Ears, Observation, Pose, Rig

_PLACES_IN_BELIEF = 40


class DefaultModel(Model[Memory]):
    """An appraisal's goal is the log-probability of each place of the flat lattice."""

    NETWORKS = (*ORACLE, "listener", "recogniser", "navigator", "follower", "asker")
    temperature = TEMPERATURE

    def __init__(self, config: AgentConfig) -> None:
        super().__init__(config)
        sizes = config.sizes
        self.listener = sized(Listener, sizes["listener"])
        self.recogniser = sized(Recogniser, sizes["recogniser"])
        self.navigator = sized(Navigator, sizes["navigator"])
        self.follower = sized(Follower, sizes["follower"])
        self.asker = sized(Asker, sizes["asker"])

    def begin(self, rig: Rig, category: str | None, budget: int) -> Search[Memory]:
        return Search(rig, category, budget, Memory(rig.camera, category, rig.sidesteps))

    def hear(
        self, audio: Sequence[Array], ears: Sequence[Ears], targets: Sequence[str | None]
    ) -> list[Hearing]:
        return hear(self.listener, self.recogniser, audio, ears, targets)

    def perceive(
        self, searches: Sequence[Search[Memory]], observations: Sequence[Observation]
    ) -> None:
        frames, audio, odometry = zip(*observations, strict=True)
        rigs, run = [search.rig for search in searches], _runner(searches)
        views = self.segmenter.look(frames, [rig.camera for rig in rigs], run)
        ears, targets = [rig.ears for rig in rigs], [search.category for search in searches]
        hearings = hear(self.listener, self.recogniser, audio, ears, targets, run)
        for search, view, hearing, pose in zip(searches, views, hearings, odometry, strict=True):
            search.memory.see(view, search.own_pose(pose))
            search.memory.hear(hearing)

    def appraise(self, searches: Sequence[Search[Memory]]) -> list[Appraisal]:
        rows = [search.memory.navigator_inputs() for search in searches]
        logits, goals = _runner(searches)(self.navigator, stacked(rows))
        costs = [boredom(search.memory.repeats()) for search in searches]
        return [Appraisal(*row) for row in zip(rows, goals, logits, costs, strict=True)]

    def belief(self, search: Search[Memory], appraisal: Appraisal, odometry: Pose) -> Belief:
        chances = np.exp(appraisal.goal)
        likely = np.flatnonzero(
            chances >= np.partition(chances, -_PLACES_IN_BELIEF)[-_PLACES_IN_BELIEF]
        )
        best = likely[np.argsort(-chances[likely], kind="stable")[:_PLACES_IN_BELIEF]]
        places = np.stack(odometry.to_world(FORWARD.ravel()[best], LEFT.ravel()[best]), axis=1)
        return Belief.of(places, chances[best], search.memory.sound.category)

    def asker_inputs(
        self, search: Search[Memory], appraisal: Appraisal, moment: Moment
    ) -> dict[str, Array]:
        goal, distances = np.exp(appraisal.goal), search.memory.lattice.distances.ravel()
        return {"features": asker_features(moment, goal, distances, appraisal.inputs["scalars"])}

    def wants_to_ask(
        self, inputs: dict[str, Array], rng: np.random.Generator, tuned: bool = False
    ) -> bool:
        # A draw, as in training: a chance of 0.2 a step means "soon", which argmax makes never.
        [chances] = (run_tuned if tuned else run_plain)(self.asker, stacked([inputs]))
        return bool(rng.random() < chances[0])

    def guide(self, search: Search[Memory], text: str) -> SpokenGuide:
        return SpokenGuide(self.follower, self.text_encoder([text])[0], search.memory)

    def imagine(self, memory: Memory, action: Action) -> None:
        memory.imagine(action)

    def viewer(self, search: Search[Memory]) -> Viewer:
        anchors = Anchors(search.memory.lattice, sides=True)
        return lambda last: anchors.follower_inputs(search.memory.lattice, last)

    def bearing(self, search: Search[Memory]) -> float | None:
        return search.memory.bearing

    def floor_plan(self, search: Search[Memory]) -> FloorPlan:
        return search.memory.map.floor_plan()


def _runner(searches: Sequence[Search[Memory]]) -> Runner:
    return run_tuned if len(searches) == 1 and searches[0].tuned else run_plain
