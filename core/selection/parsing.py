"""Parsers for single values. Invalid input raises `UserError`, which lists the valid values."""

import contextlib
import datetime
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.cache import cached
from xwins.core.errors import UserError
from xwins.core.formats import quote_input
from xwins.core.season.dataset import Dataset

LEAGUE_NAMES = {
    "AL": "American League",
    "NL": "National League",
    "NA": "National Association",
    "AA": "American Association",
    "UA": "Union Association",
    "PL": "Players' League",
    "FL": "Federal League",
    "NNL": "Negro National League",
    "NN2": "Negro National League II",
    "NAL": "Negro American League",
    "ECL": "Eastern Colored League",
    "ANL": "American Negro League",
    "EWL": "East-West League",
    "NSL": "Negro Southern League",
    "NAC": "National Association of Colored Clubs",
    "INT": "International League of Independent Clubs",
    "EAS": "Eastern independent clubs",
    "WES": "Western independent clubs",
    "IND": "Independent clubs",
}
_MAX_LIST_LENGTH = 40


@contextlib.contextmanager
def collect_errors(notes: list[str]) -> Iterator[None]:
    """Suppress a `UserError` raised in this context, and append its message to `notes`."""
    try:
        yield
    except UserError as error:
        notes.append(str(error))


def get_league_name(dataset: Dataset, league: str) -> str:
    return LEAGUE_NAMES.get(league, league) if dataset.major_league_history else league


def parse_years(dataset: Dataset, text: str, allow_gaps: bool = False) -> list[int]:
    """Parse a year or a range, such as `2011` or `1979-2013`, into the dataset's years.

    The dataset must have every year of the range, or with `allow_gaps` only the first and last.
    """
    available_years = dataset.years
    match = re.fullmatch(r"\s*([0-9]{1,4})(?:\s*[-–]\s*([0-9]{1,4}))?\s*", text)
    if not match or int(match[1]) > int(match[2] or match[1]):
        examples = f"{available_years[-1]} or {available_years[0]}-{available_years[-1]}"
        raise UserError(
            f"{quote_input(text)} is not a season or a range; give one like {examples}."
        )
    requested_years = range(int(match[1]), int(match[2] or match[1]) + 1)
    if missing := set(
        (requested_years[0], requested_years[-1]) if allow_gaps else requested_years
    ) - set(available_years):
        raise UserError(
            f"There is no data for {formats.format_years(missing)}; the seasons are "
            f"{formats.format_years(available_years)}."
        )
    return [year for year in available_years if year in requested_years]


def parse_date(text: str) -> datetime.date:
    """Parse YYYY-MM-DD, with a year from 1800 to 2200."""
    try:
        date = datetime.datetime.strptime(text.strip(), "%Y-%m-%d").date()
    except ValueError:
        date = None
    if date is None or not 1800 <= date.year <= 2200:
        raise UserError(
            f"{quote_input(text)} is not a date; write year-month-day, like 2012-07-01."
        )
    return date


def parse_number(
    text: str, name: str, minimum: float, maximum: float, require_integer: bool = False
) -> float:
    """Parse a number within inclusive bounds. `name` identifies it in the error message."""
    try:
        number = float(text)
    except ValueError:
        number = float("nan")
    if not minimum <= number <= maximum or (require_integer and not number.is_integer()):
        kind = "a whole number" if require_integer else "a number"
        raise UserError(
            f"{name} must be {kind} from {minimum:g} to {maximum:g}, not {quote_input(text)}."
        )
    return number


def parse_choice(name: str, text: str, options: Collection[str]) -> str:
    """Return the entry of `options` that equals `text`, ignoring case and outer spaces."""
    if text in options:
        return text
    for option in options:
        if option.casefold() == text.strip().casefold():
            return option
    valid = f"; use {formats.format_list(list(options), 'or')}" if len(options) <= 12 else ""
    raise UserError(f"There is no {name} {quote_input(text)}{valid}.")


def encode_list(values: Iterable[str]) -> str:
    """Join `values` into one query parameter value, escaping `%` and `,`."""
    return ",".join(value.replace("%", "%25").replace(",", "%2C") for value in values)


def parse_list(text: str) -> list[str]:
    """Split the result of `encode_list`, keeping at most `_MAX_LIST_LENGTH` values."""
    parts = filter(str.strip, text.split(",")[:_MAX_LIST_LENGTH])
    return [part.replace("%2C", ",").replace("%25", "%") for part in parts]


