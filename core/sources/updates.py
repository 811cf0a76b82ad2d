"""Brings seasons up to date: blocking for a command, or on the scheduler for a server."""

import functools
import re
from collections.abc import Sequence

from xwins.core import formats, jobs
from xwins.core.cache import storage
from xwins.core.errors import UserError
from xwins.core.jobs.progress import create_progress_bar
from xwins.core.season.dataset import Dataset

_PROGRESS_ENTRY = "status/progress-{}"
_MIN_BULK_YEARS = 20  # With this many due, one archive is gentler on a source than a file a year.


def fetch_missing(dataset: Dataset, years: Sequence[int], quick: bool | None = None) -> bool:
    """Download those of `years` that are due, and return whether there were any.

    A job is suspended meanwhile. Any other caller blocks, with a progress bar.

    Args:
        quick: Do not fall back on a source that takes minutes. By default, true for a range.
    """
    quick = len(years) > 1 if quick is None else quick
    if jobs.is_in_job():
        tasks = create_fetch_tasks(dataset, years, quick)
        jobs.run_all(list(tasks.values()))
        return bool(tasks)
    if not (due_years := [year for year in years if dataset.can_fetch(year, quick)]):
        return False
    is_bulk = len(due_years) >= _MIN_BULK_YEARS
    with create_progress_bar(None, len(due_years), "Fetching") as bar:

        def show_progress(done_count: int, fraction: float) -> None:
            bar.update(done_count + fraction - bar.n)

        for index, year in enumerate(due_years):
            bar.set_description_str(f"Fetching {year}", refresh=False)
            dataset.fetch(year, quick, functools.partial(show_progress, index), is_bulk)
            show_progress(index, 1)
    return True


def fetch_newer_seasons(dataset: Dataset, season: str | None, *dates: str | None) -> None:
    """Fetch the `newer_years` named by the options `season` or `dates`; with neither, all of them.

    Raises `UserError` if a named year is still unavailable.
    """
    options = [season] if season is not None else [date for date in dates if date]
    named_years = [int(year) for text in options for year in re.findall(r"\b[0-9]{4}\b", text)]
    if not options:
        fetch_missing(dataset, dataset.newer_years, quick=True)
    elif named_years:
        first, last = min(named_years), max(named_years)
        years = [year for year in dataset.newer_years if first <= year <= last]
        fetch_missing(dataset, years)
        if missing_years := [year for year in years if year not in dataset.years]:
            reason = dataset.get_fetch_error(missing_years[0])
            raise UserError(
                f"There is no data for {formats.format_years(missing_years)}; the seasons are "
                f"{formats.format_years(dataset.years)}. {reason}"
            )


def create_fetch_tasks(
    dataset: Dataset, years: Sequence[int], quick: bool
) -> dict[int, jobs.IOTask[None]]:
    """Return the next task of each due year. A slow fallback has a lane, and a thread, apart."""
    quick_years = [year for year in years if dataset.can_fetch(year, quick=True)]
    is_bulk = len(quick_years) >= _MIN_BULK_YEARS
    tasks = {}
    for year in years:
        if year in quick_years:
            tasks[year] = jobs.IOTask(_fetch_year, (dataset, year, True, is_bulk), "download")
        elif not quick and dataset.can_fetch(year):
            tasks[year] = jobs.IOTask(_fetch_year, (dataset, year, False, False), "scrape")
    return tasks


def get_fetch_progress(year: int) -> float:
    """Return the fraction done of a slow source's download of `year` by a task, or 0."""
    return float(storage.read_entry(_PROGRESS_ENTRY.format(year)) or 0)


def _fetch_year(dataset: Dataset, year: int, quick: bool, is_bulk: bool) -> None:
    entry = _PROGRESS_ENTRY.format(year)  # In the cache, because a worker process reads it.
    try:
        dataset.fetch(year, quick, lambda done: storage.write_entry(entry, b"%f" % done), is_bulk)
    finally:
        storage.remove_entry(entry)
