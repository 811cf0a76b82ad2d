"""The Fuzzy transitions page."""

import math
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.pages import build_request, open_every_tab, open_page
from xwins.core.errors import UserError
from xwins.ui.content.excerpts import build_excerpt

ORIOLES = "/transitions?season=2012&team=BAL"
PAPER = f"{ORIOLES}&years=1901-2019&franchises=original"


def test_the_headline_gives_one_state_and_what_followed():
    page = open_page(ORIOLES)
    assert page.answer.startswith("The 2012 Orioles (93–69) were a strong team.")
    assert "In 2013 they went 85–77, which is average." in page.text


def test_next_years_wins_are_left_to_the_forecast():
    page = open_page("/transitions?season=2025&team=CLE")
    [url] = [url for label, url in page.links.items() if label.startswith("The 2026 forecast")]
    assert url == "./forecast?season=2025&team=CLE&tab=next-year"
    assert "average 86" not in page.text


def test_the_papers_button_gives_its_sample_and_memberships():
    page = open_page(f"{ORIOLES}&tab=states&states=3")
    page = page.follow(page.links["As in the paper"])
    # .574 lies a little way from the upper quartile, .568, toward the best record, .763.
    assert "the 2012 Orioles count as 97% strong and 3% great" in page.charts[0].title
    assert "1,886 pairs of seasons by 16 franchises, 1901–2019" in page.charts[0].source
    assert "As in the paper" not in page.links


def test_a_cell_lists_its_seasons_and_shows_its_triangle():
    page = open_page(PAPER).pick("transition", "5-4")
    assert "24 of 36 great teams were strong the next year" in page.text
    assert "2001 Seattle" not in page.text
    assert "1998 New York Yankees 114–48 98–64" in page.text
    margin = 1.96 * math.sqrt(24 * 12 / 36**3)
    corners = page.exhibits["fuzzy-number"].figure["data"][0]["x"][:3]
    assert corners == pytest.approx([2 / 3 - margin, 2 / 3, 2 / 3 + margin], abs=1e-4)
    heatmap, _, odds, margins = page.exhibits["matrix"].figure["data"]
    assert heatmap["customdata"][4][3] == "5-4"
    assert (odds["text"][23], margins["text"][23]) == ("<b>67%</b>", "±15")


def test_the_flows_ribbons_are_as_wide_as_their_counts():
    ribbons = open_page(f"{PAPER}&tab=flow").charts[0].figure["data"]
    widths = [ribbon["y"][-1] - ribbon["y"][0] for ribbon in ribbons]
    assert sum(widths) == pytest.approx(1, abs=0.002)
    assert any(width == pytest.approx(24 / 1886, abs=0.0002) for width in widths)


def test_a_club_with_no_next_year_is_given_no_other_clubs():
    page = open_page("/transitions?season=1899&team=CLV")
    assert "The 1899 Spiders themselves have no 1900" in page.text
    assert not any("forecast" in url for url in page.links.values())


def test_a_sample_that_is_too_small_keeps_its_controls():
    page = open_page(f"{ORIOLES}&years=2012")
    assert page.answer == "These seasons cannot say what becomes of teams like this."
    assert page.follow(page.links["Reset"]).charts


def test_franchises_are_dropped_for_another_group_of_leagues():
    page = open_page("/transitions?season=1943&team=NYY&franchises=NYY,BOS,DET")
    assert page.pick("league", "NN2").notes == []


@pytest.mark.parametrize(
    "query", ["states=9", "franchises=XXX", "transition=9-1", "basis=x", "tab=factors&groups=x"]
)
def test_an_invalid_value_is_reported_and_refused_in_an_embed(query):
    url = f"/transitions?data=sample&{query}"
    assert open_page(url).notes
    with pytest.raises(UserError):
        build_excerpt(build_request(url), "factors" if "factors" in query else "matrix")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("years=1950-2000&states=4", {"season": "1950-2000", "states": "4"}),
        ("years=1901-2019&franchises=original", {"season": None, "paper": "true"}),
    ],
)
def test_the_data_address_has_the_pages_settings(query, expected):
    page = open_page(f"/transitions?{query}")
    download = page.exhibits["transitions"]
    url = page.content.get_scope(download).build_endpoint_url(download.endpoint)
    options = dict(parse_qsl(urlsplit(url).query))
    assert {name: options.get(name) for name in expected} == expected


def test_every_tab_has_charts_that_the_static_renderer_draws():
    pages = list(open_every_tab(f"{ORIOLES}&years=2010-2019&states=3"))
    charts = [chart for page in pages for chart in page.charts]
    types = {trace.get("type", "scatter") for chart in charts for trace in chart.figure["data"]}
    assert all(page.charts and not page.notes for page in pages)
    assert types == {"bar", "scatter", "heatmap"}
    assert {"batting-ratios", "pitching-ratios"} <= {chart.name for chart in charts}
