"""Documents, embeds, downloads and previews, through the routes and the real scheduler."""

import contextlib
import io
import threading
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import pytest

from tests.support.endpoints import fetch_url
from tests.support.pages import build_request, open_page
from xwins.core.text.captions import ATTRIBUTION_NOTICES
from xwins.pages.site import PAGES
from xwins.ui.content.blocks import Chart, Table
from xwins.ui.renderers.pages import render_page
from xwins.ui.server import limiter

SHARED_LEAGUE = (Path(__file__).parents[2] / "sharing/samples/link-1.txt").read_text()
BROWSER = [(b"upgrade-insecure-requests", b"1")]


def test_document_has_the_answer_table_and_chart_without_scripts():
    response = fetch_url("/?season=2023&league=NL", BROWSER)
    page = open_page("/?season=2023&league=NL")
    assert response.get_text("#static-page h1") == page.answer
    assert len(response.select("#static-page td a.team")) >= 15
    assert "Padres" in response.get_text("#static-page .plot svg text")
    assert response.select('script[type="module"]')
    assert response.headers["cache-control"] == "public, max-age=0, s-maxage=3600"


@pytest.mark.parametrize("url", ["/", "/?data=sample&season=2026", "/?season=2099"])
def test_proxy_may_not_keep_a_page_whose_season_can_change(url):
    assert not render_page(build_request(url)).is_pending  # No proxy keeps a pending page either.
    assert fetch_url(url, BROWSER).headers["cache-control"] == "no-cache"


def test_overloaded_server_sends_the_static_page_with_working_links():
    barrier = threading.Barrier(limiter.MAX_ACTIVE_RERUNS + 1)

    def hold_rerun():
        with limiter.track_rerun():
            barrier.wait()
            barrier.wait()

    threads = [threading.Thread(target=hold_rerun) for _ in range(limiter.MAX_ACTIVE_RERUNS)]
    with contextlib.ExitStack() as stack:
        for thread in threads:
            thread.start()
            stack.callback(thread.join)
        barrier.wait()
        stack.callback(barrier.wait)
        response = fetch_url("/?season=2012", BROWSER)
    assert (response.status_code, response.headers["cache-control"]) == (200, "no-cache")
    assert not response.select('script[type="module"]')
    (link,) = [each for each in response.select('[data-name="season"] a') if each.text == "1999"]
    assert "In 1999" in fetch_url(link["href"], BROWSER).get_text("h1")
    assert not limiter.is_overloaded()


def test_unknown_page_is_not_found():
    response = fetch_url("/tean", BROWSER)
    assert (response.status_code, response.get_text("h1")) == (404, "There is no page 'tean'.")


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.slug)
def test_every_page_has_an_embed_with_its_own_answer(page):
    query = "data=sample" + "&years=2024&models=pythagenpat,linear" * (page.path == "compare")
    embed, built = fetch_url(f"/embed/{page.slug}?{query}"), open_page(f"/{page.path}?{query}")
    assert embed.status_code == 200
    assert embed.get_text("h1") == built.answer
    assert "ignores" not in embed.get_text(".note")
    assert bool(embed.select("[data-figure]")) == bool(built.charts)
    assert embed.select("footer a")[0]["href"].startswith(f"./{page.path}?data=sample")


def test_every_exhibit_has_an_embed_url_that_shows_it():
    page = open_page("/?data=sample&season=2024&tab=why&order=luck-ladder.wins")
    for exhibit in page.find_blocks(Chart | Table):
        scope = page.content.get_scope(exhibit)
        embed = fetch_url(scope.build_embed_url(exhibit))
        assert embed.get_text("h2") == scope.format_standalone_title(exhibit)
        assert embed.get_text(".note") == ""
    teams = [row["Team"] for row in page.get_cells("luck-ladder")]
    assert [cell.text for cell in embed.select("tbody td:first-child")] == teams


def test_embed_has_its_source_and_notices():
    embed = fetch_url("/embed/team?season=2012&team=BAL")
    footer = embed.get_text("footer")
    assert footer.startswith("2012 totals, from the Lahman Baseball Database.")
    assert all(notice in footer for notice in ATTRIBUTION_NOTICES)
    assert embed.headers["cache-control"] == "public, max-age=300"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("team?season=2012&team=Otters", "There is no team"),
        ("league?season=1700", "There is no data for 1700"),
        ("league?seasn=2012", "ignores 'seasn'"),
        ("transitions?season=2012&last=30", "ignores 'last'"),
        ("compare?years=2012&season=1999", "ignores 'season'"),
        ("conditional?season=2012", "There is no chart."),  # Nor does the sample league stand in.
    ],
)
def test_embed_reports_what_it_could_not_show(url, expected):
    assert expected in fetch_url(f"/embed/{url}").get_text(".note")


