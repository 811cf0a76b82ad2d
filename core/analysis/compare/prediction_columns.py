"""Detection of the season, team and prediction columns in a predictions file."""

import itertools
from collections.abc import Collection

from xwins.core import formats
from xwins.core.errors import UserError
from xwins.core.formats import quote_input
from xwins.core.importers.cells import normalize_header
from xwins.core.importers.table import Table

# Normalized as by `normalize_header`. Season and team headers are in order of priority.
SEASON_HEADERS = ("season", "year", "yearid", "yr")
TEAM_HEADERS = ("team", "tm", "teamid", "club", "teamname", "name", "franchise")
_WINS_HEADERS = ("wins", "w")
_SHARE_HEADERS = (
    "share", "winningshare", "winpct", "wpct", "winningpercentage", "win%", "w%", "wl%", "pct",
)  # fmt: skip
_PREDICTION_WORDS = (
    "expected", "exp", "predicted", "prediction", "pred", "projected", "projection", "proj",
    "forecast", "estimated", "estimate", "est",
)  # fmt: skip
_STANDINGS_HEADERS = ("losses", "l", "ties", "t", "games", "g", "rank", "rk", "id", "index")


def _build_prediction_headers(units: tuple[str, ...]) -> set[str]:
    """Combine `units` with prediction words, giving predictedwins, winspredicted, xwins, etc."""
    pairs = itertools.product((*_PREDICTION_WORDS, "x"), units)
    return {name for word, unit in pairs for name in (word + unit, unit + word)}


_PREDICTED_WINS = _build_prediction_headers(_WINS_HEADERS)
_PREDICTED = {*_PREDICTED_WINS, *_build_prediction_headers(_SHARE_HEADERS), *_PREDICTION_WORDS}
KNOWN_HEADERS = {*SEASON_HEADERS, *TEAM_HEADERS, *_PREDICTED, *_SHARE_HEADERS, *_WINS_HEADERS}
RENAME_HINT = "Name the column of predictions expected_wins, or share."


def find_column(table: Table, names: tuple[str, ...]) -> str:
    by_key = {normalize_header(column): column for column in table.cells.columns}
    if found := next((by_key[name] for name in names if name in by_key), None):
        return found
    raise UserError(
        f"The file has no column named {names[0]}. Its header should read like "
        "season,team,expected_wins."
    )


def find_prediction_column(table: Table) -> str:
    """Return the column with the most specific header; a bare `wins` only if unambiguous."""
    for names in (["expectedwins"], _PREDICTED, ["share"]):
        if found := _find_columns(table, names):
            return _require_single_column(found)
    if not (plain := _find_columns(table, _WINS_HEADERS) or _find_columns(table, _SHARE_HEADERS)):
        raise UserError(
            f"The file has no column of predictions that is named as one. {RENAME_HINT}"
        )
    explained = _find_columns(table, {*KNOWN_HEADERS, *_STANDINGS_HEADERS})
    # Columns before the team column are taken to be an index.
    columns = table.cells.loc[:, find_column(table, TEAM_HEADERS) :].columns
    others = [
        c for c in columns if c not in explained and table.parse_numbers(c).notna().mean() > 0.5
    ]
    return _require_single_column(plain + others)


def is_wins_column(column: str) -> bool | None:
    """Return True if the header `column` denotes wins, False if a share, None if neither."""
    if (key := normalize_header(column)) in _PREDICTION_WORDS:
        return None
    return key in {*_PREDICTED_WINS, *_WINS_HEADERS}


def can_be_actual_record(column: str) -> bool:
    return normalize_header(column) not in _PREDICTED


def _find_columns(table: Table, names: Collection[str]) -> list[str]:
    return [column for column in table.cells.columns if normalize_header(column) in names]


def _require_single_column(columns: list[str]) -> str:
    if len(columns) > 1:
        named = formats.format_list([quote_input(column) for column in columns[:4]], "or")
        raise UserError(f"The predictions could be in {named}. {RENAME_HINT}")
    return columns[0]
