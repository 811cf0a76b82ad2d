"""Source selection, fallbacks and failed downloads."""

import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.core.sources import fake_responses
from tests.core.sources.fake_responses import SCHEDULE_PATH
from tests.core.sources.loopback import ERROR_PAGE, HANG
from tests.support import run_command, run_failing_command, run_table
from tests.support.browser import ROOT
from tests.support.endpoints import fetch_url
from tests.support.pages import build_request, open_page
from xwins.core import jobs
from xwins.core.cache import storage
from xwins.core.season import Has
from xwins.core.sources import clubs, updates
from xwins.core.sources.mlb import get_major_leagues
from xwins.ui.renderers.pages import render_page

LOG = "/gamelogs/gl2012.zip"
FAILURES = {
    "403": (403, "error 403"),
    "404": (404, "does not have this season"),
    "429": (429, "error 429"),
    "500": (500, "error 500"),
    "hang": (HANG, "did not answer"),
    "page": (ERROR_PAGE, "that is not a"),
    "empty": (b"", "that is not a"),
}
LOG_FAILURES = FAILURES | {
    "cut off": (lambda *_: fake_responses.build_gamelog(2012)[:-2000], "not a whole game log"),
    "another year": (lambda *_: fake_responses.build_gamelog(2011), "not a whole game log"),
}
NEW_YEAR = clubs.get_newest_bundled_year() + 1


def test_a_season_is_downloaded_once_and_keeps_its_official_record(web):
    web.answers[LOG] = fake_responses.build_gamelog(2012)
    open_page("/team?season=2012&team=BAL")  # A server rebuilds a page when its download ends.
    text = open_page("/team?season=2012&team=BAL").text
    assert "from Retrosheet" in text
    assert "won 93 games" in text
    get_major_leagues.cache_clear()
    assert run_table("wins", "--season", 2012, "--model", "run-distribution")["luck"].notna().all()
    assert web.count_requests(LOG) == 1


@pytest.mark.parametrize("failure", LOG_FAILURES)
def test_a_failed_download_leaves_totals_a_note_and_nothing_in_the_cache(
    web, empty_cache, monkeypatch, failure
):
    monkeypatch.setenv("XWINS_SOURCES", "retrosheet")
    web.answers[LOG], note = LOG_FAILURES[failure]
    dataset = get_major_leagues()
    dataset.fetch(2012)
    season = dataset.load_season(2012)
    assert (season.has(Has.SCORES), season.teams.at["BAL", "wins"]) == (False, 93)
    assert note in season.origin.note
    assert not list(empty_cache.glob("retrosheet/*"))
    assert not dataset.can_fetch(2012), "a failure is remembered"


def test_a_page_shows_totals_and_the_failure_of_its_download(web, monkeypatch):
    monkeypatch.setenv("XWINS_SOURCES", "retrosheet")
    web.answers[LOG] = 403
    page = open_page("/?season=2012")
    orioles = page.exhibits["standings"].rows.set_index("team").loc["BAL"]
    assert (orioles["record"], round(orioles["luck"], 1)) == ("93–69", 11.3)
    assert "error 403" in page.text
    open_page("/?season=2012")
    assert web.count_requests(LOG) == 1


# One of each class of error: an outage, a missing season, and invalid contents.
@pytest.mark.parametrize("failure", ["403", "404", "page"])
def test_the_next_source_serves_and_the_reader_is_told(web, failure):
    web.answers[LOG], note = FAILURES[failure]
    fake_responses.serve_season(web, 2012, 162)
    outcome = run_command("wins", "--season", 2012, "--model", "run-distribution")
    assert outcome.status == 0
    assert note in outcome.err
    assert "These scores are from MLB instead." in outcome.err


def test_a_stale_copy_serves_and_is_never_overwritten(web, advance_time):
    fake_responses.serve_season(web, NEW_YEAR, 40)
    before = run_command("wins", "--season", NEW_YEAR)
    answers = [answer for answer, _ in FAILURES.values()]
    for answer in (*answers, {"dates": []}, fake_responses.build_schedule(NEW_YEAR, 30)):
        advance_time()
        web.answers[SCHEDULE_PATH], request_count = answer, web.count_requests(SCHEDULE_PATH)
        after = run_command("wins", "--season", NEW_YEAR)
        assert web.count_requests(SCHEDULE_PATH) > request_count
        assert after.out == before.out != ""
        assert "These scores may be out of date: they were fetched on" in after.err


def test_a_season_in_progress_is_refreshed_only_once_it_is_old(web, advance_time):
    fake_responses.serve_season(web, NEW_YEAR, 40)
    assert set(run_table("wins", "--season", NEW_YEAR)["games"]) == {40}
    fake_responses.serve_season(web, NEW_YEAR, 41)
    assert set(run_table("wins", "--season", NEW_YEAR)["games"]) == {40}
    advance_time()
    assert set(run_table("wins", "--season", NEW_YEAR)["games"]) == {41}


