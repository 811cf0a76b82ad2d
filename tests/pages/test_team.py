"""The Team page: its opening, its reason, its games, and its comparisons."""

import re

import pytest

from tests.support import build_season
from tests.support.pages import open_every_tab, open_page
from xwins.core.season.dataset import FixedDataset
from xwins.core.selection.selection import parse_selection
from xwins.core.text.team import build_team_headline
from xwins.ui.content.blocks import Answer, Table

SAMPLE_URL = "/team?data=sample&season=2025&team=ALD"
VERSUS_URL = "/team?season=2012&team=BAL&tab=history&part=versus"


def get_detail(page):
    return page.find_blocks(Answer)[0].detail


def get_row_labels(chart):
    return [re.sub("</?b>", "", text) for text in chart.figure["layout"]["yaxis"]["ticktext"]]


def test_totals_alone_give_the_answer_the_ladder_and_the_rank():
    page = open_page("/team?season=2012&team=orioles").validate_charts()
    assert page.answer == "The 2012 Orioles won 93 games, 11 more than their runs earned."
    assert get_detail(page).endswith("as a wild card, then lost the ALDS to the Yankees, 3–2.")
    assert get_row_labels(page.charts[0])[:2] == ["Deserved", "Sequencing"]
    assert "within 8.0 wins" in page.text
    assert "th luckiest of 3," in page.text
    assert page.links["Who else went 93–69 on such runs?"].startswith("./history?")
    assert not page.notes


@pytest.mark.parametrize(
    ("year", "team", "reason", "title"),
    [
        (
            2021,
            "TOR",
            "They wasted runs in games already decided",
            "The Blue Jays wasted six wins' worth of runs in decided games",
        ),
        (
            2026,
            "DET",
            "The wins slipped away late in close games, mostly on the mound",
            "The Tigers lost eight wins late in close games",
        ),
    ],
)
def test_opening_and_first_chart_give_the_reason(mlb, year, team, reason, title):
    page = open_page(f"/team?season={year}&team={team}").validate_charts()
    assert reason in get_detail(page)
    assert page.charts[0].title == title
    assert get_row_labels(page.charts[0])[0] == "Late and close"
    assert get_row_labels(page.pick("by", "inning").charts[0])[0] == "Innings 1–6"


def test_opening_names_a_player_only_with_plays(mlb_with_plays):
    page = open_page("/team?season=2012&team=BAL&tab=key-games")
    assert "Jim Johnson alone was worth four of the extra wins." in get_detail(page)
    assert [page.charts[0].name, page.charts[-1].name] == ["players", "key-game-3"]
    page = open_page("/team?season=2016&team=TEX&tab=key-games")
    assert [chart.name for chart in page.charts] == ["key-game-1", "key-game-2", "key-game-3"]
    assert not page.notes


def test_key_games_of_wasted_runs_are_routs(mlb):
    chart = open_page("/team?season=2021&team=TOR&tab=key-games").validate_charts().charts[0]
    assert chart.title == "The 18–4 win over the Red Sox on June 13"
    assert chart.subtitle == "Already ahead by four or more, they scored 14 and allowed 4."
    assert chart.figure["layout"]["xaxis"]["ticktext"][:2] == [
        "<br>TOR<br>BOS",
        "1<br><b>4</b><br><b>0</b>",
    ]


def test_key_games_without_line_scores_are_ranked_by_score():
    scores = [(2, 1), (3, 2), (4, 1), (0, 15), (1, 2)] * 2
    season = build_season([("A", "B", *score) for score in scores])
    page = open_page("/team?team=A&tab=key-games", FixedDataset("own", "Own", {2000: season}))
    assert page.get_cells("key-games")[0]["Score"] == "L 0–15"


@pytest.mark.slow
def test_every_record_opens_its_games():
    page = open_page(SAMPLE_URL)
    rows = page.exhibits["records"].rows
    urls = [page.location.resolve(link) for link in rows["link"]]
    records = dict(zip(urls, rows["record"], strict=True))
    records |= {url: label.split()[-1] for label, url in page.links.items() if label[:3] == "By "}
    assert len(records) == 11 + 6
    for url, record in records.items():
        results = page.follow(url).exhibits["games"].rows["result"].tolist()
        assert f"{results.count('W')}–{results.count('L')}" == record


def test_lost_leads_are_listed_with_line_score_and_pitchers(mlb):
    page = open_page("/team?season=2012&team=BAL&tab=season&games=leading_after_8&result=losses")
    assert page.exhibits["games"].title == "Leading after eight: 1 loss"
    (game,) = page.get_cells("games")
    assert (game["Date"], game["Score"], game["Loser"]) == ("Jul 27", "L 9–14", "Jim Johnson")
    assert " ".join(game["Line score"].split()) == "011 040 030 / 410 003 006"


def test_games_can_be_limited_to_one_opponent(mlb):
    page = open_page("/team?season=2012&team=BAL&tab=season&games=vs-NYY")
    assert page.exhibits["games"].title == "Against the Yankees: 9–9"


def test_managers_records_of_other_games_are_left_out():
    page = open_page("/team?season=2025&team=LAA&tab=history&part=managers")  # They sum to 72–92.
    assert page.exhibits["managers"].rows["wins"].isna().tolist() == [True] * 3
    assert "count other games than the team's" in page.text


def test_an_earlier_day_does_not_reveal_the_ending(mlb):
    page = open_page("/team?season=2012&team=BAL&through=2012-07-01")
    assert not re.search("playoff|ALDS|93–69", page.text)
    assert page.pick("tab", "history").get_cells("seasons")[0]["Season"] == "2011"


