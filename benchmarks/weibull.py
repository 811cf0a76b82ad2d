"""Fitting mixtures in one batch, against one SciPy call per team and start."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.timing import (
    Result,
    check_limit,
    check_speedup,
    measure_median_seconds,
    measure_peak_megabytes,
    measure_seconds,
)
from tests.core.models.weibull.reference import fit_with_scipy
from xwins.core.models.weibull.fit import fit_season
from xwins.core.models.weibull.likelihood import BASEBALL_GRID, FitMethod
from xwins.core.models.weibull.optimizer import (
    fit_mixtures,
    initialize_mixtures,
    initialize_single_weibull,
)
from xwins.core.sources.mlb import get_major_leagues

SAMPLING_STRIDE = 10  # SciPy would take many minutes over every team-season.

_ALL_SEASONS_SCRIPT = """
from xwins.core.models.weibull.fit import fit_season
from xwins.core.sources.mlb import major_leagues
fits = [fit_season(season, 2) for season in major_leagues().load_seasons(range(1901, 2026))]
"""


def measure() -> Iterator[Result]:
    dataset = get_major_leagues()
    years = range(1901, dataset.default_year + 1)
    counts = {year: fit_season(dataset.load_season(year), 1).counts for year in years}
    for year in (2011, 1927):
        actual_seconds, baseline_seconds = measure_median_seconds(
            partial(_fit_batch, counts[year]), partial(_fit_sequentially, counts[year]), rounds=3
        )
        yield check_speedup(
            f"A mixture for every team of {year}", actual_seconds, baseline_seconds, "L-BFGS-B", 50
        )
    all_counts = np.concatenate(list(counts.values()))
    actual_seconds = measure_seconds(lambda: _fit_batch(all_counts))
    baseline_seconds = SAMPLING_STRIDE * measure_seconds(
        lambda: _fit_sequentially(all_counts[::SAMPLING_STRIDE])
    )
    label = f"All {len(all_counts):,} team-seasons since 1901"
    yield check_speedup(
        label,
        actual_seconds,
        baseline_seconds,
        f"L-BFGS-B, scaled up from 1 team in {SAMPLING_STRIDE}",
        50,
    )
    yield check_limit(
        f"{label}: the whole process", measure_peak_megabytes(_ALL_SEASONS_SCRIPT), 500, "MB"
    )


def _fit_batch(counts: np.ndarray) -> None:
    fit_mixtures(counts, BASEBALL_GRID, 2, FitMethod.MLE)


def _fit_sequentially(counts: np.ndarray) -> None:
    for team, start in zip(counts, initialize_single_weibull(counts, BASEBALL_GRID), strict=True):
        single = fit_with_scipy(start, team).x
        for mixture_start in initialize_mixtures(single[None], BASEBALL_GRID)[0]:
            fit_with_scipy(mixture_start, team)
