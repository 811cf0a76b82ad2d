"""The grid posterior, against exact enumeration, a Gibbs sampler and the article."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from tests.core.models.opponents.gibbs import sample_blame
from xwins.core.models.opponents.blame import (
    compute_allowing_blame,
    compute_scoring_blame,
    estimate_shape,
)
from xwins.core.models.opponents.loftus import (
    ScoreDistribution,
    compute_adjusted_runs,
    compute_game_blame,
)
from xwins.core.models.opponents.pitching import (
    estimate_pitching_rates,
)


def enumerate_poisson_blame(runs, opposing, own=None):
    """Sums over every way of assigning blame; p and the rate integrate out in closed form."""
    z = np.array(list(itertools.product([0, 1], repeat=len(runs))))
    blamed = z.sum(axis=1)
    log_weight = special.betaln(1 + blamed, 1 + len(runs) - blamed)
    log_weight += (1 - z) @ stats.poisson.logpmf(runs, opposing)
    if own is None:
        b = 10 / (1 + runs.mean())
        shape = 10 - b + z @ runs
        log_weight += special.gammaln(shape) - shape * np.log(b + blamed)
        log_weight -= z @ special.gammaln(runs + 1)
    else:
        log_weight += z @ stats.poisson.logpmf(runs, own)
    return special.softmax(log_weight) @ z


def integrate_on_fine_grid(runs, opposing):
    rate, b = (np.arange(300) + 0.5) / 10, 10 / (1 + runs.mean())
    prior = stats.gamma.pdf(rate, 10 - b, scale=1 / b)
    ratio = stats.poisson.pmf(runs, rate[:, None]) / stats.poisson.pmf(runs, opposing)
    blame = total_weight = 0
    for p in (np.arange(150) + 0.5) / 150:
        own = p * ratio
        either = own + (1 - p)
        weight = prior * either.prod(axis=1)
        blame, total_weight = blame + weight @ (own / either), total_weight + weight.sum()
    return blame / total_weight


def extract_team_arrays(season, team):
    """The team's runs and rates as `sample_blame` takes them, and the blame that the grid gives."""
    is_team = (season.games["team"] == team).to_numpy()
    table = pd.concat([season.games, compute_game_blame(season, ScoreDistribution.POISSON)], axis=1)
    table = table.assign(own_pitching=estimate_pitching_rates(season))[is_team]
    return {name: column.to_numpy(float) for name, column in table.select_dtypes("number").items()}


@given(
    st.lists(
        st.tuples(st.integers(0, 30), st.floats(1, 9), st.floats(1, 9)), min_size=1, max_size=9
    ),
    st.sampled_from([1, 12]),
)
def test_the_grid_agrees_with_exact_enumeration(games, scale):
    runs, opposing, own = scale * np.array([(2, 4, 4), *games], float).T
    assert compute_scoring_blame(runs, opposing) == pytest.approx(
        enumerate_poisson_blame(runs, opposing), abs=2e-3
    )
    assert compute_allowing_blame(runs, own, opposing) == pytest.approx(
        enumerate_poisson_blame(runs, opposing, own), abs=2e-3
    )


def run_sampler(games, *columns, sweeps, copies=1):
    """The sampler's blame for each of several teams, averaged over copies of its chain."""
    rows = (np.array([game[column] for game in games] * copies) for column in columns)
    blame = next(itertools.islice(sample_blame(*rows), sweeps, None))
    return blame.reshape(copies, len(games), -1).mean(axis=0)


@pytest.mark.slow
def test_the_grid_agrees_with_a_gibbs_sampler_on_the_articles_teams(mlb):
    games = [extract_team_arrays(mlb.load_season(2012), team) for team in ("BAL", "CIN")]
    sampler_options = {"sweeps": 12_000, "copies": 6}
    scoring = run_sampler(games, "runs_scored", "opponents_pitching", **sampler_options)
    allowing = run_sampler(
        games, "runs_allowed", "opponents_offense", "own_pitching", **sampler_options
    )
    np.testing.assert_allclose([game["blame_scored"] for game in games], scoring, atol=0.01)
    np.testing.assert_allclose([game["blame_allowed"] for game in games], allowing, atol=0.01)


def test_the_grid_agrees_with_a_gibbs_sampler_on_every_teams_first_games(sample):
    # Over a whole season the posterior can have two peaks that the sampler seldom crosses between.
    season = sample.load_season(2012)
    games = [extract_team_arrays(season, team) for team in season.teams.index]
    for game in games:
        game.update({name: values[:20] for name, values in game.items()})
    scoring = run_sampler(games, "runs_scored", "opponents_pitching", sweeps=8000, copies=12)
    grid = [
        compute_scoring_blame(game["runs_scored"], game["opponents_pitching"]) for game in games
    ]
    np.testing.assert_allclose(grid, scoring, atol=0.01)


def test_a_whole_season_agrees_with_a_far_finer_grid(sample):
    game = extract_team_arrays(sample.load_season(2012), "ALD")
    fine = integrate_on_fine_grid(game["runs_scored"], game["opponents_pitching"])
    assert game["blame_scored"] == pytest.approx(fine, abs=2e-3)


