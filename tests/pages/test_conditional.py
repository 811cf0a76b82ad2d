"""The Conditional wins page."""

import datetime

import numpy as np
import pytest

from tests.core.models.conditional.leagues import enumerate_win_pmf
from tests.support.pages import open_every_tab, open_page
from xwins.core.analysis.conditional import compute_conditional_wins
from xwins.core.models.conditional.published import THREE_TEAM_GAMES
from xwins.ui.content.blocks import ErrorNote


def test_the_races_tab_shows_replay_odds_and_the_actual_finish(mlb):
    text = open_page("/conditional?season=2012&team=BAL&tab=races").text
    assert "With the same runs, the 2012 Orioles win 93 or more in 1 of 1,000 replays." in text
    assert "beside their luck of +11.3 by Pythagenpat" in text
    orioles = compute_conditional_wins(mlb.load_season(2012), "fitted").get_team_row("BAL")
    assert orioles["wild_card_odds"] == pytest.approx(0.024, abs=0.006)  # Three standard errors.
    assert f"Orioles 93 <1% {orioles['wild_card_odds']:.0%} Qualified" in text


def test_an_unlucky_team_gets_the_lower_tail_probability(mlb):
    result = compute_conditional_wins(mlb.load_season(2012), "fitted")
    share = result.win_chances.loc["STL", :88].sum()
    text = open_page("/conditional?season=2012&team=STL").text
    assert f"win 88 or fewer in {1000 * share:.0f} of 1,000" in text


def test_with_totals_only_managers_are_credited_by_the_formula():
    page = open_page("/conditional?season=2012&team=BAL&tab=managers")
    assert "2003–2012 by Pythagenpat" in page.charts[0].source
    assert "Mike Scioscia" in page.text


def test_the_reader_can_edit_the_example():
    text = open_page("/conditional?tab=example&ab=9-0&bc=4-4").text
    assert "cannot end in a tie" in text
    expected = enumerate_win_pmf([("A", "B", 9, 0), *THREE_TEAM_GAMES[1:]])[1] @ np.arange(4)
    assert f"B 3 11 1 {expected:.3f}" in text


def test_the_real_finish_is_that_of_the_whole_season(mlb):
    page = open_page("/conditional?season=2003&team=BOS&from=2003-07-17&tab=races")
    places = {
        row["Team"]: (row["Place in these games"], row["Real finish"])
        for row in page.get_cells("replayed-races")
    }
    assert places["Red Sox"] == ("", "Qualified")
    assert places["White Sox"] == ("Qualified", "")
    assert "Counting only results since July 17, the Red Sox" in page.text


def test_the_franchise_ranking_is_limited_to_the_league():
    page = open_page("/conditional?season=2014&league=AL&tab=franchises&years=2011-2014")
    rows = {row["Name"]: row for row in page.get_cells("wins-above-expectation-by-franchise")}
    assert len(rows) == 15
    assert (rows["Houston Astros"]["Years"], rows["Houston Astros"]["Games"]) == (
        "2013–2014",
        "324",
    )


def test_the_last_30_games_are_converted_to_dates(mlb):
    page = open_page("/conditional?season=2012&team=BAL&last=30")
    season = page.exhibits["replays"].selection.season
    assert season.date_range.start == datetime.date(2012, 9, 2)
    assert season.teams.at["BAL", "games"] == 30
    assert "It counts from September 2, when the Orioles began theirs." in page.text
    assert "sample league" not in page.text
    assert "lacks" not in page.text
    assert page.links["Why does their record differ?"] == "./team?season=2012&team=BAL&last=30"


def test_with_totals_only_the_replays_are_of_the_labeled_sample():
    page = open_page("/conditional?season=2012&team=BAL")
    assert "2012 Orioles" in page.answer
    assert "the same view on the sample league" in page.text
    assert page.charts[0].selection.dataset.key == "sample"


@pytest.mark.parametrize("query", ["season=1884&team=PRO", "data=sample&weights=poisson"])
def test_every_tab_is_built_without_errors(query):
    for page in open_every_tab(f"/conditional?{query}&years=2024-2025"):
        assert page.exhibits
        assert not page.find_blocks(ErrorNote)
