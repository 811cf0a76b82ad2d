"""DLAD regression, against scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import QuantileRegressor

from xwins.core.analysis.transitions import dlad
from xwins.core.analysis.transitions.markov import TriangularNumbers


@given(st.integers(0, 10_000), st.integers(8, 200), st.integers(1, 6))
def test_dlad_reaches_the_minimum_that_scikit_learn_finds(seed, rows, columns):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns))
    y = x @ rng.normal(size=columns) + rng.standard_t(2, rows)
    design = np.column_stack([np.ones(rows), x])
    expected = QuantileRegressor(alpha=0.5 / rows, fit_intercept=False).fit(design, y).coef_

    def compute_loss(beta):
        return np.abs(y - design @ beta).sum() + np.abs(beta).sum()

    assert compute_loss(dlad.fit_penalized_lad(x, y)) == pytest.approx(
        compute_loss(expected), rel=1e-7
    )


def test_dlad_recovers_a_known_fuzzy_error():
    x = np.random.default_rng(0).normal(size=(500, 1))
    middle = 1 - 2 * x[:, 0]
    predictors = TriangularNumbers(x - 0.1, x, x + 0.1)
    fit = dlad.fit_dlad(predictors, TriangularNumbers(middle - 0.5, middle, middle + 0.5))
    assert fit.coefficients == pytest.approx([1, -2], abs=1e-5)
    assert (fit.error_low, fit.error_high) == pytest.approx((-0.3, 0.3), abs=1e-5)
