"""Same-season errors against published and independently computed values."""

import numpy as np
import pytest
from scipy import special, stats

from tests.support import run_command, run_failing_command, run_table

FORMULA_OPTIONS = ("--model", "pythagorean", "--model", "pythagorean-183")


def run_compare(*options):
    return run_table("compare", *options).set_index("model")


@pytest.mark.slow
def test_luo_and_millers_comparison(mlb):
    known = {
        "pythagorean": 3.10, "pythagorean-183": 3.11, "pythagenpat": 3.09, "baseruns": 3.83,
        "run-distribution": 2.72, "weibull-mixture": 3.03,
    }  # fmt: skip
    table = run_compare("--season", "1979-2013", *(f"--model={key}" for key in known))
    assert set(table["team_seasons"]) == {984}
    assert table["mae"].to_dict() == pytest.approx(known, abs=0.015)
    assert table.loc["weibull-mixture", ["welch_p", "paired_p"]].min() > 0.05


def test_errors_match_the_wins_table():
    luck = run_table("wins", "--season", "2000-2004", "--model", "pythagorean")["luck"]
    row = run_compare("--season", "2000-2004", *FORMULA_OPTIONS).loc["pythagorean"]
    figures = [luck.abs().mean(), np.sqrt((luck**2).mean()), -luck.mean()]
    assert row[["mae", "rmse", "bias"]].tolist() == pytest.approx(figures)


def test_unsupported_models_are_excluded_or_an_error_if_selected():
    outcome = run_command("compare", "--season", 2012)
    assert "Set aside: BaseRuns. This needs box-score counts" in outcome.err
    assert "lacks for 2012" in run_failing_command(
        "compare", "--season", 2012, "--model", "weibull"
    )


@pytest.mark.slow
def test_as_predictors_the_forecast_beats_the_formulas_and_the_record():
    table = run_compare(
        "--data", "sample", "--season", "2016-2025", "--predict", "quarter", *FORMULA_OPTIONS
    )
    assert (
        table.at["forecast", "mae"] < table.at["pythagorean-183", "mae"] < table.at["record", "mae"]
    )


def test_fitted_pythagorean_is_scored_with_each_team_held_out(totals):
    season = totals.load_season(2012)
    teams, errors = season.teams, []
    scored, allowed = teams["runs_scored"], teams["runs_allowed"]
    # A plain quadrature of the posterior in docs/methods.md, once for each held-out team.
    mean_runs = scored.sum() / teams["games"].sum()
    prior = stats.norm(np.log(4 * mean_runs / np.sqrt(2 * np.pi * 3 * mean_runs)), 0.5)
    log_exponents = np.linspace(-1, 2, 600)
    shares = 1 / (1 + (allowed / scored).to_numpy() ** np.exp(log_exponents)[:, None])
    decided = (teams["wins"] + teams["losses"]).to_numpy()
    log_likelihood = stats.binom.logpmf(teams["wins"].to_numpy(), decided, shares)
    for index in range(len(teams)):
        others = np.delete(log_likelihood, index, axis=1).sum(axis=1) * (0.5 / 0.32) ** 2
        weights = special.softmax(others + prior.logpdf(log_exponents))
        share = 1 / (1 + (allowed / scored).iloc[index] ** np.exp(weights @ log_exponents))
        errors.append(share * decided[index] - teams["wins"].iloc[index])
    table = run_compare("--season", 2012, "--model", "pythagorean-fitted")
    assert table["mae"].item() == pytest.approx(np.abs(errors).mean(), abs=1e-4)


def test_fitted_pythagorean_does_not_lead_on_totals(totals):
    options = ("--season", "1996-2025", "--model", "pythagorean-fitted", "--model", "pythagenpat")
    assert run_compare(*options).index[0] == "pythagenpat"
    assert "each team left out of its own fit" in run_command("compare", *options).err
