"""Builds a league's seasons from a table, and warns of signs that the table was misread."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.cache import create_private_scope
from xwins.core.errors import UserError
from xwins.core.importers import UPLOAD
from xwins.core.importers.cells import clean_text, normalize_header
from xwins.core.importers.columns import ColumnMapping, reject_player_table
from xwins.core.importers.dataset import ImportedLeague
from xwins.core.importers.games import deduplicate_games, parse_games
from xwins.core.importers.options import ImportOptions, Shape
from xwins.core.importers.roles import KNOWN_NAMES
from xwins.core.importers.rows import ImportRows, SkipEffect, format_truncated_list
from xwins.core.importers.table import Table, read_table
from xwins.core.importers.totals import parse_totals
from xwins.core.season import Origin, Season, expand_to_both_sides
from xwins.core.season.dataset import Dataset
from xwins.core.season.postseason import Postseason

_BASEBALL_RUNS = (2.75, 8.0)  # Per team and game: from the dead-ball years to college.
_HOCKEY_GOALS = 3.6
_MIN_BASEBALL_DISPERSION = 1.4  # Variance over mean: about 2 for runs, and 1 for goals.
_RUNS_DEVIATION = 3.2
_MAX_GAME_COUNT_RATIO = 1.5  # Relative to the median, in either direction.
_GAME_COLUMNS = [
    "date", "team", "opponent", "home", "runs_scored", "runs_allowed", "innings", "extra_innings",
]  # fmt: skip
_GROUPS = ["league", "division"]


def _has_baseball_scoring(seasons: Collection[Season]) -> bool:
    """Return False if the scores' mean or dispersion rules out baseball."""
    teams = pd.concat(
        [season.teams[["games", "runs_scored", "runs_allowed"]] for season in seasons]
    )
    if not (games := teams["games"].sum()):
        return True
    mean = (teams["runs_scored"].sum() + teams["runs_allowed"].sum()) / (2 * games)
    margin = 2 * _RUNS_DEVIATION / np.sqrt(games)
    if not _BASEBALL_RUNS[0] - margin <= mean <= _BASEBALL_RUNS[1] + margin:
        return False
    runs = np.concatenate([season.games["runs_scored"] for season in seasons])
    if len(runs) >= 100 and mean < _HOCKEY_GOALS:
        return bool(runs.var() > _MIN_BASEBALL_DISPERSION * mean)
    return True


def _collect_warnings(seasons: Collection[Season], table: Table) -> list[str]:
    """Return warnings about uneven game counts, a detected encoding and unread sheets."""
    warnings = []
    if uneven := [line for season in seasons if (line := _describe_uneven_games(season))]:
        others = (
            f" So are {formats.format_count(len(uneven) - 1, 'other season')}'."
            if uneven[1:]
            else ""
        )
        warnings.append(f"{uneven[-1]}{others} Look for a misspelled name or missing rows.")
    is_legacy_encoding = not table.encoding.lower().startswith(("utf", "ascii")) and table.encoding
    names = {name for season in seasons for name in season.teams.index.tolist()}
    if is_legacy_encoding and (non_ascii := sorted(name for name in names if not name.isascii())):
        warnings.append(
            f"In the encoding {table.encoding}, names read {format_truncated_list(non_ascii)}. "
            "If that is wrong, name another encoding."
        )
    if other_sheets := [f"“{sheet}”" for sheet in table.sheets if sheet != table.sheet]:
        warnings.append(
            f"Only the sheet “{table.sheet}” is read, and not "
            f"{format_truncated_list(other_sheets)}."
        )
    return warnings


