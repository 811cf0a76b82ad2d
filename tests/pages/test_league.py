"""The League page: the chart of luck, the standings, and the two decompositions."""

import itertools

import pytest

from tests.core.sources.fixtures import PRESEASON_YEAR, preseason  # noqa: F401
from tests.support.pages import open_every_tab, open_page
from xwins.ui.content.blocks import Answer, Chart, Exhibit


def get_standings(page):
    """Return the standings' cells by nickname, in the order shown."""
    return {row["Team"]: row for row in page.get_cells("standings")}


def get_marks(page):
    rows = page.exhibits["standings"].rows
    return dict(zip(rows["nickname"], rows["mark"], strict=True)) if "mark" in rows else {}


def get_labels(page):
    return [text for text in page.exhibits["luck"].figure["data"][-1]["text"] if text]


def test_totals_alone_give_the_answer_the_chart_and_the_standings():
    page = open_page("/?season=2012").validate_charts()
    assert "the Orioles were the luckiest team, with 93 wins, 11 more" in page.answer
    assert "The Cardinals were the unluckiest, with 5 fewer" in page.answer
    assert "from the Lahman Baseball Database" in page.text
    chart = page.find_blocks(Exhibit)[0]
    assert isinstance(chart, Chart)
    assert chart.title == "Only the Orioles are outside the usual range of luck"
    assert "<b>Orioles +11.3</b>" in get_labels(page)
    orioles = get_standings(page)["Orioles"]
    assert [orioles[key] for key in ("W–L", "Expected", "Luck")] == ["93–69", "82–80", "+11.3"]


def test_standings_mark_qualifiers_and_say_how_the_postseason_ended():
    page = open_page("/?season=2023")
    rows, marks = get_standings(page), get_marks(page)
    padres = [rows["Padres"][key] for key in ("W–L", "Expected", "Luck", "Run diff.")]
    assert padres == ["82–80", "92–70", "−10.1", "+104"]
    assert (marks["Marlins"], marks["Dodgers"], marks["Padres"]) == ("✓", "★", "")
    assert [list(marks.values()).count(mark) for mark in "★✓"] == [6, 6]
    results = [rows[name]["Postseason"] for name in ("Rangers", "Orioles", "Padres")]
    assert results == ["Won World Series", "Lost ALDS to Rangers", ""]
    assert page.find_blocks(Answer)[0].detail.startswith("The Rangers won the World Series, after")


def test_close_game_records_open_their_games(mlb):
    page = open_page("/?season=2012")
    orioles = get_standings(page)["Orioles"]
    assert (orioles["1-run"], orioles["Extras"]) == ("29–9", "16–2")
    links = page.exhibits["standings"].rows.set_index("team")["extra_innings_link"]
    assert page.follow(links["BAL"]).exhibits["games"].title == "Extra innings: 16–2"


@pytest.mark.parametrize(
    ("year", "winner", "runner_up"),
    [
        (2022, "Braves", "Mets"),
        (2005, "Yankees", "Red Sox"),
        (2006, "Padres", "Dodgers"),
        (2023, "Astros", "Rangers"),
    ],
)
def test_division_winner_precedes_a_team_with_the_same_record(year, winner, runner_up):
    page = open_page(f"/?season={year}")
    rows, marks = get_standings(page), get_marks(page)
    assert rows[winner]["W–L"] == rows[runner_up]["W–L"]
    assert list(rows).index(winner) + 1 == list(rows).index(runner_up)
    assert (marks[winner], marks[runner_up]) == ("★", "✓")


def test_an_earlier_day_does_not_reveal_the_ending(mlb):
    page = open_page("/?season=2012&through=2012-07-01&league=AL")
    rows = get_standings(page)
    assert rows["Orioles"]["W–L"] == "42–36"
    assert "Dodgers" not in rows
    assert "Postseason" not in rows["Tigers"]
    assert "World Series" not in page.text
    assert not get_marks(page)


@pytest.mark.parametrize("query", ["season=1994", "data=sample&last=30"])
def test_no_team_is_marked_without_an_ending(query):
    page = open_page(f"/?{query}")
    assert not any(get_marks(page).values())
    assert "did luck decide" not in page.text


