"""A checkpoint's `config.json`: which networks it holds, and their sizes."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from avlen_core.agent.language.text_encoders import DEFAULT_TEXT_ENCODER
from avlen_core.categories import CATEGORIES, LABELS
from avlen_core.choices import PRESETS
from avlen_core.errors import UserError, unknown_name
from avlen_core.files import read_json

FORMAT = 1
_LARGEST_FILE = 10_000_000
_LARGEST_SIZES = {"layers": 64, "picture": 512, "memory": 100_000}
_LARGEST_WIDTH, _MOST_WIDTHS = 8192, 8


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
        values = read_json(path, "checkpoint's config", _LARGEST_FILE, FORMAT)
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
        if not all(isinstance(word, str) for word in values.get("vocabulary", ())):
            raise UserError(f"{path}: vocabulary must be a list of words")
        return cls(**values)

    def check_sizes(self) -> None:
        """Refuse networks that would take all of the memory to build."""
        for network, sizes in self.sizes.items():
            if not isinstance(sizes, dict):
                raise UserError(f"sizes.{network} must be keys and values")
            for key, size in sizes.items():
                numbers = size if isinstance(size, list | tuple) else [size]
                largest = _LARGEST_SIZES.get(key, _LARGEST_WIDTH)
                if len(numbers) > _MOST_WIDTHS:
                    raise UserError(f"sizes.{network}.{key} may list {_MOST_WIDTHS} numbers")
                if any(isinstance(number, int) and number > largest for number in numbers):
                    raise UserError(f"sizes.{network}.{key} must be at most {largest}, not {size}")
