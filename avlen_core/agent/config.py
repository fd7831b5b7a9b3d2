"""A checkpoint's `config.json`: which networks it holds, and their sizes."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from avlen_core.agent.text import DEFAULT_TEXT_ENCODER
from avlen_core.categories import CATEGORIES, LABELS
from avlen_core.choices import PRESETS
from avlen_core.errors import UserError, unknown_name

FORMAT = 1


@dataclass(frozen=True)
class AgentConfig:
    format: int = FORMAT
    preset: str = "default"
    text_encoder: str = DEFAULT_TEXT_ENCODER
    """A name that `load_text_encoder` knows."""
    sizes: dict[str, dict[str, Any]] = field(default_factory=dict)
    categories: list[str] = field(default_factory=lambda: list(CATEGORIES))
    labels: list[str] = field(default_factory=lambda: list(LABELS))
    vocabulary: list[str] = field(default_factory=list)
    """The speaker's."""

    @classmethod
    def read(cls, path: Path) -> AgentConfig:
        if not path.is_file():
            raise UserError(f"{path.parent} is not a checkpoint: it has no {path.name}")
        try:
            values = json.loads(path.read_bytes())
        except ValueError as error:
            raise UserError(f"{path} is not valid JSON: {error}") from None
        if not isinstance(values, dict) or not isinstance(values.get("format"), int):
            raise UserError(f"{path} is not a checkpoint's config: it has no format number")
        if values["format"] > FORMAT:
            raise UserError(f"{path} has format {values['format']}, which needs a newer avlen_ros")
        defaults = {entry.name: getattr(cls(), entry.name) for entry in fields(cls)}
        for key, value in values.items():
            if key not in defaults:
                raise UserError(f"{path}: {unknown_name('key', key, defaults)}")
            if not isinstance(value, kind := type(defaults[key])):
                raise UserError(f"{path}: {key} must be a {kind.__name__}, not {value!r}")
            if key in ("categories", "labels") and value != defaults[key]:
                raise UserError(f"{path}: this version cannot run its {key}, {value}")
            if key == "preset" and value not in PRESETS:
                raise UserError(f"{path}: {unknown_name('preset', values[key], PRESETS)}")
        return cls(**values)
