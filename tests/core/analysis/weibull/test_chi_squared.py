"""The χ² tests, against the paper, SciPy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.support import build_season
from xwins.core.analysis.weibull import chi_squared
from xwins.core.analysis.weibull.league import FitConfig, build_fit_table
from xwins.core.models.weibull.fit import fit_season


@pytest.mark.parametrize(
    ("freedom", "teams", "limits"),
    [
        (16, 1, (26.3, 32.0)),
        (16, 30, (37.7, 42.5)),
        (109, 1, (134.37, 146.26)),
        (109, 30, (157.68, 166.45)),
    ],
)
def test_critical_values_match_the_paper(freedom, teams, limits):
    actual = chi_squared.compute_critical_values(freedom, teams)
    assert actual == pytest.approx(stats.chi2.isf(np.array([0.05, 0.01]) / teams, freedom))
    assert actual == pytest.approx(limits, abs=0.25)  # Its 157.68 is 157.44, worked out exactly.


def test_both_statistics_match_other_implementations(sample):
    import statsmodels.api as sm

    season = sample.load_season(2025)
    fit, row = fit_season(season, 2), build_fit_table(season, FitConfig()).iloc[0]
    expected = fit.games[0] * fit.compute_probabilities()[0]
    assert row["chi2_fit"] == pytest.approx(
        stats.chisquare(fit.counts[0], expected, axis=1)[0].sum()
    )
    assert row["df_fit"] == 16

    cells = chi_squared.build_independence_table(fit, row["team"]).query(
        "runs_scored != runs_allowed"
    )
    design = pd.get_dummies(cells[["runs_scored", "runs_allowed"]], drop_first=True, dtype=float)
    glm = sm.GLM(cells["games"], sm.add_constant(design), sm.families.Poisson()).fit()
    assert row["chi2_independence"] == pytest.approx(glm.pearson_chi2)
    assert row["df_independence"] == glm.df_resid == 109


def test_correlated_scores_fail_the_independence_test():
    runs = np.random.default_rng(0).integers(0, 11, 200)
    table = build_fit_table(build_season([("A", "B", n + 1, n) for n in runs]), FitConfig())
    assert set(table["verdict_independence"]) == {"fails"}


def test_boston_2011_gets_one_verdict_from_two_curves_and_three(mlb):
    two, three = (
        build_fit_table(mlb.load_season(2011), FitConfig(k)).set_index("team") for k in (2, 3)
    )
    assert two.at["BOS", "df_fit"] == three.at["BOS", "df_fit"] == 16
    assert two.at["BOS", "verdict_fit"] == three.at["BOS", "verdict_fit"]


@pytest.mark.parametrize("year", [1927, 1968, 2011, 2019])
def test_equal_fits_have_equal_degrees_of_freedom(mlb, year):
    one, two, three = (build_fit_table(mlb.load_season(year), FitConfig(k)) for k in (1, 2, 3))
    for fewer, more in ((one, two), (two, three)):
        same = more["log_likelihood"] - fewer["log_likelihood"] < 1e-4
        assert more["df_fit"][same].tolist() == fewer["df_fit"][same].tolist()
