"""Readers who click every 1 to 3 s on any season, a quarter of the time on a slow page.

Set XWINS_BENCHMARK_SECONDS to change the length of each crowd from 30 s.
"""

import asyncio
import contextlib
import functools
import os
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from subprocess import Popen
from urllib.parse import urlsplit

import numpy as np
import psutil

from benchmarks import clients
from benchmarks.timing import Result, check_limit

DURATION_SECONDS = float(os.environ.get("XWINS_BENCHMARK_SECONDS", 30))
ALL_YEARS = range(1920, 2026)
ORDINARY_URLS = [
    f"{path}?season={{year}}&team={{team}}"
    for path in ("", "team", "forecast", "history", "opponents", "weibull", "transitions")
    if (clients.CHECKOUT / "pages" / path).is_dir()
]
SLOW_URLS = [
    "conditional?season={year}&team={team}",
    "conditional?season={year}&team={team}&tab=managers&years={years}",
    "forecast?season={year}&team={team}&tab=by-day",
    "compare?years={years}",
]
PROGRAM_URLS = [
    "embed/team?season={year}&team={team}",
    "embed/league?season={year}",
    "api/wins.json?season={year}",
    "api/luck.csv?season={year}&team={team}",
]
HEAVY_URLS = ["api/conditional.csv?season={years}", "api/compare.csv?season={years}"]


@dataclass
class Crowd:
    server: Popen
    years: Sequence[int]
    latencies: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    counts: Counter[str] = field(default_factory=Counter)
    megabytes: list[int] = field(default_factory=list)

    def run(self, reader_count: int, heavy_count: int = 0) -> Crowd:
        asyncio.run(self._run_clients(reader_count, heavy_count))
        return self

    def compute_quantile(self, fraction: float, *kinds: str) -> float:
        return float(
            np.quantile([each for kind in kinds for each in self.latencies[kind]], fraction)
        )

    async def _run_clients(self, reader_count: int, heavy_count: int) -> None:
        coroutines = [
            *(self._run_reader(random.Random(seed)) for seed in range(reader_count)),
            *(self._run_program(HEAVY_URLS, random.Random(n), 0) for n in range(heavy_count)),
            self._run_program(PROGRAM_URLS, random.Random(0), 2),
            self._watch_memory(),
        ]
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(DURATION_SECONDS), asyncio.TaskGroup() as group:
                for coroutine in coroutines:
                    group.create_task(coroutine)

    @contextlib.contextmanager
    def _time(self, kind: str) -> Iterator[None]:
        """Record a latency. One that the end of the run cuts short counts as far as it got."""
        start_time = time.perf_counter()
        try:
            yield
        finally:
            self.latencies[kind].append(time.perf_counter() - start_time)

    def _pick_url(self, templates: Sequence[str], rng: random.Random) -> str:
        year = rng.choice(self.years)
        years = f"{max(year - 20, self.years[0])}-{year}"
        return rng.choice(templates).format(year=year, years=years, team=rng.choice(clients.TEAMS))

    async def _run_reader(self, rng: random.Random) -> None:
        await asyncio.sleep(rng.uniform(0, 3))
        async with clients.open_tab(self.server) as tab:
            while True:
                kind, urls = (
                    ("slow", SLOW_URLS) if rng.random() < 0.25 else ("ordinary", ORDINARY_URLS)
                )
                with self._time(kind):
                    await tab.open(self._pick_url(urls, rng))
                    while not tab.has_page:  # It was told to wait, and retries.
                        await tab.poll()
                self.counts["pages"] += 1
                self.counts["errors"] += tab.error_count
                await tab.poll_for(rng.uniform(1, 3))

    async def _run_program(
        self, templates: Sequence[str], rng: random.Random, pause: float
    ) -> None:
        """Request one URL after another, ignoring `Retry-After`."""
        address = urlsplit(self.server.url)
        while True:
            with self._time("program"):
                reader, writer = await asyncio.open_connection(address.hostname, address.port)
                with contextlib.closing(writer):
                    url = self._pick_url(templates, rng)
                    writer.write(f"GET /{url} HTTP/1.0\r\nHost: {address.netloc}\r\n\r\n".encode())
                    status = int((await reader.read()).split(maxsplit=2)[1])
            self.counts["errors"] += status not in (200, 503)
            await asyncio.sleep(pause)

    async def _watch_memory(self) -> None:
        """Sample the proportional set size, which counts shared pages once."""
        while True:
            with contextlib.suppress(psutil.NoSuchProcess):
                processes = clients.list_processes(self.server)
                sizes = [await asyncio.to_thread(each.memory_full_info) for each in processes]
                self.megabytes.append(sum(size.pss for size in sizes) // 10**6)
            await asyncio.sleep(5)


def _summarize_crowd(label: str, crowd: Crowd) -> Iterator[Result]:
    yield Result(f"{label}: pages a second", crowd.counts["pages"] / DURATION_SECONDS, unit="pages")
    yield Result(f"{label}: median", crowd.compute_quantile(0.5, "ordinary", "slow"))
    yield check_limit(f"{label}: p95", crowd.compute_quantile(0.95, "ordinary", "slow"), 1)
    yield Result(f"{label}: errors", crowd.counts["errors"], unit="")
    yield check_limit(f"{label}: peak memory, workers included", max(crowd.megabytes), 600, "MB")


def measure() -> Iterator[Result]:
    empty = functools.partial(clients.run_xwins, is_prepared=False)
    for reader_count, heavy_count in ((20, 0), (20, 8)):
        with empty() as server:
            time.sleep(5)  # A real server has started before its crowd comes.
            crowd = Crowd(server, ALL_YEARS).run(reader_count, heavy_count)
        heavy = f" and {heavy_count} heavy API calls" if heavy_count else ""
        yield from _summarize_crowd(f"{reader_count} readers{heavy}, empty cache", crowd)
    with clients.run_xwins(is_prepared=True) as server:
        time.sleep(5)
        crowd = Crowd(server, clients.PREPARED_YEARS).run(100)
    yield from _summarize_crowd("100 readers, prepared cache", crowd)
