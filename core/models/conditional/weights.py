"""The distribution of a team's score in one game, which weights the replays.

Scores are negative binomial, f(x) ∝ Γ(x + r) / (x! Γ(r)). The *dispersion* is 1/r, so the paper's
Poisson weights, f(x) ∝ 1/x!, have dispersion 0.
"""

import numpy as np
from numpy.typing import ArrayLike

from xwins.core.arrays import Floats
from xwins.core.errors import Unavailable
from xwins.core.models.conditional.schedule import SeriesSchedule

DEFAULT_DISPERSION = 1 / 8
MIN_GAMES_TO_FIT = 40  # Per team. With fewer, the scoring rates overfit the variance.

_MAX_BASEBALL_RUNS_PER_GAME = 15  # Above this, `DEFAULT_DISPERSION` does not apply.
_MAX_DISPERSION = 1.0
_BISECTION_STEPS = 12
_TAIL_PROBABILITY = 1e-6
_MAX_FIT_CELLS = 4_000_000  # Scoring rates times possible scores: 32 MB an array.


def compute_score_pmf(mean: ArrayLike, dispersion: float, max_runs: int) -> Floats:
    """Return the probabilities of 0 to `max_runs` runs for each `mean`, along a new last axis."""
    means = np.asarray(mean, float)[..., None].clip(min=1e-9)
    runs = np.arange(max_runs + 1)
    growth = np.log((1 + dispersion * runs[:-1]) / runs[1:]).cumsum()
    logs = np.append(0, growth) + runs * np.log(means / (1 + dispersion * means))
    probabilities = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return probabilities / probabilities.sum(axis=-1, keepdims=True)


def compute_variance(mean: Floats, dispersion: float) -> Floats:
    return mean * (1 + dispersion * mean)


def compute_upper_quantile(mean: float, dispersion: float) -> int:
    """Return the run total that is exceeded with probability `_TAIL_PROBABILITY`."""
    search_limit = int(20 + mean + 20 * np.sqrt(compute_variance(np.array(mean), dispersion)))
    cdf = compute_score_pmf(mean, dispersion, search_limit).cumsum()
    return int(np.searchsorted(cdf, 1 - _TAIL_PROBABILITY))


def fit_dispersion(games: SeriesSchedule) -> float:
    """Return the dispersion at which the expected winning margin equals the observed mean.

    The fit uses absolute margins only, never the winners.
    """
    is_short = games.team_games[games.team_games > 0].mean() < MIN_GAMES_TO_FIT
    if is_short and games.runs_per_game <= _MAX_BASEBALL_RUNS_PER_GAME:
        return DEFAULT_DISPERSION
    observed = np.abs(np.diff(games.runs)).mean()
    pairs = games.pairs
    rates = pairs.fit_scoring_rates()

    def is_margin_too_large(dispersion: float) -> bool:
        margins = _compute_mean_margin(rates, dispersion)
        return bool(np.average(margins, weights=pairs.games) > observed)

    low, high = 0.0, 1 / games.runs_per_game  # Where the variance is twice the mean.
    if is_margin_too_large(low):
        return low
    while high < _MAX_DISPERSION and not is_margin_too_large(high):
        low, high = high, 2 * high
    for _ in range(_BISECTION_STEPS):
        middle = (low + high) / 2
        low, high = (low, middle) if is_margin_too_large(middle) else (middle, high)
    return (low + high) / 2


def _compute_mean_margin(rates: Floats, dispersion: float) -> Floats:
    """Return E[|X − Y| given X ≠ Y] for each pair (row) of scoring `rates`."""
    max_runs = compute_upper_quantile(rates.max(), dispersion)
    if rates.size * max_runs > _MAX_FIT_CELLS:
        raise Unavailable(
            f"With {len(rates):,} pairs of opponents, scores this high and this varied would take "
            "too much memory to replay."
        )
    first, second = compute_score_pmf(rates.T, dispersion, max_runs)
    first_cdf, second_cdf = first.cumsum(axis=1), second.cumsum(axis=1)
    margin = (first_cdf + second_cdf - 2 * first_cdf * second_cdf).sum(axis=1)
    return margin / np.maximum(1 - (first * second).sum(axis=1), 1e-12)
