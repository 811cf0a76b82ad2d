"""The collapsed sampler, against one that moves runs between single games."""

import math
import random
import time
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchmarks.timing import Result, check_limit, check_speedup, measure_median_seconds
from xwins.core.models.conditional.replays import replay_season
from xwins.core.models.conditional.schedule import SeriesSchedule
from xwins.core.season import Season
from xwins.core.sources.mlb import get_major_leagues

BASELINE_SECONDS = 60
BATCH_COUNT = 30


def measure() -> Iterator[Result]:
    dataset = get_major_leagues()
    for year in (2001, 1927, 2024):
        season = dataset.load_season(year)
        [collapsed_seconds] = measure_median_seconds(
            lambda season=season: replay_season.uncached(season, "fitted"), rounds=3
        )
        yield check_limit(f"Replaying {year}", collapsed_seconds, 0.5)
    season = dataset.load_season(2001)
    [collapsed_seconds] = measure_median_seconds(
        lambda: replay_season.uncached(season, "poisson"), rounds=3
    )
    teams = replay_season(season, "poisson").teams
    means, errors = _sample_game_by_game(season)
    if np.abs((means - teams["expected_wins"]) / errors).max() > 5:
        raise AssertionError("The two samplers disagree.")
    error = np.sqrt((teams["standard_error"] ** 2).mean())
    # A sampler's variance falls in proportion to its running time.
    baseline_seconds = BASELINE_SECONDS * (errors**2).mean() / error**2
    label = f"2001, to a standard error of {error:.3f} wins"
    yield check_speedup(
        label,
        collapsed_seconds,
        baseline_seconds,
        f"game-by-game Metropolis, scaled from {BASELINE_SECONDS} s",
        1000,
    )


def _sample_game_by_game(season: Season) -> tuple[np.ndarray, np.ndarray]:
    """Each team's mean wins and its standard error. Cells 2i and 2i + 1 are game i's two scores."""
    games, draw = SeriesSchedule.from_season(season), random.Random(0)
    runs, batting, pitching = (
        a.tolist() for a in (games.runs.ravel(), games.batting, games.pitching)
    )
    against, by, between = defaultdict(list), defaultdict(list), defaultdict(list)
    for cell, (offense, defense) in enumerate(zip(batting, pitching, strict=True)):
        against[defense].append(cell)
        by[offense].append(cell)
        between[offense, defense].append(cell)
    log_factorial = [math.lgamma(count + 1) for count in range(200)]
    wins, deadline = [], time.perf_counter() + BASELINE_SECONDS
    while time.perf_counter() < deadline:
        for _ in range(len(runs)):
            first = draw.randrange(len(runs))
            second = draw.choice(against[pitching[first]])
            third = draw.choice(by[batting[second]])
            if not (closing := between[batting[first], pitching[third]]):
                continue
            cells, step = (first, second, third, draw.choice(closing)), draw.choice((-2, -1, 1, 2))
            moved = {
                cell: runs[cell] + sign * step
                for cell, sign in zip(cells, (1, -1, 1, -1), strict=True)
            }
            if len(moved) < 4 or any(
                n < 0 or n == moved.get(c ^ 1, runs[c ^ 1]) for c, n in moved.items()
            ):
                continue
            gain = sum(log_factorial[runs[cell]] - log_factorial[n] for cell, n in moved.items())
            if gain > math.log(1 - draw.random()):
                for cell, count in moved.items():
                    runs[cell] = count
        winners = np.reshape(runs, (-1, 2)).argmax(axis=1)
        wins.append(np.bincount(games.teams[np.arange(len(winners)), winners]))
    batches = np.array([part.mean(axis=0) for part in np.array_split(wins, BATCH_COUNT + 1)[1:]])
    return batches.mean(axis=0), batches.std(axis=0, ddof=1) / np.sqrt(BATCH_COUNT)
