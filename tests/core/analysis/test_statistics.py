"""Confidence intervals and t-tests."""

import numpy as np
import pytest
from scipy import stats

from xwins.core.analysis.statistics import compute_chi_squared_p_value, estimate_mean, run_t_test


def test_t_tests_match_scipy():
    rng = np.random.default_rng(0)
    first = rng.gamma(2, 1.5, 40)
    second = 0.7 * first + rng.normal(0.5, 0.5, 40)
    for actual, expected in (
        (run_t_test(first, second, paired=True), stats.ttest_rel(first, second)),
        (run_t_test(first, second, paired=False), stats.ttest_ind(first, second, equal_var=False)),
    ):
        assert actual.p_value == pytest.approx(expected.pvalue)
        assert (actual.low, actual.high) == pytest.approx(tuple(expected.confidence_interval()))
    interval = stats.ttest_1samp(first, 0).confidence_interval()
    assert estimate_mean(first) == pytest.approx((first.mean(), *interval))


@pytest.mark.filterwarnings("error")
def test_t_tests_handle_zero_variance():
    absolute_errors, constant = np.array([0.1, 0.2, 0.7]), np.full(3, 0.1)
    assert run_t_test(absolute_errors, absolute_errors + 1e-13, paired=True).p_value == 1
    assert run_t_test(absolute_errors, absolute_errors + 1, paired=True).p_value == 0
    assert run_t_test(constant, constant, paired=False).p_value == 1
    assert run_t_test(absolute_errors, constant, paired=False).degrees_of_freedom == pytest.approx(
        2
    )
    assert np.isnan(run_t_test(absolute_errors[:1], constant[:1], paired=True).p_value)


@pytest.mark.parametrize("degrees_of_freedom", [1, 2, 3, 16, 109, 780])
def test_chi_squared_p_values_match_scipy(degrees_of_freedom):
    statistics = degrees_of_freedom * np.array([0, 0.01, 0.5, 1, 1.3, 4, 5000])
    actual = [compute_chi_squared_p_value(each, degrees_of_freedom) for each in statistics]
    assert actual == pytest.approx(stats.chi2.sf(statistics, degrees_of_freedom), rel=1e-9, abs=0)
