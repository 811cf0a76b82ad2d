"""A user's file of predictions, as a model."""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.compare import prediction_columns as columns
from xwins.core.analysis.compare.horizon import NEXT_SEASON, Horizon
from xwins.core.cache import compute_digest, create_private_scope
from xwins.core.errors import Unavailable, UserError
from xwins.core.formats import quote_input
from xwins.core.importers.cells import map_unique, normalize_header, parse_number
from xwins.core.importers.table import Table, read_table
from xwins.core.models.model import Estimate, Model
from xwins.core.season import Has, Season
from xwins.core.season.dataset import Dataset

PREDICTIONS_KEY = "own-file"
MAX_WINS = 1000
_ROUNDING_TOLERANCE = 0.00051  # For a share rounded to three decimals, such as .574.
_MAX_EXACT_MATCH_SHARE = 0.8
_NULL_STRINGS = ("na", "nan", "n/a", "#n/a", "null")  # As R, pandas and spreadsheets write it.


@dataclass(frozen=True)
class PredictionsModel(Model):
    """A model read from a file. Results that depend on it are cached in a private scope."""

    note: str = ""  # A summary of the rows read and skipped.
    last_year: int = 0

    def describe_scoring(self, horizon: Horizon) -> str:
        """Return `note`, followed by the year whose wins a row is scored against on `horizon`."""
        year = self.last_year
        scored = (
            f"A row for {year} is scored as a prediction of {year + 1}, as a share of {year}'s "
            f"games; give a forecast of {year + 1} the season {year}."
            if horizon == NEXT_SEASON
            else f"A row for {year} is scored against the wins of {year}, and for the next-season "
            f"figure against those of {year + 1}."
        )
        return self.note if horizon.observed_fraction else f"{self.note} {scored}"


def read_predictions(
    contents: bytes, dataset: Dataset, years: list[int], cache_scope: str = ""
) -> PredictionsModel:
    """Parse `contents`, a table of season, team, and expected_wins or share.

    The season column is optional if `years`, the years compared, has one element. Rows with one
    cell are skipped as comments. Raise `UserError` for invalid or ambiguous input.
    Results are cached in `cache_scope`, by default a new private one.
    """
    table = read_table(contents, columns.KNOWN_HEADERS)
    table = dataclasses.replace(table, cells=table.cells[(table.cells != "").sum(axis=1) > 1])
    team_column = columns.find_column(table, columns.TEAM_HEADERS)
    value_column = columns.find_prediction_column(table)
    if (in_wins := columns.is_wins_column(value_column)) is None:
        in_wins = bool(table.parse_numbers(value_column).max() > 1)
    rows = pd.DataFrame(
        {
            "season": _parse_seasons(table, years),
            "team": table.cells[team_column],
            "figure": _parse_values(table, value_column, in_wins),
        }
    )
    usable = rows[rows["season"].isin(dataset.years) & rows["figure"].notna()]
    if usable.empty:
        raise UserError(
            f"The file has no prediction for a season in {formats.format_years(dataset.years)}."
        )
    values = _group_by_season_and_team(usable, dataset)
    if columns.can_be_actual_record(value_column):
        _reject_actual_records(values, in_wins, dataset, value_column)
    note = (
        f"Read {formats.format_count(len(usable), 'prediction')} for "
        f"{formats.format_years(values)} from the column {quote_input(value_column)}."
    )
    if skipped_count := len(rows) - len(usable):
        skipped = formats.format_count(skipped_count, "row")
        note += f" Passed over {skipped} with no figure or no such season."
    return PredictionsModel(
        key=PREDICTIONS_KEY,
        name="Your file",
        formula=compute_digest(values, in_wins),
        needs=(Has.TOTALS,),
        function=functools.partial(_estimate_from_predictions, values, in_wins),
        cache_scope=cache_scope or create_private_scope(),
        note=note,
        last_year=max(values),
    )


def _reject_actual_records(
    values: Mapping[int, Mapping[str, float]], in_wins: bool, dataset: Dataset, column: str
) -> None:
    """Raise `UserError` if `values` are the actual records, which would have zero error."""
    given = pd.concat({year: pd.Series(teams) for year, teams in values.items()})
    real = dataset.totals.set_index(["season", "team"]).reindex(given.index)
    record = real["wins"] if in_wins else real["wins"] / (real["wins"] + real["losses"])
    if ((given - record).abs() < _ROUNDING_TOLERANCE).mean() > _MAX_EXACT_MATCH_SHARE:
        raise UserError(
            f"The column {quote_input(column)} holds the real records. {columns.RENAME_HINT}"
        )


