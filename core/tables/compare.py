"""The `compare` table: the models ranked by their errors on the same team-seasons."""

from collections.abc import Sequence
from typing import Annotated, Unpack

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.compare.comparison import Comparison, ModelResults, compare_models
from xwins.core.analysis.compare.config import ComparisonConfig
from xwins.core.analysis.compare.custom_models import EXAMPLE_FORMULA, build_formula_model
from xwins.core.analysis.compare.function_models import ShareFunction, build_function_models
from xwins.core.analysis.compare.horizon import PREDICTIVE_HORIZONS, SAME_SEASON, find_horizon
from xwins.core.analysis.compare.leaderboard import (
    build_leaderboard,
    build_leaderboard_with_next_season,
    run_t_tests,
)
from xwins.core.analysis.compare.season_results import InvalidModelError, ModelResult
from xwins.core.errors import UserError
from xwins.core.models import MODELS, find_model
from xwins.core.models.pythagorean import PYTHAGOREAN_183
from xwins.core.selection.model_runs import run_all_models
from xwins.core.table_api.common import (
    CommonOptions,
    FileInput,
    SeasonOption,
    declare_file,
    describe_columns,
)
from xwins.core.table_api.context import TableContext
from xwins.core.table_api.file_input import read_file_argument
from xwins.core.table_api.options import Option, declare_flag, to_list
from xwins.core.table_api.table import declare_table
from xwins.core.text import compare as compare_text
lazy from xwins.core.analysis.compare.predictions import read_predictions

ERROR_COLUMNS = describe_columns("model", "team_seasons") | {
    "mae": "The mean absolute error, in wins.",
    "rmse": "The root mean squared error.",
    "bias": "Expected less actual wins.",
}
TEST_COLUMNS = {
    "next_season_mae": "The mae at predicting the season after. Left out with --predict.",
    "against": "The model that the t-tests compare with.",
    "difference": "This model's mae, less that one's.",
    "welch_p": "The p-value of Welch's test. Under 0.05, the difference is significant.",
    "paired_p": "That of the paired test, which suits errors on the same teams.",
}
INTERVAL_COLUMNS = {
    "*_low": "The lower end of a figure's 95% interval.",
    "*_high": "The upper end.",
}
_MODEL_OPTION = Option(
    f"Any of {', '.join(MODELS)}; in Python, also a function. By default, all that can serve.",
    object,
    "KEY",
    repeatable=True,
)
_PREDICTIONS_OPTION = declare_file(
    "A file of your own, with season, team, and expected_wins or share. A row is scored against "
    "its own season's wins, or with --predict next against the following season's."
)


@declare_table(ERROR_COLUMNS | TEST_COLUMNS, {"--intervals": INTERVAL_COLUMNS})
def compare(
    season: SeasonOption = None,
    *,
    model: Annotated[
        str | ShareFunction | Sequence[str | ShareFunction] | None, _MODEL_OPTION
    ] = None,
    formula: Annotated[
        str | None, Option(f"A winning percentage of your own, like '{EXAMPLE_FORMULA}'.")
    ] = None,
    predictions: Annotated[FileInput, _PREDICTIONS_OPTION] = None,
    predict: Annotated[
        str | None,
        Option(
            f"Score the rest of the season, or the next: {', '.join(PREDICTIVE_HORIZONS)}.",
            metavar="FROM",
        ),
    ] = None,
    regress: Annotated[bool, declare_flag("Pull each prediction toward .500 first.")] = True,
    against: Annotated[
        str | None,
        Option(f"The t-tests' rival: {PYTHAGOREAN_183.key}, or else the best.", metavar="KEY"),
    ] = None,
    intervals: Annotated[bool, declare_flag("Add 95% confidence intervals.")] = False,
    **common: Unpack[CommonOptions],
) -> pd.DataFrame:
    """The models ranked by their errors, in wins, on the same team-seasons."""
    context = TableContext(season, common)
    team_filter = context.team_filter
    horizon = SAME_SEASON if predict is None else find_horizon(predict)
    if horizon.observed_fraction and team_filter.date_range:
        raise UserError(f"--predict {horizon.key} sets the dates; leave out --from and --through.")
    named_models = (find_model(str(key)) for key in to_list(model) if not callable(key))
    built_in_models = tuple(dict.fromkeys(named_models))
    custom_models = build_function_models(
        list(filter(callable, to_list(model))), reserved_keys=MODELS
    )
    if formula is not None:
        custom_models.append(build_formula_model(formula))
    if predictions is not None:
        parsed = read_predictions(
            read_file_argument(predictions)[0], context.dataset, team_filter.years
        )
        custom_models.append(parsed)
        context.notes.append(parsed.describe_scoring(horizon))
    results = _run_models(
        context,
        ComparisonConfig(team_filter, built_in_models, tuple(custom_models), horizon, regress),
    )
    comparison = compare_models(results, horizon)
    for key in results.config.required_keys - set(comparison.names):
        name = results.config.names[key]
        raise UserError(f"{name} cannot be scored. {comparison.excluded_models[name]}")

    tests = run_t_tests(comparison, _resolve_baseline(comparison, against))
    rows = build_leaderboard_with_next_season(results, comparison)
    next_season_columns = [] if horizon.is_predictive else ["next_season_mae"]
    cautions = (
        compare_text.format_regression_note(results),
        compare_text.format_fitting_note(team_filter.dataset, comparison),
    )
    context.notes += [*compare_text.format_exclusions(comparison), *cautions]
    metrics = ("mae", "rmse", "bias") if intervals else ()
    interval_columns = [f"{metric}_{bound}" for metric in metrics for bound in ("low", "high")]
    return context.build_result(
        rows[[*ERROR_COLUMNS, *interval_columns, *next_season_columns]].join(tests, on="model")
    )


def _run_models(context: TableContext, config: ComparisonConfig) -> ModelResults:
    """Run every model. Raise `UserError` if a requested one has no result for some season."""
    context.fetch_scores(config.required_years)
    with context.report_unplayed_seasons():
        if config.needs or config.team_filter.date_range:  # Reports what the data lacks.
            config.team_filter.load_seasons(*config.needs)
        results = run_all_models(config)
    for key in sorted(config.required_keys):
        errors_by_year = {
            season.year: by_key[key]
            for season, by_key in zip(results.seasons, results.by_season, strict=True)
            if not isinstance(by_key[key], ModelResult | InvalidModelError)
        }
        if errors_by_year:
            raise UserError(
                f"{config.names[key]} has no result for {formats.format_years(errors_by_year)}. "
                f"{errors_by_year[max(errors_by_year)]}"
            )
    return results


def _resolve_baseline(comparison: Comparison, against: str | None) -> str:
    """Return the key of the model that the t-tests compare with, given the `--against` value."""
    if against is None:
        if PYTHAGOREAN_183.key in comparison.names:
            return PYTHAGOREAN_183.key
        return build_leaderboard(comparison)["model"].iloc[0]
    if (key := against.strip().lower()) not in comparison.names:
        raise UserError(f"--against must be one of the models: {', '.join(comparison.names)}.")
    return key
