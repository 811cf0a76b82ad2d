"""A forecast is of the club, the day and the schedule that were asked for, and says so."""

import numpy as np
import pytest

from tests.support import (
    build_season,
    get_unavailable_reason,
    run_command,
    run_failing_command,
    run_table,
)
from xwins.core.analysis.forecast.history import COUNT_FEATURES
from xwins.core.season.dataset import FixedDataset
from xwins.core.selection.forecast import build_forecast_request, build_outlook_request
from xwins.core.selection.selection import parse_selection
from xwins.core.text import forecast as forecast_text


def test_the_final_standings_follow_the_tiebreakers(mlb):
    subject = build_forecast_request(parse_selection(mlb, {"through": "2024-09-30"}))
    order = subject.forecast_call.result().table["team"].tolist()
    assert order.index("KCR") + 1 == order.index("DET")


def test_the_eve_of_a_tiebreak_game_is_not_the_end(mlb):
    subject = build_forecast_request(parse_selection(mlb, {"team": "CHC", "through": "2018-09-30"}))
    assert "tie had still to be played" in forecast_text.describe_win_range(
        subject, subject.forecast_call.result()
    )


def test_other_years_have_no_such_note(mlb):
    assert "covers" not in run_command("forecast", "--through", "1993-07-01").err


@pytest.mark.parametrize(
    ("before", "games"), [(1917, 154), (1980, 162), (1981, 162), (1993, 162), (1994, 144)]
)
def test_an_outlook_is_for_the_schedule_of_opening_day(before, games):
    table = run_table("forecast", "--season", before, "--next-season")
    assert set(table["games_left"]) == {games}


@pytest.mark.parametrize(
    ("year", "team", "said"),
    [
        (1899, "CLV", "The 1899 Cleveland Spiders have no 1900 outlook: 1899 is their last season"),
        (1948, "HG", "The 1948 Homestead Grays have no 1949 outlook"),
    ],
)
def test_the_command_refuses_a_club_with_no_next_year(year, team, said):
    assert said in run_failing_command(
        "forecast", "--season", year, "--team", team, "--next-season"
    )


def test_the_command_names_the_clubs_that_it_leaves_out():
    outcome = run_command("forecast", "--season", 1899, "--next-season", "--format", "csv")
    assert outcome.err.count("have no 1900 outlook") == 4
    assert outcome.out.count("\n1900,") == 8
    folded = ("forecast", "--season", 1915, "--league", "FL", "--next-season")
    assert "no next year for these clubs of 1915" in run_failing_command(*folded)


def test_only_the_newest_season_is_followed_by_one_that_the_data_lacks():
    games = [("A", "B", 5, 3), ("B", "A", 4, 2)]
    league = FixedDataset("own", "Own", {year: build_season(games, year) for year in (2019, 2021)})
    before_gap, newest = (
        parse_selection(league, {"season": year, "team": "A"}) for year in ("2019", "2021")
    )
    assert get_unavailable_reason(build_outlook_request, before_gap).endswith(
        "this data next has them in 2021."
    )
    newest = build_outlook_request(newest)
    assert (newest.season.year, newest.team) == (2022, "A")


def test_the_2027_outlook_uses_estimated_ages_and_says_so(mlb):
    request = build_outlook_request(parse_selection(mlb, {"season": "2026", "team": "NYM"}))
    ages = request.history.counts[:, COUNT_FEATURES.index("batter_age")]
    assert np.std(ages) > 0.5
    assert "ages are estimated" in " ".join(forecast_text.list_request_notes(request))


@pytest.mark.parametrize(("year", "expected"), [(2024, "known"), (2025, "missing")])
def test_missing_ages_are_reported(totals, year, expected):
    class DatasetWithAgesThrough2024(FixedDataset):
        def load_batter_ages(self):
            return totals.load_batter_ages().query("season <= 2024")

    dataset = DatasetWithAgesThrough2024("own", "Own", {year: totals.load_season(year)})
    request = build_outlook_request(parse_selection(dataset, {"season": str(year)}))
    assert request.history.batter_ages == expected
    has_note = "no allowance for young or old" in " ".join(
        forecast_text.list_request_notes(request)
    )
    assert has_note == (expected == "missing")
