"""The options that every table takes, and the descriptions of columns that several return."""

import datetime
import os
from collections.abc import Mapping, Sequence
from typing import Annotated, TypedDict

import pandas as pd
from pydantic import Field

from xwins.core.importers.limits import MAX_TEAMS
from xwins.core.importers.options import (
    DATE_ORDERS,
    DECIMAL_MARKS,
    STRAY_YEAR_ACTIONS,
    VALID_YEARS,
    Shape,
)
from xwins.core.table_api.options import (
    Option,
    declare_choice,
    declare_flag,
    declare_integer,
)

SeasonOption = Annotated[
    int | str | range | None, Option("A season, or a range like 1979-2013.", metavar="YEAR[-YEAR]")
]
FileInput = str | os.PathLike[str] | pd.DataFrame | None
DateInput = str | datetime.date | None
Strings = str | Sequence[str] | None
_DATE = Annotated[str, Field(json_schema_extra={"format": "date"})]


def declare_file(description: str) -> Option:
    return Option(description, object, "PATH", local_only=True)


def _declare_values(description: str) -> Option:
    return Option(f"{description}, as the file writes it.", metavar="VALUE", repeatable=True)


class _SelectionOptions(TypedDict, total=False):
    team: Annotated[str | None, Option("Only this team: any of its codes or names.")]
    league: Annotated[Strings, Option("Only this league.", repeatable=True)]
    from_: Annotated[DateInput, Option("First day to count, like 2012-07-13.", _DATE, "DATE")]
    through: Annotated[DateInput, Option("Last day to count.", _DATE, "DATE")]
    data: Annotated[
        str | None, Option("mlb (the default), sample, or a published league.", metavar="NAME")
    ]


class CommonOptions(_SelectionOptions, total=False):
    """The keyword arguments that every table takes. Those declared here concern a local file."""

    file: Annotated[
        FileInput,
        declare_file("Your own league, as CSV or Excel. The options below say how to read it."),
    ]
    column: Annotated[
        Strings | Mapping[str, str],
        Option("What a column holds, like runs_allowed=R_p.", str, "ROLE=HEADER", repeatable=True),
    ]
    shape: Annotated[str | None, declare_choice("What a row is.", map(str, Shape))]
    game_type: Annotated[Strings, _declare_values("A type of game that counts in the standings")]
    final_status: Annotated[Strings, _declare_values("A status that means the score is final")]
    encoding: Annotated[str | None, Option("Like utf-8, cp1252 or cp949.")]
    sheet: Annotated[str | None, Option("Which of a workbook's sheets.")]
    date_order: Annotated[str | None, declare_choice("For dates like 04/05/24.", DATE_ORDERS)]
    decimal: Annotated[str | None, declare_choice("For numbers like 1.234.", DECIMAL_MARKS)]
    year: Annotated[
        int | None, declare_integer("The season of a file that names none.", 1, VALID_YEARS[-1])
    ]
    stray_years: Annotated[
        str | None, declare_choice("For a year that looks mistyped.", STRAY_YEAR_ACTIONS)
    ]
    top: Annotated[int | None, declare_integer("The top N teams make the playoffs.", 1, MAX_TEAMS)]
    makeups: Annotated[
        bool, declare_flag("Postponed and past games with no score are still to play.")
    ]
    skip_bad_rows: Annotated[bool, declare_flag("List bad rows and go on without them.")]
    explain: Annotated[bool, declare_flag("Say in full how the file was read.")]


FILE_OPTION_NAMES = CommonOptions.__optional_keys__ - _SelectionOptions.__optional_keys__
_COLUMN_DESCRIPTIONS = {
    "season": "The year.",
    "team": "Baseball-Reference's code, or a file's own name.",
    "name": "The team's full name.",
    "league": "Its league's code.",
    "division": "Its division, if it has one.",
    "games": "Games played, ties included.",
    "wins": "Games won.",
    "losses": "Games lost.",
    "ties": "Games with no winner.",
    "runs_scored": "Runs by the team.",
    "runs_allowed": "Runs by its opponents.",
    "date": "The day on which the game began.",
    "opponent": "The other team.",
    "home": "Whether the team was at home.",
    "result": "W, L or T. A forfeit can go against the score.",
    "model": "The model's key.",
    "expected_wins": "The expected winning percentage times wins and losses.",
    "team_seasons": "How many team-seasons were scored.",
}


def describe_columns(*names: str) -> dict[str, str]:
    """Return the description of each common column in `names`, in that order."""
    return {name: _COLUMN_DESCRIPTIONS[name] for name in names}
