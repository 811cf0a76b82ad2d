"""The Opponent adjustment page."""

import pandas as pd
import pytest

from tests.support import run_failing_command, run_table
from tests.support.pages import open_every_tab, open_page
from xwins.core.models.opponents.loftus import ScoreDistribution, compute_adjusted_runs
from xwins.pages.opponents.charts import plot_schedule_wins


def test_the_command_and_the_page_are_fitted_unless_asked_for_poisson(mlb):
    for scores in ScoreDistribution:
        is_poisson = scores == ScoreDistribution.POISSON
        runs = compute_adjusted_runs(mlb.load_season(2012), scores).at["BAL", "runs_scored"]
        options = ["--scores", "poisson"] * is_poisson
        table = run_table("opponents", "--season", 2012, "--team", "BAL", *options)
        assert table.at[0, "adjusted_runs_scored"] == pytest.approx(runs)
        text = open_page(
            "/opponents?season=2012&team=BAL&tab=runs" + "&scores=poisson" * is_poisson
        ).text
        assert f"712 {runs:.0f} 705" in text
        assert ("with Poisson scores" in text) == is_poisson
    assert "'fitted' or 'poisson'" in run_failing_command("opponents", "--scores", "normal")


def test_the_white_soxs_schedule_has_one_value(mlb):
    text = open_page("/opponents?season=2012&team=CHW&tab=methods").text
    assert "it cost them 0.3 wins" in text
    assert "85 88.6 −0.3 88.9" in text


def test_the_chart_rounds_each_schedule_as_the_table_does():
    teams = pd.DataFrame({"team": ["A"], "name": "A", "nickname": "A", "schedule": -0.049})
    assert plot_schedule_wins(teams, "A")["data"][0]["text"] == ["0.0"]


def test_the_page_ranks_the_rockies_by_their_ratings(mlb):
    text = open_page("/opponents?season=2025&team=COL&tab=ratings").text
    assert "ranked 30th of 30 in offense and 30th in pitching" in text
    assert "By plain runs a game, they ranked 29th and 30th" in text
    assert "Rockies 3 1.303" in text


def test_the_page_says_when_a_team_has_no_rating_yet(mlb):
    page = open_page("/opponents?season=2012&through=2012-03-28&team=BAL&tab=ratings")
    assert "The Orioles have no games to be rated by" in page.text


def test_the_opponents_page_names_the_pitching_basis(mlb):
    text = open_page("/opponents?season=2026&team=TOR&tab=runs").text
    assert "no pitchers' own innings and runs" in text


def test_with_plays_the_page_and_the_command_use_real_innings(mlb_with_plays):
    row = run_table("opponents", "--season", 2012, "--team", "BAL").iloc[0]
    chart = open_page("/opponents?season=2012&team=BAL&tab=runs").charts[0]
    assert row["pitching_basis"] == "starter_innings"
    assert chart.title.endswith(f"scored count as {row['adjusted_runs_scored']:.0f}")
    assert "really pitched" in chart.subtitle


def test_each_game_counts_between_its_score_and_the_leagues_average(mlb):
    page = open_page("/opponents?season=2012&team=BAL&tab=blame&side=allowed")
    points, average = page.charts[0].figure["data"][1], 21_017 / 4_860  # All runs of 2012.
    assert (len(points["x"]), sum(points["x"])) == (162, 705)
    for real, adjusted in zip(points["x"], points["y"], strict=True):
        assert min(real, average) - 0.01 <= adjusted <= max(real, average) + 0.01
    assert f"The 2012 Orioles once allowed {max(points['x'])} runs" in page.charts[0].title


def test_the_last_30_games_become_their_days(mlb):
    page = open_page("/opponents?season=2012&team=BAL&last=30")
    assert "It counts from September 2, when the Orioles began theirs." in page.text
    assert "sample league" not in page.text
    assert sum(int(row["Games"]) for row in page.get_cells("head-to-head")) == 30
    assert page.links["What else shaped their record?"] == "./team?season=2012&team=BAL&last=30"


def test_without_scores_every_tab_is_of_the_sample_league_and_says_so():
    for page in open_every_tab("/opponents?season=2012&team=BAL"):
        assert page.answer == "The schedules of 2012 cannot be rated from this data."
        assert "simulated" in page.notes[0]
        assert all(chart.selection.dataset.key == "sample" for chart in page.charts)


def test_a_head_to_head_count_opens_its_games(mlb):
    page = open_page("/opponents?season=2012&team=BAL")
    boston = page.exhibits["head-to-head"].rows.set_index("team").loc["BOS"]
    assert (boston["wins"], boston["losses"]) == (13, 5)
    assert len(page.follow(boston["losses_url"]).get_cells("games")) == 5
