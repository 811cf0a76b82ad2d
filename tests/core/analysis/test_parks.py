"""Park factors, and the ratings that adjust for them."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import xwins
from scripts.evaluate_parks import compute_factor_errors, evaluate_win_predictions
from xwins.core.analysis.opponents import build_ratings_table
from xwins.core.analysis.parks import build_park_table, shrink_factors
from xwins.core.season import Origin, Season
from xwins.core.selection.selection import parse_selection
from xwins.core.text.opponents import describe_park


def simulate_season(scoring, offense, meetings, year=2025, park="old"):
    """Every team hosts every other so many times, with Poisson scores about 4.5 runs."""
    rng, names = np.random.default_rng(year), [f"T{n}" for n in range(len(scoring))]
    rows = []
    pairs = list(itertools.permutations(range(len(names)), 2)) * meetings
    for game, (host, guest) in enumerate(pairs):
        home_runs_scored, away_runs_scored = rng.poisson(
            4.5 * scoring[host] * offense[[host, guest]]
        )
        park_name = f"{park} {host}"
        rows.append(
            (game, names[host], names[guest], True, home_runs_scored, away_runs_scored, park_name)
        )
        rows.append(
            (game, names[guest], names[host], False, away_runs_scored, home_runs_scored, park_name)
        )
    columns = ["game", "team", "opponent", "home", "runs_scored", "runs_allowed", "park"]
    teams = pd.DataFrame(index=pd.Index(names, name="team"))
    return Season.from_games(year, teams, pd.DataFrame(rows, columns=columns), Origin("a test"))


def test_the_checked_factors_of_2023_to_2025(mlb):
    parks = xwins.parks(2025).set_index("team")
    expected = {"COL": 1.303, "BOS": 1.054, "SDP": 0.943, "SEA": 0.831}
    assert parks["run_factor"][list(expected)].to_dict() == pytest.approx(expected, abs=0.0005)
    assert parks["seasons"][["COL", "ATH", "TBR"]].tolist() == [3, 1, 1]  # Two had just moved.
    assert ((parks["shrunk_factor"] - 1) / (parks["run_factor"] - 1)).between(0, 1).all()


@pytest.mark.parametrize(
    ("dates", "first_day"), [({}, "2000-01-01"), ({"from_": "2025-05-01"}, "2025-05-01")]
)
def test_only_games_in_the_date_range_count(dates, first_day):
    games = xwins.games("2023-2025", data="sample")
    games = games[games["date"].between(first_day, "2025-06-15")]
    runs = (games["runs_scored"] + games["runs_allowed"]).groupby([games["home"], games["team"]])
    parks = xwins.parks(2025, data="sample", through="2025-06-15", **dates).set_index("team")
    expected = runs.mean()[True] / runs.mean()[False]
    assert parks["run_factor"].to_dict() == pytest.approx(expected.to_dict())


def test_a_season_in_another_park_is_not_pooled():
    level = np.ones(4)
    earlier = simulate_season(level, level, 1, 2023), simulate_season(level, level, 1, 2024, "new")
    parks = build_park_table(simulate_season(level, level, 1, 2025, "new"), earlier)
    assert (set(parks["seasons"]), set(parks["home_games"])) == ({2}, {6})


def test_shrinking_comes_nearer_to_the_truth_where_parks_are_alike():
    parks = build_park_table(simulate_season(np.ones(20), np.ones(20), 2), ())
    assert parks["shrunk_factor"].std() < parks["run_factor"].std() / 3


def test_shrinking_gives_the_posterior_mean_under_students_t():
    logs, noise = np.array([0.3, -0.1, 0.05, 0.0, -0.02]), 0.002
    prior = stats.t(4, scale=np.sqrt(((logs**2).mean() - noise) / 2))

    def compute_posterior_mean(seen):
        likelihood, ends = (
            stats.norm(seen, np.sqrt(noise)).pdf,
            {"lb": seen - 0.4, "ub": seen + 0.4},
        )
        return prior.expect(lambda x: x * likelihood(x), **ends) / prior.expect(likelihood, **ends)

    actual = np.log(shrink_factors(np.exp(logs), np.full(len(logs), noise)))
    assert actual[:2] == pytest.approx(
        [compute_posterior_mean(seen) for seen in logs[:2]], abs=1e-5
    )


def test_ratings_find_the_true_offenses_behind_the_parks():
    scoring = np.array([1.4, 0.7, 1.2, 0.8, 1, 1, 0.9, 1])
    offense = np.array([0.9, 1.1, 1, 1, 1.2, 0.8, 1, 1])
    season = simulate_season(scoring, offense, 100)
    rated = build_ratings_table(season, (season, ()))
    assert rated["scored"][0] > rated["scored"][1]  # The parks hide which is the better.
    assert rated["offense_rating"].to_numpy() == pytest.approx(4.5 * offense, rel=0.04)
    assert rated["pitching_rating"].to_numpy() == pytest.approx(4.5, rel=0.04)


def test_without_home_teams_there_are_ratings_but_no_parks():
    games = pd.DataFrame(
        {"team": list("ABC"), "opponent": list("BCA"), "runs_scored": 5, "runs_allowed": [1, 2, 3]}
    )
    rated = xwins.opponents(file=games)
    assert rated["offense_rating"].notna().all()
    assert rated["shrunk_factor"].isna().all()
    with pytest.raises(xwins.Error, match="each game's home team"):
        xwins.parks(file=games)


def test_a_park_is_mentioned_only_where_it_matters(mlb):
    def describe_team_park(team, **dates):
        return describe_park(parse_selection(mlb, {"season": "2025", "team": team, **dates}))

    assert "hitter's park: their home games had 30% more runs" in describe_team_park("COL")
    assert "pitcher's park: their home games had 17% fewer runs" in describe_team_park(
        "SEA", last="30"
    )
    assert describe_team_park("BOS") == ""


@pytest.mark.slow
def test_parks_improve_neither_the_schedule_step_nor_the_forecast(mlb):
    table = evaluate_win_predictions(mlb)
    assert (table["change"] != 0).all()
    assert (table["change"] > -2 * table["standard_error"]).all()


@pytest.mark.slow
def test_shrunk_factors_best_predict_the_next_season(mlb):
    assert (compute_factor_errors(mlb) ** 2).mean().idxmin() == "shrunk_factor"
