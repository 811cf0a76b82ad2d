"""The opponent adjustment against a Gibbs sampler, and the luck ladder."""

import time
from collections.abc import Iterator

import numpy as np

from benchmarks.timing import (
    Result,
    check_limit,
    check_speedup,
    clear_cached_results,
    measure_median_seconds,
)
from tests.core.models.opponents.gibbs import sample_blame
from xwins.core.analysis.luck.ladder import compute_ladder_table
from xwins.core.analysis.opponents import build_ratings_table
from xwins.core.analysis.parks import select_pooled_seasons
from xwins.core.cache import memory_cache
from xwins.core.models.opponents.loftus import ScoreDistribution, compute_game_blame
from xwins.core.models.opponents.pitching import estimate_pitching_rates
from xwins.core.season import Season
from xwins.core.sources.mlb import get_major_leagues

TOLERANCE = 0.01
TIMEOUT_SECONDS = 30


def measure() -> Iterator[Result]:
    season = get_major_leagues().load_season(2012)

    def run_uncached(function, *options):
        memory_cache.clear()
        clear_cached_results()
        function(season, *options)

    grid, ladder, ratings = measure_median_seconds(
        lambda: run_uncached(compute_game_blame, ScoreDistribution.POISSON),
        lambda: run_uncached(compute_ladder_table),
        lambda: run_uncached(
            build_ratings_table, select_pooled_seasons(get_major_leagues(), season)
        ),
    )
    seconds_to_90_percent, seconds_to_all = _measure_sampler(season)
    timeout_note = ", stopped before it got there" if seconds_to_all >= TIMEOUT_SECONDS else ""
    label = f"Blame for every game of 2012, within {TOLERANCE}"
    yield check_speedup(label, grid, seconds_to_all, f"Gibbs sampler{timeout_note}", 100)
    yield Result(
        label, grid, seconds_to_90_percent, "Gibbs sampler, until 9 teams in 10 are that near"
    )
    yield check_limit("The luck ladder of 2012", ladder, 0.05)
    yield check_limit("Park factors and ratings of 2012", ratings, 0.1)


def _measure_sampler(season: Season) -> tuple[float, float]:
    """Return the seconds until 90% of teams, and all teams, have all blame within `TOLERANCE`.

    All chains run as one array, and convergence is checked against the grid's values.
    """
    order = np.argsort(season.team_indices, kind="stable")

    def group_by_team(values) -> np.ndarray:
        return np.asarray(values, float)[order].reshape(len(season.teams), -1)

    games, exact = season.games, compute_game_blame(season, ScoreDistribution.POISSON)
    scoring = sample_blame(
        group_by_team(games["runs_scored"]), group_by_team(exact["opponents_pitching"])
    )
    allowing = sample_blame(
        group_by_team(games["runs_allowed"]),
        group_by_team(exact["opponents_offense"]),
        group_by_team(estimate_pitching_rates(season)),
    )
    truth = np.hstack([group_by_team(exact["blame_scored"]), group_by_team(exact["blame_allowed"])])
    started, seconds_to_90_percent = time.perf_counter(), None
    for sweep, estimates in enumerate(zip(scoring, allowing, strict=True)):
        if sweep % 200 == 0:
            converged_fraction = (
                (np.abs(np.hstack(estimates) - truth) <= TOLERANCE).all(axis=1).mean()
            )
            elapsed = time.perf_counter() - started
            seconds_to_90_percent = seconds_to_90_percent or (
                elapsed if converged_fraction >= 0.9 else None
            )
            if converged_fraction == 1 or elapsed >= TIMEOUT_SECONDS:
                break
    return seconds_to_90_percent or elapsed, elapsed
