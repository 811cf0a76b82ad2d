"""Season fits: Luo and Miller's figures, and teams that cannot be fitted."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.core.models.weibull import reference
from tests.support import build_season, run_failing_command, run_table
from xwins.core.analysis.luck.expected_wins import compute_luck_table
from xwins.core.analysis.weibull.league import FitConfig, build_fit_table
from xwins.core.models import MODELS
from xwins.core.models.weibull.fit import fit_season
from xwins.core.models.weibull.likelihood import BASEBALL_GRID, FitMethod


@pytest.mark.parametrize(
    ("key", "first", "last", "error"),
    [
        ("weibull-mixture", 2011, 2011, 2.89),
        ("weibull", 2011, 2011, 4.52),
        pytest.param("weibull-mixture", 2004, 2012, 3.08, marks=pytest.mark.slow),
        ("weibull", 2004, 2012, 4.16),
        pytest.param("weibull-mixture", 1979, 2013, 3.03, marks=pytest.mark.slow),
    ],
)
def test_mean_absolute_error_matches_reference_values(mlb, key, first, last, error):
    seasons = mlb.load_seasons(range(first, last + 1))
    luck = pd.concat(compute_luck_table(season, MODELS[key]) for season in seasons)["luck"]
    assert luck.abs().mean() == pytest.approx(error, abs=0.1)


@pytest.mark.parametrize(
    ("components", "wins", "gamma", "log_likelihood"),
    [(1, 70.54, 1.569, -743.223), (2, 69.75, 1.657, -741.565)],
)
def test_the_2011_mariners(mlb, components, wins, gamma, log_likelihood):
    table = run_table("weibull", "--season", 2011, "--team", "SEA", "--components", components)
    [row] = table.itertuples()
    assert row.expected_wins == pytest.approx(wins, abs=0.05)
    assert row.gamma == pytest.approx(gamma, abs=0.003)
    assert row.log_likelihood == pytest.approx(log_likelihood, abs=0.005)


def test_the_shapes_of_2011(mlb):
    gamma = build_fit_table(mlb.load_season(2011), FitConfig())["gamma"]
    assert (gamma.mean(), gamma.std()) == pytest.approx((1.86, 0.18), abs=0.015)
    squares = build_fit_table(mlb.load_season(2011), FitConfig(2, FitMethod.LEAST_SQUARES))["gamma"]
    assert squares.mean() == pytest.approx(2.03, abs=0.1)


def test_log_likelihood_does_not_decrease_with_components(sample):
    one, two, three = (
        fit_season(sample.load_season(2020), k).compute_log_likelihood() for k in (1, 2, 3)
    )
    assert (two >= one - 1e-6).all()
    assert (three >= two - 1e-6).all()


@pytest.mark.parametrize(
    ("scores", "reason"),
    [([(5, 3), (2, 4), (7, 1)], "at least 10 games"), ([(5, 3)] * 40, "no spread to fit")],
)
def test_insufficient_data_is_declined_with_a_reason(scores, reason):
    estimate = MODELS["weibull-mixture"].estimate(build_season([("A", "B", *s) for s in scores]))
    assert estimate.share.empty
    assert reason in estimate.declined["A"]


def test_a_fit_that_reaches_max_iterations_is_declined(sample):
    fit = fit_season(sample.load_season(2025), 2, max_iterations=1)
    assert "did not converge" in fit.declined["ALD"]


def test_basketball_gets_bins_and_a_shape_of_its_own():
    points = np.random.default_rng(0).normal([112, 107], 12, (600, 2)).round()
    fit = fit_season(build_season([("A", "B", *score) for score in points]), 1)
    assert fit.grid != BASEBALL_GRID
    assert fit.mixtures.shape[0] > 7
    assert fit.mixtures.compute_win_probability()[0] == pytest.approx(
        stats.norm.cdf(5 / 17), abs=0.04
    )


def test_the_command_names_seasons_without_scores():
    assert "lacks for 2011" in run_failing_command("weibull", "--season", 2011)


@pytest.mark.slow
def test_in_all_history_every_mixture_converges_and_beats_one_curve(mlb):
    for season in map(mlb.load_season, range(1901, mlb.default_year + 1)):
        single, mixture = fit_season(season, 1), fit_season(season, 2)
        assert not mixture.declined
        assert (mixture.compute_log_likelihood() >= single.compute_log_likelihood() - 1e-6).all()


@pytest.mark.slow
@pytest.mark.parametrize("year", [1930, 1968, 2019])
def test_log_likelihood_matches_multi_start_scipy(mlb, year):
    fit, rng = fit_season(mlb.load_season(year), 2), np.random.default_rng(year)
    best = [reference.maximize_log_likelihood(counts, 30, rng) for counts in fit.counts[::4]]
    assert (best - fit.compute_log_likelihood()[::4]).max() < 0.05
