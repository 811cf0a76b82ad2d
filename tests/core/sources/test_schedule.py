"""A season that is in progress: schedules that lose games, box-score totals, and links to a day."""

import collections

import pytest

from tests.core.sources import fake_responses
from tests.core.sources.fake_responses import SCHEDULE_PATH, STATS_PATH
from tests.support import run_command, run_failing_command, run_table
from tests.support.pages import open_page
from xwins.core.sources import clubs
from xwins.core.sources.mlb import get_major_leagues
from xwins.ui.renderers.pages import render_page

YEAR = clubs.get_newest_bundled_year() + 1
FORECAST = "forecast", "--season", YEAR
GAME_COUNTS = {
    "atBats": 34, "hits": 9, "doubles": 2, "triples": 0, "homeRuns": 1, "baseOnBalls": 3,
    "intentionalWalks": 0, "strikeOuts": 8, "stolenBases": 1, "caughtStealing": 0,
    "groundIntoDoublePlay": 1,
}  # fmt: skip


@pytest.fixture(autouse=True)
def only_mlb(web, monkeypatch):
    monkeypatch.setenv("XWINS_SOURCES", "statsapi")


@pytest.mark.parametrize(
    ("played_before", "played", "listed"),
    [(120, 120, 120), (120, 121, 150), (160, 161, 161), (0, 120, 120), (0, 100, 120)],
)
def test_a_schedule_that_has_lost_its_future_games_is_refused(
    web, advance_time, played_before, played, listed
):
    fake_responses.serve_season(web, YEAR, played_before)
    get_major_leagues().fetch(YEAR)
    before = get_major_leagues().load_season(YEAR)
    advance_time()
    web.answers[SCHEDULE_PATH] = fake_responses.build_schedule(YEAR, played, listed)
    get_major_leagues().fetch(YEAR)
    after = get_major_leagues().load_season(YEAR)
    assert after.games.equals(before.games)
    assert len(after.remaining) == 15 * (162 - played_before)
    assert "MLB sent fewer games than it did before." in after.origin.note


def test_a_first_download_with_no_future_games_is_not_a_finished_season(web):
    fake_responses.serve_season(web, YEAR, 120)
    web.answers[SCHEDULE_PATH] = fake_responses.build_schedule(YEAR, 120, 120)
    assert "lacks the rest of the season" in run_failing_command(*FORECAST)


def test_games_that_mlb_calls_off_do_end_the_season(web, advance_time):
    fake_responses.serve_season(web, YEAR, 120)
    get_major_leagues().fetch(YEAR)
    advance_time()
    web.answers[SCHEDULE_PATH] = strike = fake_responses.build_schedule(YEAR, 120)
    for day in strike["dates"][15 * 120 :]:
        day["games"][0]["status"]["codedGameState"] = "C"
    get_major_leagues().fetch(YEAR)
    assert get_major_leagues().load_season(YEAR).finished


def test_a_schedule_can_be_shortened_before_it_begins(web, advance_time):
    fake_responses.serve_season(web, YEAR, 0)
    get_major_leagues().fetch(YEAR)
    advance_time()
    web.answers[SCHEDULE_PATH] = {
        "dates": fake_responses.build_schedule(YEAR, 0)["dates"][-15 * 60 :]
    }
    get_major_leagues().fetch(YEAR)
    assert len(get_major_leagues().load_season(YEAR).remaining) == 15 * 60


def build_totals(days, group):
    """MLB's team totals, in which every game's box score is `GAME_COUNTS`."""
    numbers = [
        fake_responses.TEAM_IDS[franchise] for franchise in clubs.load_clubs(YEAR)["franchise"]
    ]
    runs = collections.Counter()
    for _, home, away, *score in fake_responses.generate_games(YEAR, days):
        runs_by_side = score if group == "hitting" else score[::-1]
        runs.update({numbers[home]: runs_by_side[0], numbers[away]: runs_by_side[1]})
    counts = {field: days * count for field, count in GAME_COUNTS.items()}
    if group == "hitting":
        counts |= {"hitByPitch": days}
    else:
        counts |= {"hitBatsmen": 2 * days, "inningsPitched": f"{9 * days - 1}.2"}
    splits = [{"team": {"id": team}, "stat": counts | {"runs": runs[team]}} for team in numbers]
    return {"stats": [{"splits": splits}]}


@pytest.mark.parametrize(("days_counted", "outs"), [(40, 1079), (43, 1052 * 40 / 39)])
def test_box_score_totals_cover_the_games_played(web, days_counted, outs):
    """Totals that run ahead of the scores give way to yesterday's, scaled up."""

    def respond(_, query):
        days = 39 if query.get("endDate") == f"{YEAR}-05-09" else days_counted
        return build_totals(days, query["group"])

    fake_responses.serve_season(web, YEAR, 40)
    web.answers[STATS_PATH] = respond
    assert run_table("wins", "--season", YEAR, "--model", "baseruns")["luck"].notna().sum() == 30
    columns = ["at_bats", "hits_allowed", "hit_by_pitch", "hit_by_pitch_allowed", "outs_pitched"]
    orioles = get_major_leagues().load_season(YEAR).teams.loc["BAL", columns]
    assert orioles.tolist() == pytest.approx([1360, 360, 40, 80, outs])


def test_box_score_totals_outlast_a_failure_only_while_they_cover_the_same_games(web, advance_time):
    fake_responses.serve_season(web, YEAR, 40)
    web.answers[STATS_PATH] = lambda _, query: build_totals(40, query["group"])
    baseruns = "wins", "--season", YEAR, "--model", "baseruns"
    before = run_command(*baseruns).out
    advance_time()
    fake_responses.serve_season(web, YEAR, 40)
    assert run_command(*baseruns).out == before != ""
    advance_time()
    fake_responses.serve_season(web, YEAR, 50)
    assert "box-score counts" in run_failing_command(*baseruns)


def get_copied_day(page):
    return render_page(page.request).latest_day


def test_a_copied_link_keeps_showing_its_day_as_the_season_goes_on(web, advance_time):
    fake_responses.serve_season(web, YEAR, 40)
    address = f"/team?season={YEAR}&team=BAL"
    get_major_leagues().fetch(YEAR)
    day = get_copied_day(open_page(address))
    wins = get_major_leagues().load_season(YEAR).teams.at["BAL", "wins"]
    assert day == f"{YEAR}-05-10"
    advance_time()
    fake_responses.serve_season(web, YEAR, 60)
    get_major_leagues().fetch(YEAR)
    assert f"{wins}–{40 - wins}" in open_page(f"{address}&through={day}").text
    assert get_copied_day(open_page(address)) == f"{YEAR}-05-30"
    assert get_copied_day(open_page("/team?season=2012&team=BAL")) == ""
