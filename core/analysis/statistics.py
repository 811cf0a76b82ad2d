"""Means with 95% confidence intervals, t-tests and χ² tests."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.special import stdtr, stdtrit

from xwins.core.arrays import Floats

SIGNIFICANCE_LEVEL = 0.05
TOLERANCE = 1e-9  # Smaller differences are floating-point error.
_MIN_CLUSTER_COUNT = 5


class Mean(NamedTuple):
    """A mean and its 95% confidence interval, which is NaN for fewer than two values."""

    value: float
    low: float
    high: float


class TTest(NamedTuple):
    """A two-sided test of equal means."""

    difference: float
    low: float
    high: float
    t: float
    degrees_of_freedom: float
    p_value: float


def compute_sample_sd(values: Floats) -> float:
    """Return the sample standard deviation, or NaN for fewer than two values."""
    return float(values.std(ddof=1)) if len(values) > 1 else math.nan


def estimate_mean(values: Floats) -> Mean:
    return _build_mean(values, compute_sample_sd(values) / math.sqrt(len(values)), len(values) - 1)


def estimate_clustered_mean(values: Floats, groups: ArrayLike) -> Mean:
    """Return the mean with a cluster-robust interval, given `_MIN_CLUSTER_COUNT` `groups`."""
    distinct, group = np.unique(groups, return_inverse=True)
    if (count := len(distinct)) < _MIN_CLUSTER_COUNT:
        return estimate_mean(values)
    sums = np.bincount(group, values - values.mean())
    variance = count / (count - 1) * (sums**2).sum() / len(values) ** 2
    return _build_mean(values, math.sqrt(variance), count - 1)


def run_t_test(first: Floats, second: Floats, *, paired: bool) -> TTest:
    """Run a paired t-test if `paired`, and otherwise Welch's test for independent samples."""
    difference = float((first - second).mean())
    samples = [first - second] if paired else [first, second]
    variances = [compute_sample_sd(sample) ** 2 / len(sample) for sample in samples]
    error = math.sqrt(sum(variances))
    if math.isnan(error):
        return TTest(difference, error, error, error, 0 if paired else error, error)
    if error < TOLERANCE:  # A test would measure only rounding errors.
        degrees_of_freedom, same = len(samples) * (len(first) - 1), abs(difference) < TOLERANCE
        return TTest(difference, difference, difference, math.nan, degrees_of_freedom, float(same))
    # Welch–Satterthwaite, which gives n − 1 for one sample. Importing scipy.stats takes 60 MB.
    welch_degrees = (len(first) - 1) * error**4 / sum(variance**2 for variance in variances)
    t = difference / error
    p_value = 2 * float(stdtr(welch_degrees, -abs(t)))
    return TTest(*_build_mean(first - second, error, welch_degrees), t, welch_degrees, p_value)


def compute_chi_squared_p_value(statistic: float, degrees_of_freedom: int) -> float:
    """Return P(χ² > `statistic`), by the finite sums of Abramowitz and Stegun, 26.4.4 and 26.4.5.

    They spare the Weibull and transitions pages SciPy's import, of half a second and 30 MB.
    """
    if (half := statistic / 2) <= 0:
        return 1.0
    powers = np.arange(degrees_of_freedom % 2 / 2, degrees_of_freedom / 2).tolist()
    total = sum(math.exp(k * math.log(half) - half - math.lgamma(k + 1)) for k in powers)
    return min(total + math.erfc(math.sqrt(half)) * (degrees_of_freedom % 2), 1.0)


def _build_mean(values: Floats, standard_error: float, degrees_of_freedom: float) -> Mean:
    mean = float(values.mean())
    margin = float(stdtrit(degrees_of_freedom, 1 - SIGNIFICANCE_LEVEL / 2)) * standard_error
    return Mean(mean, mean - margin, mean + margin)
