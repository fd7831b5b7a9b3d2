"""The parts that a config chooses by name. docs/extending.md has each one's protocol.

A built-in part is a line of a table here, and is imported only when it is chosen. A user's is named
as `module:factory`. Nothing heavy is imported, so that `--help` and launch files can check names.
"""

from __future__ import annotations

import pkgutil
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from avlen_core.errors import UserError, unknown_name

_FACTORY = re.compile(r"(?!\d)\w+(\.\w+)*:(?!\d)\w+(\.\w+)*")


def is_factory(name: str) -> bool:
    """Whether it has the form `module:factory`."""
    return bool(_FACTORY.fullmatch(name))


@dataclass(frozen=True)
class Seam:
    kind: str
    """The option or key that chooses."""
    meaning: str
    """What it chooses, to begin a line of help."""
    methods: tuple[str, ...]
    """Those of its protocol."""
    built_in: Mapping[str, str]
    """Each name's `module:factory`. The first is the default."""

    @property
    def default(self) -> str:
        return next(iter(self.built_in))

    @property
    def description(self) -> str:
        """For an option, a launch argument or a parameter."""
        return f"{self.meaning}: {', '.join(self.built_in)}, or your own module:factory"

    def check(self, name: str) -> str:
        """The name, if it could be a part's. Nothing is imported."""
        if name not in self.built_in and not is_factory(name):
            raise unknown_name(self.kind, name, [*self.built_in, "module:factory"])
        return name

    def build(self, name: str, *arguments: Any) -> Any:
        """Call the factory. A user's module may be on Python's path or in the working folder."""
        if self.check(name) not in self.built_in and (here := str(Path.cwd())) not in sys.path:
            sys.path.append(here)
        try:
            factory = pkgutil.resolve_name(self.built_in.get(name, name))
        except (ImportError, AttributeError) as error:
            raise UserError(f"cannot load the {self.kind} {name}: {error}") from None
        if not callable(factory):
            raise UserError(f"the {self.kind} {name} is not a function or a class")
        part = factory(*arguments)
        if missing := [method for method in self.methods if not hasattr(part, method)]:
            raise UserError(f"the {self.kind} that {name} makes has no method {missing[0]}")
        return part


SIGHT = Seam(
    "sight",
    "What names the things in a picture",
    ("look",),
    {
        "segmenter": "avlen_core.agent.perception.segmenter:SegmenterSight",
        "detector": "avlen_core.agent.perception.detector:DetectorSight",
    },
)
HEARING = Seam(
    "hearing",
    "What names a sound",
    ("classify",),
    {
        "small": "avlen_core.agent.perception.sound_classifier:SmallHearing",
        "tagger": "avlen_core.agent.perception.tagger:TaggerHearing",
    },
)
PRETRAINED = {SIGHT.kind: "detector", HEARING.kind: "tagger"}
"""The senses for real input. The defaults know only generated houses and sounds."""
DETECTOR_PICTURE_WIDTH = 448
"""The pixels that a simulator renders for the detector: its `picture_size`."""
ORACLE = Seam(
    "oracle",
    "Who answers",
    ("answer",),
    {"speaker": "avlen_core.agent.language.speaker_oracle:SpeakerOracle"},
)
POLICY = Seam(
    "agent",
    "Who plays",
    ("reset", "act", "instruct", "demonstrate"),
    {
        "default": "avlen_core.evaluation.trial:load_agent",
        "random": "avlen_core.agent.baselines.random_actions:RandomPolicy",
    },
)
WORLD = Seam(
    "backend",
    "Where episodes come from",
    ("episode", "visit", "check_count"),
    {
        "houses": "avlen_core.sim.backends:open_houses",
        "map": "avlen_core.sim.maps.world:open_map",
        "scene": "avlen_core.sim.backends.habitat.world:HabitatScenes",
        "data": "avlen_core.sim.backends.soundspaces1.world:SoundSpaces",
    },
)
DRIVER = Seam(
    "drive",
    "What moves the base",
    ("problem", "carry_out", "halt"),
    {
        "cmd_vel": "avlen_ros.drivers.cmd_vel:CmdVelDriver",
        "nav2": "avlen_ros.drivers.nav2:Nav2Driver",
    },
)
