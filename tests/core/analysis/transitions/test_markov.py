"""Fuzzy states and transition statistics, against SciPy and known values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.support import get_unavailable_reason
from xwins.core.analysis.transitions import markov
from xwins.core.analysis.transitions.markov import build_quantile_partition
from xwins.core.errors import call_if_available

shares = st.lists(st.floats(0, 1), min_size=3, max_size=60).map(np.array)


@given(shares, st.integers(2, 7), st.booleans(), st.floats(0.5, 0.99))
def test_memberships_and_rows_add_up_and_triangles_stay_in_bounds(values, states, weighted, level):
    if (partition := call_if_available(build_quantile_partition, values, states)) is None:
        assert "too much alike" in get_unavailable_reason(build_quantile_partition, values, states)
        return
    memberships = partition.compute_memberships([*values, -1, 2])
    assert memberships.min() >= 0
    assert memberships.sum(axis=1) == pytest.approx(1)
    counts = markov.count_transitions(partition, values[:-1], values[1:], weighted)
    assert counts.sum() == pytest.approx(len(values) - 1)
    cells = markov.compute_fuzzy_matrix(counts[counts.sum(axis=1) > 1e-9], level)
    assert cells.mode.sum(axis=1) == pytest.approx(1)
    assert (
        np.diff([0 * cells.low, cells.low, cells.mode, cells.high, 0 * cells.low + 1], axis=0) >= 0
    ).all()


def test_g_squared_and_gamma():
    counts = np.random.default_rng(0).integers(1, 30, (4, 4))
    test, expected = (
        markov.compute_likelihood_ratio(counts),
        stats.chi2_contingency(counts, lambda_=0),
    )
    assert (test.statistic, test.p_value) == pytest.approx((expected.statistic, expected.pvalue))
    before, after = (np.repeat(axis.ravel(), counts.ravel()) for axis in np.indices((4, 4)))
    order = np.sign(np.subtract.outer(before, before) * np.subtract.outer(after, after))
    assert markov.compute_goodman_kruskal_gamma(counts) == pytest.approx(
        order.sum() / np.abs(order).sum()
    )


def test_stationary_distribution_of_aperiodic_and_periodic_chains():
    start = np.array([1.0, 0])
    assert markov.compute_stationary_distribution(
        start, np.array([[0.9, 0.1], [0.3, 0.7]])
    ) == pytest.approx([0.75, 0.25])
    assert markov.compute_stationary_distribution(
        start, np.array([[0.0, 1], [1, 0]])
    ) == pytest.approx([0.5, 0.5])
