"""SRS, balanced-schedule runs and connected groups."""

import datetime
import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize
from scipy.sparse.csgraph import connected_components

from tests.support import build_season, get_unavailable_reason
from xwins.core.analysis.luck.ladder import compute_ladder_table
from xwins.core.models.opponents import SCHEDULE_ADJUSTED, schedule
from xwins.core.models.opponents.schedule import (
    compute_balanced_runs,
    compute_srs,
    find_connected_groups,
)
from xwins.core.models.pythagorean import PYTHAGENPAT, compute_pythagenpat_share
from xwins.core.season import DateRange
from xwins.core.sources.sample import RUNS_PER_GAME, compute_true_strengths

SIDES = ["runs_scored", "runs_allowed"]
small_leagues = st.lists(
    st.tuples(st.permutations("ABCDEFG"), st.integers(0, 12), st.integers(0, 12)).map(
        lambda game: (*game[0][:2], *game[1:])
    ),
    min_size=1,
    max_size=14,
).map(build_season)
TEAM_COUNT = 420
TEAM_INDICES = np.arange(TEAM_COUNT)
UNIFORM_DRAWS = np.random.default_rng(1).random((TEAM_COUNT, TEAM_COUNT))
RING = np.roll(np.eye(TEAM_COUNT), 1, axis=0)
HOME_GAME_MATRICES = {
    "round robin": np.triu(np.ones((TEAM_COUNT, TEAM_COUNT)), 1),
    "ring": RING,
    "sparse": RING + np.triu(UNIFORM_DRAWS < 0.01, 1),
    "two sides": RING + (UNIFORM_DRAWS < 0.02) * ((TEAM_INDICES[:, None] + TEAM_INDICES) % 2),
    "two leagues": RING
    + np.triu(UNIFORM_DRAWS < 0.2, 1) * ((TEAM_INDICES[:, None] < 200) == (TEAM_INDICES < 200)),
}


def test_the_2012_orioles(mlb):
    ratings = compute_srs(mlb.load_season(2012)).loc["BAL"]
    assert ratings.tolist() == pytest.approx([0.32, 0.27], abs=0.005)


@settings(max_examples=20)
@given(small_leagues)
def test_srs_is_margin_plus_opponents_and_averages_zero_in_each_group(season):
    ratings, games = compute_srs(season), season.games
    faced = games["opponent"].map(ratings["srs"]).groupby(games["team"]).mean()
    margin = (games["runs_scored"] - games["runs_allowed"]).groupby(games["team"]).mean()
    assert ratings["schedule_strength"].tolist() == pytest.approx(faced.tolist(), abs=1e-9)
    assert ratings["srs"].tolist() == pytest.approx((margin + faced).tolist(), abs=1e-9)
    count, labels = connected_components(pd.crosstab(games["team"], games["opponent"]).to_numpy())
    assert len(find_connected_groups(season)) == count
    assert ratings["srs"].groupby(labels).mean().abs().max() < 1e-9


@settings(max_examples=20)
@given(small_leagues)
def test_the_adjustment_is_bounded_in_small_leagues(season):
    adjusted = compute_balanced_runs(season, season.teams).to_numpy()
    real = season.teams[SIDES].to_numpy()
    assert ((real / 1.5 <= adjusted) & (adjusted <= real * 1.5)).all()


def test_the_ratings_are_those_of_a_poisson_regression(sample):
    season = sample.load_season(2020)
    count, runs = len(season.teams), season.games["runs_scored"].to_numpy()
    design = np.hstack(
        [np.eye(count)[index] for index in (season.team_indices, season.opponent_indices)]
    )

    def compute_loss(terms):
        log_mean = design @ terms
        return (np.exp(log_mean) - runs * log_mean).sum(), design.T @ (np.exp(log_mean) - runs)

    fit = optimize.minimize(compute_loss, np.zeros(2 * count), jac=True, method="BFGS").x
    means = np.exp(fit[:count, None] + fit[count:]) * (1 - np.eye(count)) * 162 / (count - 1)
    expected = np.column_stack([means.sum(axis=1), means.sum(axis=0)])
    assert compute_balanced_runs(season, season.teams).to_numpy() == pytest.approx(expected, 1e-5)


