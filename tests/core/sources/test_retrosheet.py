"""Downloading Retrosheet's logs: revalidation, pacing, refusals and the all-seasons archive."""

import datetime
import email.utils
import time

import pytest

from tests.core.sources import fake_responses
from tests.core.sources.loopback import ERROR_PAGE, Reply
from tests.support import run_command, run_failing_command, run_table
from xwins.core.season import Has
from xwins.core.sources import download
from xwins.core.sources.mlb import get_major_leagues

LOG = "/gamelogs/gl2012.zip"
FETCH = "fetch", "--season", 2012
DAY_SECONDS = 24 * 3600
MODIFIED = {"Last-Modified": "Sun, 13 Dec 2026 00:00:00 GMT"}


@pytest.fixture(autouse=True)
def only_retrosheet(web, monkeypatch):
    monkeypatch.setenv("XWINS_SOURCES", "retrosheet")


@pytest.fixture
def sleeps(monkeypatch):
    """The durations passed to `time.sleep`, which returns at once."""
    durations = []
    monkeypatch.setattr(time, "sleep", lambda seconds: seconds and durations.append(seconds))
    return durations


def build_revised_log():
    return fake_responses.zip_logs({2012: fake_responses.build_log_text(2012, days=161)})


@pytest.mark.parametrize("validators", [{"ETag": '"1"'}, MODIFIED], ids=["etag", "date"])
def test_an_unchanged_log_is_revalidated_monthly_with_a_304(web, advance_time, validators):
    web.answers[LOG] = Reply(fake_responses.build_gamelog(2012), headers=validators)
    assert run_command(*FETCH).status == 0
    fingerprint = get_major_leagues().fingerprint
    for day_count, expected_statuses in ((29, [200]), (2, [200, 304]), (29, [200, 304])):
        advance_time(day_count * DAY_SECONDS)
        assert run_command(*FETCH).status == 0
        assert web.statuses == expected_statuses
    assert get_major_leagues().fingerprint == fingerprint


def test_a_revised_log_replaces_the_copy_and_changes_the_fingerprints(web, advance_time):
    web.answers[LOG] = Reply(fake_responses.build_gamelog(2012), headers={"ETag": '"1"'})
    assert len(run_table("games", "--season", 2012)) == 162 * 30
    old_fingerprints = {
        get_major_leagues().fingerprint,
        get_major_leagues().load_season(2012).fingerprint,
    }
    web.answers[LOG] = Reply(build_revised_log(), headers={"ETag": '"2"'})
    advance_time(31 * DAY_SECONDS)
    assert run_command(*FETCH).status == 0
    assert len(run_table("games", "--season", 2012)) == 161 * 30
    assert get_major_leagues().fingerprint not in old_fingerprints
    assert get_major_leagues().load_season(2012).fingerprint not in old_fingerprints


@pytest.mark.parametrize("answer", [403, 404, ERROR_PAGE], ids=["403", "404", "page"])
def test_a_failed_revalidation_keeps_the_copy_and_asks_no_other_source(
    web, advance_time, monkeypatch, answer
):
    monkeypatch.setenv("XWINS_SOURCES", "retrosheet,statsapi")
    web.answers[LOG] = fake_responses.build_gamelog(2012)
    run_command(*FETCH)
    web.answers[LOG] = answer
    advance_time(31 * DAY_SECONDS)
    assert "Could not update 2012" in run_failing_command(*FETCH)
    advance_time(3600)
    assert len(run_table("games", "--season", 2012)) == 162 * 30
    assert web.requests == [LOG, LOG]


@pytest.mark.parametrize("status", [403, 429])
@pytest.mark.parametrize("seasons", ["2010-2014", "1950-2014"])
def test_a_refusal_stops_the_whole_range(web, status, seasons):
    web.answers["/gamelogs"] = status
    assert f"error {status}" in run_failing_command("fetch", "--season", seasons)
    assert len(web.requests) == 1


@pytest.mark.parametrize("is_date", [False, True])
def test_no_process_sends_a_request_before_retry_after(web, advance_time, is_date):
    retry_after = email.utils.formatdate(time.time() + 3600, usegmt=True) if is_date else 3600
    web.answers[LOG] = Reply(status=429, headers={"Retry-After": retry_after})
    assert "(error 429), and asked for a 60-minute wait" in run_failing_command(*FETCH)
    web.answers[LOG] = fake_responses.build_gamelog(2012)
    advance_time(3000)
    assert "error 429" in run_failing_command(*FETCH)
    advance_time(601)
    assert run_command(*FETCH).status == 0
    assert web.statuses == [429, 200]


@pytest.mark.parametrize("status", [429, 503])
def test_a_short_retry_after_is_waited_out(web, sleeps, status):
    replies = iter(
        [Reply(status=status, headers={"Retry-After": 3}), fake_responses.build_gamelog(2012)]
    )
    web.answers[LOG] = lambda *_: next(replies)
    get_major_leagues().fetch(2012)
    assert get_major_leagues().load_season(2012).has(Has.SCORES)
    assert sleeps == [3]


def test_requests_to_one_host_are_paced(web, sleeps, monkeypatch):
    monkeypatch.setattr(download, "UNPACED_HOSTS", ())
    web.answers[LOG] = b"contents"
    for _ in range(3):
        download.download_url(web.url + LOG, min_interval_seconds=1000)
    assert sleeps == pytest.approx([1000, 1000], rel=0.1)


@pytest.mark.slow
def test_a_long_range_uses_the_archive_and_revalidates_it(web, data, advance_time):
    today = datetime.date.today()
    # The archive of the season that ended last is not published yet.
    last_year = today.year - (1 if today.month >= 10 else 2)
    archive = f"/gamelogs/gl1871_{last_year}.zip"
    texts = {year: fake_responses.read_real_log(data, year) for year in range(1901, 1921)}
    texts[1910] = "not a game log"
    web.answers[archive] = Reply(
        fake_responses.zip_logs(texts), headers={"ETag": '"1"', **MODIFIED}
    )
    web.answers["/gamelogs/gl1910.zip"] = (data / "retrosheet" / "gl1910.zip").read_bytes()
    assert run_command("fetch", "--season", "1901-1920").status == 0
    assert web.requests[1:] == [archive, "/gamelogs/gl1910.zip"]
    assert len(get_major_leagues().load_season(1906).get_team_games("CHC")) == 155
    advance_time(31 * DAY_SECONDS)
    assert run_command("fetch", "--season", "1901-1920").status == 0
    assert web.statuses == [404, 200, 200, 404, 304]


def test_fetch_fails_if_the_cache_cannot_be_written(web, empty_cache):
    empty_cache.write_text("a file where the directory should be")
    web.answers[LOG] = fake_responses.build_gamelog(2012)
    assert f"Could not save to the cache directory {empty_cache}" in run_failing_command(*FETCH)