@pytest.mark.parametrize("tab", ["margins", "season"])
def test_team_without_games_gets_no_game_charts(mlb, tab):
    page = open_page(f"/team?season=2012&team=BAL&through=2012-04-04&tab={tab}")
    assert "with no figure for luck" in page.answer
    assert not page.charts


def test_tab_without_scores_shows_the_labeled_sample():
    page = open_page("/team?season=2012&team=BAL&tab=season")
    assert "This needs the score of every game" in page.notes[0]
    assert "sample league, whose teams and games are simulated" in page.notes[0]
    assert page.charts


@pytest.mark.parametrize(
    ("tab", "name"),
    [
        ("margins", "margins"),
        ("key-games", "key-game-1"),
        ("season", "progress"),
        ("real", "similar"),
        ("history", "franchise"),
        ("history&part=managers", "managers"),
        ("history&part=versus", "versus"),
        pytest.param("models", "ladder", marks=pytest.mark.slow),
    ],
)
def test_each_tab_key_opens_its_content(tab, name):
    page = open_page(f"{SAMPLE_URL}&tab={tab}").validate_charts()
    assert name in page.exhibits
    assert len(page.controls["tab"].options) == 6
    assert not page.notes


@pytest.mark.slow
@pytest.mark.parametrize("model", ["pythagenpat", "baseruns", "conditional"])
def test_only_one_figure_is_called_luck(model):
    figures = []
    for page in open_every_tab(f"{SAMPLE_URL}&model={model}"):
        figures += re.findall(r"Luck ([+−]\d+\.\d)", str([chart.figure for chart in page.charts]))
        for table in page.find_blocks(Table):
            rows = page.get_cells(table.name)
            figures += filter(None, [rows[0].get("Luck"), rows[-1].get("Luck so far")])
    assert len(figures) >= 2
    assert len(set(figures)) == 1


@pytest.mark.slow
def test_the_race_is_one_link_from_the_opening():
    page = open_page(SAMPLE_URL)
    assert "of replays" not in page.text
    assert "of replays" in page.follow(page.links["Did luck decide the race?"]).text


def test_capping_margins_changes_the_gap():
    page = open_page(SAMPLE_URL)
    gaps = [re.search(r"would be (\S+)", page.pick("cap", cap).text)[1] for cap in (1, 15)]
    assert gaps[0] != gaps[1]


@pytest.mark.slow
def test_similar_teams_come_from_the_same_point_of_other_seasons(mlb):
    page = open_page("/team?season=2012&team=BAL&through=2012-07-01&tab=real")
    assert "teams most like the Orioles after 78 games" in page.text
    records = [map(int, row["Then"].split("–")) for row in page.get_cells("similar-teams")]
    assert len(records) == 10
    assert all(abs(wins - 42) <= 2 and wins + losses <= 78 for wins, losses in records)


def test_last_30_games_do_not_claim_the_whole_season_percentage(mlb):
    text = open_page("/team?season=2019&team=WSN&last=30&tab=real").text
    assert "They went 19–11" in text
    assert "Over the whole season, the Nationals played .574" in text


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("season=1899&team=CLV", "The 1899 Spiders have no 1900 outlook: 1899 is their last"),
        ("season=1948&team=HG", "The 1948 Homestead Grays have no 1949 outlook"),
    ],
)
def test_a_club_with_no_next_year_gets_no_other_clubs_outlook(query, expected):
    text = open_page(f"/team?{query}&tab=real").text
    assert expected in text
    assert "headed for" not in text


@pytest.mark.parametrize(
    "year",
    [1899, *(pytest.param(year, marks=pytest.mark.slow) for year in (1871, 1915, 1948, 2004))],
)
def test_every_club_gets_its_own_page(totals, year):
    clubs = totals.totals[totals.totals["season"] == year]
    for club in clubs.itertuples():
        selection = parse_selection(totals, {"season": str(year), "team": club.team})
        assert (selection.team, selection.notes) == (club.team, ())
        assert build_team_headline(selection).startswith(f"The {year} {club.nickname} ")


def test_franchise_table_has_the_selected_season_and_ignores_dates():
    rows = open_page("/team?season=2004&team=MON&tab=history").get_cells("seasons")
    assert ["2004", "Expos", "67", "95"] in [list(row.values())[:4] for row in rows]
    assert rows[-1]["Season"] == "1969"
    page = open_page(f"{SAMPLE_URL}&last=30&tab=history")
    scope = page.content.get_scope(page.charts[0])
    assert "last 30" not in scope.format_title(page.charts[0])
    assert re.match(r"xwins-sample-\d{4}-2025-", scope.format_file_stem(page.charts[0]))


def test_second_team_can_come_from_another_season():
    assert "2021 Mariners 90 72" in open_page(f"{VERSUS_URL}&versus=SEA&versus_season=2021").text


def test_second_team_may_be_from_any_league_and_is_followed():
    page = open_page(f"{VERSUS_URL}&versus=KCM&versus_season=1942")
    assert "1942 Kansas City Monarchs" in page.text
    assert "1942 Cardinals" not in page.text
    assert "1930 Kansas City Monarchs" in page.pick("versus_season", "1930").text
    page = page.pick("versus_season", "1990")
    assert "There is no team 'KCM' in 1990" in page.notes[0]
    assert "1942 Kansas City Monarchs" in page.pick("versus_season", "1942").text


def test_second_team_under_another_name_gets_a_note_and_links():
    page = open_page(f"{VERSUS_URL}&versus=BAL&versus_season=1901")
    assert "played as the Milwaukee Brewers" in page.notes[0]
    assert page.links["The 1901 Baltimore Orioles"].endswith("versus=BLA&versus_season=1901")
