"""Choosing an agent's sight and hearing: those named, or else those that suit the input."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from avlen_core.agent.agent import Agent
from avlen_core.agent.model import Model
from avlen_core.agent.perception.pipeline import Perception
from avlen_core.errors import ModelUnavailable, UserError
from avlen_core.files import as_path
from avlen_core.pretrained import MODELS, PretrainedModel
from avlen_core.seams import HEARING, PRETRAINED, SIGHT

__all__ = ["SenseChoice", "Senses"]


def _to_stderr(text: str) -> None:
    print(f"avlen: {text}", file=sys.stderr)


@dataclass(frozen=True)
class Senses:
    """What really runs. A preset that reads its sensors end to end has neither."""

    sight: str | None = None
    hearing: str | None = None
    fallbacks: dict[str, str] = field(default_factory=dict)
    """By `sight` or `hearing`: why the small model runs in a pretrained one's place."""


@dataclass(frozen=True)
class SenseChoice:
    """A sense that is not named is the pretrained one for real input, and else the small one."""

    sight: str | None = None
    hearing: str | None = None
    taught: Path | str | None = None
    """A folder of clips for each sound to learn. It asks for the tagger, as naming that does."""
    real_pictures: bool = False
    real_sounds: bool = False

    @property
    def wanted(self) -> dict[str, str]:
        """The name of each sense, if every model can be had."""
        hearing = PRETRAINED[HEARING.kind] if self.real_sounds or self.taught else HEARING.default
        sight = PRETRAINED[SIGHT.kind] if self.real_pictures else SIGHT.default
        return {SIGHT.kind: self.sight or sight, HEARING.kind: self.hearing or hearing}

    @property
    def to_fetch(self) -> dict[str, PretrainedModel]:
        """By sense: the wanted models that are not on this machine."""
        models = {kind: MODELS[name] for kind, name in self.wanted.items() if name in MODELS}
        return {kind: model for kind, model in models.items() if not model.local()}

    def insists_on(self, kind: str) -> bool:
        """Whether it is an error if that sense's model cannot be had."""
        return bool(self.sight if kind == SIGHT.kind else self.hearing or self.taught)

    def equip(self, agent: Agent, warn: Callable[[str], object] = _to_stderr) -> Senses:
        """Give the senses to an agent that was loaded with the small ones."""
        if agent.perception is None:
            if self.sight or self.hearing or self.taught:
                preset = agent.model.config.preset
                raise UserError(f"the {preset} preset takes no sight, hearing or taught sounds")
            return Senses()
        agent.perception, senses = self.fitted(agent.model, agent.perception, warn)
        agent.reset()
        return senses

    def fitted(
        self, model: Model[Any], small: Perception, warn: Callable[[str], object] = _to_stderr
    ) -> tuple[Perception, Senses]:
        """Like `equip`, for a perception without an agent."""
        names, parts, fallbacks = self.wanted, {}, {}
        for seam in (HEARING, SIGHT):
            name = names[seam.kind]
            try:
                if name != seam.default:
                    parts[seam.kind] = seam.build(name, model, small.run)
            except ModelUnavailable as error:
                if self.insists_on(seam.kind):
                    raise
                fallbacks[seam.kind] = (
                    f"the {seam.kind} is `{seam.default}`, which is poor on real input, "
                    f"as `{name}` cannot be had: {error}"
                )
                warn(fallbacks[seam.kind])
                names[seam.kind] = seam.default
        perception = replace(small, **parts)
        if self.taught:
            perception.teach(as_path(self.taught))
        return perception, Senses(**names, fallbacks=fallbacks)