@pytest.mark.slow
@pytest.mark.parametrize("year", [1884, 2007])  # 2007 has a 30–3 game.
def test_every_team_agrees_with_a_far_finer_grid(mlb, year):
    season = mlb.load_season(year)
    for team in season.teams.index:
        game = extract_team_arrays(season, team)
        fine = integrate_on_fine_grid(game["runs_scored"], game["opponents_pitching"])
        assert game["blame_scored"] == pytest.approx(fine, abs=2e-3), team


@pytest.mark.parametrize(
    ("team", "offense", "pitching", "scored", "allowed"),
    [("BAL", 4.45, 4.32, 750, 688), ("CIN", 4.22, 4.45, 653, 587)],
)
def test_the_two_teams_of_the_article(mlb, team, offense, pitching, scored, allowed):
    season = mlb.load_season(2012)
    game, runs = (
        extract_team_arrays(season, team),
        compute_adjusted_runs(season, ScoreDistribution.POISSON).loc[team],
    )
    assert game["opponents_offense"].mean() == pytest.approx(offense, abs=0.005)
    # These rest on an estimate of starters' innings. Other fair estimates move the pitching by
    # 0.04 and the runs by 10.
    assert game["opponents_pitching"].mean() == pytest.approx(pitching, abs=0.02)
    assert runs["runs_scored"] == pytest.approx(scored, abs=4)
    assert runs["runs_allowed"] == pytest.approx(allowed, abs=1)


def compute_pmf(runs, rate, shape):
    return stats.nbinom.pmf(runs, shape, shape / (shape + rate))


def enumerate_negative_binomial_blame(runs, opposing, own_rates, prior, shape):
    z = np.array(list(itertools.product([0, 1], repeat=len(runs))))
    own, opposing_pmf = compute_pmf(runs, own_rates, shape), compute_pmf(runs, opposing, shape)
    likelihood = np.where(z[:, None], own, opposing_pmf).prod(axis=2) @ prior
    weight = likelihood * special.beta(1 + z.sum(axis=1), 1 + (1 - z).sum(axis=1))
    return weight @ z / weight.sum()


@pytest.mark.parametrize("seed", range(8))
def test_the_grid_agrees_with_scipy_summed_over_every_assignment(seed):
    rng = np.random.default_rng(seed)
    shape, scale = rng.uniform(1, 12), rng.choice([1, 4])
    opposing, own = scale * rng.choice([3.0, 5.5], (2, 7))
    runs = 1.0 + rng.negative_binomial(shape, shape / (shape + opposing))
    runs[0], opposing[0], own[0] = runs[1], opposing[1], own[1]
    rates, b = scale * (np.arange(2000)[:, None] + 0.5) / 40, 10 / (1 + runs.mean())
    prior = stats.gamma.pdf(rates[:, 0], 10 - b, scale=1 / b)
    assert compute_scoring_blame(runs, opposing, shape) == pytest.approx(
        enumerate_negative_binomial_blame(runs, opposing, rates, prior, shape), abs=2e-3
    )
    assert compute_allowing_blame(runs, own, opposing, shape) == pytest.approx(
        enumerate_negative_binomial_blame(runs, opposing, own[None], np.ones(1), shape), abs=2e-3
    )


def test_the_shape_is_recovered_and_steady_scores_are_poisson():
    runs = np.random.default_rng(0).negative_binomial(4, 4 / 8.5, 100_000)
    assert estimate_shape(runs) == pytest.approx(4, rel=0.03)
    assert estimate_shape(np.array([3.0, 4, 5])) == math.inf


def compute_split_half_errors(games):
    """Return each predictor's error, in runs per 162, from a team's odd games to its even ones."""
    odd = games.groupby("team").cumcount() % 2 == 0
    train, rows = games[odd], {}
    pitching, runs = train.groupby("team")["runs_allowed"].mean(), train["runs_scored"]
    for team, own in train.groupby("team"):
        scored, faced = own["runs_scored"].to_numpy(float), pitching[own["opponent"]].to_numpy()
        rows[team] = {"mean": runs.mean(), "raw": scored.mean()}
        for name, shape in (("poisson", math.inf), ("fitted", estimate_shape(runs.to_numpy()))):
            blame = compute_scoring_blame(scored, faced, shape)
            rows[team][name] = runs.mean() + ((scored - runs.mean()) * blame).mean()
    later = games[~odd].groupby("team")["runs_scored"].mean()
    return 162 * pd.DataFrame(rows).T.sub(later, axis=0)


@pytest.mark.slow
def test_odd_games_predict_even_ones_better_than_the_league_mean_only_if_fitted(mlb):
    years = set(range(2012, 2026)) - {2020}
    errors = pd.concat(compute_split_half_errors(mlb.load_season(year).games) for year in years)
    expected = {"mean": 80, "raw": 78, "poisson": 114, "fitted": 73}
    assert np.sqrt((errors**2).mean()).to_dict() == pytest.approx(expected, abs=1)
