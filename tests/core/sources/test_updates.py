"""First downloads that fail, hosts that are refused, and downloads that pages start."""

import pytest

from tests.core.sources import fake_responses
from tests.core.sources.fake_responses import SCHEDULE_PATH
from tests.core.sources.loopback import ERROR_PAGE
from tests.support import run_command, run_failing_command
from tests.support.pages import open_page
from xwins.core import jobs
from xwins.core.analysis.luck import managers
from xwins.core.models import MODELS
from xwins.core.sources import clubs
from xwins.core.sources.mlb import get_major_leagues

NEW_YEAR = clubs.get_newest_bundled_year() + 1


def serve_logs(web, years):
    web.answers |= {f"/gamelogs/gl{year}.zip": fake_responses.build_gamelog(year) for year in years}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [(406, "MLB refuses requests from this machine"), (500, "error 500"), (ERROR_PAGE, "not a")],
    ids=["406", "500", "page"],
)
def test_a_first_download_that_fails_is_named_and_can_be_tried_again(web, answer, reason):
    web.answers[SCHEDULE_PATH] = answer
    assert reason in run_failing_command("wins", "--season", NEW_YEAR)
    text = open_page(f"/?season={NEW_YEAR}").text
    assert f"{NEW_YEAR} is not available." in text
    assert reason in text
    assert NEW_YEAR not in get_major_leagues().years
    fake_responses.serve_season(web, NEW_YEAR, 40)
    assert run_command("fetch", "--season", NEW_YEAR).status == 0
    assert f"{NEW_YEAR} through May 10, from MLB" in run_command("wins", "--season", NEW_YEAR).err


@pytest.mark.parametrize("status", [403, 406])
def test_a_host_that_mlb_refuses_asks_once_for_a_range_of_seasons(web, status):
    web.answers[SCHEDULE_PATH] = status
    outcome = run_command("wins", "--season", "2010-2014")
    assert web.count_requests(SCHEDULE_PATH) == 1
    assert "2010–2014: Season totals only." in outcome.err
    assert f"MLB refuses requests from this machine (error {status})." in outcome.err


def test_compare_downloads_the_seasons_that_it_lacks(web):
    serve_logs(web, [2011, 2012])
    text = open_page("/compare?years=2011-2012&models=pythagenpat,run-distribution").text
    assert [web.count_requests(f"/gamelogs/gl{year}") for year in (2010, 2011, 2012)] == [0, 1, 1]
    assert "60 team-seasons" in text
    assert "simulated" not in text


@pytest.mark.slow
def test_weibull_downloads_its_season_and_then_history(web, monkeypatch):
    monkeypatch.setenv("XWINS_SOURCES", "retrosheet")
    serve_logs(web, [2011, 2012])
    text = open_page("/weibull?season=2012&team=BAL&components=1").text
    assert "from Retrosheet" in text
    assert "simulated" not in text
    assert web.count_requests("/gamelogs/gl2011") == 0
    page = open_page("/weibull?season=2012&team=BAL&components=1&tab=history")
    assert list(page.charts[0].figure["data"][0]["x"]) == [2011, 2012]
    assert web.count_requests("/gamelogs/gl2011") == web.count_requests("/gamelogs/gl2012") == 1


def test_a_job_sees_a_download_that_could_not_be_saved(web, empty_cache):
    empty_cache.write_text("a file where the folder should be")
    serve_logs(web, [2012])
    get_major_leagues().fetch(2012)
    calls = managers.defer_stints(get_major_leagues(), [2012], MODELS["run-distribution"])
    assert set(jobs.run_all(calls).results[0]["model"]) == {"run-distribution"}


def test_fangraphs_is_asked_only_on_request(web):
    web.answers["/leaders"] = 403
    command = "fetch", "--season", 2012
    assert "No game scores" in run_failing_command(*command)
    assert web.count_requests("/leaders") == 0
    assert "FanGraphs refuses requests from this machine" in run_failing_command(
        *command, "--fangraphs"
    )
    assert web.count_requests("/leaders") == 1
