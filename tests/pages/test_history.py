"""The History page: ready-made questions, its controls, and luck in October."""

import itertools
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import pytest

import xwins
from tests.support.pages import open_page
from xwins.core.analysis.history.october import Rate, compute_title_odds, summarize_postseasons
from xwins.core.analysis.luck.expected_wins import compute_team_luck
from xwins.core.selection.history import list_similar_searches
from xwins.core.selection.selection import parse_selection
from xwins.core.table_api.query import parse_query
from xwins.core.tables.registry import load_table
from xwins.ui.content.links import format_url

MODERN = "/history?years=1903-2025&league=AL,NL"


def list_names(page):
    rows = page.exhibits["matches"].rows
    return [f"{year} {team}" for year, team in zip(rows["season"], rows["team"], strict=True)]


def load_endpoint_rows(page):
    table = page.exhibits["matches"]
    url = page.content.get_scope(table).build_endpoint_url(table.endpoint)
    declaration = load_table("standings")
    return declaration.compute(parse_query(declaration, parse_qsl(urlsplit(url).query))).rows


def test_it_opens_on_every_team_season_and_says_what_it_covers():
    page = open_page("/history").validate_charts()
    assert page.answer.startswith("The 2021 Mariners were the luckiest of 3,105 teams, 14.4 wins")
    assert "Searched: 1871–2025." in page.text
    assert page.controls["ended"].options["title"] == "Won the World Series"
    assert "tab=managers" in page.links["Which managers beat their runs?"]
    assert "show=collapses" in page.links["The great collapses and comebacks"]


@pytest.mark.parametrize(
    ("label", "answer"),
    [
        ("Luckiest champions", "The 1969 Mets were the luckiest of 121 champions, 8.0 wins above"),
        ("Best that never won", "The 1906 Cubs were the best of"),
        ("Outscored, in the playoffs", "teams that were outscored reached the playoffs."),
        ("Unluckiest ever", "The 1993 Mets were the unluckiest"),
        ("Luckiest by decade", "The 2000s Yankees were the luckiest"),
        ("Worst starts that recovered", "This question needs the scores of 50 games"),
    ],
)
def test_a_ready_made_question_replaces_the_last_one_and_its_link_reopens_it(label, answer):
    url = open_page("/history?team=BAL&min_wins=100").links[label]
    page = open_page(url).validate_charts()
    assert answer in page.answer
    assert label in [block.current for block in page.blocks if hasattr(block, "current")]


@pytest.mark.parametrize(
    ("query", "answer", "names"),
    [
        (
            "max_run_differential=-1&ended=pennant&sort=wins",
            "teams that were outscored won the pennant.",
            ["1987 MIN", "2023 ARI"],
        ),
        (
            "max_run_differential=-1&min_wins=90",
            "teams won at least 90 games and were outscored.",
            ["2021 SEA", "1984 NYM", "2007 ARI", "1997 SFG"],
        ),
        (
            "ended=no-title&sort=expected_share&limit=3",
            "with the runs of a .746 team.",
            ["1906 CHC", "2022 LAD", "1942 NYY"],
        ),
        (
            "franchise=WSN&where=wins > 96 or won_title&sort=wins",
            "Nationals teams met the condition “wins > 96 or won_title”.",
            ["2012 WSN", "2017 WSN", "2019 WSN"],
        ),
    ],
)
def test_the_page_and_its_data_address_agree(query, answer, names):
    page = open_page(f"{MODERN}&{query}")
    assert page.answer.endswith(answer)
    assert list_names(page) == names
    assert load_endpoint_rows(page)["team"].tolist() == [name[5:] for name in names]


@pytest.mark.slow
def test_the_worst_starts_that_recovered(mlb):
    page = open_page(f"{MODERN}&first=50&max_wins=19&ended=playoffs")
    assert page.answer == "3 of 358 teams that started 19–31 or worse reached the playoffs."
    assert "0.8%: the 1974 Pirates, the 2005 Astros and the 2019 Nationals." in page.text
    assert len(load_endpoint_rows(page)) == 3
    assert "Left out: 1871–1883 and 1885–1900" in open_page("/history?first=50").text


@pytest.mark.slow
def test_who_else_did_this_finds_the_team_itself(mlb):
    selection = parse_selection(mlb, {"season": "2019", "team": "WSN"})
    luck = compute_team_luck(selection.season, "WSN", selection.model)
    searches = list_similar_searches(selection, luck)
    assert list(searches) == ["Who else started 19–31?", "Who else went 93–69 on such runs?"]
    for query in searches.values():
        assert "2019 WSN" in list_names(open_page(format_url("history", query)))


