"""Out-of-sample comparison of expected and actual wins as predictors of the next season."""

import contextlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from xwins.core.analysis.transitions import markov
from xwins.core.analysis.transitions.chain import FULL_SEASON_GAMES
from xwins.core.analysis.transitions.markov import build_quantile_partition
from xwins.core.analysis.transitions.scope import SampleScope, select_season_pairs
from xwins.core.arrays import Floats
from xwins.core.cache import cached_on_disk
from xwins.core.errors import Unavailable
from xwins.core.season.dataset import Dataset

PREDICTORS = {
    "expected": "States from expected wins",
    "actual": "States from actual wins",
    "nothing": "The same odds for every team",
}
_MIN_TRAINING_PAIRS = 20  # Per state, before the first season is scored.
_MIN_TEST_SEASONS = 5
_MAX_TRAINING_PAIRS = 5_000_000  # Summed over all refits: a few seconds of CPU time.
_SIGNIFICANCE_THRESHOLD = 2  # Standard errors.


@dataclass(frozen=True, eq=False)
class BacktestResult:
    """Out-of-sample scores. `table` has a row for each of `PREDICTORS`.

    Columns: predictor, rmse (wins per 162 games), ranked_probability_score (lower is better) and
    right_state (the accuracy of the most probable state).
    """

    table: pd.DataFrame
    years: tuple[int, int]  # The first and last test season.
    team_seasons: int
    gain: float  # RMSE from actual wins minus RMSE from expected wins.
    standard_error: float  # Of `gain`, clustered by season.

    @property
    def is_significant(self) -> bool:
        """Whether `gain` is more than `_SIGNIFICANCE_THRESHOLD` standard errors from zero."""
        return abs(self.gain) > _SIGNIFICANCE_THRESHOLD * self.standard_error


@cached_on_disk
def run_backtest(
    dataset: Dataset, scope: SampleScope, state_count: int, weighted: bool
) -> BacktestResult:
    """Predict each season of `scope` from a partition and matrices fitted to earlier seasons.

    `state_count` and `weighted` are as in `ChainConfig`. Raises `Unavailable` if the sample is too
    small to score or too large for the time limit.
    """
    pairs = select_season_pairs(dataset, scope).dropna(subset="expected_share")
    years = pairs["season"].to_numpy()
    shares = pairs[["expected_share", "share", "next_share"]].to_numpy(float)
    training_pair_count = int(np.searchsorted(np.sort(years), np.unique(years)).sum())
    if training_pair_count > _MAX_TRAINING_PAIRS:
        raise Unavailable(
            f"The backtest would take too long: refitting for each year reads "
            f"{training_pair_count:,} pairs of seasons, and the limit is {_MAX_TRAINING_PAIRS:,}. "
            "Select fewer seasons or teams."
        )
    scores = {}
    for year in np.unique(years).tolist():
        train = shares[years < year]
        if len(train) >= _MIN_TRAINING_PAIRS * state_count:
            with contextlib.suppress(Unavailable):
                scores[year + 1] = _score_season(
                    train, shares[years == year], state_count, weighted
                )
    if len(scores) < _MIN_TEST_SEASONS:
        raise Unavailable(
            f"The backtest needs {_MIN_TRAINING_PAIRS * state_count} pairs of seasons to train on "
            f"and {_MIN_TEST_SEASONS} later years to test on, which this sample lacks."
        )
    sums = np.stack(list(scores.values()))
    team_counts = np.array([np.sum(years == year - 1) for year in scores])
    squared, ranked, accuracy = (sums.sum(axis=0) / team_counts.sum()).T
    rmse = np.sqrt(squared)
    # RMSE₁ − RMSE₀ = (MSE₁ − MSE₀) / (RMSE₁ + RMSE₀).
    deviations = sums[:, 1, 0] - sums[:, 0, 0] - team_counts * (squared[1] - squared[0])
    error = (
        deviations.std(ddof=1) * np.sqrt(len(team_counts)) / team_counts.sum() / (rmse[0] + rmse[1])
    )
    table = pd.DataFrame(
        {
            "predictor": PREDICTORS.values(),
            "rmse": rmse,
            "ranked_probability_score": ranked,
            "right_state": accuracy,
        }
    )
    span = (min(scores), max(scores))
    return BacktestResult(
        table, span, int(team_counts.sum()), float(rmse[1] - rmse[0]), float(error)
    )


def _score_season(train: Floats, test: Floats, state_count: int, weighted: bool) -> Floats:
    """Sum each predictor's squared errors, ranked probability scores and correct states.

    `train` and `test` have the columns expected share, actual share and next year's share.
    """
    partition = build_quantile_partition(train[:, 1:], state_count)
    arrivals = markov.compute_state_weights(partition, train[:, 2], weighted)
    totals = arrivals.sum(axis=0)
    state_means = np.divide(
        train[:, 2] @ arrivals, totals, partition.peaks.copy(), where=totals > 0
    )
    base_rates = np.tile(totals / totals.sum(), (state_count, 1))
    odds = []
    for basis in (0, 1):
        counts = markov.compute_state_weights(partition, train[:, basis], weighted).T @ arrivals
        row_totals = counts.sum(axis=1, keepdims=True)
        # A state with no observed transitions gets the base rates.
        matrix = np.divide(counts, row_totals, base_rates.copy(), where=row_totals > 0)
        odds.append(partition.compute_memberships(test[:, basis]) @ matrix)
    forecasts = np.stack([*odds, np.broadcast_to(base_rates[0], odds[0].shape)])
    actual_states = partition.classify(test[:, 2])
    errors = FULL_SEASON_GAMES * (forecasts @ state_means - test[:, 2])
    cumulative_errors = (forecasts - np.eye(state_count)[actual_states]).cumsum(axis=-1)
    ranked = (cumulative_errors**2).sum(axis=-1) / (state_count - 1)
    is_right = forecasts.argmax(axis=-1) == actual_states
    return np.stack([errors**2, ranked, is_right], axis=-1).sum(axis=1)
