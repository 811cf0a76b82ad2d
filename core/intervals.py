"""Margins of error, p-values and percentile intervals."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xwins.core.arrays import Floats

Z_95 = 1.96
_TAIL_PROBABILITY = 0.05


def compute_margin_of_error(standard_deviation: ArrayLike, decision_count: ArrayLike) -> Floats:
    """Return the 95% margin of error of a sum over `decision_count` games.

    `standard_deviation` is per game, and the result is in its unit.
    """
    return Z_95 * np.asarray(standard_deviation, float) * np.sqrt(np.asarray(decision_count, float))


def compute_p_value(value: float, margin_of_error: float) -> float:
    """Return the two-sided normal p-value of `value`, given its 95% `margin_of_error`."""
    return math.erfc(Z_95 * abs(value) / margin_of_error / math.sqrt(2))


def compute_90_percent_interval(probabilities: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the 5th and 95th percentiles of each row, a distribution over 0, 1, 2…"""
    cumulative = probabilities.cumsum(axis=1)
    return (cumulative < _TAIL_PROBABILITY).sum(axis=1), (cumulative < 1 - _TAIL_PROBABILITY).sum(
        axis=1
    )
