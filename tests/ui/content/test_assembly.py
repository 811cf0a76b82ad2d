"""What was requested is what is shown, or the page says why not."""

import datetime

import pytest

from tests.support.pages import open_page


@pytest.mark.parametrize(
    ("query", "year", "team"),
    [
        ("season=2012&team=HOU&league=NL", "2013", "HOU"),
        ("season=2012&team=BAL", "1914", "SLB"),
        ("season=1943&team=HG&league=NN2", "1929", "HG"),
    ],
)
def test_picking_a_season_follows_the_franchise(query, year, team):
    page = open_page(f"/team?{query}").pick("season", year)
    assert (page.content.query["season"], page.content.query["team"]) == (year, team)
    assert not page.content.selection.notes


@pytest.mark.parametrize(("url", "year"), [("/", "1914"), ("/?season=1942&league=NAL", "1981")])
def test_picking_a_season_drops_a_league_that_it_lacks(url, year):
    page = open_page(url).pick("season", year)
    assert f"In {year}" in page.answer
    assert page.notes == []


@pytest.mark.parametrize(("tab", "chart_count"), [("margins", 1), ("real", 0)])
def test_source_line_ends_a_page_only_if_no_chart_has_it(tab, chart_count):
    page = open_page(f"/team?season=2012&team=BAL&tab={tab}")
    sources = [page.content.get_scope(chart).format_source(chart) for chart in page.charts]
    source_line = "2012 totals, from the Lahman Baseball Database."
    assert sources.count(source_line) == chart_count
    assert page.blocks[-1].text == ("" if chart_count else source_line)


def test_season_without_the_franchise_says_so_and_the_next_returns_to_it():
    page = open_page("/team?season=2005&team=WSN").pick("season", "1968")
    assert page.notes == ["The franchise of the 2005 Washington Nationals did not play in 1968."]
    assert page.pick("season", "1969").answer.startswith("The 1969 Expos")
    assert page.pick("season", "1969").notes == page.pick("team", "BOS").notes == []


def test_picking_a_league_drops_only_a_team_from_outside_it():
    page = open_page("/team?season=2012&team=BAL").pick("league", "AL")
    assert page.answer.startswith("The 2012 Orioles")
    assert page.pick("league", "NL").answer.startswith("The 2012 Nationals")
    assert page.pick("league", "NL").notes == []


def test_code_from_another_year_is_explained_with_links():
    page = open_page("/team?season=1901&team=BAL")
    assert page.notes == [
        "There is no team 'BAL' in 1901. That franchise played as the Milwaukee Brewers."
    ]
    assert page.links["The 1901 Baltimore Orioles"] == "./team?season=1901&team=BLA"
    assert page.links["The 1954 Baltimore Orioles"] == "./team?season=1954&team=BAL"


def test_team_outside_the_league_keeps_what_the_page_is_about():
    team, league = (open_page(f"/{path}?season=2013&team=HOU&league=NL") for path in ("team", ""))
    assert (
        team.notes == league.notes == ["The 2013 Houston Astros were not in the National League."]
    )
    assert team.content.query == {"season": "2013", "team": "HOU"}
    assert league.content.query == {"season": "2013", "league": "NL"}


def test_invalid_parameter_gets_a_note_and_the_default():
    page = open_page("/?season=1981&league=NAL&tab=nonsense")
    assert "There is no league 'NAL' in 1981" in page.notes[0]
    assert "There is no tab 'nonsense'" in page.notes[1]
    assert "standings" in page.exhibits


def test_note_goes_once_the_data_is_there(request):
    url = "/?season=2012&through=2012-07-01"
    assert "no dated games" in open_page(url).notes[0]
    request.getfixturevalue("mlb")
    assert open_page(url).notes == []


@pytest.mark.parametrize("path", ["opponents", "conditional"])
def test_last_30_games_become_dates_where_both_sides_are_needed(mlb, path):
    page = open_page(f"/{path}?season=2012&team=BAL&last=30")
    season = page.content.selection.season
    assert season.date_range.start == datetime.date(2012, 9, 2)
    assert season.teams.at["BAL", "games"] == 30
    assert "It counts from September 2, when the Orioles began theirs." in page.text
    assert "sample league" not in page.text
