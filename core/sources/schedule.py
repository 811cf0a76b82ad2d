"""The base class of sources that list a season's whole schedule, played or not."""

import abc
import datetime
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

lazy import pandas as pd
lazy import pyarrow as pa

from xwins.core.cache import storage
from xwins.core.sources.download import SeasonNotFoundError, SourceError
from xwins.core.sources.score_source import (
    CorruptCacheError,
    ProgressCallback,
    ScoreSource,
    index_by_year,
)
lazy from xwins.core.season import Season, expand_to_both_sides
lazy from xwins.core.sources import clubs
lazy from xwins.core.sources.arrow_io import convert_to_frame, load_table, save_table

_ENTRY_NAME, _TEAMS_METADATA_KEY = "{}.v5.parquet", "teams"
_OPTIONAL_TEXT_COLUMNS = ("park", "game_id", "winning_pitcher", "losing_pitcher", "save_pitcher")
_COLUMNS = frozendict(
    date="timestamp[s]",
    team="large_string",
    opponent="large_string",
    runs_scored="int32",
    runs_allowed="int32",
    result="large_string",
    innings="float32",
    extra_innings="bool",
    ended="timestamp[s]",
    line_score="large_string",
    line_score_allowed="large_string",
    scheduled_innings="int8",
    **dict.fromkeys(_OPTIONAL_TEXT_COLUMNS, "large_string"),
)
# A result can be struck out and a rainout never made up, but not many between two visits.
_MAX_WITHDRAWN_GAMES = 2
_MAX_CANCELLED_GAMES = 30
_MIN_SCHEDULE_FRACTION = 0.3  # Before it began, 2020 shrank to 37% of its schedule.
_LAST_MONTH = 9


class ScheduledGame(NamedTuple):
    """One game as the home team sees it. Until it has been played, it has no `result`."""

    date: datetime.datetime | None
    team: str
    opponent: str
    runs_scored: int | None = None
    runs_allowed: int | None = None
    result: str | None = None
    innings: int | None = None
    extra_innings: bool | None = None
    ended: datetime.datetime | None = None  # Only if it was finished on a later day than `date`.
    park: str | None = None
    line_score: str | None = None
    line_score_allowed: str | None = None
    scheduled_innings: int = 9
    game_id: str | None = None
    winning_pitcher: str | None = None
    losing_pitcher: str | None = None
    save_pitcher: str | None = None


type _Teams = pd.DataFrame  # A dataclass reads its annotations, which would import pandas.


@dataclass(frozen=True)
class SourceSchedule:
    teams: _Teams  # As `clubs.load_clubs` gives them, perhaps with box-score totals.
    games: Sequence[ScheduledGame]  # In the order played.
    cancelled_count: int = 0  # Games that the source says will never be played.


class ScheduleSource(ScoreSource):
    has_live_seasons = True

    @abc.abstractmethod
    def download_schedule(
        self, year: int, previous: Season | None, on_progress: ProgressCallback
    ) -> SourceSchedule:
        """Request the current schedule of `year`. `previous` is the stored copy, if any."""

    def list_versions(self) -> dict[int, str]:
        return index_by_year(storage.list_entry_versions(self.key), _ENTRY_NAME)

    def get_age_seconds(self, year: int) -> float:
        return storage.get_entry_age(self._get_check_entry(year))

    def read(self, year: int) -> Season:
        if (stored := load_table(self._get_entry(year))) is None:
            raise CorruptCacheError
        games, metadata = stored
        try:
            teams = pd.read_json(io.StringIO(metadata[_TEAMS_METADATA_KEY]), orient="table")
        except (KeyError, ValueError, TypeError) as error:
            storage.remove_entry(self._get_entry(year))
            raise CorruptCacheError from error
        return self._build_season(year, teams, games)

    def fetch(self, year: int, on_progress: ProgressCallback, is_bulk: bool) -> None:
        try:
            previous = self.read(year)
        except SourceError:
            previous = None
        try:
            schedule = self.download_schedule(year, previous, on_progress)
            schema = pa.schema(_COLUMNS.items())
            games = pa.Table.from_pylist([game._asdict() for game in schedule.games], schema)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise SourceError("sent something that is not a schedule") from error
        if not schedule.games:
            raise SeasonNotFoundError
        season = self._build_season(year, schedule.teams, games)
        if previous and _has_missing_games(season, previous, schedule.cancelled_count):
            raise SourceError("sent fewer games than it did before")
        was_cancelled = schedule.cancelled_count > _MAX_CANCELLED_GAMES
        if season.finished and not was_cancelled and _is_truncated(season.games):
            raise SourceError("sent a schedule that lacks the rest of the season")
        save_table(
            self._get_entry(year),
            games,
            **{_TEAMS_METADATA_KEY: schedule.teams.to_json(orient="table")},
        )
        storage.write_entry(self._get_check_entry(year), b"")

    def _build_season(self, year: int, teams: pd.DataFrame, table: pa.Table) -> Season:
        sides = ["home", "bats_last"]
        games = convert_to_frame(table).assign(**dict.fromkeys(sides, True))
        games = games.astype(dict.fromkeys(sides, "boolean"))
        if (games["date"].dt.year.fillna(year) != year).any():
            raise SourceError(f"sent games that are not from {year}")
        played = games["result"].notna()
        if games["extra_innings"].isna().all():
            games = games.drop(columns=["innings", "extra_innings"])
        if games["line_score"].isna().all():
            games = games.drop(
                columns=["line_score", "line_score_allowed", "bats_last", "scheduled_innings"]
            )
        empty_columns = [name for name in _OPTIONAL_TEXT_COLUMNS if games[name].isna().all()]
        games = games.drop(columns=empty_columns)
        remaining = games[~played].astype({"home": bool}).sort_values("date", kind="stable")
        return clubs.build_season_from_scores(
            year,
            self.name,
            teams,
            expand_to_both_sides(games[played]),
            remaining.reset_index(drop=True),
        )

    def _get_entry(self, year: int) -> str:
        return f"{self.key}/{_ENTRY_NAME.format(year)}"

    def _get_check_entry(self, year: int) -> str:
        return f"status/{self.key}-{year}-checked"


def _has_missing_games(season: Season, previous: Season, cancelled_count: int) -> bool:
    """Return whether `season` lacks games of `previous` that are not listed as cancelled."""
    played, played_before = len(season.games) // 2, len(previous.games) // 2
    listed = played + len(season.remaining) + cancelled_count
    listed_before = played_before + previous.remaining["date"].count()  # The undated may lapse.
    if not played_before and not _is_truncated(season.remaining):  # It may yet be drawn up anew.
        return listed < _MIN_SCHEDULE_FRACTION * listed_before
    return max(played_before - played, listed_before - listed) > _MAX_WITHDRAWN_GAMES


def _is_truncated(games: pd.DataFrame) -> bool:
    return not (games["date"].dt.month >= _LAST_MONTH).any()
