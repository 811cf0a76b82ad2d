"""The `xwins fetch` command."""

import click

from xwins.commands import print_note
from xwins.core import formats
from xwins.core.cache import storage
from xwins.core.errors import UserError
from xwins.core.season import Has
from xwins.core.selection.parsing import parse_years
from xwins.core.settings import get_settings
from xwins.core.sources.download import SourceError, clear_failures
from xwins.core.sources.mlb import MajorLeagues, get_major_leagues
from xwins.core.sources.updates import fetch_missing, fetch_newer_seasons
from xwins.core.text.freshness import iter_data_notes, list_overdue_years
lazy from xwins.pages.precompute import precompute_results


@click.command()
@click.option("--season", metavar="YEAR[-YEAR]", help="Only these seasons. By default, all.")
@click.option(
    "--fangraphs/--no-fangraphs",
    default=False,
    help="Also get FanGraphs' WAR, wRC+, Off and BsR. It usually refuses.",
)
@click.option(
    "--precompute",
    "should_precompute",
    is_flag=True,
    help="Also do what pages would wait for, on every core.",
)
def command(season: str | None, fangraphs: bool, should_precompute: bool) -> None:
    """Fill the cache with game scores, so that nothing has to wait for them later."""
    dataset = get_major_leagues()
    clear_failures()
    fetch_newer_seasons(dataset, season)
    if season is None:
        fetch_missing(dataset, list_overdue_years(dataset), quick=False)
    years = dataset.years if season is None else parse_years(dataset, season)
    # Falling back on pybaseball for all of history would take hours.
    fetch_missing(dataset, years, quick=season is None)
    missing_years = [year for year in years if not dataset.load_season(year).has(Has.SCORES)]
    _check_cache_is_writable()
    if should_precompute:
        precompute_results(dataset, years)
    if fangraphs:
        _fetch_fangraphs()
    if missing_years:
        raise UserError(
            f"No game scores for {formats.format_years(missing_years)}. "
            f"{dataset.get_fetch_error(missing_years[0])}"
        )
    _check_refreshed(dataset, years)
    for note in iter_data_notes(dataset, years, by_default=season is None):
        print_note(note)
    print_note(f"Game scores are at hand for {formats.format_years(years)}.")


def _check_cache_is_writable() -> None:
    storage.write_entry("status/write-check", b"")
    if not storage.is_all_on_disk():
        raise UserError(
            f"Could not save to the cache directory {get_settings().cache}. Free some space, or "
            "set XWINS_CACHE to a writable directory."
        )


def _check_refreshed(dataset: MajorLeagues, years: list[int]) -> None:
    if errors := {year: error for year in years if (error := dataset.get_refresh_error(year))}:
        raise UserError(
            f"Could not update {formats.format_years(errors)}, so the earlier download stays in "
            f"use. {errors[min(errors)]}"
        )


def _fetch_fangraphs() -> None:
    try:
        get_major_leagues().fetch_fangraphs()
    except SourceError as error:
        raise UserError(
            f"FanGraphs {error}, so the regression will do without its figures."
        ) from error
    print_note("FanGraphs' figures are at hand.")
