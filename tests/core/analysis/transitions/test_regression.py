"""The regression on the paper's sample, and on seasons newer than the statistics."""

import pytest
from sklearn.linear_model import QuantileRegressor

from tests.support import run_command, run_failing_command, run_table
from xwins.core.analysis.transitions.chain import ChainConfig, fit_chain
from xwins.core.analysis.transitions.regression import RegressionConfig, fit_regression
from xwins.core.analysis.transitions.scope import PAPER_SCOPE, SampleScope


def test_a_season_without_statistics_is_excluded_with_a_note(mlb):
    actual, expected = (
        fit_regression(mlb, SampleScope(2015, last_year), ChainConfig(), RegressionConfig())
        for last_year in (2026, 2025)
    )
    assert actual.team_seasons == 330
    assert actual.fit.coefficients == pytest.approx(expected.fit.coefficients)
    assert "leaves out 2026" in run_command("regression", "--season", "2023-2026").err
    assert "leaves out 2026" in run_failing_command("regression", "--season", "2025-2026")


def test_a_transition_excludes_pairs_that_end_in_a_season_without_statistics(mlb):
    scope = SampleScope(2000, 2026)
    years = fit_chain(mlb, scope, ChainConfig()).select_pairs((4, 4))["season"]
    regression = fit_regression(mlb, scope, ChainConfig(), RegressionConfig(transition=(4, 4)))
    assert regression.team_seasons == (years < 2025).sum() < len(years)


@pytest.mark.slow
def test_the_ratio_model_has_the_papers_signs_and_leading_factors():
    table = run_table("regression", "--paper", "--variables", "ratios").set_index("term")
    factors = table.drop(["Intercept", "Error spread"])
    leaders = factors["coefficient"].abs().nlargest(4).index
    assert factors.loc[leaders, "coefficient"].to_dict() == pytest.approx(
        {
            "Getting on base": 0.55,
            "Hitting for power": 0.42,
            "Giving up runs": -0.70,
            "Hits falling in": -0.27,
        },
        abs=0.2,
    )
    assert (factors.loc[leaders, "low"] * factors.loc[leaders, "high"] > 0).all()
    assert table.at["Error spread", "coefficient"] == pytest.approx(0.295, abs=0.04)


@pytest.mark.parametrize("kind", ["all", "ratios"])
def test_coefficients_match_scikit_learn(totals, kind):
    actual = fit_regression(totals, PAPER_SCOPE, ChainConfig(), RegressionConfig(kind))
    x, y = actual.observations.predictors, actual.observations.response
    expected = QuantileRegressor(alpha=0.5 / len(y)).fit(x, y)
    assert actual.fit.coefficients[1:] == pytest.approx(expected.coef_, abs=0.005)


def test_a_transition_is_fitted_on_its_own_seasons_or_declined(totals):
    assert (
        fit_regression(
            totals, PAPER_SCOPE, ChainConfig(), RegressionConfig(transition=(5, 4))
        ).team_seasons
        == 24
    )
    assert "needs at least 12 team-seasons, and this has 2" in run_failing_command(
        "regression", "--paper", "--transition", "4-1"
    )


def test_excluded_variables_are_named_in_a_note():
    notes = run_command("regression", "--paper", "--transition", "1-2").err
    assert "for want of FanGraphs' tables for these seasons: wRC+, batting WAR" in notes