def test_a_page_is_drawn_while_its_source_hangs(web, monkeypatch):
    monkeypatch.setattr("xwins.core.sources.download.TIMEOUT_SECONDS", 600)
    web.answers["/"] = HANG
    call = render_page.deferred(build_request("/?season=2012"))
    future = jobs.scheduler.submit(call, jobs.Priority.PAGE, "", partial=True)
    page = future.result(timeout=120)
    assert page.is_pending
    assert "93–69" in repr(page.blocks)


@pytest.mark.parametrize("path", ["embed/league?", "download/league.csv?block=standings&"])
def test_an_export_uses_the_stored_copy_while_its_refresh_hangs(
    web, advance_time, monkeypatch, path
):
    fake_responses.serve_season(web, NEW_YEAR, 40)
    run_command("wins", "--season", NEW_YEAR)
    advance_time()
    monkeypatch.setattr("xwins.core.sources.download.TIMEOUT_SECONDS", 600)
    web.answers[SCHEDULE_PATH] = HANG
    response = fetch_url(f"/{path}season={NEW_YEAR}", timeout_seconds=60)
    assert response.status_code == 200
    assert b"Orioles" in response.body


def test_twenty_readers_cause_one_request(web):
    web.answers[LOG], web.delay, dataset = (
        fake_responses.build_gamelog(2012),
        0.2,
        get_major_leagues(),
    )

    def load_season(number):
        if number % 2:
            for task in updates.create_fetch_tasks(dataset, [2012], quick=False).values():
                jobs.scheduler.submit(task, jobs.Priority.PAGE)
        dataset.fetch(2012)  # It blocks while another thread downloads.
        return dataset.load_season(2012).has(Has.SCORES)

    with ThreadPoolExecutor(20) as readers:
        assert all(readers.map(load_season, range(20)))
    assert web.requests == [LOG]


def test_offline_opens_no_connection(web, monkeypatch):
    monkeypatch.setenv("XWINS_OFFLINE", "1")
    monkeypatch.delenv("XWINS_SOURCES")
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda *address: attempts.append(address))
    assert "XWINS_OFFLINE" in run_failing_command("fetch", "--season", 2012, "--fangraphs")
    assert "XWINS_OFFLINE" in run_failing_command("wins", "--season", NEW_YEAR)
    assert "Orioles" in open_page("/?season=2012").text
    assert attempts == web.requests == []


def test_a_damaged_copy_is_fetched_again(web, empty_cache):
    web.answers[LOG] = fake_responses.build_gamelog(2012)
    assert run_command("fetch", "--season", 2012).status == 0
    [entry] = empty_cache.glob("retrosheet/*")
    entry.write_bytes(entry.read_bytes()[:5000])
    get_major_leagues.cache_clear()
    assert run_command("fetch", "--season", 2012).status == 0
    assert web.count_requests(LOG) == 2


def test_a_cache_that_cannot_be_written_only_costs_time(web, empty_cache):
    empty_cache.write_text("a file where the directory should be")
    web.answers[LOG] = fake_responses.build_gamelog(2012)
    assert len(run_table("weibull", "--season", 2012, "--components", 1)) == 30


def test_a_newer_game_log_joins_the_franchises_and_history(web):
    codes = clubs.load_clubs(NEW_YEAR)["retrosheet_code"].replace("TBA", "ORL")
    web.answers[f"/gamelogs/gl{NEW_YEAR}.zip"] = fake_responses.build_gamelog(NEW_YEAR, (*codes,))
    table = run_table("wins", "--season", f"{NEW_YEAR - 1}-{NEW_YEAR}", "--team", "Rays")
    assert table["team"].tolist() == ["TBR", "ORL"]
    assert f"1871–{NEW_YEAR}" in open_page("/history").text


def test_writers_that_race_and_are_killed_leave_whole_entries(empty_cache):
    script = (
        "import sys; from xwins.core.cache import storage\n"
        "while True: storage.write_entry('race/entry', sys.argv[1].encode() * 2_000_000)"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, name], cwd=ROOT) for name in "ab"]
    seen = set()
    try:
        while len(seen) < 2:
            for _ in range(100):
                if entry := storage.read_entry("race/entry"):
                    assert entry == entry[:1] * 2_000_000
                    seen.add(entry[:1])
    finally:
        for writer in writers:
            writer.kill()
            writer.wait()
    assert len(storage.read_entry("race/entry")) == 2_000_000


def test_a_killed_process_gives_up_its_lock(empty_cache):
    script = (
        "from xwins.core.cache import storage\n"
        "with storage.acquire_lock('x'): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, **pipes) as holder:
        holder.stdout.readline()
        holder.kill()
    with storage.acquire_lock("x"):
        storage.write_entry("after", b"ours")
    assert storage.read_entry("after") == b"ours"
