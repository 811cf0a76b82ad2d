"""The `forecast`, `stakes` and `backtest` tables' options."""

import numpy as np
import pytest
from scipy import stats

import xwins
from tests.support import run_command
from xwins.core.analysis.forecast.backtest import backtest_games
from xwins.core.analysis.forecast.history import build_history

SEPTEMBER = {"through": "2024-09-20", "simulations": 1000}


def test_a_sweep_moves_both_tables(mlb):
    sweep = {"assume": "2024-09-24:NYM,2024-09-30:NYM", "team": "NYM"} | SEPTEMBER
    before, after = xwins.forecast(team="NYM", **SEPTEMBER), xwins.forecast(**sweep)
    # Three wins, three losses by Atlanta, and the tiebreaker.
    assert (before.at[0, "magic_number"], after.at[0, "magic_number"]) == (7, 0)
    assert "winner of 3 games" in " ".join(after.attrs["notes"])
    games = xwins.stakes(**sweep)
    assert (len(games), set(games["team"])) == (8, {"NYM"})
    assert games.loc[games["odds_if_lost"].isna(), "win_chance"].tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"season": "2024-2025"}, "one season"),
        ({"season": 2025, "next_season": True}, "no --assume"),
    ],
)
def test_assumptions_need_one_schedule(options, words):
    with pytest.raises(xwins.Error, match=words):
        xwins.forecast(data="sample", assume="2025-09-01:X", **options)


def test_a_games_day_is_printed_without_a_time():
    printed = run_command(
        "stakes", "--data", "sample", "--through", "2025-09-20", "--simulations", 100
    ).out
    assert "2025-09-2" in printed
    assert "00:00" not in printed


def test_a_finished_season_has_no_stakes():
    games = xwins.stakes(2025, data="sample")
    assert games.empty
    assert "No games are left" in " ".join(games.attrs["notes"])


def test_who_will_regress():
    table = xwins.forecast(2012, next_season=True, simulations=500).set_index("team")
    luck = xwins.wins(2012).set_index("team")["luck"]
    assert table["change"].is_monotonic_increasing
    assert table.at["BAL", "last_wins"] == 93
    assert table.at["BAL", "change"] == table.at["BAL", "projected_wins"] - 93
    assert table["change_from_luck"].to_dict() == pytest.approx((-luck).to_dict())


def test_the_change_after_a_short_season_is_from_its_pace():
    table = xwins.forecast(2020, next_season=True, team="LAD", simulations=500)
    assert table.at[0, "change"] == pytest.approx(table.at[0, "projected_wins"] - 43 * 162 / 60)
    assert "pace" in " ".join(table.attrs["notes"])


def test_a_games_chance_is_from_earlier_days_alone(sample):
    season = sample.load_season(2025)
    history = build_history(sample, season)
    games = backtest_games(season, history, ())
    hosted = season.games[season.games["home"]].reset_index()
    day = hosted.at[500, "date"]
    morning = xwins.stakes(data="sample", through=day - np.timedelta64(1, "D"), simulations=50_000)
    simulated = morning[morning["date"] == day].set_index("team")["win_chance"]
    scored = games[hosted["date"] == day].set_index("team")["forecast"]
    assert scored.to_dict() == pytest.approx(simulated[scored.index].to_dict(), abs=0.008)


def test_log_loss_is_the_bernoulli_likelihood(sample):
    season = sample.load_season(2025)
    games = backtest_games(season, build_history(sample, season), ())
    table = xwins.backtest(2025, data="sample", report="games").set_index("model")
    for model in ("forecast", "home"):
        exact = -stats.bernoulli.logpmf(games["won"].astype(int), games[model]).mean()
        assert table.at[model, "log_loss"] == pytest.approx(exact)
    assert xwins.backtest(2025, data="sample", report="game-odds")["games"].sum() == 6 * 162
