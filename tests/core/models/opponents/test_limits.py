"""Time and memory limits on large leagues."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from tests.support import build_season, get_unavailable_reason
from xwins.core.models.opponents import SCHEDULE_ADJUSTED, blame
from xwins.core.models.opponents.loftus import ScoreDistribution, compute_game_blame


def build_indexed_season(team, opponent, runs_scored, runs_allowed):
    games = pd.DataFrame({"team": team, "opponent": opponent}).map("T{}".format)
    return build_season(games.assign(runs_scored=runs_scored, runs_allowed=runs_allowed))


def simulate_season(team_count, game_count, max_score=None):
    """Scores are like baseball's, or with `max_score` uniform up to it."""
    rng = np.random.default_rng(0)
    home = np.arange(game_count) % team_count
    away = (home + rng.integers(1, team_count, game_count)) % team_count
    size = (2, game_count)
    runs = (
        rng.integers(0, max_score, size) if max_score else rng.negative_binomial(4, 4 / 8.5, size)
    )
    return build_indexed_season(home, away, *runs)


def measure_peak_bytes(function, *arguments):
    tracemalloc.start()
    try:
        function(*arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.slow
@pytest.mark.parametrize("team_count", [2, 4, 30, 300, 1000])
def test_the_documented_game_count_is_accepted_for_any_team_count(team_count):
    table = compute_game_blame(simulate_season(team_count, 30_000), ScoreDistribution.FITTED)
    assert table["blame_scored"].between(0, 1).sum() == 60_000


def test_a_season_over_the_time_limit_is_rejected():
    message = get_unavailable_reason(
        compute_game_blame, simulate_season(200, 120_000), ScoreDistribution.FITTED
    )
    assert "games a team and scores of" in message
    assert "would take too long" in message


def test_a_season_over_the_memory_limit_is_rejected_before_allocating():
    season = simulate_season(2, 3000, max_score=1000)
    assert (
        measure_peak_bytes(
            get_unavailable_reason, compute_game_blame, season, ScoreDistribution.FITTED
        )
        < 10_000_000
    )
    assert "MB of memory. The limit is 400 MB" in get_unavailable_reason(
        compute_game_blame, season, ScoreDistribution.FITTED
    )


@pytest.mark.parametrize("shape", [4, np.inf])
def test_the_memory_estimate_bounds_the_measured_peak(shape):
    rng = np.random.default_rng(0)
    runs, rates = rng.negative_binomial(4, 4 / 8.5, 600).astype(float), rng.normal(4.5, 0.3, 600)
    estimate = blame.BYTES_PER_TERM * blame.count_scoring_terms(runs, rates)
    assert (
        estimate / 3
        < measure_peak_bytes(blame.compute_scoring_blame, runs, rates, shape)
        < estimate
    )


def test_ratings_that_converge_too_slowly_are_rejected():
    rng = np.random.default_rng(0)
    # Teams 0 and 1 play 40,000 games with each other, and few with the rest of a long chain.
    team = np.concatenate([np.arange(399), np.zeros(40_000, int)])
    season = build_indexed_season(team, team + 1, *rng.poisson([[6], [3]], (2, len(team))))
    assert "did not converge in 2,500 iterations" in get_unavailable_reason(
        SCHEDULE_ADJUSTED.estimate, season
    )
