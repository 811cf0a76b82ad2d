"""One reader: the server's CPU time for a view beside Streamlit's floor, and a first visit."""

import asyncio
import itertools
import time
from collections.abc import Iterator, Sequence
from functools import partial
from subprocess import Popen

from playwright.sync_api import Browser

from benchmarks import clients
from benchmarks.timing import Result, check_limit, check_ratio, measure_median_seconds
from tests.support import browser

_PATHS = ("", "team", "forecast", "weibull")
_REPEAT_COUNT = 3
_CONNECTION = {
    "offline": False,
    "latency": 60,
    "downloadThroughput": 9e6 / 8,
    "uploadThroughput": 1.5e6 / 8,
}
_TEAM_URL = "team?season=2012&team=BAL"
_SLOW_URLS = (
    "compare",
    "forecast?season=2012&tab=by-day",
    "forecast?tab=track-record",
    "forecast?tab=by-day&show=collapses&years=1871-2025",
    "conditional?tab=managers&years=1871-2025",
)
_HAS_ANSWER_AND_CHART = """() => document.querySelector('h1')
    && document.querySelector('.plot svg, .js-plotly-plot .trace')
    && performance.getEntriesByName('first-contentful-paint').length"""


def measure() -> Iterator[Result]:
    with clients.run_xwins(is_prepared=True) as server, clients.run_floor() as floor:
        asyncio.run(_measure_cpu(server, [f"{path}?season=2001" for path in _PATHS], 10))
        asyncio.run(_measure_cpu(floor, [""] * 5))
        pairs = list(itertools.product(clients.PREPARED_YEARS[1:], clients.TEAMS[:4]))
        for path in _PATHS:
            urls = [f"{path}?season={year}&team={team}" for year, team in pairs]
            first = asyncio.run(_measure_cpu(server, urls))
            repeated = asyncio.run(_measure_cpu(server, urls * _REPEAT_COUNT))
            baseline = asyncio.run(_measure_cpu(floor, [""] * len(urls) * _REPEAT_COUNT))
            yield check_ratio(
                f"`/{path}`: CPU of a first view, prepared", first, baseline, "floor", 5
            )
            yield check_ratio(f"`/{path}`: CPU of a repeated view", repeated, baseline, "floor", 2)
    for url in _SLOW_URLS:
        with clients.run_xwins() as server:
            yield Result(f"`/{url}` after a start, complete", _measure_view_seconds(server, url))
    with clients.run_xwins() as server:
        seconds = _measure_view_seconds(server, _TEAM_URL)
        yield check_limit("The first Team page after a start, complete", seconds, 3)
        with browser.launch_chromium() as chromium:
            visit = partial(_visit_page, chromium, f"{server.url}/{_TEAM_URL}")
            (seconds,) = measure_median_seconds(visit, rounds=3)
        yield check_limit("Answer and chart on a first visit at 9 Mbit/s", seconds, 1)


def _measure_view_seconds(server: Popen, url: str) -> float:
    """Return the wall time from a request for `url` to the end of its last progress bar."""
    start_time = time.perf_counter()
    asyncio.run(_measure_cpu(server, [url]))
    return time.perf_counter() - start_time


async def _measure_cpu(server: Popen, urls: Sequence[str], pause_seconds: float = 0) -> float:
    """Return the CPU seconds for each URL, of the serving process and its workers together."""

    def read_cpu_seconds() -> float:
        return sum(sum(each.cpu_times()[:2]) for each in clients.list_processes(server))

    async with clients.open_tab(server) as tab:
        before = read_cpu_seconds()
        for url in urls:
            await tab.open(url)
            await tab.finish()
        seconds = (read_cpu_seconds() - before) / len(urls)
        for _ in range(round(pause_seconds)):  # Startup work ends; requests keep idle work away.
            await tab.open(urls[0])
            await tab.poll_for(1)
    return seconds


def _visit_page(chromium: Browser, url: str) -> None:
    with chromium.new_context(viewport={"width": 390, "height": 844}) as context:
        page = context.new_page()
        network = context.new_cdp_session(page)
        network.send("Network.enable")
        network.send("Network.emulateNetworkConditions", _CONNECTION)
        page.goto(url, wait_until="commit")
        page.wait_for_function(_HAS_ANSWER_AND_CHART, timeout=60_000)
