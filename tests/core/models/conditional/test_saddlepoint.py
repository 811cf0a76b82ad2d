"""The saddlepoint approximation against enumeration and sampling."""

import itertools

import numpy as np
import pytest
from scipy import stats

from tests.core.models.conditional.leagues import simulate_season
from xwins.core.models.conditional import sampler
from xwins.core.models.conditional.saddlepoint import MIN_TEAM_GAMES, approximate_expected_wins
from xwins.core.models.conditional.schedule import SeriesSchedule
from xwins.core.models.conditional.series import tabulate_series


def simulate_round_robin(team_count, meeting_count, runs_per_game):
    pairs = list(itertools.combinations(range(team_count), 2)) * meeting_count
    season = simulate_season(pairs, runs_per_game, np.random.default_rng(1))
    return SeriesSchedule.from_season(season)


@pytest.mark.parametrize("dispersion", [0, 0.15])
@pytest.mark.parametrize(("team_count", "meeting_count"), [(2, 50), (4, 15), (9, 6)])
def test_the_approximation_matches_the_sampler(team_count, meeting_count, dispersion):
    games = simulate_round_robin(team_count, meeting_count, 4.5)
    schedule, tables = tabulate_series(games, dispersion)
    sample = sampler.sample_allocations(schedule, tables, dispersion, np.random.default_rng(0))
    errors = approximate_expected_wins(games.pairs, dispersion) - sample.mean_wins.mean(axis=1)
    assert (np.abs(errors) <= 4 * sample.standard_error).all()


def test_the_approximation_matches_a_convolution_of_two_teams_games():
    pairs = simulate_round_robin(2, 45, 4.5).pairs
    game_count, (scored, allowed) = pairs.games.sum(), pairs.runs.sum(axis=0)
    # The mean of a game's result, given that the other games supply the rest of both totals.
    score_pmf = stats.nbinom.pmf(np.arange(512), 1 / 0.15, 1 / (1 + 0.15 * 4.5))
    game = np.outer(score_pmf, score_pmf) * (1 - np.eye(512))
    game, wins = np.fft.rfft2(game / game.sum()), np.fft.rfft2(np.tril(game) / game.sum())
    with_win, total = (np.fft.irfft2(game ** (game_count - 1) * first) for first in (wins, game))
    expected = game_count * with_win[scored, allowed] / total[scored, allowed]
    assert approximate_expected_wins(pairs, 0.15)[0] == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(("meeting_count", "runs_per_game"), [(MIN_TEAM_GAMES - 1, 4.5), (50, 1)])
def test_few_games_or_few_runs_are_left_to_the_sampler(meeting_count, runs_per_game):
    pairs = simulate_round_robin(2, meeting_count, runs_per_game).pairs
    assert approximate_expected_wins(pairs, 0) is None
