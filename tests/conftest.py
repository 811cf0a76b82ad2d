import os
from pathlib import Path

import pytest
from hypothesis import settings

from xwins.core.cache import memory_cache
from xwins.core.environment import configure_libraries
lazy from xwins.core.sources.mlb import get_major_leagues
lazy from xwins.core.sources.sample import get_sample_league

configure_libraries()
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def cache_directories(tmp_path_factory):
    """Parallel test processes share these, as replicas do, so that nothing is computed twice."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root
    directories = {name: root / name for name in ("totals", "gamelogs", "no_plays")}
    for directory in directories.values():
        directory.mkdir(exist_ok=True)
    return directories


@pytest.fixture(autouse=True)
def offline(monkeypatch, cache_directories):
    """Every test starts with no network, no game logs and none of the developer's settings."""
    for name in list(os.environ):
        if name.startswith("XWINS_") and name != "XWINS_TEST_DATA":
            monkeypatch.delenv(name)
    monkeypatch.setenv("XWINS_OFFLINE", "1")
    monkeypatch.setenv("XWINS_CACHE", str(cache_directories["totals"]))
    # An empty directory, so that a test that allows the network does not ask Retrosheet for plays.
    monkeypatch.setenv("XWINS_PLAYS", str(cache_directories["no_plays"]))


@pytest.fixture(scope="session")
def data():
    """The directory of real data files, which is not part of the project."""
    if not (directory := os.environ.get("XWINS_TEST_DATA")):
        pytest.skip("XWINS_TEST_DATA is not set, so there are no real game logs or recordings")
    return Path(directory).resolve()


@pytest.fixture
def totals():
    """The major leagues from Lahman's totals alone."""
    return get_major_leagues()


@pytest.fixture
def mlb(data, offline, monkeypatch, cache_directories):
    """The major leagues with Retrosheet's game logs."""
    monkeypatch.setenv("XWINS_GAMELOGS", str(data / "retrosheet"))
    monkeypatch.setenv("XWINS_CACHE", str(cache_directories["gamelogs"]))
    return get_major_leagues()


@pytest.fixture
def mlb_with_plays(mlb, data, monkeypatch):
    """The major leagues with game logs, and with the plays of eight seasons."""
    monkeypatch.setenv("XWINS_PLAYS", str(data / "plays"))
    return mlb


@pytest.fixture
def sample():
    return get_sample_league()


@pytest.fixture
def empty_cache(offline, monkeypatch, tmp_path):
    """An empty cache directory for this test, and empty in-memory caches."""
    monkeypatch.setenv("XWINS_CACHE", str(tmp_path / "cache"))
    get_major_leagues.cache_clear()
    memory_cache.clear()
    yield tmp_path / "cache"
    get_major_leagues.cache_clear()