def _parse_seasons(table: Table, years: list[int]) -> pd.Series:
    if len(years) == 1 and set(columns.SEASON_HEADERS).isdisjoint(
        map(normalize_header, table.cells.columns)
    ):
        return pd.Series(years[0], table.cells.index)
    column = columns.find_column(table, columns.SEASON_HEADERS)
    seasons = table.parse_numbers(column)
    _reject_invalid_cells(
        table, column, ~(seasons.between(0, 9999) & (seasons % 1 == 0)), "a season's year"
    )
    return seasons.astype(int)


def _parse_values(table: Table, column: str, in_wins: bool) -> pd.Series:
    def parse_value(text: str) -> float:
        if not in_wins and text.endswith("%"):
            return parse_number(text[:-1].strip()) / 100
        return parse_number(text, table.decimal)

    cells = table.cells[column]
    cells = cells.mask(cells.str.lower().isin(_NULL_STRINGS), "")
    values = map_unique(cells, parse_value, float)
    expected = "a number of wins" if in_wins else "a share from 0 to 1"
    _reject_invalid_cells(
        table, column, (cells != "") & ~values.between(0, MAX_WINS if in_wins else 1), expected
    )
    if in_wins and 0 < values.max() < 1:
        raise UserError(f"The column {quote_input(column)} holds shares, not wins; name it share.")
    return values


def _reject_invalid_cells(table: Table, column: str, is_invalid: pd.Series, expected: str) -> None:
    if is_invalid.any():
        row = is_invalid.idxmax()
        raise UserError(
            f"Row {row} has {quote_input(str(table.cells.at[row, column]))}, not {expected}."
        )


def _group_by_season_and_team(rows: pd.DataFrame, dataset: Dataset) -> dict[int, dict[str, float]]:
    directory, values = dataset.directory.groupby("season"), {}
    for year in sorted(rows["season"].unique().tolist()):
        season_rows = rows[rows["season"] == year]
        known, first_rows = _build_team_lookup(directory.get_group(year)), dict[str, int]()
        for row, text in zip(season_rows.index, season_rows["team"], strict=True):
            if not text:
                raise UserError(f"Row {row} has a prediction but no team.")
            codes = known.get(text) or known.get(normalize_header(text), [])
            if len(codes) != 1:
                problem = (
                    f"could be {formats.format_list(codes, 'or')}" if codes else "is not a team"
                )
                raise UserError(f"In row {row}, {quote_input(text)} {problem} in {year}.")
            if (earlier := first_rows.setdefault(codes[0], row)) != row:
                raise UserError(f"Rows {earlier} and {row} are both for {codes[0]} in {year}.")
        values[year] = dict(zip(first_rows, season_rows["figure"].tolist(), strict=True))
    return values


def _build_team_lookup(teams: pd.DataFrame) -> dict[str, list[str]]:
    """Map each spelling to its candidate team codes. Priority: code, name, nickname, alias."""
    codes, known = teams["team"].tolist(), dict[str, list[str]]()
    for column in ("aliases", "franchise", "nickname", "name", "team"):
        found = defaultdict(list)
        for code, text in zip(codes, teams[column].tolist(), strict=True):
            for spelling in set(text.split()) if column == "aliases" else [text]:
                found[normalize_header(spelling)].append(code)
        known |= found
    known.pop("", None)
    return known | {code: [code] for code in codes if known.get(normalize_header(code)) != [code]}


def _estimate_from_predictions(
    values: Mapping[int, Mapping[str, float]], in_wins: bool, season: Season
) -> Estimate:
    if season.date_range:
        raise Unavailable("The file's figures are for whole seasons.")
    teams = season.teams
    share = pd.Series(values.get(season.year, {}), dtype=float).reindex(teams.index)
    declined = dict.fromkeys(teams.index[share.isna()], "It has no row there.")
    if in_wins:
        share /= np.maximum(teams["wins"] + teams["losses"], 1)
        is_invalid = share > 1 if season.finished else share.notna()
        reason = (
            "It gives more wins than there were games."
            if season.finished
            else "Wins cannot be scored before the season is over; give shares instead."
        )
        declined |= dict.fromkeys(teams.index[is_invalid], reason)
        share = share.mask(is_invalid)
    return Estimate(share, declined)
