"""Luck by inning, through the function, the command and the Team page."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial

import xwins
from benchmarks.timing import (
    Result,
    check_limit,
    check_ratio,
    clear_cached_results,
    measure_median_seconds,
)
from tests.support.pages import open_page
from xwins.core.cache import memory_cache


def measure(years: range = range(2010, 2020), rounds: int = 5) -> Iterator[Result]:
    def call_function(table) -> None:
        memory_cache.clear()
        clear_cached_results()
        table(years[0])

    def run_command(table: str, season: str) -> None:
        clear_cached_results()
        arguments = [sys.executable, "-m", "xwins", table, "--season", season]
        subprocess.run(arguments, check=True, capture_output=True)

    xwins.wins(years)  # Reads the game logs, which is not what is timed.
    innings_seconds, ladder = measure_median_seconds(
        partial(call_function, xwins.innings), partial(call_function, xwins.luck), rounds=rounds
    )
    yield check_ratio(
        f"`xwins.innings({years[0]})`, not yet computed",
        innings_seconds,
        ladder,
        "`xwins.luck`",
        1.5,
    )
    for season in (str(years[0]), f"{years[0]}-{years[-1]}"):
        innings_seconds, wins = measure_median_seconds(
            partial(run_command, "innings", season),
            partial(run_command, "wins", season),
            rounds=rounds,
        )
        yield check_ratio(
            f"`innings --season {season}`, not yet computed", innings_seconds, wins, "`wins`", 1.5
        )

    def measure_first_render(year: int) -> float:
        address = f"/team?season={year}&team=BOS&tab=key-games"
        started = time.perf_counter()
        page = open_page(address, finished=False)
        elapsed = time.perf_counter() - started
        page.finish()  # So that its replays do not slow the next one.
        return elapsed

    open_page(f"/team?season={years[0]}&team=BOS&tab=key-games")
    render_seconds = statistics.median(map(measure_first_render, years[1:]))
    yield check_limit(
        "The Team page with its key games, for a season not yet computed", render_seconds, 1
    )
