"""Filters, sums and rankings of the rows of `team_seasons.load_rows`."""

import ast
import difflib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core import expressions, formats
from xwins.core.analysis.history.outcomes import OUTCOME_FLAGS
from xwins.core.analysis.history.team_seasons import (
    FIGURES,
    RowRequest,
    Source,
    compute_team_seasons,
    list_all_seasons,
    list_sources,
)
from xwins.core.arrays import Floats
from xwins.core.cache import cached
from xwins.core.errors import UserError
from xwins.core.models.model import Model
from xwins.core.season.dataset import Dataset

EXAMPLE_CONDITION = "run_differential < 0 and wins >= 90"
GROUP_KEYS = ("franchise", "decade")
COLUMN_TYPES = frozendict(
    dict.fromkeys(("season", "decade", *FIGURES), float)
    | dict.fromkeys(OUTCOME_FLAGS, bool)
    | dict.fromkeys(("team", "name", "franchise", "league", "division", "postseason"), str)
)
_CONSTANTS = frozendict(true=1.0, false=0.0)
_NOT_SUMMED = ("games_behind", "winning_share", "expected_share")
_GRAMMAR = expressions.Grammar(
    "condition",
    f"Compare with ==, !=, <, <=, > or >=, and close every bracket, as in {EXAMPLE_CONDITION}.",
    "columns, numbers, text in quotes, + - * / ^, comparisons, and, or, not and functions",
    allows_conditions=True,
)
ENDING_CONDITIONS = frozendict({
    "title": "won_title",
    "pennant": "won_pennant",
    "playoffs": "made_playoffs",
    "no-title": "not won_title",
    "missed": "not made_playoffs",
})  # fmt: skip


@dataclass(frozen=True)
class Search:
    """A question about finished team-seasons, or about the first games of any."""

    years: Sequence[int]
    model: Model
    leagues: Sequence[str] = ()  # Default: the main leagues, or those of `franchise`.
    franchise: str = ""
    first: int | None = None
    # Inclusive bounds by figure. None is no bound.
    ranges: Mapping[str, tuple[float | None, float | None]] = frozendict()
    where: str = ""  # A valid condition.
    ending: str = ""  # A key of `ENDING_CONDITIONS`.
    group_keys: Sequence[str] = ()
    sort_column: str = "luck"
    is_ascending: bool = False

    @property
    def named_columns(self) -> list[str]:
        """The columns that the question filters or sorts by."""
        tree = parse_condition(self.where) if self.where else None
        return list(dict.fromkeys([*self.ranges, *list_condition_columns(tree), self.sort_column]))

    def format_condition(self) -> str:
        """Return all filters but years and leagues as one condition, or "" if there are none."""
        parts = [f"franchise == {self.franchise!r}"] if self.franchise else []
        for name, bounds in self.ranges.items():
            pairs = zip((">=", "<="), bounds, strict=True)
            parts += [f"{name} {sign} {bound:g}" for sign, bound in pairs if bound is not None]
        parts += [f"({self.where})"] if self.where else []
        return " and ".join([*parts, ENDING_CONDITIONS[self.ending]] if self.ending else parts)


@dataclass(frozen=True)
class SearchResult:
    """The teams at each stage of a `Search`. Each table has the columns of `load_rows`."""

    everyone: pd.DataFrame  # All teams of the seasons that have a candidate.
    candidates: pd.DataFrame  # Those of its leagues and franchise whose figures are known.
    qualifier_count: int  # How many of those pass its ranges and `where`, with a known ending.
    matches: pd.DataFrame  # The qualifiers that had its ending.
    sorted_rows: pd.DataFrame  # `matches` or their groups, with unknown sort values last.
    ranked: pd.DataFrame  # Those of `sorted_rows` whose sort value is known.
    unknown_ending_count: int


