"""The `conditional` table: wins and odds when a season is replayed with the same runs."""

from typing import Annotated, Unpack

import pandas as pd

from xwins.core.analysis.conditional import DEFAULT_WEIGHTS, WEIGHTS, compute_conditional_wins
from xwins.core.analysis.luck.managers import aggregate_stints, compute_season_stints
from xwins.core.errors import UserError
from xwins.core.models.conditional import MODELS_BY_WEIGHTS
from xwins.core.models.conditional.replays import REQUIRED_FEATURES
from xwins.core.table_api.common import CommonOptions, SeasonOption, describe_columns
from xwins.core.table_api.context import TableContext, compute_per_season
from xwins.core.table_api.options import declare_choice
from xwins.core.table_api.table import declare_table

COLUMNS = describe_columns("season", "team", "wins") | {
    "expected_wins": "The average in replays.",
    "standard_error": "The Monte Carlo error of the replays. Over a long season, expected_wins "
    "is calculated without them, and is closer still.",
    "percentile": "The share of replays with fewer wins, plus half of those with as many.",
    "division_odds": "The share in which it finishes first.",
    "wild_card_odds": "The share in which it takes another playoff place.",
    "at_least": "The share with as many wins or more: Annis's win percentile.",
    "low": "The 5th percentile of wins.",
    "high": "The 95th.",
    "r_hat": "1 when independent runs of the sampler agree.",
}
TOTAL_COLUMNS = {
    "franchise": "Its code.",
    "manager": "His code.",
    "name": "The franchise's or the manager's.",
    "years": "The first and last season.",
    "games": "Wins and losses.",
    "above": "Wins above expectation.",
    "chance": "Chance alone keeps that within this, 95 times in 100.",
    "unusual": "Whether it is beyond that.",
}


@declare_table(COLUMNS, {"--by franchise or manager": TOTAL_COLUMNS})
def conditional(
    season: SeasonOption = None,
    *,
    weights: Annotated[
        str, declare_choice("Scores vary as the season's did, or are the paper's Poisson.", WEIGHTS)
    ] = DEFAULT_WEIGHTS,
    by: Annotated[
        str, declare_choice("Or add up wins above expectation.", ["team", "franchise", "manager"])
    ] = "team",
    **common: Unpack[CommonOptions],
) -> pd.DataFrame:
    """Wins and odds when the season is replayed with the same runs."""
    context = TableContext(season, common)
    team_filter, seasons = context.team_filter, context.load_seasons(*REQUIRED_FEATURES)
    if by == "manager" and team_filter.date_range:
        raise UserError(
            "Managers are credited by whole seasons, so leave out --from and --through."
        )
    if by == "team":
        results = compute_per_season(
            seasons, lambda season: compute_conditional_wins.deferred(season, weights)
        )
        rows = team_filter.concat_rows(result.table for result in results)
        return context.build_result(rows, COLUMNS)
    model = MODELS_BY_WEIGHTS[weights]
    compute_per_season(seasons, model.deferred)  # In parallel, and reports a season that fails.
    stints = pd.concat(compute_season_stints(context.dataset, season, model) for season in seasons)
    if (totals := aggregate_stints(team_filter.filter_rows(stints), by)).empty:
        raise UserError("This data names no managers.")
    return context.build_result(totals)
