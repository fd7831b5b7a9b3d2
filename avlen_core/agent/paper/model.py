"""The `paper` preset's networks, serving searches."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import special

from avlen_core.agent.belief import Belief
from avlen_core.agent.config import AgentConfig
from avlen_core.agent.inference.tensors import batch_for
from avlen_core.agent.language.text_encoders import WORD_VECTORS
from avlen_core.agent.model import SPEAKER_NETWORKS, Model, PolicyOutput
from avlen_core.agent.paper.descriptor import Classifier, GoalEstimate, Locator
from avlen_core.agent.paper.encoders import Encoders
from avlen_core.agent.paper.follower import Follower, LanguageOption
from avlen_core.agent.paper.memory import SceneMemory
from avlen_core.agent.paper.policies import Asker, MemoryPolicy, Navigator, query_numbers
from avlen_core.agent.paper.preprocessing import Preprocessor
from avlen_core.agent.paper.sizes import PaperSizes
from avlen_core.agent.perception.pipeline import Perception
from avlen_core.agent.search import Search
from avlen_core.agent.triggers import TriggerInput
from avlen_core.config import parse
from avlen_core.types import Action, Array, Observation, Pose, Rig


class PaperModel(Model[SceneMemory]):
    """A `PolicyOutput`'s goal is the goal descriptor."""

    NETWORKS = (*SPEAKER_NETWORKS, "classifier", "navigator", "follower", "asker")

    def __init__(self, config: AgentConfig) -> None:
        sizes = parse(PaperSizes, config.sizes, "sizes")
        super().__init__(config, sizes)
        self.senses, self.temperature = Preprocessor(sizes.senses), sizes.navigator.temperature
        transformer, memory = dict(sizes.transformer), sizes.navigator.memory
        self.classifier = Classifier(sizes.classifier.widths, len(self.senses.categories))
        encoders = Encoders(self.senses, **dict(sizes.encoders))
        self.navigator = Navigator(
            encoders,
            MemoryPolicy(encoders.features, len(Action), **transformer, memory=memory),
            Locator(self.senses, **dict(sizes.locator)),
        )
        self.follower = Follower(
            Encoders(self.senses, **dict(sizes.encoders)),
            **transformer,
            **dict(sizes.follower),
            word_by_word=config.text_encoder.startswith(WORD_VECTORS),
        )
        self.asker = Asker(encoders.features, **transformer, memory=memory)

    def begin(self, rig: Rig, category: str | None, budget: int) -> Search[SceneMemory]:
        memory = SceneMemory(self.navigator.encoders.features, len(self.senses.categories))
        return Search(rig, category, budget, memory)

    def target(self, name: str | None) -> str | None:
        return name if name in self.senses.categories else super().target(name)

    def perceive(
        self,
        searches: Sequence[Search[SceneMemory]],
        observations: Sequence[Observation],
        perception: Perception | None = None,
    ) -> None:
        senses = [
            self.senses(observation, search.memory.last_action, search.category)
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
                searches[k].memory.hear(GoalEstimate(category, location))

    def run_policy(self, searches: Sequence[Search[SceneMemory]]) -> list[PolicyOutput]:
        policy = self.navigator.policy
        memories = [search.memory.recall(policy.past) for search in searches]
        logits, values = (x.numpy(force=True) for x in policy.evaluate(memories))
        return [
            PolicyOutput(memory, memory["goal"], row, value=float(value))
            for memory, row, value in zip(memories, logits, values, strict=True)
        ]

    def belief(self, search: Search[SceneMemory], output: PolicyOutput, odometry: Pose) -> Belief:
        place = odometry.to_world(*output.goal[-2:].tolist())
        chances = special.softmax(output.goal[:-2])
        return Belief.of(np.array([place]), np.ones(1, "f4"), chances, self.senses.categories)

    def asker_inputs(
        self, search: Search[SceneMemory], output: PolicyOutput, moment: TriggerInput
    ) -> dict[str, Array]:
        memory = search.memory.recall(self.asker.past)
        return {**memory, "queries": query_numbers(memory["poses"][:, 3], search.query_steps)}

    def wants_to_ask(
        self, inputs: dict[str, Array], rng: np.random.Generator, tuned: bool = False
    ) -> bool:
        return bool(self.asker.evaluate([inputs])[0].argmax())

    def language_option(self, search: Search[SceneMemory], text: str) -> LanguageOption:
        return LanguageOption(self.follower, self.text_encoder.pooled([text])[0], search.memory)