def build_row_request(dataset: Dataset, search: Search) -> RowRequest:
    """Return the request for every season, so that all searches share the cached rows."""
    is_main_only = _is_main_only(dataset, tuple(search.leagues), search.franchise)
    sources = list_sources(search.named_columns, search.model.key, is_cut=bool(search.first))
    seasons = list_all_seasons(dataset, is_main_only)
    return RowRequest(seasons, search.model.key, sources, search.first)


@cached
def _is_main_only(dataset: Dataset, leagues: tuple[str, ...], franchise: str) -> bool:
    others = dataset.directory[~dataset.directory["main"]]
    return not (others["league"].isin(leagues) | (others["franchise"] == franchise)).any()


def list_searched_years(dataset: Dataset, search: Search) -> list[int]:
    """Return the years in which `search` has a team, whether or not its figures are known."""
    rows = compute_team_seasons(dataset, dataset.default_model)
    return np.unique(rows["season"].to_numpy()[_select_teams(rows, search)]).tolist()


def run_search(rows: pd.DataFrame, search: Search) -> SearchResult:
    """Apply `search` to `rows`, which are from `load_rows`."""
    is_candidate = _select_teams(rows, search)
    is_background = is_candidate | (_select_seasons(rows, search) & rows["main"].to_numpy())
    passes = np.ones(len(rows), bool)
    for name, (low, high) in search.ranges.items():
        values = _get_values(rows[name])
        is_candidate &= ~np.isnan(values)
        passes &= (low is None or values >= low) & (high is None or values <= high)
    if search.where:
        truth = evaluate_condition(rows, parse_condition(search.where))
        is_candidate &= ~np.isnan(truth)
        passes &= truth == 1
    ending = np.ones(len(rows))
    if search.ending:
        ending = evaluate_condition(rows, parse_condition(ENDING_CONDITIONS[search.ending]))
    passes &= is_candidate
    matches = rows[passes & (ending == 1)]
    ranked = sum_groups(matches, search.group_keys) if search.group_keys else matches
    ranked = sort_rows(ranked, search.sort_column, search.is_ascending)
    seasons = rows["season"].to_numpy()
    is_background &= np.isin(seasons, seasons[is_candidate])
    unknown_count = np.count_nonzero(passes & np.isnan(ending))
    return SearchResult(
        everyone=rows[is_background],
        candidates=rows[is_candidate],
        qualifier_count=int(passes.sum() - unknown_count),
        matches=matches,
        sorted_rows=ranked,
        ranked=ranked.iloc[: ranked[search.sort_column].count()],
        unknown_ending_count=int(unknown_count),
    )


def _select_seasons(rows: pd.DataFrame, search: Search) -> NDArray[np.bool_]:
    is_usable = rows["finished"].to_numpy() | bool(search.first)
    return is_usable & np.isin(rows["season"].to_numpy(), search.years)


def _select_teams(rows: pd.DataFrame, search: Search) -> NDArray[np.bool_]:
    is_selected = _select_seasons(rows, search)
    if search.franchise:
        is_selected &= (rows["franchise"] == search.franchise).to_numpy()
    if search.leagues:
        is_selected &= rows["league"].isin(search.leagues).to_numpy()
    return (
        is_selected if search.franchise or search.leagues else is_selected & rows["main"].to_numpy()
    )


@cached
def list_franchises(dataset: Dataset) -> pd.DataFrame:
    """Return each franchise's last name and nickname, `first_year`, `last_year` and `main`.

    The index is its code. Current franchises come first, then the other main ones.
    """
    table = dataset.directory.groupby("franchise").agg(
        name=("name", "last"),
        nickname=("nickname", "last"),
        first_year=("season", "min"),
        last_year=("season", "max"),
        main=("main", "any"),
    )
    table = table.assign(is_current=table["last_year"] == table["last_year"].max())
    return table.sort_values(["is_current", "main", "name"], ascending=[False, False, True])


