"""The `paper` preset's networks, serving searches."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import special

from avlen_core.agent.belief import Belief
from avlen_core.agent.config import AgentConfig
from avlen_core.agent.model import ORACLE, Appraisal, Model, sized
from avlen_core.agent.paper.descriptor import Classifier, Estimate, Locator
from avlen_core.agent.paper.encoders import Encoders
from avlen_core.agent.paper.follower import Follower, SpokenGuide
from avlen_core.agent.paper.memory import SceneMemory
from avlen_core.agent.paper.policies import Asker, MemoryPolicy, Navigator, query_numbers
from avlen_core.agent.paper.senses import Senses
from avlen_core.agent.search import Search
from avlen_core.agent.tensors import batch_for
from avlen_core.agent.text import WORD_VECTORS
from avlen_core.agent.triggers import Moment
from avlen_core.types import Action, Array, Observation, Pose, Rig


class PaperModel(Model[SceneMemory]):
    """An appraisal's goal is the goal descriptor."""

    NETWORKS = (*ORACLE, "classifier", "navigator", "follower", "asker")

    def __init__(self, config: AgentConfig) -> None:
        super().__init__(config)
        sizes, self.senses = config.sizes, sized(Senses, config.sizes["senses"])
        transformer, memory = sizes["transformer"], sizes["navigator"]["memory"]
        self.temperature = float(sizes["navigator"]["temperature"])
        self.classifier = sized(
            Classifier, sizes["classifier"], categories=len(self.senses.categories)
        )
        encoders = sized(Encoders, sizes["encoders"], self.senses)
        self.navigator = Navigator(
            encoders,
            sized(MemoryPolicy, transformer, encoders.features, len(Action), memory=memory),
            sized(Locator, sizes["locator"], self.senses),
        )
        self.follower = sized(
            Follower,
            transformer | sizes["follower"],
            Encoders(self.senses, **sizes["encoders"]),
            word_by_word=config.text_encoder.startswith(WORD_VECTORS),
        )
        self.asker = Asker(encoders.features, **transformer, memory=memory)

    def begin(self, rig: Rig, category: str | None, budget: int) -> Search[SceneMemory]:
        memory = SceneMemory(self.navigator.encoders.features, len(self.senses.categories))
        return Search(rig, category, budget, memory)

    def target(self, name: str | None) -> str | None:
        return name if name in self.senses.categories else super().target(name)

    def perceive(
        self, searches: Sequence[Search[SceneMemory]], observations: Sequence[Observation]
    ) -> None:
        senses = [
            self.senses(observation, next(reversed(search.memory.actions), None), search.category)
            for search, observation in zip(searches, observations, strict=True)
        ]
        batch = batch_for(self.navigator, senses)
        rows = self.navigator.encoders(**batch).numpy(force=True)
        for k, search in enumerate(searches):
            search.memory.add(senses[k], rows[k], search.own_pose(observations[k].odometry))
        if audible := [k for k, sensed in enumerate(senses) if sensed["spectrogram"].any()]:
            heard, told = batch["spectrogram"][audible], batch["told"][audible]
            categories = self.classifier(heard).numpy(force=True)
            locations = self.navigator.locator(heard, told).numpy(force=True)
            for k, category, location in zip(audible, categories, locations, strict=True):
                memory = searches[k].memory
                memory.descriptor.update(Estimate(category, location), memory.pose)

    def appraise(self, searches: Sequence[Search[SceneMemory]]) -> list[Appraisal]:
        policy = self.navigator.policy
        memories = [search.memory.recall(policy.past) for search in searches]
        logits, values = (output.numpy(force=True) for output in policy.judge(memories))
        return [
            Appraisal(memory, memory["goal"], row, value=float(value))
            for memory, row, value in zip(memories, logits, values, strict=True)
        ]

    def belief(self, search: Search[SceneMemory], appraisal: Appraisal, odometry: Pose) -> Belief:
        place = odometry.to_world(*appraisal.goal[-2:].tolist())
        chances = special.softmax(appraisal.goal[:-2])
        return Belief.of(np.array([place]), np.ones(1, "f4"), chances, self.senses.categories)

    def asker_inputs(
        self, search: Search[SceneMemory], appraisal: Appraisal, moment: Moment
    ) -> dict[str, Array]:
        memory = search.memory.recall(self.asker.past)
        return {**memory, "queries": query_numbers(memory["poses"][:, 3], search.query_steps)}

    def wants_to_ask(
        self, inputs: dict[str, Array], rng: np.random.Generator, tuned: bool = False
    ) -> bool:
        return bool(self.asker.judge([inputs])[0].argmax())

    def guide(self, search: Search[SceneMemory], text: str) -> SpokenGuide:
        return SpokenGuide(self.follower, self.text_encoder.pooled([text])[0], search.memory)
