"""What typed configs are made of. pydantic checks them, and its first error becomes one line."""

from __future__ import annotations

import reprlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from avlen_core.errors import UserError, unknown_name

Parsed = TypeVar("Parsed")
ConfigT = TypeVar("ConfigT", bound="Config")

# By pydantic's type of error: what the value must be.
_WANTED = {
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), "a number"),
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "a whole number"),
    **dict.fromkeys(("model_type", "dict_type"), "keys and values"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "true or false"),
    "string_type": "text",
    "list_type": "a list",
    "too_short": "a list of {min_length} or more",
    "too_long": "a list of at most {max_length}",
    "greater_than_equal": "at least {ge}",
    "less_than_equal": "at most {le}",
    "value_error": "{error}",
}


class Config(BaseModel):
    """Make one from a user's values with `parse`."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, values: Any) -> Any:
        """pydantic's own refusal would not suggest the nearest key."""
        if isinstance(values, dict) and cls.model_config.get("extra") != "ignore":
            check_keys(values, [item.alias or name for name, item in cls.model_fields.items()])
        return values

    def replace(self: ConfigT, **changes: Any) -> ConfigT:
        return parse(type(self), dict(self) | changes)


def parse(kind: type[Parsed], values: Any, within: str = "") -> Parsed:
    """`values` as a `kind`, or a `UserError` that names the key. `within` is the key above them."""
    try:
        return TypeAdapter(kind).validate_python(values)
    except ValidationError as errors:
        raise UserError(_in_one_line(errors.errors()[0], within)) from None


def check_keys(values: Mapping[Any, Any], known: Collection[str]) -> None:
    for key in values:
        if key not in known:
            raise unknown_name("key", str(key), known)


def expecting(wanted: str) -> WrapValidator:
    """For `Annotated`: whatever is wrong with the value, say that it must be `wanted`."""

    def check(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(value)
        except ValidationError:
            raise ValueError(wanted) from None

    return WrapValidator(check)


def one_of(choices: Collection[str]) -> AfterValidator:
    """For `Annotated`: like `Literal`, and it suggests the nearest choice."""

    def check(value: str, info: ValidationInfo) -> str:
        if value not in choices:
            raise unknown_name(str(info.field_name), value, choices)
        return value

    return AfterValidator(check)


def _as_number(value: Any) -> Any:
    """YAML 1.1 reads 2e6 as text. And pydantic would take true for 1, but refuses its name."""
    if isinstance(value, str):
        with suppress(ValueError):
            return float(value)
    return str(value) if isinstance(value, bool) else value


Number = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_as_number)]
Whole = Annotated[int, BeforeValidator(_as_number)]
NonNegative = Annotated[Number, Field(ge=0)]
Count = Annotated[Whole, Field(ge=1)]


@dataclass(frozen=True)
class Between:
    """For `Annotated`, on an `int` or a `float`: a range that messages and ROS can show."""

    low: float
    high: float

    def __get_pydantic_core_schema__(self, kind: type, handler: GetCoreSchemaHandler) -> Any:
        wanted = f"{'a whole' if kind is int else 'a'} number from {self.low:g} to {self.high:g}"
        bounds = Field(ge=self.low, le=self.high)
        checked = Annotated[kind, bounds, BeforeValidator(_as_number), expecting(wanted)]  # type: ignore[valid-type]
        return handler.generate_schema(checked)


def _in_one_line(error: Mapping[str, Any], within: str) -> str:
    steps = (f" (item {x + 1})" if isinstance(x, int) else f".{x}" for x in error["loc"])
    key, context = (within + "".join(steps)).lstrip("."), error.get("ctx", {})
    if isinstance(cause := context.get("error"), UserError):
        return str(cause) if key in str(cause) else f"{key}: {cause}"
    if error["type"] == "missing":
        return f"{key} is missing"
    if error["type"] not in _WANTED:
        return f"{key}: {error['msg']}"
    wanted = _WANTED[error["type"]].format(**context)
    return f"{key} must be {wanted}, not {reprlib.repr(error['input'])}"
