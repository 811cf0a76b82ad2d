"""Import options, and the error that asks the user to set one."""

import enum
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from xwins.core.errors import UserError
from xwins.core.importers.limits import MAX_TEAMS


class Shape(enum.StrEnum):
    """What one row of a file represents."""

    GAMES = "games"
    TEAM_GAMES = "team-games"
    TOTALS = "totals"

    @property
    def label(self) -> str:
        return {
            Shape.GAMES: "a row per game",
            Shape.TEAM_GAMES: "a row per team and game",
            Shape.TOTALS: "season totals",
        }[self]


DATE_ORDERS = ("day-first", "month-first", "year-first")
DECIMAL_MARKS = frozendict({"point": ".", "comma": ","})
STRAY_YEAR_ACTIONS = ("mend", "keep")
VALID_YEARS = range(1, 10_000)  # Simulation leagues count their seasons from 1.


def _is_text_list(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


_VALIDATORS: dict[str, Callable[[Any], bool]] = {
    "encoding": lambda value: isinstance(value, str),
    "sheet": lambda value: isinstance(value, str),
    "shape": lambda value: value in list(Shape),
    "columns": lambda value: isinstance(value, dict) and {*map(type, value.values())} <= {str},
    "game_type": _is_text_list,
    "final_status": _is_text_list,
    "date_order": lambda value: value in DATE_ORDERS,
    "decimal": lambda value: value in list(DECIMAL_MARKS),
    "year": lambda value: type(value) is int and value in VALID_YEARS,
    "stray_years": lambda value: value in STRAY_YEAR_ACTIONS,
    "top": lambda value: type(value) is int and 1 <= value <= MAX_TEAMS,
    "makeups": lambda value: isinstance(value, bool),
    "skip_bad_rows": lambda value: isinstance(value, bool),
}


@dataclass(frozen=True)
class ImportOptions:
    """How to import a file. An unset option is inferred from the file.

    The field names are also the keys of a published league's .toml file and of the browser's copy.
    """

    encoding: str | None = None
    sheet: str | None = None
    shape: Shape | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # Role to column; "" for none.
    game_type: Sequence[str] = ()  # The values of the game type column whose games count.
    final_status: Sequence[str] = ()  # The values of the status column that mean a final score.
    date_order: str | None = None
    decimal: str | None = None
    year: int | None = None  # The season of a file that has no year.
    stray_years: str | None = None  # One of `STRAY_YEAR_ACTIONS`, for mistyped years.
    top: int | None = None  # How many teams qualify for the playoffs.
    makeups: bool = False  # Whether postponed and past unscored games are still to play.
    skip_bad_rows: bool = False


def parse_options(settings: dict[str, Any], source: str) -> ImportOptions:
    """Validate stored `settings`. `source` names their origin in error messages."""
    for name, value in settings.items():
        if name not in _VALIDATORS:
            raise UserError(f"{source} sets {name!r}; use {', '.join(_VALIDATORS)}.")
        if not _VALIDATORS[name](value):
            raise UserError(f"{source} cannot set {name} to {value!r}.")
    options = ImportOptions(**settings)
    return replace(options, shape=Shape(options.shape)) if options.shape else options


class AmbiguousInputError(UserError):
    """The file cannot be imported until the `ImportOptions` field `option_name` is set.

    The message gives the cause. A page or command adds how to set the option.
    """

    def __init__(self, message: str, option_name: str) -> None:
        super().__init__(message)
        self.option_name = option_name
