"""Every page, on the oddest seasons and the oddest queries."""

import re
from urllib.parse import urlencode

import pytest

from tests.support.pages import build_request, open_every_tab, open_page
from xwins.core.formats import add_article
from xwins.pages.site import PAGES
from xwins.ui.content.blocks import Answer
from xwins.ui.content.excerpts import build_excerpt

SEASONS = ["1871", "1884", "1914", "1943&league=NN2", "1981", "1994", "2020", ""]
SHARED_PARAMETERS = [
    "season",
    "league",
    "team",
    "model",
    "from",
    "through",
    "last",
    "follow",
    "tab",
]
PAGE_PARAMETERS = [
    "sort", "years", "leagues", "models", "formula", "predict", "regress", "first", "second",
    "pair", "exponent", "scale", "versus", "versus_season", "cap", "components", "method", "scored",
    "allowed", "gamma", "weights", "against", "ab", "ac", "bc", "side", "odds", "franchises",
    "states", "counts", "basis", "confidence", "transition", "variables", "groups", "response",
    "order", "assume", "adjust", "race", "where", "limit", "group_by", "games", "part", "by",
]  # fmt: skip
INVALID_VALUES = ["nonsense", "-1", "1e999", "9" * 400, "<b>`$,%", ""]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.slug)


def assert_rendered(page):
    assert len(page.find_blocks(Answer)) == 1, page.request.query
    assert not re.search(r"\b(nan|None|inf)\b|XWINS_", page.text), page.request.query


@pytest.mark.slow
@every_page
@pytest.mark.parametrize(("source", "seasons"), [("totals", SEASONS[1::2]), ("mlb", SEASONS[::2])])
def test_every_season_opens(page, source, seasons, request):
    request.getfixturevalue(source)
    for season in seasons:
        years = f"&years={season[:4] or 2025}" * (page.path == "compare")
        assert_rendered(
            open_page(f"/{page.path}?season={season}{years}&models=pythagenpat,baseruns")
        )


@pytest.mark.slow
@every_page
def test_every_tab_opens_on_the_sample_league(page):
    url = f"/{page.path}?data=sample&years=2022-2025&models=pythagenpat,weibull"
    for tab in open_every_tab(url):
        assert_rendered(tab)


@pytest.mark.slow
@every_page
@pytest.mark.parametrize("value", INVALID_VALUES, ids=lambda value: value[:8])
def test_invalid_value_in_every_parameter(page, value):
    query = dict.fromkeys([*SHARED_PARAMETERS, *PAGE_PARAMETERS], value)
    assert_rendered(open_page(f"/{page.path}?{urlencode(query)}"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [each for each in PAGES if each.controls], ids=lambda page: page.slug
)
@pytest.mark.parametrize(
    ("source", "queries"),
    [
        ("totals", ["season=1871", "season=1943&league=NN2", "season=1994", ""]),
        ("mlb", ["season=1884", "season=1981&from=1981-08-10", "season=2020&last=1"]),
        ("mlb", ["season=2020&through=2020-07-23", "season=2020&through=2020-01-01"]),
        ("mlb", [f"season=2020&{urlencode(dict.fromkeys(PAGE_PARAMETERS, '1e999'))}"]),
    ],
    ids=["totals", "logs", "first days", "invalid"],
)
def test_every_tab_on_odd_seasons_and_with_invalid_values(page, source, queries, request):
    request.getfixturevalue(source)
    for query in queries:
        for tab in open_every_tab(f"/{page.path}?{query}"):
            assert_rendered(tab)


def assert_every_club_is_its_own_subject(dataset, year):
    for club in dataset.totals.query("season == @year").itertuples():
        team, forecast = (
            build_excerpt(build_request(f"/{path}?season={year}&team={club.team}"))
            for path in ("team", "forecast")
        )
        selection = team.content.selection
        assert (selection.team, selection.notes) == (club.team, ())
        assert team.answer.startswith(f"The {year} {club.nickname} ")
        names = add_article(club.nickname).casefold(), f"{year} {club.nickname}".casefold()
        assert any(name in forecast.answer.casefold() for name in names), forecast.answer


def test_every_club_of_a_season_in_which_some_folded(totals):
    assert_every_club_is_its_own_subject(totals, 1899)


@pytest.mark.slow
@pytest.mark.parametrize("year", [1871, 1884, 1915, 1948, 1981, 2004, 2026])
def test_every_club_of_seasons_from_each_era(mlb, year):
    assert_every_club_is_its_own_subject(mlb, year)
