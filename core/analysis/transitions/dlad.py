"""Double least absolute deviation: Choi and Buckley's fuzzy regression (equations 6 to 9)."""

from dataclasses import dataclass

import numpy as np

from xwins.core.analysis.transitions.markov import TriangularNumbers
from xwins.core.arrays import Floats

_MAX_ITERATIONS = 100
_TOLERANCE = 1e-9  # Of the duality gap, as a share of the objective.
_FRACTION_TO_BOUNDARY = 0.9995
_SEED = 2008


@dataclass(frozen=True, eq=False)
class DladFit:
    coefficients: Floats  # The intercept, then one for each predictor.
    error_low: float  # The ends of the fuzzy error (step 3). Crisp data leaves them equal.
    error_high: float
    median_absolute_residual: float  # Of the centroids.


def fit_dlad(predictors: TriangularNumbers, response: TriangularNumbers) -> DladFit:
    """Regress fuzzy `response` (observation) on fuzzy `predictors` (observation, predictor).

    The intercept is added here, so `predictors` has no constant column.
    """
    coefficients = fit_penalized_lad(predictors.centroid, response.centroid)
    intercept, slopes = coefficients[0], coefficients[1:]
    # A negative slope swaps its predictor's low and high.
    positive_slopes, negative_slopes = np.maximum(slopes, 0), np.minimum(slopes, 0)
    lows = intercept + predictors.low @ positive_slopes + predictors.high @ negative_slopes
    highs = intercept + predictors.high @ positive_slopes + predictors.low @ negative_slopes
    residuals = response.centroid - intercept - predictors.centroid @ slopes
    # The constant with the least absolute deviation is the median.
    ends = sorted([np.median(response.low - lows), np.median(response.high - highs)])
    return DladFit(
        coefficients, float(ends[0]), float(ends[1]), float(np.median(np.abs(residuals)))
    )


def fit_penalized_lad(predictors: Floats, response: Floats) -> Floats:
    """Return the intercept and slopes that minimize Σ|residual| + Σ|coefficient| (equation 8)."""
    design = np.vstack([np.ones(len(response)), predictors.T])
    # Each coefficient's penalty is the residual of one more observation, whose response is 0.
    penalties = np.eye(len(design))
    return _solve_lad(
        np.hstack([design, penalties]), np.concatenate([response, np.zeros(len(design))])
    )


def bootstrap_coefficients(predictors: Floats, response: Floats, resample_count: int) -> Floats:
    """Refit `resample_count` seeded resamples of the rows; return a row of coefficients each."""
    rng = np.random.default_rng(_SEED)
    draws = (rng.integers(len(response), size=len(response)) for _ in range(resample_count))
    return np.stack([fit_penalized_lad(predictors[rows], response[rows]) for rows in draws])


def _solve_lad(x: Floats, y: Floats) -> Floats:
    """Minimize Σ|y − βx|, with a column of `x` for each observation.

    Solves the dual linear program, max y·a subject to xa = x·½ and 0 ≤ a ≤ 1, by Portnoy and
    Koenker's interior-point method ("The Gaussian Hare and the Laplacian Tortoise"). Each step is
    one small weighted least-squares problem, which a general solver cannot take advantage of.
    """
    beta = np.linalg.solve(x @ x.T, x @ y)
    residual = y - beta @ x
    # Rows: a and 1 − a, and their complementary slacks, the residual's negative and positive parts.
    bounds = np.full((2, len(y)), 0.5)
    slacks = np.maximum(np.stack([-residual, residual]), 0) + np.abs(residual).mean() / 2 + 1e-6
    for _ in range(_MAX_ITERATIONS):
        gap = np.vdot(bounds, slacks)
        if gap <= _TOLERANCE * (1 + np.abs(residual).sum()):
            return beta
        ratios = slacks / bounds
        weights = 1 / (ratios[0] + ratios[1])
        weighted = x * weights
        normal = weighted @ x.T
        correction = np.zeros_like(bounds)
        for is_corrector in (False, True):  # Mehrotra's predictor, then his corrector.
            target = residual + correction[0] - correction[1]
            d_beta = np.linalg.lstsq(normal, weighted @ target)[0]
            d_a = weights * (target - d_beta @ x)
            d_bounds = np.stack([d_a, -d_a])
            d_slacks = correction - slacks - ratios * d_bounds
            next_bounds = bounds + _compute_step_length(bounds, d_bounds) * d_bounds
            step = _compute_step_length(slacks, d_slacks)
            next_slacks = slacks + step * d_slacks
            if not is_corrector:
                mu = (np.vdot(next_bounds, next_slacks) / gap) ** 3 * gap / bounds.size
                correction = (mu - d_bounds * d_slacks) / bounds
        beta, bounds, slacks = beta + step * d_beta, next_bounds, next_slacks
        residual = y - beta @ x
    raise ArithmeticError("The least-absolute-deviation fit did not converge.")


def _compute_step_length(values: Floats, change: Floats) -> float:
    """Return the largest fraction of `change`, at most 1, that keeps all `values` positive."""
    return _FRACTION_TO_BOUNDARY / max(-float((change / values).min()), _FRACTION_TO_BOUNDARY)
