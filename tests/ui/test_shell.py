"""The controls and links that surround every page, and what a session adds to them."""

from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.app import AppSession
from tests.support.pages import open_page


def test_default_team_is_not_written_to_the_url_or_the_menu():
    session = AppSession("/?season=2012").set_widget("selectbox", "Season", "2013")
    assert "team" not in session.app.query_params
    assert 'href="./forecast?season=2013"' in session.markup
    session.set_widget("selectbox", "Team", "BAL")
    assert 'href="./forecast?season=2013&amp;team=BAL"' in session.markup


def test_page_that_requires_a_team_writes_it_to_the_url():
    assert AppSession("/weibull?season=2012").app.query_params["team"] in ("WSN", ["WSN"])


def test_note_on_an_invalid_value_outlasts_a_rerun():
    session = AppSession("/?season=2012&team=Nobody")
    assert "Nobody" in session.text
    assert "Nobody" in session.open_menu("options").text
    assert "Nobody" not in session.set_widget("selectbox", "Team", "BAL").text


def test_leagues_have_whole_names_and_all_is_said_only_of_all():
    def list_labels(year):
        return list(open_page(f"/?season={year}").controls["league"].options.values())

    assert list_labels(2012) == ["All", "American League", "National League"]
    assert list_labels(1943)[0] == "AL and NL"
    assert "Negro American League" in list_labels(1943)


def test_another_team_resets_the_playground():
    page = open_page("/weibull?season=2012&team=BAL&tab=why&scored=7")
    assert page.controls["scored"].value == 7
    assert page.pick("team", "NYY").controls["scored"].value == round(804 / 162, 2)


def test_a_shared_formula_is_written_on_the_page():
    page = open_page("/compare?years=2012&models=pythagenpat&formula=RS/(RS%2BRA)")
    assert "Your formula: RS/(RS+RA)" in page.text


@pytest.mark.parametrize(
    ("url", "table", "expected"),
    [
        ("weibull?data=sample&tab=league&components=1", "weibull", {"components": "1"}),
        ("transitions?years=1950-2000&states=4", "transitions", {"season": "1950-2000"}),
        ("transitions?years=1901-2019&franchises=original", "transitions", {"season": None}),
        ("compare?years=2010-2011&leagues=AL&models=pythagenpat", "compare", {"league": "AL"}),
    ],
)
def test_endpoint_url_has_the_pages_own_settings(url, table, expected):
    page = open_page(f"/{url}")
    endpoint_url = next(
        page.content.get_scope(exhibit).build_endpoint_url(endpoint)
        for exhibit in page.exhibits.values()
        if (endpoint := getattr(exhibit, "endpoint", None)) and endpoint.table == table
    )
    query = dict(parse_qsl(urlsplit(endpoint_url).query))
    assert urlsplit(endpoint_url).path == f"./api/{table}.csv"
    assert {name: query.get(name) for name in expected} == expected


def test_a_day_without_a_season_stays_in_its_own_year():
    assert "2012 Orioles" in open_page("/weibull?team=BAL&through=2012-07-01").text
