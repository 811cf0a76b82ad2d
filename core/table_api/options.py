"""Table options: their pydantic types, and their text on a command line or in a URL."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field


@dataclass(frozen=True)
class Option:
    """Metadata for one `Annotated` parameter of a table.

    Attributes:
        description: The text for `--help`, the reference and OpenAPI.
        value_type: The pydantic type of one value. `object` accepts any value unchanged.
        metavar: The placeholder for the value in `--help`.
        repeatable: Whether the option takes several values, which are validated into a tuple.
        local_only: Whether it concerns a local file, so that endpoints must not accept it.
    """

    description: str
    value_type: Any = str
    metavar: str | None = None
    repeatable: bool = False
    local_only: bool = False

    @property
    def is_flag(self) -> bool:
        return self.value_type is bool

    def build_field(self, default: object) -> tuple[Any, Any]:
        """Return the annotation and `Field` that `pydantic.create_model` takes."""
        annotation = self.value_type
        if annotation is not object:
            annotation = Annotated[annotation, BeforeValidator(format_value)]
        if self.repeatable:
            annotation = Annotated[tuple[annotation, ...], BeforeValidator(to_list)]  # type: ignore[valid-type]
            default = ()
        return annotation, Field(default, description=self.description)


def declare_flag(description: str) -> Option:
    return Option(description, bool)


def declare_choice(description: str, choices: Iterable[str]) -> Option:
    """Return an option that takes one of `choices`, in any letter case."""
    literal = Literal[*choices]  # type: ignore[valid-type]
    value_type = Annotated[literal, BeforeValidator(str.lower)]
    return Option(description, value_type)


def declare_integer(description: str, minimum: int, maximum: int, **attributes: bool) -> Option:
    """Return an option that takes an integer from `minimum` to `maximum` inclusive."""
    return Option(description, Annotated[int, Field(ge=minimum, le=maximum)], "N", **attributes)


def format_value(value: object) -> str:
    """Return `value` as it is written on a command line or in a query string."""
    if isinstance(value, datetime.date):
        return f"{value:%Y-%m-%d}"
    if isinstance(value, range) and value and value.step == 1:
        return f"{value[0]}-{value[-1]}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def to_list(value: object) -> list[Any]:
    """Return a repeatable option's values, given None, one value, an iterable or a mapping."""
    if isinstance(value, Mapping):
        return [f"{key}={item}" for key, item in value.items()]
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [] if value is None else [value]


def format_flag(name: str) -> str:
    """Return a parameter's flag: `--next-season` for `next_season`, `--from` for `from_`."""
    return "--" + name.rstrip("_").replace("_", "-")
