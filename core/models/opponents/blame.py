"""The posterior of the mixture in Loftus, Adjusting Expected Wins for Quality of Opponent.

Each game's runs have a mean that is the team's own rate with probability p ~ Beta(1, 1), and
otherwise its opponent's. A game's *blame* is the posterior probability that it was the team's.
Runs are negative binomial, with variance rate + rate² / `shape`. An infinite `shape` gives the
article's Poisson runs. The posterior is integrated on a grid.
"""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from xwins.core.arrays import Floats

PRIOR_WEIGHT = 10.0  # a + b of the Gamma prior on a team's scoring rate.
MIN_RATE = 0.01  # Keeps the logarithm finite for a team with no runs.
BYTES_PER_TERM = 12  # Two float32 arrays of all terms at the peak, and smaller ones.
_MIN_LOG_WEIGHT = -25  # Negligible beside the maximum of 0. Less would be subnormal, and slow.


def estimate_shape(runs: Floats) -> float:
    """Estimate the negative-binomial shape of `runs` by the method of moments.

    Returns infinity (Poisson) if the variance does not exceed the mean.
    """
    excess = runs.var() - runs.mean()
    return float(runs.mean() ** 2 / excess) if excess > 0 else math.inf


def compute_allowing_blame(
    runs: Floats, own_rate: Floats, opposing_rate: Floats, shape: float = math.inf
) -> Floats:
    """Compute each game's blame when both rates are known, so that only p is integrated out.

    Args:
        runs: One team's runs allowed in each game.
        own_rate: The runs that its pitching was expected to allow in each game.
        opposing_rate: The runs that each game's opponent was expected to score.
        shape: The negative-binomial shape.
    """
    log_ratio = _compute_log_ratio(runs, np.maximum(own_rate, MIN_RATE), opposing_rate, shape)
    return _integrate_posterior(log_ratio[None, :], np.zeros(1), np.ones(len(runs), np.intp))


def compute_scoring_blame(runs: Floats, opposing_rate: Floats, shape: float = math.inf) -> Floats:
    """Compute each game's blame, integrating out both p and the team's scoring rate.

    The rate's prior is Gamma(a, b), with a / b the mean of `runs` and a + b = `PRIOR_WEIGHT`.

    Args:
        runs: One team's runs scored in each game.
        opposing_rate: The runs that each game's opposing pitching was expected to allow.
        shape: The negative-binomial shape.
    """
    a, b = _compute_gamma_prior(runs)
    max_root, step_count = _choose_rate_grid(runs)
    # The square root stabilizes the variance of a Poisson rate, so the grid is uniform in it.
    root = (np.arange(step_count) + 0.5) * max_root / step_count
    log_prior = (2 * a - 1) * np.log(root) - b * root**2
    first_indices, inverse, multiplicities = _deduplicate_games(runs, opposing_rate)
    log_ratio = _compute_log_ratio(
        runs[first_indices], root[:, None] ** 2, opposing_rate[first_indices], shape
    )
    return _integrate_posterior(log_ratio, log_prior, multiplicities)[inverse]


def count_scoring_terms(runs: Floats, opposing_rate: Floats) -> int:
    """Count the likelihood terms that `compute_scoring_blame` evaluates for these arguments."""
    first_indices, _, _ = _deduplicate_games(runs, opposing_rate)
    return len(first_indices) * _count_quadrature_nodes(len(runs)) * _choose_rate_grid(runs)[1]


def count_allowing_terms(game_count: int) -> int:
    """Count the likelihood terms that `compute_allowing_blame` evaluates."""
    return game_count * _count_quadrature_nodes(game_count)


def _deduplicate_games(runs: Floats, opposing_rate: Floats) -> tuple[NDArray[np.intp], ...]:
    """Return the first index, inverse index and count of each unique (runs, rate) pair."""
    pairs = runs + 1j * opposing_rate  # Complex numbers sort faster than rows.
    return np.unique(pairs, return_index=True, return_inverse=True, return_counts=True)[1:]


def _compute_gamma_prior(runs: Floats) -> tuple[float, float]:
    """Return the shape a and rate b of the Gamma prior on the team's scoring rate."""
    b = PRIOR_WEIGHT / (1 + max(float(runs.mean()), MIN_RATE))
    return PRIOR_WEIGHT - b, b


def _choose_rate_grid(runs: Floats) -> tuple[float, int]:
    """Return the upper bound of the grid on √rate, and its step count."""
    a, b = _compute_gamma_prior(runs)
    # The posterior rate is largest when exactly the k highest scores are blamed, for some k. Its
    # root then has sd 1 / (2 √(b + k)). The grid extends 4 sd, in steps of 1.5 × the smallest sd.
    shapes, rates = a + np.append(0, np.sort(runs)[::-1].cumsum()), b + np.arange(len(runs) + 1)
    max_root = float(((np.sqrt(shapes) + 2) / np.sqrt(rates)).max())
    return max_root, max(48, math.ceil(max_root * math.sqrt(rates[-1]) / 0.75))


def _count_quadrature_nodes(game_count: int) -> int:
    return math.ceil(2 * math.sqrt(game_count)) + 1


@functools.lru_cache(maxsize=64)
def _compute_quadrature(node_count: int) -> tuple[NDArray[np.float32], Floats]:
    """Return a row of (p, 1 − p) for each Gauss–Legendre node, and the nodes' log weights."""
    points, weights = np.polynomial.legendre.leggauss(node_count)
    return np.column_stack([1 + points, 1 - points]).astype(np.float32) / 2, np.log(weights)


def _compute_log_ratio(
    runs: Floats, own_rate: Floats, opposing_rate: Floats, shape: float
) -> Floats:
    """Return the log-likelihood ratio of `runs` under `own_rate` against `opposing_rate`."""
    opposing_rate = np.maximum(opposing_rate, MIN_RATE)
    runs_term = runs * (np.log(own_rate) - np.log(opposing_rate))
    if math.isinf(shape):
        return runs_term - own_rate + opposing_rate
    return runs_term - (runs + shape) * (
        np.log1p(own_rate / shape) - np.log1p(opposing_rate / shape)
    )


def _integrate_posterior(
    log_ratio: Floats, log_prior: Floats, multiplicities: NDArray[np.intp]
) -> Floats:
    """Return the posterior blame of each unique game.

    Args:
        log_ratio: Log-likelihood ratios, of shape (rate, unique game).
        log_prior: The log prior density of each rate, up to a constant.
        multiplicities: The number of games that each column of `log_ratio` represents.
    """
    weights, log_weight = _compute_quadrature(_count_quadrature_nodes(int(multiplicities.sum())))
    # Scaling the larger likelihood to 1 avoids overflow in float32, which is twice as fast.
    scale = np.maximum(log_ratio, 0)
    sides = np.exp(np.stack([log_ratio - scale, -scale], 1, dtype=np.float32).clip(min=-60))
    mixture = weights @ sides  # By rate, node and game.
    log_likelihood = np.log(mixture) @ multiplicities.astype(np.float32)
    log_posterior = log_likelihood + (scale @ multiplicities + log_prior)[:, None] + log_weight
    posterior = np.exp((log_posterior - log_posterior.max()).clip(min=_MIN_LOG_WEIGHT))
    own_weights = (posterior * weights[:, 0] / posterior.sum()).astype(np.float32)
    blame = (sides[:, 0] * np.vecmat(own_weights, np.reciprocal(mixture, out=mixture))).sum(axis=0)
    return np.clip(blame, 0, 1, dtype=float)
