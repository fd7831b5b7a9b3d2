"""Recipes: YAML files of a preset's sizes, budgets and hyper-parameters."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

from avlen_core.agent.config import AgentConfig
from avlen_core.choices import HISTORIES, SCHEDULES
from avlen_core.errors import UserError, unknown_name
from avlen_core.files import read_yaml

FORMAT = 1
RECIPES = Path(__file__).with_name("recipes")
Recipe = dict[str, Any]

_LARGEST_FILE = 100_000
_CHOICES = {"schedule": SCHEDULES, "history": HISTORIES}
# Its 21 categories, and its sound as it comes: silence is exact zeros there.
_SOUNDSPACES_SENSES = {"soundspaces": True, "gate_db": -300.0, "gain_db": 0.0}
_SIGNED = ("gate_db", "gain_db", "r_neg", "r_f")


def read_recipe(
    preset: str,
    changes: Path | None,
    existing: AgentConfig | None = None,
    on_soundspaces: bool = False,
) -> Recipe:
    """The preset's recipe, with the sizes of an `existing` checkpoint, then the file's changes."""
    recipe = _read(RECIPES / f"{preset}.yaml")
    if existing:
        recipe |= {"text_encoder": existing.text_encoder, "sizes": existing.sizes}
    sizes = recipe["sizes"]
    if on_soundspaces and preset == "paper" and not sizes["senses"].get("soundspaces"):
        recipe["sizes"] = sizes | {"senses": sizes["senses"] | _SOUNDSPACES_SENSES}
    if changes is None:
        return recipe
    wanted = _read(changes)
    try:
        changed: Recipe = _overlaid(recipe, wanted, ())
    except UserError as error:
        raise UserError(f"{changes}, for the {preset} preset: {error}") from None
    return changed


def _read(path: Path) -> Recipe:
    return read_yaml(path, "recipe", _LARGEST_FILE, FORMAT)


def _overlaid(old: Any, new: Any, keys: tuple[str, ...]) -> Any:
    """`new` in place of `old`, whose keys and types it must keep."""
    name = ".".join(keys)
    if isinstance(old, dict) and isinstance(new, dict):
        for key in new:
            if key not in old:
                raise unknown_name(f"key of {name}" if name else "key", str(key), old)
        return old | {key: _overlaid(old[key], new[key], (*keys, key)) for key in new}
    if isinstance(old, list) and isinstance(new, list) and new:
        return [_overlaid(old[0], item, keys) for item in new]
    if type(old) in (int, float):
        return _number(new, type(old), name, keys[-1])
    if type(new) is not type(old) or isinstance(old, list):
        kind = {dict: "keys and values", list: "a list", bool: "true or false", str: "text"}
        raise UserError(f"{name} must be {kind[type(old)]}")
    if new not in _CHOICES.get(keys[-1], [new]):
        raise unknown_name(name, new, _CHOICES[keys[-1]])
    return new


def _number(value: Any, kind: type, name: str, key: str) -> Any:
    # YAML 1.1 reads 1e-4 as text.
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number) or kind(number) != number:
        raise UserError(f"{name} must be a {'whole ' * (kind is int)}number")
    least = -math.inf if key in _SIGNED else int(kind is int and key != "budget")
    if number < least:
        raise UserError(f"{name} must be at least {least}")
    return kind(number)
