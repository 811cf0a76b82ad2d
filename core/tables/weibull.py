"""The `weibull` table: fitted run distributions, their expected wins and tests of fit."""

from typing import Annotated, Unpack

import pandas as pd

from xwins.core.analysis.weibull.league import (
    METHOD_OPTIONS,
    PAPER_FIT_CONFIG,
    FitConfig,
    build_fit_table,
)
from xwins.core.models.weibull.likelihood import FitMethod
from xwins.core.models.weibull.optimizer import MAX_COMPONENTS
from xwins.core.season import Has
from xwins.core.table_api.common import CommonOptions, SeasonOption, describe_columns
from xwins.core.table_api.context import TableContext
from xwins.core.table_api.options import declare_choice, declare_flag, declare_integer
from xwins.core.table_api.table import declare_table

COLUMNS = describe_columns("season", "team", "wins", "expected_wins") | {
    "gamma": "The curves' shape, which is the team's own exponent.",
    "log_likelihood": "Of the binned scores.",
    "chi2_fit": "The χ² of the test of fit.",
    "chi2_independence": "The χ² of the test that runs scored and allowed are unrelated.",
    "verdict_fit": "passes, borderline, fails or too few games.",
    "verdict_independence": "The same, for independence.",
}
DETAIL_COLUMNS = describe_columns("losses") | {
    "gap": "Wins minus expected wins.",
    "aic": "Akaike's information criterion.",
    "bic": "The Bayesian information criterion.",
    "df_*": "Each test's degrees of freedom.",
    "p_*": "Each test's p-value.",
    "runs_scored_*": "Each curve's scale and weight, and the mixture's moments.",
    "runs_allowed_*": "The same, for runs allowed.",
}


@declare_table(COLUMNS, {"--details": DETAIL_COLUMNS})
def weibull(
    season: SeasonOption = None,
    *,
    components: Annotated[
        int, declare_integer("How many Weibulls to mix on each side.", 1, MAX_COMPONENTS)
    ] = PAPER_FIT_CONFIG.components,
    method: Annotated[
        str, declare_choice("Maximum likelihood or least squares.", METHOD_OPTIONS)
    ] = PAPER_FIT_CONFIG.method.value,
    details: Annotated[
        bool, declare_flag("Add AIC, BIC, p-values, parameters and moments.")
    ] = False,
    **common: Unpack[CommonOptions],
) -> pd.DataFrame:
    """Weibull curves fitted to each team's runs, with the wins they imply and tests of fit."""
    context = TableContext(season, common)
    config = FitConfig(components, FitMethod(method))
    rows = context.compute_rows(lambda season: build_fit_table.deferred(season, config), Has.SCORES)
    detail_columns = [*rows.columns.drop([*COLUMNS, "nickname", "note"])] if details else []
    return context.build_result(rows, [*COLUMNS, *detail_columns])