@pytest.mark.parametrize(
    ("url", "status_code", "expected"),
    [
        ("team?data=upload", 400, "An upload is private."),
        ("team?data=nothing", 400, "There is no data called"),
        ("team?theme=sepia", 400, "There is no theme"),
        ("weibull?data=sample&components=9", 400, "There is no components"),
        ("league?block=nothing", 400, "no block 'nothing'; use luck"),
        ("nothing", 404, "There is no page 'nothing'; use league, team"),
    ],
)
def test_invalid_embed_gets_its_reason_and_no_chart(url, status_code, expected):
    embed = fetch_url(f"/embed/{url}")
    assert (embed.status_code, embed.headers["cache-control"]) == (status_code, "no-store")
    assert expected in embed.get_text("h1")
    assert not embed.select("[data-figure]")


@pytest.mark.parametrize("path", ["embed/league", "preview.png"])
def test_embeds_and_previews_count_toward_a_clients_open_requests(monkeypatch, path):
    monkeypatch.setattr("xwins.core.jobs.scheduling.MAX_API_REQUESTS_PER_CLIENT", 0)
    response = fetch_url(f"/{path}?data=sample&season=2017&last=11")
    assert response.status_code == 503
    assert b"requests in progress" in response.body


def test_late_embed_reloads_itself():
    embed = fetch_url("/embed/league?data=sample&season=2017&last=7", timeout_seconds=0)
    assert (embed.status_code, embed.headers["cache-control"]) == (503, "no-store")
    assert embed.headers["refresh"] == embed.headers["retry-after"] == "2"


@pytest.mark.parametrize(
    ("url", "headers", "status_code"),
    [("/team?last=8", (), 503), ("/preview.png?last=9", (), 503), ("/team?last=10", BROWSER, 200)],
)
def test_late_preview_is_not_sent_as_a_generic_one(url, headers, status_code):
    response = fetch_url(f"{url}&data=sample", headers, timeout_seconds=0)
    assert (response.status_code, response.headers["cache-control"]) == (status_code, "no-store")
    assert b"og:" not in response.body


def test_preview_has_its_url_and_says_if_another_model_stands_in():
    url = "/team?season=1884&team=PRO&model=conditional"
    response = fetch_url(url, [(b"x-forwarded-proto", b"https")])
    tags = {tag["property"]: tag["content"] for tag in response.select("meta[property]")}
    assert tags["og:url"] == f"https://localhost{url}"
    assert "Showing Pythagenpat instead of" in tags["og:description"]
    assert dict(parse_qsl(urlsplit(tags["og:image"]).query))["page"] == "team"


def test_shared_league_has_embeds_and_a_preview():
    query = f"data={SHARED_LEAGUE}&team=Otters"
    for slug in ("team", "conditional"):  # The second waits for a slow job.
        embed = fetch_url(f"/embed/{slug}?{query}")
        assert "2031 Otters" in embed.get_text("h1")
        assert "shared.1." not in embed.get_text("main")
    assert "2031 Otters" in fetch_url(f"/team?{query}").select('[name="description"]')[0]["content"]
    truncated = fetch_url(f"/embed/team?{query[:80]}")
    assert truncated.status_code == 400
    assert "cut off" in truncated.get_text("h1")


def test_embed_includes_the_formula_of_its_url():
    embed = fetch_url(
        "/embed/compare?data=sample&years=2024&models=pythagenpat&formula=RS/(RS%2BRA)"
    )
    assert "Your formula" in embed.select("[data-figure]")[0]["data-figure"]


def test_download_has_the_columns_headings_and_order_of_the_screen():
    page = open_page("/?season=2023&order=standings.-luck")
    table = page.exhibits["standings"]
    response = fetch_url(page.content.get_scope(table).build_download_url(table))
    rows, cells = pd.read_csv(io.BytesIO(response.body)), page.get_cells("standings")
    assert list(rows) == list(cells[0])
    assert list(rows["Team"]) == [row["Team"] for row in cells]
    assert rows["Luck"].is_monotonic_decreasing
    assert response.headers["content-disposition"].endswith("xwins-mlb-2023-standings.csv")


@pytest.mark.parametrize(
    ("query", "status_code"),
    [("token=0123&block=standings", 404), ("data=upload", 400), ("block=luck", 400)],
)
def test_download_of_something_private_or_absent_is_refused(query, status_code):
    assert fetch_url(f"/download/league.csv?{query}").status_code == status_code
