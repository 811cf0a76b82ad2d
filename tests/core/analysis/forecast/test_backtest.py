"""The forecast on seasons that played no part in fitting it."""

import dataclasses

import pytest

from scripts import fit_forecast
from tests.support import run_table
from xwins.core.analysis.forecast.strength import load_constants


@pytest.fixture
def backtest(mlb):
    return lambda *options: run_table("backtest", "--season", "2010-2025", *options)


@pytest.mark.slow
def test_avoidable_error(backtest):
    table = backtest()
    assert set(table["team_seasons"]) == {450}
    error = table.pivot(index="model", columns="after_game", values="avoidable_error")
    assert error.loc["pythagenpat"].tolist() == pytest.approx([232, 151, 105, 59], abs=0.6)
    assert error.loc["pythagenpat-regressed"].tolist() == pytest.approx([78, 76, 78, 52], abs=0.6)
    assert (error.loc["forecast"] <= [52, 55, 68, 44]).all()
    assert (error.loc["forecast-scores-only"] <= [54, 57, 67, 44]).all()
    assert (error.loc["forecast"] < error.loc["elo"]).all()


@pytest.mark.slow
def test_the_ranges_hold_nine_times_in_ten(backtest):
    inside = backtest("--report", "ranges").set_index("month")["inside"]
    assert inside[[5, 8]].between(0.87, 0.93).all()


def test_on_the_sample_league_the_forecast_beats_the_formula():
    table = run_table("backtest", "--data", "sample", "--season", "2018-2025", "--after-game", 20)
    rmse = table.set_index("model")["rmse"]
    assert rmse["forecast"] < rmse["pythagenpat-regressed"] < rmse["pythagenpat"]


@pytest.mark.slow
def test_the_script_gives_the_committed_constants_from_seasons_before_2010(mlb):
    assert max(fit_forecast.YEARS) == 2009
    refitted = dataclasses.asdict(fit_forecast.fit_constants(fit_forecast.YEARS))
    for name, committed in dataclasses.asdict(load_constants()).items():
        assert refitted[name] == pytest.approx(committed, rel=0.01, abs=0.001)
