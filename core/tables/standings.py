"""The `standings` table: records, luck and postseason results, with filters, sums and rankings."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Unpack

import numpy as np
import pandas as pd

from xwins.core import formats, jobs
from xwins.core.analysis.history import search, team_seasons
from xwins.core.analysis.history.team_seasons import FIGURES, MAX_FIRST, RowRequest, Source
from xwins.core.analysis.luck.expected_wins import choose_running_model
from xwins.core.errors import Unavailable, UserError
from xwins.core.models import MODELS, find_model
from xwins.core.season import Has
from xwins.core.selection.parsing import parse_choice
from xwins.core.table_api.common import CommonOptions, SeasonOption, Strings, describe_columns
from xwins.core.table_api.context import TableContext
from xwins.core.table_api.options import Option, declare_flag, declare_integer
from xwins.core.table_api.table import declare_table
from xwins.core.text.freshness import iter_data_notes
from xwins.core.text.history import describe_formula_fallback

STANDINGS_COLUMNS = (
    describe_columns("season", "team", "name", "league", "division", "wins", "losses", "ties")
    | {"games_behind": "Games behind the best record in its division, or else in its league."}
    | describe_columns("runs_scored", "runs_allowed")
    | {"run_differential": "Runs scored minus runs allowed."}
    | describe_columns("expected_wins")
    | {
        "luck": "Wins minus expected wins.",
        "one_run_wins": "Games won by one run. Empty without game scores.",
        "one_run_losses": "Games lost by one run.",
        "made_playoffs": "Whether it reached the postseason. An unknown outcome is empty.",
        "won_pennant": "Whether it won its league.",
        "won_title": "Whether it won the World Series, or the Negro World Series.",
        "postseason": "How it ended, in words: lost the NLCS.",
    }
)
FIRST_COLUMNS = {
    "final_wins": "Wins in the whole season, once it is finished.",
    "final_losses": "Losses in the whole season.",
}
GROUP_COLUMNS = {
    "franchise": "The franchise's code, with its last name in `name`.",
    "decade": "The decade's first year.",
    "team_seasons": "How many rows were summed. Each outcome column becomes a count.",
}
NAMED_COLUMNS = {
    "winning_share": "Wins over wins and losses.",
    "expected_share": "Expected wins over wins and losses.",
} | {
    name: f"As in the {'innings' if figure.source is Source.INNINGS else 'luck'} table."
    for name, figure in FIGURES.items()
    if figure.source in (Source.INNINGS, Source.LADDER)
}
_DIVISION_ORDER = frozendict(East="0", Central="1", West="2")


@dataclass(frozen=True)
class _Query:
    condition: ast.expr | None
    group_keys: Sequence[str]
    sort_column: str | None
    is_ascending: bool
    limit: int | None

    @property
    def named_columns(self) -> list[str]:
        names = search.list_condition_columns(self.condition)
        return [*names, self.sort_column] if self.sort_column else names


@declare_table(
    STANDINGS_COLUMNS,
    {
        "--first": FIRST_COLUMNS,
        "--group-by": GROUP_COLUMNS,
        "a --where or --sort that names them": NAMED_COLUMNS,
    },
    dict.fromkeys(("winning_share", "expected_share"), formats.format_share)
    | {"games_behind": "{:g}".format},
)
def standings(
    season: SeasonOption = None,
    *,
    where: Annotated[
        str | None,
        Option(
            f"Only rows for which it holds, like {search.EXAMPLE_CONDITION}.", metavar="EXPRESSION"
        ),
    ] = None,
    first: Annotated[
        int | None, declare_integer("Count only each team's first N decisions.", 1, MAX_FIRST)
    ] = None,
    sort: Annotated[
        str | None, Option("Order by this column, largest first.", metavar="COLUMN")
    ] = None,
    ascending: Annotated[bool, declare_flag("With --sort, smallest first.")] = False,
    limit: Annotated[int | None, declare_integer("Only the first N rows.", 1, 1_000_000)] = None,
    group_by: Annotated[
        Strings, Option("Sum the rows by franchise or decade.", metavar="KEY", repeatable=True)
    ] = None,
    model: Annotated[str | None, Option(f"One of {', '.join(MODELS)}.", metavar="KEY")] = None,
    **common: Unpack[CommonOptions],
) -> pd.DataFrame:
    """Records, luck and postseason results, with filters.

    Rows are filtered, then summed, then sorted. A row for which the condition is unknown is left
    out. With --first, the outcome columns stay those of the whole season.
    """
    query = _parse_query(where, group_by or (), sort, ascending, limit)
    context = TableContext(season, common, needs_scores=False)
    request = _build_request(context, query, model, first)
    rows, unknown_years = _filter_rows(context, request, query)
    if Source.GAMES not in request.sources:
        # Totals have found the rows, so only their seasons' games are read, for one-run records.
        seasons = team_seasons.list_seasons(
            rows if query.group_keys else _arrange_rows(rows, query)
        )
        sources = (Source.GAMES, *request.sources)
        request = replace(request, seasons=seasons or request.seasons[-1:], sources=sources)
        rows, _ = _filter_rows(context, request, query)
    if common["file"] is None:
        main_years = [year for year, is_main in request.seasons if is_main]
        context.notes += iter_data_notes(context.dataset, main_years, by_default=season is None)
    if unknown_years:
        context.notes.append(
            f"The condition is unknown for some teams of {formats.format_years(unknown_years)}, "
            "so they are left out."
        )
    if rows.empty:
        years_text = formats.format_years(context.team_filter.years)
        context.notes.append(f"No team of {years_text} matches.")
    rows = _arrange_rows(rows, query)
    counts = [name for name, figure in FIGURES.items() if not figure.digits and name in rows]
    counts = [name for name in counts if rows[name].dtype == float]
    texts = [name for name in rows if search.COLUMN_TYPES.get(str(name)) is str]
    rows = rows.astype(dict.fromkeys(counts, "Int64") | dict.fromkeys(texts, "str"))
    return context.build_result(rows, _list_columns(query, bool(first)))


def _parse_query(
    where: str | None, group_by: Sequence[str], sort: str | None, ascending: bool, limit: int | None
) -> _Query:
    if ascending and sort is None:
        raise UserError("--ascending needs --sort.")
    keys = list(
        dict.fromkeys(parse_choice("--group-by", key, search.GROUP_KEYS) for key in group_by)
    )
    columns = search.list_group_columns(keys) if keys else search.COLUMN_TYPES
    sort_column = None if sort is None else search.find_column(sort, columns)
    condition = None if where is None else search.parse_condition(where)
    return _Query(condition, keys, sort_column, ascending, limit)


def _build_request(
    context: TableContext, query: _Query, model_text: str | None, first: int | None
) -> RowRequest:
    model = find_model(model_text or context.dataset.default_model)
    if first:
        search.validate_first(query.named_columns)
        if note := describe_formula_fallback(model):
            if model_text:
                raise UserError(
                    f"--first needs a model that is a formula of runs, not {model.key}."
                )
            context.notes.append(note)
        model = choose_running_model(model)
    team_filter = context.team_filter
    is_cut = bool(first or team_filter.date_range)
    sources = team_seasons.list_sources(query.named_columns, model.key, is_cut)
    seasons = team_seasons.list_seasons(team_filter.teams)
    return RowRequest(seasons, model.key, sources, first, team_filter.date_range)


def _filter_rows(
    context: TableContext, request: RowRequest, query: _Query
) -> tuple[pd.DataFrame, list[int]]:
    """Return the matching rows in standings order, and the years where the condition is unknown."""
    dataset = context.dataset
    if request.sources:
        context.fetch_scores([year for year, is_main in request.seasons if is_main])
        if request.date_range:
            context.load_seasons()  # Names any season without dates.
        jobs.run_all(team_seasons.list_season_calls(dataset, request))
    all_rows = team_seasons.load_rows(dataset, request)
    if request.first and len(set(all_rows["season"])) < len(request.seasons):
        context.load_seasons(Has.SCORES)  # Names any season without scores.
    if Source.MODEL in request.sources:
        context.load_seasons(*MODELS[request.model_key].needs)
    rows = context.team_filter.filter_rows(all_rows)
    if len(rows) and not rows["games"].any() and not request.date_range:
        years = formats.format_years(rows["season"])
        raise Unavailable(f"No result for {years}. No games have been played yet.")
    order: list[Any] = [
        rows["division_rank"].to_numpy(float, na_value=np.nan),
        -rows["winning_share"],
        rows["division"].astype("str").replace(_DIVISION_ORDER).to_numpy(str),
        rows["league"].to_numpy(str),
        rows["season"],
    ]
    rows = rows.take(np.lexsort(order))
    if query.condition is None:
        return rows, []
    truth = search.evaluate_condition(rows, query.condition)
    return rows[truth == 1], rows.loc[np.isnan(truth), "season"].unique().tolist()


def _arrange_rows(rows: pd.DataFrame, query: _Query) -> pd.DataFrame:
    if query.group_keys:
        rows = search.sum_groups(rows, query.group_keys)
    if query.sort_column:
        rows = search.sort_rows(rows, query.sort_column, query.is_ascending)
    return rows.iloc[: query.limit]


def _list_columns(query: _Query, has_first: bool) -> list[str]:
    columns = [*STANDINGS_COLUMNS, *(FIRST_COLUMNS if has_first else ()), *query.named_columns]
    if query.group_keys:
        available = search.list_group_columns(query.group_keys)
        leading = available[: available.index("team_seasons") + 1]
        columns = [*leading, *(name for name in columns if name in available)]
    return list(dict.fromkeys(columns))
