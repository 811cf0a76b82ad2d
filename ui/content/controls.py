"""Controls, each bound to one query parameter.

`control.read(selection)` returns the control with its value parsed from the query. An invalid
value leaves the default and sets `error`, which the page shows as a note.
"""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal, Self

from xwins.core.errors import UserError
from xwins.core.season.dataset import Dataset
from xwins.core.selection.parsing import (
    encode_list,
    parse_choice,
    parse_date,
    parse_list,
    parse_number,
    parse_years,
)
from xwins.core.selection.selection import QueryChanges, Selection
from xwins.ui.content.blocks import Block


@dataclass(frozen=True)
class Button(Block):
    """Applies `changes` to the query."""

    label: str
    changes: QueryChanges


@dataclass(frozen=True)
class Control[T](Block):
    name: str  # The query parameter.
    label: str
    _: KW_ONLY
    value: T
    default: T | None = None  # Picking it removes the parameter from the query.
    changes: QueryChanges = (
        frozendict()
    )  # Applied with every pick, such as removing a stale parameter.
    # Applied with one pick, by its encoded value. They may override the parameter itself.
    changes_by_value: Mapping[str, QueryChanges] = frozendict()
    key: str = ""  # Distinguishes a second control for the same parameter.
    error: str = ""
    help: str = ""
    placeholder: str = ""
    width: int | None = None  # In pixels.
    hides_label: bool = False

    def read(self, selection: Selection) -> Self:
        """Return the control with the query's value. The initial `value` becomes the default."""
        control = replace(self, default=self.value)
        if (text := selection.query.get(self.name)) is None:
            return control
        try:
            return replace(control, value=self.parse(text))
        except UserError as error:
            return replace(control, error=str(error))

    def parse(self, text: str) -> T:
        raise NotImplementedError

    def encode(self, value: T) -> str:
        return str(value)

    def get_changes(self, value: T | None) -> QueryChanges:
        """Return the changes to the query when the reader picks `value`. None clears it."""
        text = None if value is None else self.encode(value)
        parameter = {self.name: None if value == self.default else text}
        return {**self.changes, **parameter, **self.changes_by_value.get(text or "", {})}


@dataclass(frozen=True)
class Choice(Control[str]):
    """One of `options`, which maps values to labels. A `value` that is no option shows as empty."""

    options: Mapping[str, str]
    _: KW_ONLY
    value: str = ""
    style: Literal["select", "pills", "tabs", "radio"] = "select"
    captions: Mapping[str, str] = frozendict()  # Under radio options, by value.
    is_clearable: bool = False

    def read(self, selection: Selection) -> Self:
        """As `Control.read`. With no `value`, the first option is the default unless clearable."""
        value = self.value or ("" if self.is_clearable else next(iter(self.options)))
        return Control.read(replace(self, value=value), selection)

    def parse(self, text: str) -> str:
        return parse_choice(self.name, text, self.options)


@dataclass(frozen=True)
class MultiChoice(Control[Sequence[str]]):
    """Any of `options`. The query separates them with commas."""

    options: Mapping[str, str]
    _: KW_ONLY
    value: Sequence[str] = ()
    style: Literal["select", "pills"] = "select"
    max_count: int | None = None

    def parse(self, text: str) -> list[str]:
        values = [parse_choice(self.name, part, self.options) for part in parse_list(text)]
        values = list(dict.fromkeys(values))
        if self.max_count and len(values) > self.max_count:
            raise UserError(f"{self.name} takes at most {self.max_count}, not {len(values)}.")
        return values

    def encode(self, value: Sequence[str]) -> str:
        return encode_list(value)

    def get_changes(self, value: Sequence[str] | None) -> QueryChanges:
        is_default = self.default is not None and list(value or ()) == list(self.default)
        return super().get_changes(None if is_default else value)


@dataclass(frozen=True)
class Slider[T: (int, float)](Control[T]):
    """A number from `minimum` to `maximum`, which is an integer if they are."""

    minimum: T
    maximum: T
    step: T | None = None
    format: str | None = None  # Streamlit's number format, such as "percent" or "%+d runs".

    def parse(self, text: str) -> T:
        number_type = type(self.minimum)
        limits = self.minimum, self.maximum
        return number_type(parse_number(text, self.name, *limits, number_type is int))

    def encode(self, value: T) -> str:
        return f"{value:g}"


@dataclass(frozen=True)
class YearRange(Control[Sequence[int]]):
    """The seasons of `years` in a range, which the query writes as `1979-2013`."""

    years: Sequence[int]

    def encode(self, value: Sequence[int]) -> str:
        return f"{value[0]}-{value[-1]}"


@dataclass(frozen=True)
class Toggle(Control[bool]):
    _: KW_ONLY
    value: bool = False

    def parse(self, text: str) -> bool:
        return parse_choice(self.name, text, ["1", "0"]) == "1"

    def encode(self, value: bool) -> str:
        return str(int(value))


@dataclass(frozen=True)
class DatePicker(Control[datetime.date]):
    """A day from `minimum` to `maximum`. A `value` outside them shows as the nearest limit."""

    minimum: datetime.date
    maximum: datetime.date
    style: Literal["calendar", "slider"] = "calendar"

    def parse(self, text: str) -> datetime.date:
        return parse_date(text)

    @property
    def clamped_value(self) -> datetime.date:
        return min(max(self.value, self.minimum), self.maximum)


@dataclass(frozen=True)
class TextInput(Control[str]):
    max_length: int | None = None
    _: KW_ONLY
    value: str = ""

    def parse(self, text: str) -> str:
        return text


def read_year_range(
    selection: Selection, first: int | None = None, last: int | None = None, name: str = "years"
) -> YearRange:
    """Build a `YearRange` over the dataset's seasons, by default from `first` to `last`."""
    dataset: Dataset = selection.dataset
    years = dataset.years
    default = [year for year in years if (first or year) <= year <= (last or year)] or years
    control = YearRange(name, "Seasons", years, value=default)
    if (text := selection.query.get(name)) is None:
        return control
    try:
        return replace(control, value=parse_years(dataset, text, allow_gaps=True))
    except UserError as error:
        return replace(control, error=str(error))
