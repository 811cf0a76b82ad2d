"""A direct implementation of the binned likelihood, and SciPy's fit to it."""

import numpy as np
from scipy.optimize import minimize

from xwins.core.models.weibull.likelihood import BASEBALL_GRID, compute_bounds

_STEP = 1e-8
_EDGES = np.arange(13.0)  # From the location, −½, to the top of the bin for 11 runs.


def compute_reference_loss(vectors, counts):
    """Minus the log-likelihood of a team's counts, for vectors laid out as the fit's are."""
    components, gamma = (vectors.shape[-1] + 1) // 4, np.exp(vectors[..., -1, None, None, None])
    sides = vectors[..., :-1].reshape(*vectors.shape[:-1], 2, -1, 1)
    scales, odds = np.exp(sides[..., :components, :]), np.exp(sides[..., components:, :])
    odds = np.concatenate([odds, np.ones_like(scales[..., :1, :])], axis=-2)
    survival = (odds * np.exp(-((_EDGES / scales) ** gamma))).sum(axis=-2) / odds.sum(axis=-2)
    survival[..., :-1] -= survival[..., 1:]
    return -(counts * np.log(np.maximum(survival, 1e-100))).sum(axis=(-2, -1))


def compute_loss_and_gradient(vector, counts):
    """The forward differences that SciPy would take, in one call instead of eight."""
    losses = compute_reference_loss(
        vector + _STEP * np.eye(len(vector) + 1, len(vector), -1), counts
    )
    return losses[0], (losses[1:] - losses[0]) / _STEP


def fit_with_scipy(start, counts):
    limits = np.transpose(compute_bounds(BASEBALL_GRID, (len(start) + 1) // 4))
    return minimize(
        compute_loss_and_gradient, start.clip(*limits.T), (counts,), "L-BFGS-B", True, bounds=limits
    )


def maximize_log_likelihood(counts, start_count, rng):
    """The highest log-likelihood of a mixture of two, from random starts."""
    low, high = np.log([2, 2, 0.02] * 2 + [1.3]), np.log([9, 20, 50] * 2 + [3])
    return -min(fit_with_scipy(rng.uniform(low, high), counts).fun for _ in range(start_count))