def _describe_uneven_games(season: Season) -> str:
    games = season.teams["games"]
    if not season.finished:
        listed = pd.concat([season.remaining["team"], season.remaining["opponent"]])
        games = games + listed.value_counts().reindex(games.index, fill_value=0)
    median = np.sort(games)[len(games) // 2]
    is_outlier = (games > _MAX_GAME_COUNT_RATIO * median) | (games * _MAX_GAME_COUNT_RATIO < median)
    outliers = games[is_outlier & ((games - median).abs() > 2)].sort_values()
    if outliers.empty:
        return ""
    teams = format_truncated_list([f"“{team}” has {count:,}" for team, count in outliers.items()])
    return f"Game counts in {season.year} are very uneven: {median:,} is usual, but {teams}."


@dataclass(frozen=True, eq=False)
class ImportResult:
    """An imported league, with the decisions and warnings of its import."""

    dataset: ImportedLeague
    table: Table
    shape: Shape
    columns: dict[str, str]  # Role to column.
    skipped: pd.DataFrame  # Columns: row, reason, effect.
    warnings: list[str]  # Findings that may make the results wrong.
    notes: list[str]  # Assumptions made during the import.

    @property
    def has_overdue_games(self) -> bool:
        """Whether the option `makeups` would schedule any skipped games."""
        return bool((self.skipped["effect"] == SkipEffect.OVERDUE).any())


def read_league_table(contents: bytes, options: ImportOptions) -> Table:
    named = {normalize_header(name) for name in options.columns.values()} - {""}
    return read_table(contents, KNOWN_NAMES | named, options.encoding, options.sheet)


def import_league(
    table: Table, columns: ColumnMapping, file_name: str, options: ImportOptions, key: str = UPLOAD
) -> ImportResult:
    """Import `table` as a dataset called `key`.

    With the default `key`, results computed from it get a private cache scope.
    """
    if not options.shape:
        reject_player_table(table, columns)
    columns.validate(table)
    rows = ImportRows(table, columns.by_role, options)
    label, scope = (clean_text(file_name), create_private_scope()) if key == UPLOAD else (key, "")
    postseason = Postseason.from_top_records(options.top) if options.top else None
    if columns.is_totals:
        shape, records = Shape.TOTALS, parse_totals(rows, file_name).set_index("team")
        limitation = "A file that lists the games allows more."
    else:
        shape, records = deduplicate_games(rows, parse_games(rows, file_name))
        limitation = _describe_missing_data(records)
    caveats, incomplete_years = rows.collect_caveats()
    seasons = {}
    for year in sorted(map(int, records["season"].unique())):
        season_records = records[records["season"] == year]
        origin = Origin(label, f"{limitation} {caveats.get(year, '')}".strip(), cache_scope=scope)
        if columns.is_totals:
            teams = season_records.drop(columns="season")
            seasons[year] = Season.from_totals(year, teams, origin, postseason=postseason)
        else:
            is_incomplete = year in incomplete_years
            seasons[year] = _build_season(year, season_records, origin, postseason, is_incomplete)
    if not seasons:
        first = rows.skipped.iloc[0]
        raise UserError(f"Every row was skipped, starting with row {first.row}. {first.reason}")
    is_baseball = _has_baseball_scoring(seasons.values())
    model = Dataset.default_model if is_baseball else "pythagorean-fitted"
    return ImportResult(
        dataset=ImportedLeague(key, label, seasons, model, caveats),
        table=table,
        shape=shape,
        columns=columns.by_role,
        skipped=rows.skipped,
        warnings=rows.warnings + _collect_warnings(seasons.values(), table),
        notes=rows.notes,
    )


def _describe_missing_data(games: pd.DataFrame) -> str:
    if "opponent" not in games:
        return "The file names no opponents."
    if not games["both"].all():
        return "The file does not have every opponent's own games."
    return "" if "date" in games else "The file has no dates."


def _build_season(
    year: int,
    games: pd.DataFrame,
    origin: Origin,
    postseason: Postseason | None,
    has_missing_games: bool,
) -> Season:
    teams = _build_teams(games)
    unplayed = games["runs_scored"].isna()
    played = games.loc[~unplayed, [name for name in _GAME_COLUMNS if name in games]]
    if games["awarded"].any():
        played["result"] = games["outcome"].map({1: "W", 0: "T", -1: "L"})
    played, remaining = expand_to_team_rows(played, teams.index), _build_schedule(games[unplayed])
    return Season.from_games(
        year,
        teams,
        played,
        origin,
        remaining,
        postseason=postseason,
        has_incomplete_schedule=has_missing_games,
    )


def expand_to_team_rows(games: pd.DataFrame, teams: pd.Index) -> pd.DataFrame:
    """Expand a row per game to a row for each of its sides that is in `teams`."""
    if "opponent" not in games:
        return games
    games = expand_to_both_sides(games)
    return games[games["team"].isin(teams)]


def _build_teams(games: pd.DataFrame) -> pd.DataFrame:
    """Return the teams, each with the league and division that its rows most often give."""
    first_sides = games[["team", *_GROUPS]]
    second_sides = games.reindex(columns=["opponent", *(f"opponent_{group}" for group in _GROUPS)])
    second_sides = second_sides[games["both"]].set_axis(first_sides.columns, axis=1).astype("str")
    teams = pd.DataFrame(
        index=pd.Index(pd.concat([first_sides, second_sides])["team"].unique()).sort_values()
    )
    for group in _GROUPS:
        # A column shared by both teams of a row takes precedence for the first team.
        counts = [
            side.loc[side[group] != "", ["team", group]].value_counts().index.to_frame(index=False)
            for side in (first_sides, second_sides)
            if (side[group] != "").any()
        ]
        if counts:
            modes = pd.concat(counts).drop_duplicates("team").set_index("team")[group]
            teams[group] = modes.reindex(teams.index, fill_value="")
    return teams


def _build_schedule(unplayed: pd.DataFrame) -> pd.DataFrame | None:
    if unplayed.empty:
        return None
    schedule = unplayed.assign(
        opponent=unplayed.get("opponent", np.nan),
        home=unplayed.get("home", False),
        date=unplayed.get("date", np.datetime64("NaT", "s")),
    ).astype({"opponent": "str", "date": "datetime64[s]"})
    if "home" in unplayed and not unplayed["home"].all():  # The home team must come first.
        is_away = schedule["both"] & ~schedule["home"]
        swapped = schedule.loc[is_away, ["opponent", "team"]].to_numpy()
        schedule.loc[is_away, ["team", "opponent"]] = swapped
        schedule.loc[is_away, "home"] = True
    return schedule.reset_index(drop=True)