def parse_condition(text: str) -> ast.expr:
    """Return the tree of a condition on `COLUMN_TYPES`, or raise `UserError`."""
    tree = expressions.parse_expression(text, _GRAMMAR)
    for name in list_condition_columns(tree):
        find_column(name, COLUMN_TYPES, " Text goes in quotes, as in league == 'AL'.")
    expressions.validate_condition(tree, {**COLUMN_TYPES, **dict.fromkeys(_CONSTANTS, bool)})
    return tree


def list_condition_columns(tree: ast.expr | None) -> list[str]:
    names = [] if tree is None else expressions.list_variables(tree)
    return [name for name in names if name not in _CONSTANTS]


def find_column(text: str, columns: Collection[str], advice: str = "") -> str:
    """Return the entry of `columns` that `text` names, or raise `UserError` with the nearest."""
    if (name := text.strip().lower().replace("-", "_")) in columns:
        return name
    nearest = [column for column in columns if name in column.split("_")][:1]
    nearest = nearest or difflib.get_close_matches(name, columns, 1)
    problem = f"There is no column {formats.quote_input(text)}"
    if nearest:
        raise UserError(f"{problem}; did you mean {nearest[0]}?")
    raise UserError(f"{problem}; use {formats.format_list(list(columns), 'or')}.{advice}")


def validate_first(columns: Collection[str]) -> None:
    """Raise `UserError` if one of `columns` cannot be computed over a team's first games."""
    for name in columns:
        if name in FIGURES and FIGURES[name].source in (Source.INNINGS, Source.LADDER):
            raise UserError(f"{FIGURES[name].label} is not measured over a team's first games.")


def evaluate_condition(rows: pd.DataFrame, tree: ast.expr) -> Floats:
    """Return 1 for each row where `tree` holds, 0 where it does not, and NaN if that is unknown."""
    values = {name: _get_values(rows[name]) for name in list_condition_columns(tree)}
    return expressions.evaluate_expression(tree, values | dict(_CONSTANTS), (len(rows),))


def _get_values(column: pd.Series) -> NDArray[Any]:
    if COLUMN_TYPES[str(column.name)] is not str:
        return column.to_numpy(float, na_value=np.nan)
    codes, texts = pd.factorize(column)  # A null has the code -1.
    return np.array([*map(expressions.normalize_text, texts), expressions.UNKNOWN_TEXT])[codes]


def sum_groups(rows: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """Return a row per group of `keys`, with sums, the shares of those sums and `team_seasons`.

    A flag's sum counts the seasons in which it is known to be true. A franchise also has the
    `season`, `team`, `name` and `nickname` of its group's last row.
    """
    summed = [name for name in (*FIGURES, *OUTCOME_FLAGS) if name in rows]
    summed = [name for name in summed if name not in _NOT_SUMMED]
    decisions = rows["wins"] + rows["losses"]
    rows = rows.assign(rated_decisions=decisions.where(rows["expected_wins"].notna()))
    groups = rows.groupby(list(keys))
    sums = groups[[*summed, "rated_decisions"]].sum(min_count=1)
    sums = sums.assign(
        team_seasons=groups.size(),
        winning_share=sums["wins"] / (sums["wins"] + sums["losses"]),
        expected_share=sums["expected_wins"] / sums["rated_decisions"],
    )
    if "franchise" in keys:
        sums = sums.join(groups[["season", "team", "name", "nickname"]].last())
    return sums.reset_index()


def list_group_columns(keys: Sequence[str]) -> list[str]:
    """Return the columns by which the result of `sum_groups` can be sorted."""
    figures = [name for name in FIGURES if name != "games_behind"]
    names = ["name"] if "franchise" in keys else []
    return [*keys, *names, "team_seasons", *figures, *OUTCOME_FLAGS]


def sort_rows(rows: pd.DataFrame, column: str, is_ascending: bool) -> pd.DataFrame:
    """Sort by `column`, with unknown values last. Equal rows keep their order."""
    return rows.sort_values(column, ascending=is_ascending, kind="stable")
