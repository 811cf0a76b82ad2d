"""Closed forms, derivatives and the optimizer, against SciPy and simulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from tests.core.models.weibull import reference
from xwins.core.models.weibull import likelihood
from xwins.core.models.weibull.likelihood import BASEBALL_GRID, FitMethod
from xwins.core.models.weibull.mixture import Mixtures
from xwins.core.models.weibull.optimizer import fit_mixtures

TEAM = Mixtures(
    np.array([[[3.5, 7.0], [4.0, 9.0]]]), np.array([[[0.4, 0.6], [0.8, 0.2]]]), np.array([1.9])
)
vectors = st.builds(
    lambda components, seed: np.random.default_rng(seed).uniform(
        np.log([*([2.5] * components + [0.2] * (components - 1)) * 2, 1.2]),
        np.log([*([9] * components + [5] * (components - 1)) * 2, 3]),
    )[None],
    st.integers(1, 3),
    st.integers(0, 10_000),
)


def evaluate_with_scipy(mixture, side, method, runs):
    curves = getattr(stats.weibull_min, method)(
        runs, mixture.shape[0], -0.5, mixture.scales[0, side]
    )
    return curves @ mixture.weights[0, side]


def simulate_runs(games, seed=1):
    rng = np.random.default_rng(seed)
    scales = [rng.choice(TEAM.scales[0, s], games, p=TEAM.weights[0, s]) for s in (0, 1)]
    return scales * rng.weibull(TEAM.shape[0], (2, games)) - 0.5


@given(vectors)
def test_the_winning_share_is_the_integral(vector):
    mixture = likelihood.unpack_parameters(vector)
    integral, _ = integrate.fixed_quad(
        lambda root: [
            2
            * r
            * evaluate_with_scipy(mixture, 0, "pdf", r * r - 0.5)
            * evaluate_with_scipy(mixture, 1, "cdf", r * r - 0.5)
            for r in root
        ],
        0,
        10,
        n=80,
    )
    assert mixture.compute_win_probability()[0] == pytest.approx(integral, abs=1e-5)


def test_the_winning_share_and_moments_match_a_simulation():
    runs = simulate_runs(1_000_000)
    assert TEAM.compute_win_probability()[0] == pytest.approx(
        np.mean(runs[0] > runs[1]), abs=0.0015
    )
    measured = [runs.mean(1), runs.var(1), stats.skew(runs, 1), stats.kurtosis(runs, 1)]
    for actual, expected in zip(TEAM.compute_moments().values(), measured, strict=True):
        assert actual[0] == pytest.approx(expected, rel=0.03)


@given(vectors)
def test_bin_probabilities_match_scipy(vector):
    mixture = likelihood.unpack_parameters(vector)
    actual, _ = likelihood.compute_probabilities_and_jacobian(vector, BASEBALL_GRID)
    below = [evaluate_with_scipy(mixture, 1, "cdf", edge) for edge in BASEBALL_GRID.edges]
    assert actual[0, 1] == pytest.approx(np.diff(below, prepend=0, append=1), abs=1e-12)


@given(vectors)
def test_the_jacobian_matches_finite_differences(vector):
    _, jacobian = likelihood.compute_probabilities_and_jacobian(vector, BASEBALL_GRID)
    size = vector.shape[1]
    up, down = (
        likelihood.compute_probabilities_and_jacobian(vector + step * np.eye(size), BASEBALL_GRID)[
            0
        ]
        for step in (1e-6, -1e-6)
    )
    slopes, own = (up - down) / 2e-6, size // 2
    assert jacobian[0, 0] == pytest.approx(slopes[[*range(own), -1], 0], abs=1e-7)
    assert jacobian[0, 1] == pytest.approx(slopes[own:, 1], abs=1e-7)


@pytest.mark.parametrize("method", FitMethod)
@pytest.mark.parametrize("components", [2, 3])
def test_a_known_distribution_is_recovered(method, components):
    counts = np.array(
        [np.bincount(BASEBALL_GRID.find_bins(side)) for side in simulate_runs(500_000)]
    )
    fitted = likelihood.unpack_parameters(
        fit_mixtures(counts[None] * 1.0, BASEBALL_GRID, components, method).vectors
    )
    actual, truth = (
        each.compute_bin_probabilities(BASEBALL_GRID.edges).sum(2) for each in (fitted, TEAM)
    )
    assert actual == pytest.approx(truth, abs=0.0015)
    assert fitted.compute_win_probability() == pytest.approx(
        TEAM.compute_win_probability(), abs=0.003
    )


def test_the_optimizer_matches_multi_start_scipy():
    counts = np.array(
        [np.bincount(BASEBALL_GRID.find_bins(side), minlength=13) for side in simulate_runs(162)]
    )
    [actual] = fit_mixtures(counts[None] * 1.0, BASEBALL_GRID, 2, FitMethod.MLE).vectors
    expected = reference.maximize_log_likelihood(counts, 20, np.random.default_rng(0))
    assert -reference.compute_reference_loss(actual, counts) > expected - 0.05


@pytest.mark.parametrize(
    ("scales", "weights", "in_use"),
    [
        ([3, 5, 9], [0.2, 0.5, 0.3], [0.2, 0.5, 0.3]),
        ([3, 5, 9], [0.4, 0.0, 0.6], [0.4, 0, 0.6]),
        ([5, 9, 5.01], [0.2, 0.5, 0.3], [0, 0.5, 0.5]),
        ([5, 5, 5], [0.2, 0.5, 0.3], [0, 1, 0]),
    ],
)
def test_negligible_and_duplicate_components_are_pruned(scales, weights, in_use):
    mixtures = Mixtures(np.array([[scales] * 2], float), np.array([[weights] * 2]), np.array([1.8]))
    assert mixtures.prune_components().weights[0, 0] == pytest.approx(in_use)
    assert mixtures.count_effective_parameters() == [4 * np.count_nonzero(in_use) - 1]