@pytest.mark.slow
def test_places_that_luck_gave_and_took(mlb):
    page = open_page("/?season=2023&league=NL")
    text = page.follow(page.links["Which races did luck decide?"]).text
    gave, took = text.split("luck gave a playoff place to ")[1].split(". The per")[0].split("kept")
    assert ("Marlins" in gave, "Diamondbacks" in gave, "Braves" in gave) == (True, True, False)
    assert 0 < took.index("Padres") < took.index("Cubs")


def test_only_the_latest_season_leads_to_the_outlook(totals):
    year = totals.years[-1]
    assert "tab=next-year" in open_page(f"/?season={year}").links[f"The {year + 1} outlook"]
    assert "outlook" not in open_page("/?season=2012").text


def test_selected_team_is_described_and_labeled():
    assert "of 30 teams" not in open_page("/?season=2023").text
    sentence = "The Padres went 82–80, against an expected 92–70: the unluckiest of 30 teams."
    assert sentence in open_page("/?season=2023&team=SDP").text
    assert "<b>Mets −4.7</b>" in get_labels(open_page("/?season=2023&team=NYM"))


def test_unavailable_model_is_replaced_with_a_note():
    page = open_page("/?season=2012&model=baseruns")
    assert "Showing Pythagenpat instead of BaseRuns. This needs box-score counts" in page.notes[0]
    assert get_standings(page)["Orioles"]["Expected"] == "82–80"


def test_negro_leagues_are_linked_only_where_they_are_excluded():
    page = open_page("/?season=1943")
    assert "Not counted here: the Negro Leagues" in page.text
    assert any("season=1943&league=NAL" in url for url in page.links.values())
    for query in ("season=1943&league=NAL", "season=1955"):
        assert "Not counted here" not in open_page(f"/?{query}").text


def test_both_breakdowns_have_the_checked_figures(mlb):
    page = open_page("/?season=2016&tab=innings").validate_charts()
    assert "Rangers −0.9 +7.2 +0.9 +1.2 +4.4 −0.4 +0.8 +13.2" in page.text
    assert page.charts[0].title == "The Rangers gained 12 wins in innings 7–9"
    page = open_page("/?season=2023&tab=innings").pick("by", "situation")
    assert "Padres −3.0 −0.5 −1.7 −2.4 −3.4 +0.3 +0.6 −10.1" in page.text


def test_breakdown_without_line_scores_says_why():
    page = open_page("/?season=2016&tab=innings")
    assert "This needs" in page.notes[0]
    assert "sample league, whose teams and games are simulated" in page.notes[0]
    assert page.charts


def test_a_champion_in_a_crowd_of_markers_shows_only_its_code():
    labels = get_labels(open_page("/?season=2025&team=CLE"))
    assert {"<b>LAD</b>", "<b>Guardians +7.7</b>"} <= set(labels)


def test_breakdown_shows_the_luck_of_the_selected_model():
    url = "/?data=sample&last=30&league=Coast&model=baseruns"
    standings, parts = (
        {row["Team"]: row["Luck"] for row in open_page(f"{url}&tab={tab}").get_cells(name)}
        for tab, name in (("standings", "standings"), ("innings", "parts"))
    )
    assert len(parts) == 6
    assert parts == standings


def test_ladder_is_not_labeled_with_the_selected_model():
    page = open_page("/?data=sample&model=baseruns&tab=why").validate_charts()
    chart = page.charts[0]
    assert "baseruns" not in page.content.get_scope(chart).format_file_stem(chart)


@pytest.mark.slow
@pytest.mark.usefixtures("preseason")
def test_every_tab_of_a_season_newer_than_lahman():
    for year, path in itertools.product([PRESEASON_YEAR - 1, PRESEASON_YEAR], ["/", "/team"]):
        for page in open_every_tab(f"{path}?team=LAD&season={year}"):
            text = page.text
            assert str(year) in text
            assert "sample league" not in text
            assert "nan" not in text.split()
