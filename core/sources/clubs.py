"""The clubs of a major-league season, and how a source's games are joined to them."""

import functools
from collections.abc import Collection

import pandas as pd

from xwins.core.arrays import Ints
from xwins.core.errors import UserError
from xwins.core.season import BOX_SCORE, IDENTITY, Origin, Season, find_indices
from xwins.core.season.postseason import build_major_league_format
from xwins.core.season.rows import NO_GAMES, NO_REMAINING
from xwins.core.sources.download import SourceError
from xwins.core.sources.lahman import load_team_seasons

LAHMAN = "the Lahman Baseball Database"
_LOOKUP_COLUMNS = ["season", "lahman_code", "retrosheet_code", "aliases", "main"]
_CLUB_COLUMNS = (*IDENTITY, "retrosheet_code")
_MIN_GAME_COVERAGE = 0.95  # Of the official count, in a season said to be finished.


@functools.cache
def get_newest_bundled_year() -> int:
    return int(load_team_seasons()["season"].iloc[-1])


def load_clubs(year: int) -> pd.DataFrame:
    """Return `IDENTITY` and `retrosheet_code` by team. A newer year gets Lahman's last."""
    return _select_year(min(year, get_newest_bundled_year()), True, _CLUB_COLUMNS)


def match_clubs(year: int, codes: Collection[str], column: str = "team") -> pd.DataFrame:
    """Return the clubs of `year`, given all the `codes` that a source uses for `column`.

    After Lahman's last season, one new code that replaces one old code is a relocated club. Any
    other unknown code raises `SourceError`.
    """
    known_clubs = load_clubs(year)
    known_codes = known_clubs.index if column == "team" else pd.Index(known_clubs[column])
    if not (new_codes := set(codes) - set(known_codes.tolist())):
        return known_clubs
    is_absent = ~known_codes.isin(codes)
    if year <= get_newest_bundled_year() or len(new_codes) != 1 or is_absent.sum() != 1:
        raise SourceError(f"names a team that is not known to have played in {year}")
    (code,) = new_codes
    return known_clubs.assign(
        name=known_clubs["name"].mask(is_absent, known_clubs["nickname"]),
        retrosheet_code=known_clubs["retrosheet_code"].mask(is_absent, code),
    ).rename(index={known_clubs.index[is_absent][0]: code})


def match_log_clubs(year: int, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the clubs in `rows` of a game log, and `rows` with their codes for Retrosheet's."""
    teams = match_clubs(year, rows["team"].unique().tolist(), "retrosheet_code")
    log_codes = pd.Index(teams["retrosheet_code"])
    sides = {
        side: teams.index.array.take(find_indices(rows[side], log_codes), allow_fill=True)
        for side in ("team", "opponent")
        if side in rows
    }
    return teams, rows.assign(**sides)


def build_season_from_totals(year: int, main: bool = True) -> Season:
    """One of Lahman's seasons, without its games."""
    # `Season.from_totals` would check each slice of the same table, which takes ten times as long.
    origin = Origin(LAHMAN, "" if main else "These leagues have only totals here.")
    postseason = build_major_league_format(year) if main else None
    season = Season(year, _select_year(year, main), NO_GAMES, NO_REMAINING, origin, postseason)
    return season.set_fingerprint(LAHMAN, main)


def build_season_from_scores(
    year: int,
    source: str,
    teams: pd.DataFrame,
    games: pd.DataFrame,
    remaining: pd.DataFrame | None = None,
    **extras: object,
) -> Season:
    """Build a season from the games of `source`. A finished one has Lahman's official record."""
    box_scores = [column for column in BOX_SCORE if column in teams]
    if year <= get_newest_bundled_year() and (remaining is None or remaining.empty):
        official = _select_year(year, main=True)
        if len(games) < _MIN_GAME_COVERAGE * official["games"].sum():
            raise SourceError(f"gave only {len(games) // 2:,} of the games of {year}")
        teams = teams[box_scores].combine_first(official) if box_scores else official
    else:
        teams = teams[[*IDENTITY, *box_scores]]
    postseason = build_major_league_format(year)
    try:
        return Season.from_games(
            year, teams, games, Origin(source), remaining, postseason=postseason, **extras
        )
    except UserError as error:
        raise SourceError("gave games that make no sense") from error


def _select_year(year: int, main: bool, columns: tuple[str, ...] = ()) -> pd.DataFrame:
    """Return `columns` by team, or by default those of `Season.teams`."""
    years, table = _index_by_team(main, columns)
    first, last = years.searchsorted([year, year + 1])
    return table.iloc[first:last]


@functools.cache
def _index_by_team(main: bool, columns: tuple[str, ...]) -> tuple[Ints, pd.DataFrame]:
    table = load_team_seasons()
    table = table[table["main"] == main].set_index("team")
    years = table["season"].to_numpy()
    if columns:
        return years, table[list(columns)]
    table = table.assign(ties=table["games"] - table["wins"] - table["losses"])
    unknown_columns = [] if main else ["won_division", "made_playoffs"]
    return years, table.drop(columns=[*_LOOKUP_COLUMNS, *unknown_columns]).copy()
