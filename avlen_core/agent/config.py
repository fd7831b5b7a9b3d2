"""A checkpoint's `config.json`: which networks it holds, and their sizes."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator

from avlen_core.agent.language.text_encoders import DEFAULT_TEXT_ENCODER
from avlen_core.categories import CATEGORIES, LABELS
from avlen_core.choices import PRESETS
from avlen_core.config import check_keys, one_of, parse
from avlen_core.errors import UserError
from avlen_core.files import read_json

FORMAT = 1
_LARGEST_FILE = 10_000_000


def _exactly(key: str, names: tuple[str, ...]) -> AfterValidator:
    def check(value: list[str]) -> list[str]:
        if tuple(value) != names:
            raise UserError(f"this version cannot run its {key}, {value}")
        return value

    return AfterValidator(check)


@dataclass(frozen=True)
class AgentConfig:
    format: int = FORMAT
    preset: Annotated[str, one_of(PRESETS)] = "default"
    text_encoder: str = DEFAULT_TEXT_ENCODER
    """A name that `load_text_encoder` knows."""
    sizes: dict[str, Any] = field(default_factory=dict)
    """As they are stored. The preset's model reads them as a `DefaultSizes` or a `PaperSizes`."""
    categories: Annotated[list[str], _exactly("categories", CATEGORIES)] = field(
        default_factory=lambda: list(CATEGORIES)
    )
    """The sound classifier's outputs, in order."""
    labels: Annotated[list[str], _exactly("labels", LABELS)] = field(
        default_factory=lambda: list(LABELS)
    )
    """The segmenter's outputs, in order."""
    vocabulary: list[str] = field(default_factory=list)
    """The speaker's words."""

    @classmethod
    def read(cls, path: Path) -> AgentConfig:
        if not path.is_file():
            raise UserError(f"{path.parent} is not a checkpoint: it has no {path.name}")
        values = read_json(path, "checkpoint's config", _LARGEST_FILE, FORMAT)
        try:
            check_keys(values, [item.name for item in fields(cls)])
            return parse(cls, values)
        except UserError as error:
            raise UserError(f"{path}: {error}") from None
