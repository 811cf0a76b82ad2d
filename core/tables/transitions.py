"""The `transitions` and `regression` tables: the fuzzy Markov chain and fuzzy regression."""

from typing import Annotated, Unpack

import pandas as pd
from pydantic import Field

from xwins.core import jobs
from xwins.core.analysis.transitions.backtest import run_backtest
from xwins.core.analysis.transitions.chain import (
    CONFIDENCE_RANGE,
    DEFAULT_CONFIDENCE,
    STATES_RANGE,
    ChainConfig,
    build_matrix_table,
    fit_chain,
    parse_transition,
)
from xwins.core.analysis.transitions.factors import GROUPINGS
from xwins.core.analysis.transitions.regression import (
    VARIABLE_KINDS,
    RegressionConfig,
    bootstrap_regression,
    build_coefficient_table,
    fit_regression,
)
from xwins.core.analysis.transitions.scope import (
    PAPER_SCOPE,
    SampleScope,
    build_scope,
    list_default_years,
)
from xwins.core.errors import UserError
from xwins.core.table_api.common import CommonOptions, SeasonOption, describe_columns
from xwins.core.table_api.context import TableContext
from xwins.core.table_api.options import Option, declare_choice, declare_flag, declare_integer
from xwins.core.table_api.table import declare_table

PaperOption = Annotated[bool, declare_flag("The paper's sample: 16 franchises, 1901-2019.")]
StatesOption = Annotated[int, declare_integer("How many states.", *STATES_RANGE)]
BasisOption = Annotated[
    str, declare_choice("The wins that give the earlier year's state.", ["actual", "expected"])
]
ConfidenceOption = Annotated[
    float,
    Option(
        "Of the range from low to high.",
        Annotated[float, Field(ge=CONFIDENCE_RANGE[0], le=CONFIDENCE_RANGE[1])],
        "LEVEL",
    ),
]


def _resolve_scope(context: TableContext, paper: bool) -> SampleScope:
    """Return the team-seasons to fit: the paper's sample if `paper`, or else the selected ones."""
    if context.team_filter.date_range:
        raise UserError("This compares whole seasons, so leave out --from and --through.")
    if not paper:
        return build_scope(context.dataset, context.team_filter.teams)
    if context.has_filter_options:
        raise UserError("--paper picks its own sample, so leave out --season, --team and --league.")
    if not context.dataset.major_league_history:
        raise UserError("The paper studies the major leagues, so --paper needs --data mlb.")
    return PAPER_SCOPE


TRANSITION_COLUMNS = {
    "from_state": "The earlier year's state. 1 is worst.",
    "to_state": "The next year's.",
    "count": "How many seasons made this move.",
    "low": "The fuzzy probability's lower end.",
    "probability": "The share of those in from_state that made it.",
    "high": "Its upper end.",
    "from_name": "The earlier state in a word.",
    "from_wins": "Its wins per 162 games.",
    "to_name": "The later state in a word.",
    "to_wins": "Its wins per 162 games.",
}
BACKTEST_COLUMNS = {
    "predictor": "Where the odds came from.",
    "rmse": "The typical miss, in wins per 162 games.",
    "ranked_probability_score": "The error of the odds; 0 is perfect.",
    "right_state": "How often the likeliest state came true.",
} | describe_columns("team_seasons")


@declare_table(TRANSITION_COLUMNS, {"--backtest": BACKTEST_COLUMNS})
def transitions(
    season: SeasonOption = None,
    *,
    paper: PaperOption = False,
    states: StatesOption = ChainConfig.states,
    basis: BasisOption = "actual",
    confidence: ConfidenceOption = DEFAULT_CONFIDENCE,
    counts: Annotated[
        str,
        declare_choice(
            "Count a season in its likeliest state, or in each by its membership.",
            ["crisp", "weighted"],
        ),
    ] = "crisp",
    backtest: Annotated[
        bool, declare_flag("Instead, score expected against actual wins out of sample.")
    ] = False,
    **common: Unpack[CommonOptions],
) -> pd.DataFrame:
    """The odds of moving between states of winning from one year to the next.

    By default it covers 1901 on.
    """
    context = TableContext(season, common, list_default_years, needs_scores=False)
    dataset, scope = context.dataset, _resolve_scope(context, paper)
    method = ChainConfig(states, counts == "weighted", basis == "expected")
    if backtest:
        result = run_backtest(dataset, scope, states, method.weighted)
        return context.build_result(result.table.assign(team_seasons=result.team_seasons))
    return context.build_result(build_matrix_table(fit_chain(dataset, scope, method), confidence))


REGRESSION_COLUMNS = {
    "term": "A factor, the intercept, or the fuzzy error's spread.",
    "variables": "The statistics that the factor stands for.",
    "coefficient": "In standard deviations of winning percentage.",
    "low": "The bootstrap interval's lower end.",
    "high": "Its upper end.",
    "wins": "The coefficient in wins per 162 games.",
}


@declare_table(REGRESSION_COLUMNS)
def regression(
    season: SeasonOption = None,
    *,
    paper: PaperOption = False,
    states: StatesOption = ChainConfig.states,
    basis: BasisOption = "actual",
    confidence: ConfidenceOption = DEFAULT_CONFIDENCE,
    variables: Annotated[
        str, declare_choice("Which statistics to use.", VARIABLE_KINDS)
    ] = RegressionConfig.kind,
    groups: Annotated[
        str,
        declare_choice(
            "The paper's groups of statistics, or those found in the sample.", GROUPINGS
        ),
    ] = RegressionConfig.grouping,
    transition: Annotated[
        str | None, Option("Only seasons that ended this move, like 5-4.", metavar="FROM-TO")
    ] = None,
    fuzzy_response: Annotated[
        bool, declare_flag("Treat each winning percentage as a triangle.")
    ] = False,
    **common: Unpack[CommonOptions],
) -> pd.DataFrame:
    """How much each part of the game goes with winning, with bootstrap intervals.

    By default it covers 1901 on.
    """
    context = TableContext(season, common, list_default_years, needs_scores=False)
    state_pair = None if transition is None else parse_transition(transition, states)
    fitted = fit_regression(
        context.dataset,
        _resolve_scope(context, paper),
        ChainConfig(states, expected=basis == "expected"),
        RegressionConfig(variables, groups, state_pair, fuzzy_response),
    )
    context.notes += fitted.notes
    resampled = jobs.run(bootstrap_regression.deferred(fitted.observations))
    rows = build_coefficient_table(fitted, resampled, confidence)
    return context.build_result(rows, REGRESSION_COLUMNS)
