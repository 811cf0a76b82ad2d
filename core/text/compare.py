"""Sentences for the Compare page and the notes of the `compare` table."""

import math
from collections.abc import Sequence

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.compare.comparison import Comparison, ModelResults, compare_models
from xwins.core.analysis.compare.curves import ExponentSearch
from xwins.core.analysis.compare.horizon import NEXT_SEASON
from xwins.core.analysis.compare.leaderboard import (
    HeadToHead,
    build_leaderboard,
    list_equivalent_models,
    rank_errors,
)
from xwins.core.analysis.forecast.strength import FIRST_TEST_SEASON
from xwins.core.analysis.forecast.track_record import list_test_years
from xwins.core.analysis.statistics import SIGNIFICANCE_LEVEL, TOLERANCE, TTest
from xwins.core.cache import cached
from xwins.core.errors import call_if_available
from xwins.core.models.model import Model
from xwins.core.models.pythagorean import PYTHAGOREAN_FITTED
from xwins.core.season.dataset import Dataset

_MAX_LISTED = 3


def format_recommendation(contests: Sequence[Comparison], default_key: str) -> str:
    """Recommend a model for each of `contests`, preferring `default_key` unless it is beaten."""
    verdicts = [_format_verdict(contest, default_key) for contest in contests]
    if len(verdicts) == 2 and verdicts[0] == verdicts[1]:
        return f"To describe a season or to predict the next, {verdicts[0]}."
    pairs = zip(map(_format_purpose, contests), verdicts, strict=True)
    return " ".join(f"{purpose}, {verdict}." for purpose, verdict in pairs)


def _format_purpose(contest: Comparison) -> str:
    horizon = contest.horizon
    return f"To predict {horizon.target}" if horizon.is_predictive else "To describe a season"


def _format_verdict(contest: Comparison, default_key: str) -> str:
    table = build_leaderboard(contest)
    if len(table) == 1:
        return f"{table['name'].iloc[0]} misses by {table['mae'].iloc[0]:.2f} wins a team"
    if len(leaders := _get_leader_names(table)) == len(table):
        return f"{_format_names(leaders)} tie"
    equivalent = table[table["with_leader"]]
    if len(equivalent) == len(leaders):
        return f"use {formats.format_list(leaders[:_MAX_LISTED], 'or')}"
    if len(equivalent) == len(table) == 2:
        return f"{_format_names(equivalent['name'].tolist())} cannot be told apart"
    if default_key in equivalent["model"].array:
        return f"nothing clearly beats {contest.names[default_key]}"
    return f"nothing clearly beats {leaders[0]}"


def describe_equivalent_models(comparison: Comparison, default_key: str) -> str:
    """Name the models whose error cannot be told from that of `default_key`, or of the leader."""
    table = build_leaderboard(comparison)
    years = format_years_covered(comparison)
    if len(comparison.teams) < 2:
        return f"One team-season, of {years}, is too few to tell models apart."
    if len(table) < 2:
        return f"No other model is scored on {years}."
    # A prediction's headline names the leader once that clearly beats the default.
    candidates = table[table["with_leader"]] if comparison.horizon.is_predictive else table
    key = default_key if default_key in candidates["model"].array else table["model"].iloc[0]
    name, others = comparison.names[key], list_equivalent_models(comparison, key)
    if not others:
        return f"Over {years}, every difference from {name} is too steady to be chance."
    if len(others) > _MAX_LISTED:
        others[_MAX_LISTED - 1 :] = [f"{len(others) - _MAX_LISTED + 1} others"]
    return f"Over {years}, {name} cannot be told apart from {formats.format_list(others, 'or')}."


def format_ranking_title(comparison: Comparison) -> str:
    """State the leader of `comparison` and its error."""
    table = build_leaderboard(comparison)
    leaders, error = _get_leader_names(table), f"{table['mae'].iloc[0]:.2f} wins a team"
    if len(table) == 1:
        return f"{leaders[0]} is off by {error}"
    if len(leaders) > 1:
        return f"{_format_names(leaders)} tie, off by {error}"
    verb = "predicts" if comparison.horizon.is_predictive else "describes"
    if table["with_leader"].sum() == 1:
        return f"{leaders[0]} {verb} best, off by {error}"
    return f"{leaders[0]} {verb} best, perhaps by chance"


