"""Lookup of a franchise across seasons, in which team codes and names change and are reused."""

import pandas as pd

from xwins.core import formats
from xwins.core.cache import cached
from xwins.core.errors import UserError
from xwins.core.season.dataset import Dataset
from xwins.core.selection.parsing import find_team, list_teams, match_teams, parse_years

_MAX_SUGGESTIONS = 4


def get_team_row(dataset: Dataset, year: int, team: str) -> pd.Series:
    """Return the row of `Dataset.directory` for the team code `team` in `year`."""
    teams = list_teams(dataset, [year])
    return teams[teams["team"] == team].iloc[0]


def find_franchise_row(dataset: Dataset, row: pd.Series, year: int) -> pd.Series | None:
    """Return the directory row of `row`'s franchise in `year`, or None if it did not play."""
    teams = list_teams(dataset, [year])
    matches = teams[teams["franchise"] == row["franchise"]]
    return None if matches.empty else matches.iloc[0]


def find_nearest_season(dataset: Dataset, row: pd.Series, year: int) -> pd.Series:
    """Return the directory row of `row`'s franchise whose season is nearest to `year`."""
    directory = dataset.directory
    return _sort_by_distance(directory[directory["franchise"] == row["franchise"]], year).iloc[0]


def find_followed_team(dataset: Dataset, text: str) -> pd.Series | None:
    """Return the directory row for a `follow` value such as `2005-WSN`, or None if invalid."""
    year, _, team = text.partition("-")
    if not team:
        return None
    try:
        return find_team(dataset, parse_years(dataset, year), team).iloc[0]
    except UserError:
        return None


@cached
def describe_missing_next_season(dataset: Dataset, year: int, team: str) -> str:
    """Return a clause saying why `team` has no season after `year`, or "" if it has one.

    Every team of the dataset's newest season is assumed to continue.
    """
    if year == dataset.years[-1]:
        return ""
    directory, franchise = dataset.directory, get_team_row(dataset, year, team)["franchise"]
    seasons = directory.loc[directory["franchise"] == franchise, "season"]
    if (later_seasons := seasons[seasons > year]).empty:
        return f"{year} is their last season in this data"
    next_year = later_seasons.min()
    return "" if next_year == year + 1 else f"this data next has them in {next_year}"


def describe_renamed_franchise(rows: pd.DataFrame, text: str) -> str:
    """Return a note if `text` matched `rows` of `find_team` only by another season's name."""
    if text in rows["team"].tolist() or not _match_own_names(rows, text).empty:
        return ""
    seasons = formats.format_years(rows["season"])
    names = formats.format_list([formats.add_article(name) for name in rows["name"].unique()])
    missing = f"There is no team {formats.quote_input(text)} in {seasons}."
    return f"{missing} That franchise played as {names}."


def suggest_teams(dataset: Dataset, year: int, text: str, franchise: str = "") -> pd.DataFrame:
    """Return directory rows to suggest when `text` identifies no single team of `year`.

    They are the teams that match `text`, each in its season nearest to `year`, and the teams of
    `year` with the same full name. `franchise`, if given, limits the search of other seasons.
    """
    directory, year_teams = dataset.directory, list_teams(dataset, [year])
    searched = directory[directory["franchise"] == franchise] if franchise else directory
    if franchise or (matches := _match_own_names(year_teams, text)).empty:
        matches = _match_own_names(searched, text)
    candidates = pd.concat([year_teams[year_teams["name"].isin(matches["name"])], matches])
    return _sort_by_distance(candidates, year).drop_duplicates("franchise").head(_MAX_SUGGESTIONS)


def _sort_by_distance(rows: pd.DataFrame, year: int) -> pd.DataFrame:
    return rows.sort_values("season", key=lambda seasons: (seasons - year).abs(), kind="stable")


def _match_own_names(rows: pd.DataFrame, text: str) -> pd.DataFrame:
    """Return the rows that match `text` by team code or name, ignoring the franchise code."""
    return rows.loc[match_teams(rows.assign(franchise=""), text).index]
