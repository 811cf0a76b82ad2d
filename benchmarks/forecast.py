"""Simulating a season, tiebreakers and October included; a what-if; and the odds day by day."""

import datetime
import functools
from collections.abc import Iterator

from benchmarks.timing import (
    Result,
    check_limit,
    check_ratio,
    measure_median_seconds,
    measure_peak_megabytes,
    measure_seconds,
)
from xwins.core.analysis.forecast.assumptions import parse_assumptions
from xwins.core.analysis.forecast.history import History, build_history
from xwins.core.analysis.forecast.projection import (
    DEFAULT_SIMULATIONS,
    project_season,
)
from xwins.core.analysis.forecast.timeline import compute_daily_odds
from xwins.core.season import DateRange, Season
from xwins.core.sources.mlb import get_major_leagues

_DAYS = ("2024-03-01", "2024-07-01", "2020-08-15")  # A short season has many deep ties.
_OPENING_DAY = """
import xwins
xwins.forecast(through="2024-03-01", simulations=50_000)
"""


def measure() -> Iterator[Result]:
    for day in _DAYS:
        (elapsed_seconds,) = measure_median_seconds(
            functools.partial(project_season.uncached, *_load_season(day), 50_000), rounds=5
        )
        yield check_limit(f"50,000 seasons from {day}", elapsed_seconds, 1)
    yield check_limit(
        "50,000 seasons: the whole process", measure_peak_megabytes(_OPENING_DAY), 300, "MB"
    )

    season, history = _load_season("2024-09-20")
    sweep = parse_assumptions("2024-09-24:NYM,2024-09-30:NYM", season)
    forecasts = (
        functools.partial(project_season.uncached, season, history, DEFAULT_SIMULATIONS, assumed)
        for assumed in (sweep, ())
    )
    what_if, plain = measure_median_seconds(*forecasts)
    yield check_ratio("A what-if's forecast", what_if, plain, "a plain forecast", 2)

    whole = get_major_leagues().load_season(2024)
    days = tuple(whole.games["date"].dt.date.unique())
    elapsed_seconds = measure_seconds(lambda: compute_daily_odds.uncached(whole, history, days))
    yield check_limit("Every day's odds in 2024, on one core", elapsed_seconds, 2)


def _load_season(day: str) -> tuple[Season, History]:
    through = datetime.date.fromisoformat(day)
    season = get_major_leagues().load_season(through.year).cut(DateRange(through=through))
    return season, build_history(get_major_leagues(), season)