def describe_ranking_measure(comparison: Comparison) -> str:
    horizon, years = comparison.horizon, format_years_covered(comparison)
    preposition = "after" if horizon == NEXT_SEASON else "in"
    return (
        f"Average miss in wins over {horizon.target}, {preposition} {years}. A bar that reaches "
        "the dotted line cannot be told from the best."
    )


def describe_custom_model(comparison: Comparison, model: Model) -> str:
    """State the error and rank of `model`, or why it was excluded. Empty while it is pending."""
    if reason := comparison.excluded_models.get(model.name):
        return f"{model.name} cannot be scored. {reason}"
    if model.key not in comparison.names:
        return ""
    errors = build_leaderboard(comparison).set_index("model")["mae"]
    rank = formats.format_ordinal(rank_errors(errors)[model.key])
    return f"{model.name} is off by {errors[model.key]:.2f} wins a team, {rank} of {len(errors)}."


def format_prediction_note(comparison: Comparison) -> str:
    """State the number of games predicted, and the irreducible error over them."""
    games, floor = comparison.teams["decided"].median(), comparison.irreducible_error
    return (
        f"Each model predicts about {formats.format_count(games, 'game')} that it has not "
        f"seen, over which chance alone makes any prediction miss by about {floor:.1f} wins."
    )


def format_regression_note(model_results: ModelResults) -> str:
    """State whether the predictions, or the next-season column, were regressed toward .500."""
    config = model_results.config
    horizon = config.horizon if config.horizon.is_predictive else NEXT_SEASON
    if not (next_season := call_if_available(compare_models, model_results, horizon)):
        return ""
    what = "Predictions" if config.horizon.is_predictive else "Predictions of the next season"
    if next_season.mean_slopes:
        return f"{what} are first pulled toward .500, each as far as suits it on other data."
    explanation = "as there are too few teams to tell how far, " if config.regressed else ""
    return f"{what} are not pulled toward .500, {explanation}so models that shrink most do best."


def format_fitting_note(dataset: Dataset, comparison: Comparison) -> str:
    """Describe how any fitted model's training data relates to the data that it is scored on."""
    if PYTHAGOREAN_FITTED.key in comparison.names and not comparison.horizon.is_predictive:
        return f"{PYTHAGOREAN_FITTED.name} is scored with each team left out of its own fit."
    training_years = set(comparison.teams["season"].unique().tolist()) - set(
        list_test_years(dataset)
    )
    if "forecast" not in comparison.names or not training_years:
        return ""
    return f"The forecast was fitted on seasons before {FIRST_TEST_SEASON}, so those flatter it."


def format_sources(model_results: ModelResults) -> str:
    """`1871–1900 from the Lahman Baseball Database; 1901–2025 from Retrosheet.`"""
    years_by_source: dict[str, list[int]] = {}
    for season in model_results.seasons:
        years_by_source.setdefault(season.source, []).append(season.year)
    parts = [
        f"{formats.format_years(years)} from {source}" for source, years in years_by_source.items()
    ]
    return f"{'; '.join(parts)}."


def format_coverage(comparison: Comparison) -> str:
    scored, left_out = len(comparison.teams), len(comparison.excluded_teams)
    return f"Every model is scored on the same {formats.format_count(scored, 'team-season')}; " + (
        f"{left_out:,} more {'is' if left_out == 1 else 'are'} left out."
        if left_out
        else "none is left out."
    )


@cached
def format_exclusions(comparison: Comparison) -> list[str]:
    """Return one line for each reason that models or team-seasons were excluded."""
    names_by_reason: dict[str, list[str]] = {}
    for name, reason in comparison.excluded_models.items():
        names_by_reason.setdefault(reason, []).append(name)
    lines = [
        f"Set aside: {'; '.join(names)}. {explanation}"
        for explanation, names in names_by_reason.items()
    ]
    by_reason = comparison.excluded_teams.groupby("reason")["season"]
    commonest = by_reason.size().sort_values(ascending=False, kind="stable")
    for reason in commonest.index[:_MAX_LISTED]:
        seasons = by_reason.get_group(reason).tolist()
        count = formats.format_count(len(seasons), "team-season")
        lines.append(f"Left out: {count} in {formats.format_years(seasons)}. {reason}")
    if rest := commonest.iloc[_MAX_LISTED:].sum():
        lines.append(f"Left out: {rest:,} more, for other reasons.")
    return lines


