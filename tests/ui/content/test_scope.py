"""A chart or table says what it covers."""

import re

import pytest

from tests.support.pages import build_request, open_page
from xwins.core.selection.selection import parse_selection
from xwins.ui.content.blocks import Chart
from xwins.ui.content.scope import Scope


def build_scope(url, years=(), /, **query):
    request = build_request(url)
    query = {**request.query, **query}
    return Scope(request, parse_selection(request.dataset, query), query, years)


def format_stem(url, years=(), /, **query):
    return build_scope(url, years, **query).format_file_stem(Chart("standings", {}, ""))


def test_file_is_named_for_all_that_it_covers():
    assert format_stem("/?season=2012&team=BAL") == "xwins-mlb-2012-standings"
    assert format_stem("/team?season=2012&team=BAL") == "xwins-mlb-2012-bal-standings"
    assert (
        format_stem("/?data=sample&season=2025&last=30&model=baseruns&components=2")
        == "xwins-sample-2025-last-30-standings-model-baseruns-components-2"
    )
    assert format_stem("/?data=sample&last=30", [2016, 2025]) == "xwins-sample-2016-2025-standings"
    assert format_stem("/compare?season=1950&model=baseruns") == "xwins-mlb-standings"


def test_different_figures_never_share_a_file_name():
    queries = [
        {},
        {"season": "2024"},
        {"last": "30"},
        {"from": "2025-07-01"},
        {"through": "2025-07-01"},
        {"through": "2025-07-02"},
        {"model": "baseruns"},
        {"years": "2020-2025"},
        {"years": "2021-2025"},
        {"formula": "RS/(RS+RA)"},
        {"formula": "RS/(RS-RA)"},
        {"formula": "é" * 1000 + "1"},
        {"formula": "é" * 1000 + "2"},
    ]
    stems = [format_stem("/?data=sample", **query) for query in queries]
    assert len(set(stems)) == len(queries)
    assert all(re.fullmatch(r"[\w-]+", stem) and len(stem.encode()) < 200 for stem in stems)


@pytest.mark.parametrize(
    ("url", "title", "expected"),
    [
        ("/?season=2012&league=AL", "Luck", "Luck · 2012 · AL"),
        ("/?season=2012", "The 2012 Orioles", "The 2012 Orioles"),
        (
            "/?data=sample&season=2024&last=30",
            "Luck",
            "Luck (last 30 games) · 2024 · Sample league (simulated)",
        ),
    ],
)
def test_standalone_title_says_what_it_covers(url, title, expected):
    assert build_scope(url).format_standalone_title(Chart("luck", {}, title)) == expected


def test_source_line_has_the_dates_and_settings_but_no_unread_parameter():
    page = open_page("/?data=sample&season=2025&last=30&model=baseruns&cap=3")
    source = page.content.get_scope(page.charts[0]).format_source(page.charts[0])
    assert source.startswith("2025, last 30 games through ")
    assert source.endswith("Settings: model BaseRuns.")


def test_embed_url_names_the_data_that_was_drawn():
    page = open_page(
        "/weibull?season=2012&team=BAL&tab=curves&components=1"
    )  # The sample league stands in.
    url = page.content.get_scope(page.charts[0]).build_embed_url(page.charts[0])
    assert "data=sample" in url
    assert "components=1" in url
    assert "2012" not in url
    assert "BAL" not in url
