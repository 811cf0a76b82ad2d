"""Fixtures that serve the remote sources on loopback. Import one into a test module to use it."""

import os
import threading

import pytest

from tests.core.sources import fake_responses
from tests.core.sources.loopback import Loopback
from xwins.core import jobs
from xwins.core.sources import download
from xwins.core.sources.mlb import get_major_leagues

PRESEASON_YEAR = 2027


@pytest.fixture
def preseason(data, empty_cache, monkeypatch):
    """The major leagues with the real game logs, and `PRESEASON_YEAR` scheduled but not begun."""
    server = Loopback()
    fake_responses.serve_season(server, PRESEASON_YEAR, days_played=0)
    monkeypatch.setenv("XWINS_SOURCES", "retrosheet,statsapi")
    monkeypatch.setenv("XWINS_GAMELOGS", str(data / "retrosheet"))
    monkeypatch.setenv("XWINS_STATSAPI", server.url)
    monkeypatch.delenv("XWINS_OFFLINE")
    get_major_leagues().fetch(PRESEASON_YEAR)
    monkeypatch.setenv("XWINS_OFFLINE", "1")
    server.close()
    return get_major_leagues()


@pytest.fixture
def web(empty_cache, monkeypatch):
    """A loopback server at every source's URL. It returns 404 until a test sets `answers`."""
    server = Loopback()
    monkeypatch.delenv("XWINS_OFFLINE")
    monkeypatch.setenv("XWINS_SOURCES", "retrosheet,statsapi")
    monkeypatch.setenv("XWINS_GAMELOGS", f"{server.url}/gamelogs")
    monkeypatch.setenv("XWINS_STATSAPI", server.url)
    monkeypatch.setenv("XWINS_PYBASEBALL", server.url)
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 1.0)
    yield server
    server.close()
    # A download must not go on to read the next test's settings.
    jobs.scheduler.stop()
    for thread in threading.enumerate():
        if thread.name in ("jobs-download", "jobs-scrape", "jobs-plays"):
            thread.join()


@pytest.fixture
def advance_time(empty_cache):
    """Return a function that ages every recorded check and failure, as in a later process."""

    def age_entries(seconds=3600):
        for path in [*empty_cache.glob("status/*"), *empty_cache.glob("failures/*")]:
            os.utime(path, (path.stat().st_mtime - seconds,) * 2)
        get_major_leagues.cache_clear()

    return age_entries
