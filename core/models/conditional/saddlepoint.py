"""Expected wins over a long season, by a second-order saddlepoint approximation.

Games are made independent by an exponential tilt that gives every team its run totals on average.
Conditioning on those totals T then changes the mean of a game's result f by

    −½ κ(f, Tᵢ, Tⱼ) Σⁱʲ + ½ κ(Tᵢ, Tⱼ, Tₖ) Σⁱʲ Σᵏˡ κ(f, Tₗ),

where κ is a joint cumulant and Σⁱʲ is the inverse covariance of T (McCullagh, Tensor Methods in
Statistics, chapter 5). The remainder shrinks with the number of runs in each total.
"""

import numpy as np

from xwins.core.arrays import Floats
from xwins.core.models.conditional.schedule import SeriesSchedule
from xwins.core.models.conditional.weights import compute_score_pmf, compute_upper_quantile

MIN_TEAM_GAMES = 40
MIN_TEAM_RUNS = 100
_MAX_TEAM_COUNT = 60  # The matrices are dense.
_MAX_ITERATIONS = 20
_MAX_TILT_STEP = 0.2  # Newton's method can overshoot from a distant start.
_TOLERANCE_RUNS = 0.01
# By the sides in a moment (0 or 1 on each axis), its power of the second side's runs.
_POWERS = tuple(np.indices((2,) * order).sum(axis=0) for order in range(4))


def approximate_expected_wins(pairs: SeriesSchedule, dispersion: float) -> Floats | None:
    """Return each team's expected wins, or None if the approximation may be inaccurate.

    The games of a row of `pairs` share a distribution, so their cumulants are multiples of one's.
    """
    team_count, game_counts = pairs.team_count, pairs.games[:, None]
    totals = np.concatenate([pairs.runs_scored, pairs.runs_allowed])
    is_short = pairs.team_games.min() < MIN_TEAM_GAMES or totals.min() < MIN_TEAM_RUNS
    if is_short or team_count > _MAX_TEAM_COUNT:
        return None
    design = np.eye(2 * team_count)[pairs.cell_nodes].sum(axis=1)  # Cell by total.
    by_side = design.reshape(len(game_counts), 2, -1)
    design = design * pairs.games.repeat(2)[:, None]  # Now it sums over all games.
    means = pairs.fit_scoring_rates()
    max_runs = compute_upper_quantile(means.max(), dispersion)
    score_pmf = compute_score_pmf(pairs.runs_per_game, dispersion, max_runs)

    tilts = np.zeros_like(means)
    for _ in range(_MAX_ITERATIONS):
        first_terms, second_terms = _tabulate_moment_terms(score_pmf, tilts, means)
        # Summed over all pairs of scores, less the ties.
        moments = first_terms.sum(axis=2)[:, :, None] * second_terms.sum(axis=2)[:, None]
        moments -= first_terms @ second_terms.mT
        mass = moments[:, :1, :1]
        shift, second, third = (_select_order(moments / mass, order) for order in (1, 2, 3))
        covariance = second - shift[:, :, None] * shift[:, None]
        # The covariance is singular, since the league's runs scored equal its runs allowed.
        precision = np.linalg.pinv(
            design.T @ (covariance @ by_side).reshape(design.shape), 1e-10, hermitian=True
        )
        residual = totals - (means + shift).ravel() @ design
        if max(np.abs(residual).max(), np.abs(game_counts * shift).max()) < _TOLERANCE_RUNS:
            break  # The moments about `means` are now cumulants.
        step = by_side @ (precision @ residual)
        step /= max(np.abs(step).max() / _MAX_TILT_STEP, 1)
        tilts, means = tilts + step, means + shift + np.matvec(covariance, step)
    else:
        return None

    win_moments = first_terms @ (second_terms.cumsum(axis=2) - second_terms).mT / mass
    share = win_moments[:, 0, 0]
    leverage = by_side @ precision @ by_side.mT
    curvature = _select_order(win_moments, 2) - share[:, None, None] * covariance
    skew = np.einsum("sijk,sij->sk", third, leverage).ravel() @ design
    share = share - (curvature * leverage).sum(axis=(1, 2)) / 2
    share += (_select_order(win_moments, 1) * (by_side @ (precision @ skew))).sum(axis=1) / 2
    return np.bincount(pairs.batting, (game_counts * np.column_stack([share, 1 - share])).ravel())


def _tabulate_moment_terms(score_pmf: Floats, tilts: Floats, means: Floats) -> Floats:
    """Return the tilted `score_pmf` times powers of a score less its mean.

    The axes are the side, the pair of teams, the power from 0 to 3, and the score.
    """
    deviations = np.arange(len(score_pmf)) - means.T[..., None]
    terms = np.empty((2, len(means), 4, len(score_pmf)))
    np.multiply(score_pmf, np.exp(tilts.T[..., None] * deviations), out=terms[:, :, 0])
    for power in range(1, 4):
        np.multiply(terms[:, :, power - 1], deviations, out=terms[:, :, power])
    return terms


def _select_order(moments: Floats, order: int) -> Floats:
    """Return each pair's moments of total power `order`, as a tensor with an axis per factor."""
    return moments[:, order - _POWERS[order], _POWERS[order]]
