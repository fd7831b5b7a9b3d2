"""The `paper` preset's networks, serving searches. The learned baselines are variants of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy import special
from torch import Tensor

from avlen_core.agent.belief import Belief
from avlen_core.agent.config import AgentConfig
from avlen_core.agent.inference.tensors import batch_for
from avlen_core.agent.language.text_encoders import WORD_VECTORS
from avlen_core.agent.mapping.visit_history import revisit_penalty
from avlen_core.agent.model import SPEAKER_NETWORKS, Model, PolicyOutput
from avlen_core.agent.paper.descriptor import Classifier, GoalEstimate, Locator
from avlen_core.agent.paper.encoders import Encoders
from avlen_core.agent.paper.follower import Follower, LanguageOption
from avlen_core.agent.paper.memory import SceneMemory
from avlen_core.agent.paper.policies import Asker, MemoryPolicy, Navigator, query_numbers
from avlen_core.agent.paper.preprocessing import Preprocessor
from avlen_core.agent.paper.sizes import PaperSizes
from avlen_core.agent.paper.waypoints import (
    Waypoints,
    cell_count,
    map_features,
    masked,
    move_logits,
)
from avlen_core.agent.perception.pipeline import Perception
from avlen_core.agent.search import Search
from avlen_core.agent.triggers import TriggerInput
from avlen_core.config import parse
from avlen_core.errors import UserError
from avlen_core.types import Action, Array, Observation, Pose, Rig

_FORBIDDEN = 1e3


class Evaluated(NamedTuple):
    moves: Tensor
    """(B, 4) logits, without the penalty on STOP."""
    values: Tensor
    choices: Tensor
    """The same, or with waypoints their (B, cells) log probabilities."""


class PaperModel(Model[SceneMemory]):
    """A `PolicyOutput`'s goal is the goal descriptor."""

    NETWORKS = (*SPEAKER_NETWORKS, "classifier", "navigator", "follower", "asker")

    def __init__(self, config: AgentConfig) -> None:
        sizes = parse(PaperSizes, config.sizes, "sizes")
        super().__init__(config, sizes)
        self.sizes, own = sizes, sizes.navigator
        self.senses, self.temperature = Preprocessor(sizes.senses), own.temperature
        categories, transformer = len(self.senses.categories), dict(sizes.transformer)
        core = {"memory": own.memory, "core": own.core, "query": own.query, **transformer}
        self.classifier = Classifier(sizes.classifier.widths, categories)
        encoders = Encoders(self.senses, **dict(sizes.encoders))
        self._features, choices = encoders.features, len(Action)
        if sizes.waypoints.radius:
            self._features += map_features(sizes.waypoints)
            choices = cell_count(sizes.waypoints)
        self.navigator = Navigator(
            encoders,
            MemoryPolicy(self._features, choices, categories=categories, **core),
            Locator(self.senses, **dict(sizes.locator)),
        )
        follower = dict(sizes.follower)
        shares = follower.pop("shares_encoders")
        self.follower = Follower(
            self._features if shares else Encoders(self.senses, **dict(sizes.encoders)),
            **transformer,
            **follower,
            word_by_word=config.text_encoder.startswith(WORD_VECTORS),
        )
        self.asker = Asker(self._features, categories=categories, **core)
        self.stop_penalty = np.array([x == Action.STOP for x in Action], "f4") * own.stop_penalty

    @property
    def needed(self) -> list[str]:
        spared = {"classifier": not self.sizes.navigator.has_descriptor}
        spared["follower"] = not self.sizes.asks
        return [name for name in super().needed if not spared.get(name)]

    def begin(self, rig: Rig, category: str | None, budget: int) -> Search[SceneMemory]:
        if rig.ears.positions:
            raise UserError("a paper checkpoint hears with two ears: leave microphone_array empty")
        waypoints = Waypoints(self.sizes.waypoints, rig) if self.sizes.waypoints.radius else None
        memory = SceneMemory(self._features, len(self.senses.categories), waypoints)
        return Search(rig, category, budget if self.sizes.asks else 0, memory)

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
        audible = [k for k, sensed in enumerate(senses) if sensed["spectrogram"].any()]
        rows = self._encode([search.memory for search in searches], senses, audible)
        for search, seen, sensed, row in zip(searches, observations, senses, rows, strict=True):
            memory, pose = search.memory, search.own_pose(seen.odometry)
            if memory.waypoints:
                loudness = float(sensed["spectrogram"].mean())
                maps = memory.waypoints.update(seen.frame, loudness, pose, memory.last_action)
                row = np.concatenate([row, maps])
            memory.add(sensed, row, pose)
        if audible and self.sizes.navigator.has_descriptor:
            sounds = [{name: senses[k][name] for name in ("spectrogram", "told")} for k in audible]
            heard, told = batch_for(self.navigator, sounds).values()
            categories = self.classifier(heard).numpy(force=True)
            locations = self.navigator.locator(heard, told).numpy(force=True)
            for k, category, location in zip(audible, categories, locations, strict=True):
                searches[k].memory.hear(GoalEstimate(category, location))

    def _encode(
        self, memories: list[SceneMemory], senses: list[dict[str, Array]], audible: list[int]
    ) -> list[Array]:
        """A long search on the grid sees the same few images again and again, in silence."""
        frozen = bool(self.navigator.policy.remembers)
        keys = {
            k: hash((sensed["picture"].tobytes(), sensed["previous"].tobytes()))
            for k, sensed in enumerate(senses)
            if frozen and k not in audible
        }
        rows = {k: memories[k].encoded[x] for k, x in keys.items() if x in memories[k].encoded}
        if new := [k for k in range(len(senses)) if k not in rows]:
            batch = batch_for(self.navigator, [senses[k] for k in new])
            rows |= zip(new, self.navigator.encoders(**batch).numpy(force=True), strict=True)
        for k, key in keys.items():
            memories[k].encoded[key] = rows[k]
        return [rows[k] for k in range(len(senses))]

    def evaluate_policy(self, memories: Sequence[Mapping[str, Array]]) -> Evaluated:
        """πg on what `SceneMemory.recall` gives."""
        return self.as_moves(*self.navigator.policy.evaluate(memories), memories)

    def as_moves(
        self, logits: Tensor, values: Tensor, memories: Sequence[Mapping[str, Array]]
    ) -> Evaluated:
        if not self.sizes.waypoints.radius:
            return Evaluated(logits, values, logits)
        first = torch.from_numpy(np.stack([x["first_moves"] for x in memories])).to(logits.device)
        return Evaluated(move_logits(logits, first), values, masked(logits, first))

    def run_policy(self, searches: Sequence[Search[SceneMemory]]) -> list[PolicyOutput]:
        memories = [search.memory.recall(self.navigator.policy.past) for search in searches]
        evaluated = [x.numpy(force=True) for x in self.evaluate_policy(memories)]
        outputs = []
        for search, memory, moves, value, choices in zip(
            searches, memories, *evaluated, strict=True
        ):
            repeats = search.memory.repeats()
            penalty = self.sizes.navigator.revisit_penalty * revisit_penalty(repeats)
            if waypoints := search.memory.waypoints:
                waypoints.logits = choices
                if (move := waypoints.committed_move()) is not None:
                    penalty = np.where(np.arange(len(Action)) == move, 0, _FORBIDDEN)
            logits = moves - self.stop_penalty
            outputs.append(PolicyOutput(memory, memory["goal"], logits, penalty, float(value)))
        return outputs

    def belief(self, search: Search[SceneMemory], output: PolicyOutput, odometry: Pose) -> Belief:
        if not self.sizes.navigator.has_descriptor:
            return Belief.empty()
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
        if not self.sizes.asks:
            raise UserError("this checkpoint is a baseline with no πl, so it follows no words")
        return LanguageOption(self.follower, self.text_encoder.pooled([text])[0], search.memory)