def test_a_balanced_schedule_changes_nothing():
    rng = np.random.default_rng(1)
    pairs = [*itertools.permutations("ABCD", 2), *itertools.permutations("XY", 2)]
    season = build_season([(*pair, *rng.poisson([6, 3])) for pair in pairs * 3])
    pd.testing.assert_series_equal(
        SCHEDULE_ADJUSTED.estimate(season).share, PYTHAGENPAT.estimate(season).share
    )


def compute_rmse(seasons_and_strengths):
    """The root-mean-square error in wins, raw and adjusted, from true strength on even terms."""
    errors = []
    for season, offense, defense in seasons_and_strengths:
        rate = RUNS_PER_GAME / (offense.shape[-1] - 1)  # A row for each league, if several.
        scored = offense * (defense.sum(axis=-1, keepdims=True) - defense)
        allowed = defense * (offense.sum(axis=-1, keepdims=True) - offense)
        truth = compute_pythagenpat_share(rate * scored, rate * allowed, 1).ravel()
        errors.append([m.estimate(season).share - truth for m in (PYTHAGENPAT, SCHEDULE_ADJUSTED)])
    return 162 * np.sqrt(np.square(errors).mean(axis=(0, 2)))


def test_adjusting_comes_nearer_the_sample_leagues_true_strengths(sample):
    raw, adjusted = compute_rmse(
        (season, *compute_true_strengths(season.year).to_numpy().T)
        for season in sample.load_seasons()
    )
    assert adjusted < 0.95 * raw


@pytest.mark.slow
def test_adjusting_reduces_error_when_leagues_have_equal_strength(sample):
    rng, season = np.random.default_rng(0), sample.load_season(2020)
    fixtures = season.games.loc[season.games["home"], ["team", "opponent"]]
    home, away = (season.teams.index.get_indexer(fixtures[side]) for side in fixtures)

    def simulate_league(prefix):
        offense, defense = rng.lognormal(0, 0.09, (2, len(season.teams)))
        means = RUNS_PER_GAME * offense[[home, away]] * defense[[away, home]]
        runs = rng.negative_binomial(4, 4 / (4 + means))
        return np.column_stack([prefix + fixtures.to_numpy(object), runs.T]), offense, defense

    def simulate_season():
        """Leagues that never meet are rated apart, and one season of 20 is quicker to build."""
        leagues = (simulate_league(f"{index:02}") for index in range(20))
        games, offense, defense = map(np.array, zip(*leagues, strict=True))
        return build_season(games.reshape(-1, 4).tolist()), offense, defense

    raw, adjusted = compute_rmse(simulate_season() for _ in range(20))
    assert adjusted < 0.99 * raw


@pytest.mark.parametrize(("year", "count"), [(1884, 3), (1914, 3), (1996, 2), (1997, 1), (2020, 3)])
def test_leagues_that_never_met_are_separate_groups(mlb, year, count):
    season = mlb.load_season(year)
    assert len(find_connected_groups(season)) == count
    assert compute_ladder_table(season)["schedule"].abs().max() < 8


@pytest.mark.parametrize("day", ["1997-04-03", "1997-06-12", "1997-06-15", "2012-05-18"])
def test_the_first_games_between_two_leagues_do_not_swing_every_rating(mlb, day):
    through = datetime.date.fromisoformat(day)
    season = mlb.load_season(through.year).cut(DateRange(through=through))
    assert compute_ladder_table(season)["schedule"].abs().max() < 2.5


def test_a_long_chain_of_teams_is_one_group_and_a_longer_one_is_declined():
    def build_chain(length):
        return build_season(
            [
                (f"{index * 7919 % length}", f"{(index + 1) * 7919 % length}", 2, 1)
                for index in range(length - 1)
            ]
        )

    assert [len(group.members) for group in find_connected_groups(build_chain(200))] == [200]
    assert "at most 1,200 teams" in get_unavailable_reason(
        SCHEDULE_ADJUSTED.estimate, build_chain(1300)
    )


@pytest.mark.parametrize("hosted", HOME_GAME_MATRICES.values(), ids=HOME_GAME_MATRICES)
def test_sparse_connectivity_equals_the_bipartite_laplacians_second_eigenvalue(hosted):
    meetings = hosted + hosted.T
    assert TEAM_COUNT > schedule.MAX_DENSE_TEAMS
    degrees = np.diag(meetings.sum(axis=1))
    expected = np.linalg.eigvalsh(np.block([[degrees, -meetings], [-meetings, degrees]]))[1]
    assert schedule.compute_connectivity(meetings) == pytest.approx(expected, abs=1e-10)
