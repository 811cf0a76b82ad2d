"""The CPU time to build the Forecast page for a new scenario, beside a day not yet computed."""

import statistics
import time
from collections.abc import Iterator

from benchmarks.timing import Result, check_ratio
from xwins.core.sources.catalog import open_dataset
from xwins.pages.forecast.page import PAGE
from xwins.ui.content.page import PageRequest
from xwins.ui.renderers.pages import render_page

_SERIES = frozendict(season="2024", team="NYM", tab="what-if", through="2024-09-20")
_OUTLOOK = frozendict(season="2024", team="DET", tab="next-year", part="runs")
_METS_GAME_DAYS = (21, 22, 24, 27, 28)


def _measure_build(query: frozendict[str, str], **changes: str) -> float:
    request = PageRequest(PAGE, open_dataset("mlb"), {**query, **changes})
    start = time.process_time()
    render_page(request)
    return time.process_time() - start


def measure() -> Iterator[Result]:
    new_day = statistics.median(
        _measure_build(_SERIES, through=f"2024-09-{day}") for day in range(16, 21)
    )
    assumption_seconds = statistics.median(
        _measure_build(_SERIES, assume=f"2024-09-{day}:NYM") for day in _METS_GAME_DAYS
    )
    yield check_ratio("Assuming a result", assumption_seconds, new_day, "a day not yet computed", 1)
    _measure_build(_OUTLOOK)
    slider_seconds = statistics.median(
        _measure_build(_OUTLOOK, adjust=f"DET:{runs}") for runs in range(10, 60, 10)
    )
    yield check_ratio(
        "Moving the runs slider", slider_seconds, new_day, "a day not yet computed", 1
    )
