"""The JSON schema of link version 1. Links never expire, so valid input must stay valid.

Tables are stored by column, which compresses better than by row. Default values are omitted.
"""

import datetime
import itertools
import operator
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator
from pydantic_core import PydanticCustomError

MAX_SEASONS = 50
EPOCH = datetime.date(1970, 1, 1)
_YEARS = range(1800, 3000)
_DAYS = range(*((datetime.date(year, 1, 1) - EPOCH).days for year in (_YEARS.start, _YEARS.stop)))

type Text = Annotated[str, Field(max_length=10_000, pattern=r"^[^\x00-\x1f\x7f]*$")]
type Group = Annotated[str, Field(max_length=100, pattern=r"^[^\x00-\x1f\x7f]*$")]
type Name = Annotated[str, Field(max_length=300, pattern=r"^[^\x00-\x1f\x7f]+$")]
type TeamIndex = Annotated[int, Field(ge=0)]  # In a season's `teams` and then its `outsiders`.
type Score = Annotated[int, Field(ge=0, le=1_000)]
type Total = Annotated[int, Field(ge=0, le=500_000_000)]


class _StrictModel(BaseModel, extra="forbid", strict=True, frozen=True):
    pass


class _ColumnTable(_StrictModel, frozen=True):
    @model_validator(mode="after")
    def _validate_lengths(self) -> Self:
        if len({len(column) for _, column in self if column is not None}) > 1:
            raise ValueError("columns differ in length")
        return self


class PackedTotals(_ColumnTable, frozen=True):
    """A row for each of the season's teams."""

    games: list[Total]
    wins: list[Total]
    losses: list[Total]
    runs_scored: list[Total]
    runs_allowed: list[Total]


class PackedSchedule(_ColumnTable, frozen=True):
    """A row per game, from the perspective of `team`."""

    team: list[TeamIndex]
    opponent: list[TeamIndex | None] | None = None
    home: list[bool] | None = None
    days: list[int | None] | None = None  # Since the previous dated row, or else `EPOCH`.

    @model_validator(mode="after")
    def _validate_schedule(self) -> Self:
        if any(map(operator.eq, self.team, self.opponent or (), strict=False)):
            raise ValueError("a team plays itself")
        steps = (step for step in self.days or () if step is not None)
        if any(day not in _DAYS for day in itertools.accumulate(steps)):
            limits = {"first_year": _YEARS[0], "last_year": _YEARS[-1]}
            raise PydanticCustomError("date_range", "a date is out of range", limits)
        return self


class PackedGames(PackedSchedule, frozen=True):
    runs_scored: list[Score]
    runs_allowed: list[Score]
    result: list[Literal["W", "L", "T"]] | None = None  # Set if any contradicts its score.
    innings: list[Score | None] | None = None
    extra_innings: list[bool] | None = None

    @model_validator(mode="after")
    def _validate_played_games(self) -> Self:
        if None in (self.opponent or ()) or None in (self.days or ()):
            raise ValueError("a played game lacks its opponent or date")
        return self


class PackedSeason(_StrictModel, frozen=True):
    year: Annotated[int, Field(ge=1, le=9_999)]
    teams: Annotated[list[Name], Field(min_length=1, max_length=1_000)]
    outsiders: list[Name] = []  # Opponents that are not in the league.
    leagues: list[Group] | None = None
    divisions: list[Group] | None = None
    totals: PackedTotals | None = None
    games: PackedGames | None = None
    remaining: PackedSchedule | None = None
    top: Annotated[int, Field(ge=1, le=1_000)] | None = None
    note: Text = ""  # What the data lacks.
    caveat: Text = ""  # Which games were skipped.
    holes: bool = False  # Whether some games are in neither `games` nor `remaining`.

    @property
    def names(self) -> list[str]:
        return self.teams + self.outsiders

    @model_validator(mode="after")
    def _validate_season(self) -> Self:
        if (self.totals is None) == (self.games is None) or (self.totals and self.remaining):
            raise ValueError("a season must have either totals or games")
        if len(set(self.names)) < len(self.names):
            raise ValueError("a name is listed twice")
        by_team = (self.leagues, self.divisions, self.totals and self.totals.games)
        if any(isinstance(column, list) and len(column) != len(self.teams) for column in by_team):
            raise ValueError("a column does not have a row for each team")
        for table in filter(None, (self.games, self.remaining)):
            if max(table.team, default=0) >= len(self.teams) or any(
                (opponent or 0) >= len(self.teams) + len(self.outsiders)
                for opponent in table.opponent or ()
            ):
                raise ValueError("a game names an unknown team")
        return self


class PackedLeague(_StrictModel, frozen=True):
    name: Name
    model: Literal["pythagenpat", "pythagorean-fitted"]
    seasons: Annotated[list[PackedSeason], Field(min_length=1, max_length=MAX_SEASONS)]

    @model_validator(mode="after")
    def _validate_order(self) -> Self:
        if any(one.year >= other.year for one, other in itertools.pairwise(self.seasons)):
            raise ValueError("the seasons are out of order")
        return self
