"""`xwins.charts` returns the pages' own charts, with the captions of a saved image."""

import html
import json

import plotly.graph_objects as go
import pytest

import xwins
from tests.core.importers.support import MARKUP_NAMES, build_league_csv
from tests.support.pages import open_page

PAGES = ["league", "team", "forecast", "conditional", "opponents", "weibull", "transitions"]
# The default season, whose slow results the tests of the pages share.
SELECTION = {"data": "sample", "season": 2025, "team": "ALD"}


def decode_text(markup):
    return html.unescape(markup.replace("<br>", " "))


def assert_matches(figure, page, chart):
    scope, layout = page.content.get_scope(chart), figure.layout
    traces = (json.loads(each.to_json())["data"] for each in (figure, go.Figure(chart.figure)))
    assert next(traces) == next(traces)  # As JSON, since NaN differs from itself.
    assert decode_text(layout.title.text) == scope.format_standalone_title(chart)
    assert decode_text(layout.title.subtitle.text) == chart.subtitle
    assert decode_text(layout.annotations[-1].text) == f"xwins · {scope.format_source(chart)}"


@pytest.mark.parametrize("name", PAGES)
def test_default_is_the_pages_first_chart(name):
    page = open_page(f"/{name.replace('league', '')}?data=sample&season=2025&team=ALD")
    assert_matches(getattr(xwins.charts, name)(**SELECTION), page, page.charts[0])


def test_history_takes_a_range_and_the_options_of_standings():
    figure = xwins.charts.history("2001-2005", where="wins >= 100", sort="wins")
    page = open_page("/history?years=2001-2005&where=wins >= 100&sort=wins")
    assert_matches(figure, page, page.charts[0])


@pytest.mark.parametrize(
    "name",
    [name if name == "team" else pytest.param(name, marks=pytest.mark.slow) for name in PAGES],
)
def test_tab_and_block_reach_every_chart(name):
    first = open_page(f"/{name.replace('league', '')}?data=sample&season=2025&team=ALD")
    for tab in first.controls["tab"].options:
        page = first.pick("tab", tab)
        for chart in page.charts:
            figure = getattr(xwins.charts, name)(**SELECTION, tab=tab, block=chart.name)
            assert_matches(figure, page, chart)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("league", {"model": "baseruns"}),
        ("team", {"model": "baseruns"}),
        ("team", {"last": 30}),
        ("forecast", {"through": "2025-07-01"}),
        ("conditional", {"weights": "poisson"}),
        ("weibull", {"components": 1, "method": "least-squares", "side": "allowed"}),
        ("transitions", {"states": 4, "years": range(2019, 2025)}),
    ],
)
def test_page_options_change_the_chart(name, options):
    build_chart = getattr(xwins.charts, name)
    assert build_chart(**SELECTION, **options).data != build_chart(**SELECTION).data


def test_compare_chart_matches_the_table():
    models = ["pythagenpat", "linear"]
    figure = xwins.charts.compare("2011-2012", models=models)
    expected = xwins.compare("2011-2012", model=models)["mae"].tolist()
    assert any(list(trace.x) == pytest.approx(expected) for trace in figure.data)


def test_names_in_captions_are_escaped(tmp_path):
    (file := tmp_path / "league.csv").write_text(build_league_csv(MARKUP_NAMES[1:3], played=9))
    layout = xwins.charts.team(file=file, team=MARKUP_NAMES[1]).layout
    captions = layout.title.text, layout.title.subtitle.text, layout.annotations[-1].text
    assert MARKUP_NAMES[1] in decode_text(" ".join(captions))
    assert "<" not in " ".join(captions).replace("<br>", "")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "heavy"}, "heavy"),
        ({"modle": "baseruns"}, "no option 'modle'"),
        ({"season": "2020-2021"}, "one season"),
        ({"team": "X"}, "'X'"),
        ({"tab": "nowhere"}, "nowhere"),
        ({"block": "nothing"}, "no block 'nothing'; use luck"),
        ({"block": "standings"}, "is a table"),
    ],
)
def test_invalid_options_raise_error(options, message):
    with pytest.raises(xwins.Error, match=message):
        xwins.charts.league(**SELECTION | options)