def format_exponent_title(search: ExponentSearch) -> str:
    return f"The best exponent here is {search.best:g}, off by {search.best_mae:.3f} wins a team"


def describe_exponent(search: ExponentSearch, exponent: float, error: float) -> str:
    """State the `error` of the reader's `exponent`, and what qualifies the best one."""
    sentences = ["Average miss of the Pythagorean formula."]
    if exponent != search.best:
        sentences.append(f"An exponent of {exponent:g} is off by {error:.3f}.")
    if search.best_by_rmse != search.best:
        sentences.append(f"By RMSE the best is {search.best_by_rmse:g}.")
    if search.is_regressed:
        sentences.append("Each is first pulled toward .500, which undoes most of its effect.")
    return " ".join(sentences)


def add_interval_labels(table: pd.DataFrame) -> pd.DataFrame:
    """Add mae_interval, rmse_interval and bias_interval, such as `2.95 to 3.24`, to `table`."""
    labels = {
        f"{name}_interval": format_intervals(table[f"{name}_low"], table[f"{name}_high"])
        for name in ("mae", "rmse", "bias")
    }
    return table.assign(**labels)


def format_intervals(lows: pd.Series, highs: pd.Series, digits: int = 2) -> list[str]:
    return [
        "" if math.isnan(low) else f"{low:z.{digits}f} to {high:z.{digits}f}".replace("-", "−")
        for low, high in zip(lows, highs, strict=True)
    ]


def format_years_covered(comparison: Comparison) -> str:
    seasons = comparison.teams["season"]
    return formats.format_years(range(seasons.min(), seasons.max() + 1))


def _get_leader_names(table: pd.DataFrame) -> list[str]:
    return table["name"][rank_errors(table["mae"]) == 1].tolist()


def _format_names(names: list[str]) -> str:
    return f"{len(names)} models" if len(names) > _MAX_LISTED else formats.format_list(names)


def format_head_to_head(result: HeadToHead, first: str, second: str) -> str:
    """State which of the models named `first` and `second` has the smaller error in `result`."""
    if (gap := abs(result.paired.difference)) < TOLERANCE:
        return f"{first} and {second} are equally close"
    closer, other = (first, second) if result.paired.difference < 0 else (second, first)
    size = f"{gap:.2f}" if gap >= 0.005 else "less than 0.01"
    sentence = f"{closer} is closer than {other} by {size} wins a team"
    if (season_count := len(result.yearly)) > 1:
        sentence += f", and was ahead in {result.seasons_ahead} of {season_count} seasons"
    return sentence


def format_residual_title(bands: pd.DataFrame, name: str, by_quality: bool) -> str:
    """State whether the residuals of the model `name` differ between the end `bands`."""
    ends = bands.iloc[[0, -1]]
    rise = ends["residual"].diff().iloc[-1]
    if not abs(rise) > math.hypot(*(ends["high"] - ends["residual"])):
        groups = "good and bad teams" if by_quality else "high and low scoring"
        return f"{name} shows no clear tilt between {groups}"
    if by_quality:
        verb = "underrates" if rise > 0 else "overrates"
        return f"{name} {verb} the gap between good and bad teams"
    return f"{name} spreads teams further apart where scoring is {'low' if rise > 0 else 'high'}"


def describe_tests(result: HeadToHead) -> str:
    paired, welch = result.paired, result.welch
    if math.isnan(paired.p_value):
        return "One team-season is too few to test."
    is_significant = paired.p_value < SIGNIFICANCE_LEVEL
    is_welch_significant = welch.p_value < SIGNIFICANCE_LEVEL
    by_pairs = "too steady to be chance" if is_significant else "small enough to be chance"
    by_welch = "significant" if is_welch_significant else "not significant"
    agreement = "agrees" if is_significant == is_welch_significant else "disagrees"
    sentences = (
        f"Team by team, the difference is {by_pairs} (paired test, {_format_p_value(paired)}). "
        f"Welch's test, which Luo and Miller used, {agreement}: "
        f"{by_welch} ({_format_p_value(welch)})."
    )
    caution = "It ignores that both were scored on the same teams, so trust the paired test."
    return sentences if is_significant == is_welch_significant else f"{sentences} {caution}"


def _format_p_value(test: TTest) -> str:
    p = test.p_value
    return "p < 0.001" if p < 0.001 else f"p = {p:.{3 if p < 0.1 else 2}f}"