def find_league(dataset: Dataset, years: Sequence[int], text: str) -> str:
    """Return the code of the league whose code or name is `text` in any of `years`."""
    leagues = [league for league in list_teams(dataset, years)["league"].unique() if league]
    for league in leagues:
        if normalize_name(text) in (
            normalize_name(league),
            normalize_name(get_league_name(dataset, league)),
        ):
            return league
    codes = formats.format_list(sorted(leagues), "or")
    valid = f"use {codes}" if leagues else "this data has none"
    seasons = formats.format_years(years)
    raise UserError(f"There is no league {quote_input(text)} in {seasons}; {valid}.")


def find_team(dataset: Dataset, years: Sequence[int], text: str) -> pd.DataFrame:
    """Return the directory rows in `years` of the franchise whose code or name is `text`.

    A name from another season also matches, so `MON` finds the 2005 Nationals.
    """
    rows = _resolve_team(dataset, tuple(years), text)
    if isinstance(rows, str):
        raise UserError(rows)
    return rows


def list_teams(dataset: Dataset, years: Sequence[int]) -> pd.DataFrame:
    """Return the rows of `Dataset.directory` for `years`."""
    return _filter_directory(dataset, tuple(years))


@cached
def list_leagues(dataset: Dataset, year: int) -> dict[str, bool]:
    """Map each league code of `year` to whether it is a main league, main leagues first."""
    teams = list_teams(dataset, [year]).sort_values(["main", "league"], ascending=[False, True])
    return dict(zip(teams["league"].tolist(), teams["main"].tolist(), strict=True))


@cached
def _filter_directory(dataset: Dataset, years: tuple[int, ...]) -> pd.DataFrame:
    directory = dataset.directory
    return directory[np.isin(directory["season"].to_numpy(), years)]


@cached
def _resolve_team(dataset: Dataset, years: tuple[int, ...], text: str) -> pd.DataFrame | str:
    """Return the result of `find_team`, or its error message, so that both are cached."""
    in_years = list_teams(dataset, years)
    if len(years) == 1 and len(by_code := in_years[in_years["team"] == text]) == 1:  # Fast path.
        return by_code
    in_any_year = dataset.directory[dataset.directory["franchise"].isin(in_years["franchise"])]
    for candidates in (in_years, in_any_year):
        matches = match_teams(candidates, text)
        if matches["main"].any():  # Prefer a main league: many teams were "Giants".
            matches = matches[matches["main"]]
        if matches["franchise"].nunique() == 1:
            rows = in_years[in_years["franchise"] == matches["franchise"].iloc[0]]
            # A team that changed leagues in midseason has two rows; keep the matched one.
            exact = rows.index.isin(matches.index)
            return rows[exact | ~rows["season"].isin(rows["season"][exact])]
        if not matches.empty:
            options = matches.drop_duplicates("franchise", keep="last").head(_MAX_LIST_LENGTH)
            labels = [f"{team.name} ({team.team})" for team in options.itertuples()]
            return f"{quote_input(text)} could be {formats.format_list(labels, 'or')}; say which."
    codes = sorted(in_years.loc[in_years["main"], "team"].unique())
    code_list = ", ".join(codes[:_MAX_LIST_LENGTH]) + (
        ", …" if len(codes) > _MAX_LIST_LENGTH else ""
    )
    seasons = formats.format_years(years)
    return f"There is no team {quote_input(text)} in {seasons}; use a name or one of {code_list}."


def match_teams(teams: pd.DataFrame, text: str) -> pd.DataFrame:
    """Return the rows of `teams` that match `text` in the highest-priority column."""
    if (exact := teams["team"] == text).any():
        return teams[exact]
    search_term = normalize_name(text)
    searches = [(column, False) for column in ("team", "name", "nickname", "franchise")]
    for column, match_words in [*searches, ("aliases", True), ("name", True)]:
        values = [
            value
            for value in teams[column].unique()
            if (
                f" {search_term} " in f" {normalize_name(value)} "
                if match_words
                else search_term == normalize_name(value)
            )
        ]
        if values and search_term:
            return teams[teams[column].isin(values)]
    return teams.iloc[:0]


def normalize_name(text: str) -> str:
    casefolded = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(casefolded.replace(".", "").replace("-", " ").split())
