"""Adjusted runs and the models that use them."""

import pandas as pd
import pytest

from tests.support import build_season, get_unavailable_reason
from xwins.core.models.opponents import OPPONENT_ADJUSTED
from xwins.core.models.opponents.loftus import ScoreDistribution, compute_adjusted_runs
from xwins.core.models.pythagorean import PYTHAGOREAN_183
from xwins.core.season import Origin, Season


def test_the_adjustment_has_the_articles_sign(mlb):
    season = mlb.load_season(2012)
    change = OPPONENT_ADJUSTED.estimate(season).share - PYTHAGOREAN_183.estimate(season).share
    assert change["BAL"] > 0 > change["CIN"]


def test_adjusted_runs_allowed_follow_real_ones(mlb):
    season = mlb.load_season(2012)
    assert (
        compute_adjusted_runs(season, ScoreDistribution.POISSON)["runs_allowed"].corr(
            season.teams["runs_allowed"]
        )
        > 0.98
    )


@pytest.mark.parametrize("scores", ScoreDistribution)
def test_disconnected_leagues_are_independent(scores):
    low = [("A", "B", 1, 0), ("B", "C", 2, 1), ("C", "A", 0, 3)]
    high = [("X", "Y", 19, 12), ("Y", "X", 15, 11)]
    pd.testing.assert_frame_equal(
        compute_adjusted_runs(build_season(low + high), scores).loc[["A", "B", "C"]],
        compute_adjusted_runs(build_season(low), scores),
    )


@pytest.mark.parametrize("scores", [(1, 0), (131, 98), (0, 4000)])
def test_one_game_of_any_sport_favors_its_winner(scores):
    share = OPPONENT_ADJUSTED.estimate(build_season([("A", "B", *scores)])).share
    assert share.between(0, 1).all()
    assert (share["A"] > share["B"]) == (scores[0] > scores[1])


def test_totals_alone_are_declined(totals):
    assert "score of every game" in get_unavailable_reason(
        OPPONENT_ADJUSTED.estimate, totals.load_season(2012)
    )


def build_season_without_starters(season, games):
    games = games.drop(columns=["starter", "starter_name", "opposing_starter"])
    return Season.from_games(season.year, pd.DataFrame(index=season.teams.index), games, Origin(""))


@pytest.mark.parametrize(
    ("year", "team", "runs"), [(2012, "BAL", 706), (2012, "CIN", 687), (2025, "PHI", 757)]
)
def test_full_seasons_match_a_separate_implementation(mlb, year, team, runs):
    season = build_season_without_starters(mlb.load_season(year), mlb.load_season(year).games)
    assert compute_adjusted_runs(season, ScoreDistribution.FITTED).at[
        team, "runs_scored"
    ] == pytest.approx(runs, abs=1)
