"""Models ranked by error, and compared in pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from xwins.core.analysis.compare.comparison import Comparison, ModelResults, compare_models
from xwins.core.analysis.compare.config import ComparisonConfig
from xwins.core.analysis.compare.horizon import NEXT_SEASON
from xwins.core.analysis.statistics import (
    SIGNIFICANCE_LEVEL,
    TOLERANCE,
    TTest,
    estimate_clustered_mean,
    estimate_mean,
    run_t_test,
)
from xwins.core.cache import cached
from xwins.core.errors import call_if_available

FEATURED_MODEL_COUNT = 5
MAX_DISAGREEMENTS = 15
_BEST_KNOWN_KEYS = ("forecast", "record", "pythagorean-183", "weibull-mixture", "baseruns")


@cached
def build_leaderboard(comparison: Comparison) -> pd.DataFrame:
    """Return a row per model, by ascending mean absolute error. Errors are in wins.

    Columns: model, name, team_seasons; mae, rmse and bias (expected − actual wins), each with the
    `_low` and `_high` of its 95% interval; margin (the 95% margin of error of the paired
    difference from the first row's mae); with_leader (that difference is not significant); and, if
    regressed, kept (the mean slope).
    """
    errors = {key: comparison.compute_errors(key) for key in comparison.names}
    ranked = sorted(errors, key=lambda key: np.abs(errors[key]).mean())
    seasons = comparison.teams["season"].to_numpy()
    rows = []
    for key in ranked:
        absolute_errors = np.abs(errors[key])
        metrics = {
            "mae": np.array(estimate_mean(absolute_errors)).clip(min=0),
            "rmse": np.array(estimate_mean(absolute_errors**2)).clip(min=0) ** 0.5,
            # One team's extra win is another's loss, so a season's errors largely cancel.
            "bias": np.array(estimate_clustered_mean(errors[key], seasons)),
        }
        row = {"model": key, "name": comparison.names[key], "team_seasons": len(absolute_errors)}
        for name, (value, low, high) in metrics.items():
            row |= {name: value, f"{name}_low": low, f"{name}_high": high}
        leader_test = run_t_test(absolute_errors, np.abs(errors[ranked[0]]), paired=True)
        row["margin"] = leader_test.high - leader_test.difference
        row["with_leader"] = not leader_test.p_value < SIGNIFICANCE_LEVEL
        rows.append(row | ({"kept": comparison.mean_slopes[key]} if comparison.mean_slopes else {}))
    return pd.DataFrame(rows)


@cached
def build_leaderboard_with_next_season(
    model_results: ModelResults, comparison: Comparison
) -> pd.DataFrame:
    """Add next_season_mae, or NaN, to a same-season leaderboard."""
    table = build_leaderboard(comparison)
    if comparison.horizon.is_predictive:
        return table
    if (next_season := call_if_available(compare_models, model_results, NEXT_SEASON)) is None:
        return table.assign(next_season_mae=np.nan)
    errors = build_leaderboard(next_season).set_index("model")["mae"]
    return table.join(errors.rename("next_season_mae"), "model")


def choose_featured_models(config: ComparisonConfig, contests: Sequence[Comparison]) -> list[str]:
    """Return the keys of about `FEATURED_MODEL_COUNT` models of `contests[0]` to show first.

    They are the selected and custom models, each contest's leader, and then the best known.
    """
    available = contests[0].names
    if len(available) <= FEATURED_MODEL_COUNT + 1:
        return list(available)
    leaders = [build_leaderboard(contest)["model"].iloc[0] for contest in contests]
    required = {*config.required_keys, *leaders} & available.keys()
    others = config.team_filter.dataset.default_model, *_BEST_KNOWN_KEYS, *available
    keys = dict.fromkeys(key for key in (*required, *others) if key in available)
    count = max(FEATURED_MODEL_COUNT + len(config.custom_models), len(required))
    return list(keys)[:count]


@cached
def list_equivalent_models(comparison: Comparison, key: str) -> list[str]:
    """Return the names of the models that a paired test cannot tell from `key`, closest first."""
    p_values = run_t_tests(comparison, key)["paired_p"].sort_values(ascending=False, kind="stable")
    return [comparison.names[other] for other in p_values.index[p_values >= SIGNIFICANCE_LEVEL]]


def rank_errors(errors: pd.Series) -> pd.Series:
    """Rank `errors` from 1. Those within `TOLERANCE` of each other share a rank."""
    values = errors.to_numpy()
    return pd.Series(1 + (values < values[:, None] - TOLERANCE).sum(axis=1), errors.index)


def run_t_tests(comparison: Comparison, reference_key: str) -> pd.DataFrame:
    """Return by model: against, difference (MAE − `reference_key`'s), welch_p and paired_p."""
    reference_errors = np.abs(comparison.compute_errors(reference_key))
    rows = {}
    for key in comparison.names.keys() - {reference_key}:
        errors = np.abs(comparison.compute_errors(key))
        paired = run_t_test(errors, reference_errors, paired=True)
        welch = run_t_test(errors, reference_errors, paired=False)
        rows[key] = paired.difference, welch.p_value, paired.p_value
    table = pd.DataFrame(rows, ["difference", "welch_p", "paired_p"], dtype=float).T
    table = table.reindex(list(comparison.names))
    table.insert(0, "against", reference_key)
    return table


@dataclass(frozen=True)
class HeadToHead:
    """Differences are the first model's mean absolute error minus the second's."""

    paired: TTest
    welch: TTest
    yearly: pd.DataFrame  # season and difference.

    @property
    def tests(self) -> pd.DataFrame:
        names = pd.Index(["Paired t-test", "Welch's t-test"], name="test")
        return pd.DataFrame([self.paired, self.welch], names).reset_index()

    @property
    def seasons_ahead(self) -> int:
        """The number of seasons in which the better model overall had the smaller error."""
        leads = self.yearly["difference"] * np.sign(self.paired.difference)
        return int((leads > TOLERANCE).sum())


def choose_default_pair(config: ComparisonConfig, comparison: Comparison) -> tuple[str, str]:
    """Return the keys of the custom or else best model, and of the default or else next best."""
    ranked = build_leaderboard(comparison)["model"].tolist()
    custom_keys = [model.key for model in config.custom_models]
    default = config.team_filter.dataset.default_model
    first = next(key for key in (*custom_keys, *ranked) if key in ranked)
    return first, next(key for key in (default, *ranked) if key in ranked and key != first)


@cached
def compare_pair(comparison: Comparison, first: str, second: str) -> HeadToHead:
    errors = [np.abs(comparison.compute_errors(key)) for key in (first, second)]
    by_year = pd.Series(errors[0] - errors[1]).groupby(comparison.teams["season"]).mean()
    paired, welch = run_t_test(*errors, paired=True), run_t_test(*errors, paired=False)
    return HeadToHead(paired, welch, by_year.reset_index(name="difference"))


@cached
def find_disagreements(comparison: Comparison, keys: tuple[str, ...]) -> pd.DataFrame:
    """Return the team-seasons with the widest range of expected wins among the models `keys`.

    Columns: season, team, name, wins, lowest_model, lowest, highest_model, highest and gap.
    """
    expected = comparison.expected[list(keys)].to_numpy()
    gaps = np.ptp(expected, axis=1)
    rows = np.argsort(-gaps, kind="stable")[:MAX_DISAGREEMENTS]
    names, widest = np.array([comparison.names[key] for key in keys]), expected[rows]
    return (
        comparison.teams.iloc[rows][["season", "team", "name", "wins"]]
        .assign(
            lowest_model=names[widest.argmin(axis=1)],
            lowest=widest.min(axis=1),
            highest_model=names[widest.argmax(axis=1)],
            highest=widest.max(axis=1),
            gap=gaps[rows],
        )
        .reset_index(drop=True)
    )
