"""Notes about seasons that are unfinished, stale or missing."""

import datetime
from collections.abc import Iterator, Sequence

from xwins.core import formats
from xwins.core.season import Has
from xwins.core.season.dataset import Dataset
from xwins.core.text.captions import format_source_line


def list_overdue_years(dataset: Dataset) -> list[int]:
    """Return the missing years after the default one that have begun, by the calendar."""
    today = datetime.date.today()
    return [
        year
        for year in dataset.newer_years
        if year not in dataset.years
        and year > dataset.default_year
        and today >= datetime.date(year, 4, 1)
    ]


def describe_overdue_season(dataset: Dataset, include_reason: bool = True) -> str:
    """Return a note if the default season is not the latest one played, else ""."""
    if not (years := list_overdue_years(dataset)):
        return ""
    reason = dataset.get_fetch_error(years[-1]) if include_reason else ""
    return f"The {years[-1]} season is missing. {reason}".strip()


def iter_data_notes(dataset: Dataset, years: Sequence[int], by_default: bool) -> Iterator[str]:
    """Yield notes on which of `years` are unfinished or stale, and which sources failed.

    `by_default` says that the user named no season, so a missing newer one is noted too.
    """
    unfinished_years = set(dataset.totals.loc[~dataset.totals["finished"], "season"].tolist())
    # Only these are loaded, because a long range does not fit in the season store's memory.
    seasons = dataset.load_seasons(
        [year for year in years if year in unfinished_years or dataset.get_fetch_error(year)]
    )
    for season in seasons:
        if not season.finished:
            yield f"{format_source_line(season)} {dataset.get_fetch_error(season.year)}".strip()
    for has_scores, prefix in ((True, ""), (False, "Season totals only. ")):
        if failed_years := [
            season.year
            for season in seasons
            if season.finished and season.has(Has.SCORES) == has_scores
        ]:
            reason = dataset.get_fetch_error(failed_years[0])
            yield f"{formats.format_years(failed_years)}: {prefix}{reason}"
    if by_default and (note := describe_overdue_season(dataset)):
        yield note
