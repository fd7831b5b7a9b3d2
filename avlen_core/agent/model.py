"""What a preset must provide. `Agent` and the training engine know no more of it than this."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple

import numpy as np
import torch
from torch import nn

from avlen_core.agent.belief import Belief
from avlen_core.agent.config import AgentConfig
from avlen_core.agent.dialogue.base import Dialogue
from avlen_core.agent.inference.tensors import device_of
from avlen_core.agent.language.speaker import Speaker
from avlen_core.agent.language.text_encoders import TextEncoder, load_text_encoder
from avlen_core.agent.mapping import FloorPlan
from avlen_core.agent.options import OptionPolicy
from avlen_core.agent.perception.pipeline import Perception
from avlen_core.agent.perception.segmenter import Segmenter
from avlen_core.agent.perception.sight import View
from avlen_core.agent.search import MemoryT, Search
from avlen_core.agent.sizes import Sizes
from avlen_core.agent.triggers import TriggerInput
from avlen_core.categories import SOUNDSPACES_CATEGORIES, UNKNOWN, nearest_category
from avlen_core.errors import UserError
from avlen_core.seams import HEARING, SIGHT
from avlen_core.types import Action, Array, Frame, Observation, Pose, Rig

if TYPE_CHECKING:
    from avlen_core.agent.mapping.known_map import KnownMap

SPEAKER_NETWORKS = ("segmenter", "speaker")
"""Those that describe a route. Every preset has them."""
Viewer = Callable[[Action | None], dict[str, Array]]
"""Call it at each step, with the move before."""


class PolicyOutput(NamedTuple):
    """πg's view of one step of one search."""

    inputs: dict[str, Array]
    goal: Array
    """The goal estimate, in the preset's own form."""
    raw_logits: Array
    penalty: Array | float = 0.0
    """To subtract from the logits, for moves that were tried here before, or come too early."""
    value: float = 0.0
    """For a preset whose πg has a critic of its own."""
    features: Array = np.zeros(0, "f4")
    """What `default`'s πg reads, given the estimator's own goal. Training reuses it."""

    @property
    def logits(self) -> Array:
        """What moves are drawn from."""
        return self.raw_logits - self.penalty


class Model(ABC, Generic[MemoryT]):
    """A preset's networks, and how they serve searches. Those in `trained` are not random."""

    NETWORKS: ClassVar[tuple[str, ...]]
    temperature: float

    def __init__(self, config: AgentConfig, sizes: Sizes) -> None:
        self.config = config
        self.segmenter = Segmenter(sizes.segmenter.widths)
        self.speaker = Speaker(config.vocabulary, sizes.speaker.width)
        self.trained: set[str] = set()

    @property
    def needed(self) -> list[str]:
        """The networks that a checkpoint cannot search without."""
        return [name for name in self.NETWORKS if name != "asker"]

    def network(self, name: str) -> nn.Module:
        network: nn.Module = getattr(self, name)
        return network

    def to(self, device: torch.device) -> None:
        """Move the networks. Call it before the text encoder is first used."""
        for name in self.NETWORKS:
            self.network(name).to(device)

    @cached_property
    def text_encoder(self) -> TextEncoder:
        """Loaded, and downloaded if need be, on first use."""
        return load_text_encoder(self.config.text_encoder, device_of(self.speaker))

    def target(self, name: str | None) -> str | None:
        """The category to search for, from what a user or an episode calls it."""
        if not name:
            return None
        category = nearest_category(name)
        return None if category == UNKNOWN and name in SOUNDSPACES_CATEGORIES else category

    def draw(self, logits: Array, rng: np.random.Generator) -> Action:
        """Sample πg's move."""
        return Action(int(np.argmax(logits / self.temperature + rng.gumbel(size=len(logits)))))

    def perception(self, sight: str, hearing: str, tuned: bool) -> Perception | None:
        """The named sight and hearing. None for a preset that reads its sensors end to end."""
        if (sight, hearing) != (SIGHT.default, HEARING.default):
            raise UserError(f"the {self.config.preset} preset takes no other sight or hearing")
        return None

    @abstractmethod
    def begin(self, rig: Rig, category: str | None, budget: int) -> Search[MemoryT]: ...

    @abstractmethod
    def perceive(
        self,
        searches: Sequence[Search[MemoryT]],
        observations: Sequence[Observation],
        perception: Perception | None = None,
    ) -> None:
        """Add each search's observation to its memory, running the networks once for all.

        Without a `perception` it uses the default one, in PyTorch.
        """

    def see(self, search: Search[MemoryT], frame: Frame, pose: Pose, senses: Perception) -> View:
        """With `hear` and `stand`, this is `perceive` in parts, for a preset with a map."""
        raise NotImplementedError

    def hear(self, search: Search[MemoryT], audio: Array, pose: Pose, senses: Perception) -> None:
        raise NotImplementedError

    def stand(self, search: Search[MemoryT], pose: Pose, again: bool) -> None:
        raise NotImplementedError

    def localise(self, search: Search[MemoryT], known: KnownMap, start: Pose) -> None:
        """`start` is the search's frame in the known map's. A preset with no map ignores it."""

    def remember(self, search: Search[MemoryT]) -> None:
        """Add what the search has seen to its known map's things."""

    @abstractmethod
    def run_policy(self, searches: Sequence[Search[MemoryT]]) -> list[PolicyOutput]: ...

    @abstractmethod
    def belief(self, search: Search[MemoryT], output: PolicyOutput, odometry: Pose) -> Belief: ...

    @abstractmethod
    def asker_inputs(
        self, search: Search[MemoryT], output: PolicyOutput, moment: TriggerInput
    ) -> dict[str, Array]: ...

    @abstractmethod
    def wants_to_ask(
        self, inputs: dict[str, Array], rng: np.random.Generator, tuned: bool = False
    ) -> bool:
        """πq's choice outside training. `tuned` is the search's."""

    @abstractmethod
    def language_option(self, search: Search[MemoryT], text: str) -> OptionPolicy:
        """πl, set to follow `text` from this step."""

    def dialogue(self, search: Search[MemoryT]) -> Dialogue:
        return Dialogue()

    def viewer(self, search: Search[MemoryT]) -> Viewer | None:
        """What πl would see of an instruction given now, if the preset can log that."""
        return None

    def bearing(self, search: Search[MemoryT]) -> float | None:
        return None

    def floor_plan(self, search: Search[MemoryT]) -> FloorPlan | None:
        """In the frame of the search's start."""
        return None