def test_labels_of_neighboring_teams_are_a_line_apart():
    page = open_page("/history?ended=title&sort=wins&limit=3&years=1903-2025&max_wins=91")
    layout = page.charts[0].figure["layout"]
    low, high = layout["yaxis"]["range"]
    height = layout["height"] - layout["margin"]["t"] - layout["margin"]["b"]
    for side in ("left", "right"):
        labels = [each for each in layout["annotations"] if each["xanchor"] == side]
        depths = [height * (high - each["y"]) / (high - low) + each["ay"] for each in labels]
        assert all(below - above >= 15 for above, below in itertools.pairwise(depths))


def test_changing_one_control_asks_a_new_question():
    page = open_page(f"{MODERN}&min_wins=100&ended=title").pick("ended", "missed")
    assert list_names(page.pick("years", [1969, 2025]).pick("sort", "wins")) == [
        "1993 SFG",
        "1980 BAL",
    ]
    assert "max_luck" in page.pick("figure", "luck").controls


def test_a_group_s_count_opens_its_seasons():
    page = open_page("/history?group_by=franchise,decade")
    url = page.location.resolve(page.exhibits["matches"].rows["link"].iloc[0])
    assert sorted(list_names(page.follow(url))) == [f"{year} NYY" for year in range(2000, 2010)]


def test_team_selects_its_franchise_until_that_is_cleared():
    page = open_page("/history?team=MON")
    assert "57 Nationals teams" in page.answer
    assert "3,105 teams" in page.pick("franchise", None).answer


def test_the_chart_shows_only_the_seasons_that_its_source_names():
    chart = open_page("/history?team=SDP").exhibits["team-seasons"]
    champions = chart.figure["data"][-2]["customdata"]
    assert chart.years[0] == min(season for _, season in champions) == 1969


def test_the_negro_leagues_are_searched_when_asked_for():
    page = open_page("/history?league=NAL,NN2&ended=title").validate_charts()
    assert {"1942 KCM", "1948 HG"} <= set(list_names(page))


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("where=wnis > 90", "did you mean wins?"),
        ("min_wins=many", "min_wins must be a number"),
        ("first=0", "first must be a whole number from 1"),
        ("years=1700-1800", "There is no data for"),
        ("sort=height", "There is no sort 'height'"),
        ("team=Martians", "There is no team 'Martians'"),
        ("first=20&sort=timing", "not measured over a team's first games"),
        ("model=conditional", "too slow for all of history"),
    ],
)
def test_an_invalid_value_is_reported(query, message):
    assert message in " ".join(open_page(f"/history?{query}").notes)


def test_a_question_with_no_match_says_so():
    assert (
        open_page("/history?min_wins=117").answer == "None of 3,105 teams won at least 117 games."
    )


@pytest.mark.parametrize(
    ("column", "table"), [("pitching_late", xwins.innings), ("timing", xwins.luck)]
)
def test_a_ranking_by_a_part_of_luck(sample, column, table):
    page = open_page(f"/history?data=sample&sort={column}").validate_charts()
    expected = table(f"{sample.years[0]}-{sample.years[-1]}", data="sample")[column].max()
    assert page.exhibits["matches"].rows[column].iloc[0] == pytest.approx(expected)


def test_a_league_without_series_offers_only_what_it_knows(sample):
    page = open_page("/history?data=sample")
    assert list(page.controls["ended"].options) == ["playoffs", "missed"]
    assert "Luckiest champions" not in page.links
    assert "tab" not in page.controls
    assert "reached the playoffs" in page.follow(page.links["Outscored, in the playoffs"]).answer


def test_october_counts_every_series_and_every_title(totals):
    page = open_page("/history?tab=october").validate_charts()
    october = summarize_postseasons(totals)
    assert page.answer.startswith("Neither runs nor records")
    assert october.series["is_final"].sum() == october.franchises["titles"].sum() == 121
    assert october.franchises["expected_titles"].sum() == pytest.approx(121)
    # The 2019 Nationals (93–69) beat the Astros, who had the better record and the better runs.
    final = october.series.query("season == 2019 and is_final").iloc[0]
    assert final["record_edge"] == pytest.approx((93 - 107) / 162)
    assert final["runs_edge"] < 0


def test_title_odds_follow_the_bracket():
    """A .600 team wins a best of seven from a .500 team with probability 0.710208."""
    rows = [(1, "B", "C", 1), (1, "B", "A", 4)]
    series = pd.DataFrame(rows, columns=["season", "winner", "loser", "wins"])
    odds = compute_title_odds(series, {(1, "A"): 0.6, (1, "B"): 0.5, (1, "C"): 0.5})
    assert odds[1].to_dict() == pytest.approx({"A": 0.710208, "B": 0.144896, "C": 0.144896})


def test_wilson_s_interval():
    """Newcombe (1998), Statistics in Medicine 17, table II."""
    assert Rate(81, 263).interval == pytest.approx((0.2553, 0.3662), abs=1e-4)
