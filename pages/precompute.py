"""The list of pages that are built before any reader requests them, with all that they need."""

from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl

from xwins.core import jobs
from xwins.core.cache import Call, cached_on_disk
from xwins.core.models import MODELS
from xwins.core.season import Has
from xwins.core.season.dataset import Dataset
from xwins.core.sources.mlb import get_major_leagues
from xwins.pages.site import PAGES
from xwins.ui.content.page import PageRequest
from xwins.ui.renderers.pages import render_page
from xwins.ui.sections.players import allows_downloads

# Each list holds URL templates. Those with `{team}` are built for every team of the season.
_FRONT_URLS = ("?season={year}", "team?season={year}", "forecast?season={year}")
_SEASON_URLS = (
    *_FRONT_URLS,
    *(f"{page.path}?season={{year}}&team={{team}}" for page in PAGES if "team" in page.controls),
    "forecast?season={year}&tab=by-day",
    f"compare?years={{year}}&models={','.join(MODELS)}",
)
_HISTORY_URLS = (
    "history",
    "history?first=50",
    "history?sort=timing",
    "history?sort=pitching_late",
    "history?tab=october",
    "compare",
    "transitions",
    "weibull?tab=history",
    "forecast?tab=track-record",
    "forecast?tab=by-day&show=collapses&years={years}",
    "conditional?tab=managers&years={years}",
    "conditional?tab=managers&years={years}&against=formula",
)


def precompute_results(dataset: Dataset, years: Sequence[int]) -> None:
    """Cache the default pages of `years`, and those of all history if `years` is every season."""
    calls = [_build_pages.deferred(dataset, _SEASON_URLS, year) for year in reversed(years)]
    if set(years) == set(dataset.years):
        calls += [_build_pages.deferred(dataset, (url,), years[-1]) for url in _HISTORY_URLS]
    jobs.run_all(calls, "Precomputing")


def iterate_idle_calls() -> Iterator[Call[None]]:
    """Yield short calls for an idle server: each season's first pages, newest first."""
    dataset = get_major_leagues()
    yield _build_pages.deferred(dataset, ("", "team", "history"), dataset.years[-1])
    for year in reversed(dataset.years):
        yield _build_stored_pages.deferred(dataset, year)


@cached_on_disk
def _build_stored_pages(dataset: Dataset, year: int) -> None:
    if dataset.load_season(year).has(Has.SCORES):  # An idle server starts no download.
        _build_pages(dataset, _FRONT_URLS, year)


@cached_on_disk
def _build_pages(dataset: Dataset, templates: tuple[str, ...], year: int) -> None:
    span = f"{dataset.years[0]}-{dataset.years[-1]}"
    for template in templates:
        path, _, query_text = template.partition("?")
        page = next(page for page in PAGES if page.path == path)
        teams = dataset.load_season(year).teams.index if "{team}" in template else [""]
        for team in teams:
            fields = {"year": year, "years": span, "team": team}
            query = {name: value.format(**fields) for name, value in parse_qsl(query_text)}
            with allows_downloads.set(False):
                rendered = render_page(PageRequest(page, dataset, query))
            if rendered.is_pending:
                return  # The scheduler runs what the page lacks, and then this call again.
