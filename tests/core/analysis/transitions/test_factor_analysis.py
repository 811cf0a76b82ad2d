"""Factor analysis, against statsmodels."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.multivariate.factor_rotation import rotate_factors
from statsmodels.multivariate.pca import PCA
from statsmodels.regression.linear_model import OLS

from xwins.core.analysis.transitions import factor_analysis


def simulate_correlated_columns(seed, rows=400):
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(rows, 3)) @ rng.normal(size=(3, 9))
    return factor_analysis.standardize_columns(hidden + rng.normal(size=(rows, 9)))


@pytest.mark.parametrize("seed", range(4))
def test_factors_match_statsmodels(seed):
    data = simulate_correlated_columns(seed)
    components = PCA(data, standardize=False, normalize=True)
    variances = components.eigenvals / (len(data) - 1)
    loadings = (components.eigenvecs * np.sqrt(variances))[:, variances > 0.8]
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    expected = rotate_factors(loadings / lengths, "varimax", tol=1e-6, max_tries=5000)[0] * lengths
    expected = expected[:, np.argsort(-(expected**2).sum(axis=0))]
    actual = factor_analysis.compute_correlations(
        data, factor_analysis.compute_rotated_scores(data)
    )
    assert np.abs(actual) == pytest.approx(np.abs(expected), abs=1e-4)


def test_kmo_matches_partial_correlations_from_regressions():
    data, plain, partial = simulate_correlated_columns(0), 0, 0
    for pair in zip(*np.triu_indices(9, 1), strict=True):
        others = np.delete(data, pair, axis=1)
        plain += stats.pearsonr(*data.T[list(pair)])[0] ** 2
        partial += (
            stats.pearsonr(*(OLS(data[:, index], others).fit().resid for index in pair))[0] ** 2
        )
    assert factor_analysis.compute_adequacy(data).kmo == pytest.approx(plain / (plain + partial))


def test_bartletts_test_has_the_right_size_on_unrelated_variables():
    noise = np.random.default_rng(0).normal(size=(300, 100, 5))
    p = [
        factor_analysis.compute_adequacy(factor_analysis.standardize_columns(data)).bartlett.p_value
        for data in noise
    ]
    assert stats.kstest(p, "uniform").pvalue > 0.01
