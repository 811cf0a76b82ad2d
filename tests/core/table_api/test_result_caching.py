"""A table's result is cached, but never across data changes or in place of a download."""

import shutil
import subprocess
import sys

import pandas as pd
import pytest

import xwins
from tests.core.sources.loopback import Loopback
from tests.support import run_command, run_table
from xwins.core.cache import memory_cache
from xwins.core.sources.download import clear_failures
from xwins.core.sources.mlb import get_major_leagues

LUCK_COMMAND = ("luck", "--season", "2011-2012")


@pytest.fixture
def server(empty_cache, monkeypatch):
    """A loopback server in place of Retrosheet."""
    server = Loopback()
    monkeypatch.setenv("XWINS_GAMELOGS", server.url)
    monkeypatch.setenv("XWINS_SOURCES", "retrosheet")
    monkeypatch.delenv("XWINS_OFFLINE")
    yield server
    server.close()


def simulate_restart():
    get_major_leagues.cache_clear()
    memory_cache.clear()


def test_repeated_command_is_served_from_the_cache(empty_cache):
    first = run_command(*LUCK_COMMAND)
    program = "import sys, xwins.cli; xwins.cli.main(); assert 'pandas' not in sys.modules"
    second = subprocess.run(
        [sys.executable, "-c", program, *LUCK_COMMAND], capture_output=True, text=True
    )
    assert (second.returncode, second.stdout, second.stderr) == (0, first.out, first.err)
    assert "Season totals only" in first.err
    assert run_command(*LUCK_COMMAND, "--team", "BAL").out.count("\n") == 3


def test_repeated_function_returns_a_cached_copy(empty_cache):
    first = xwins.luck("2011-2012")
    expected, notes = first.copy(), list(first.attrs["notes"])
    first.iloc[0, -1] = 99.0
    first.attrs["notes"].clear()
    for _ in ("memory", "disk"):
        second = xwins.luck(range(2011, 2013))
        pd.testing.assert_frame_equal(second, expected)
        assert second.attrs == {"notes": notes}
        simulate_restart()


def test_new_game_log_invalidates_the_result(empty_cache, data, tmp_path, monkeypatch):
    monkeypatch.setenv("XWINS_GAMELOGS", str(tmp_path))
    assert run_table(*LUCK_COMMAND)["timing"].isna().all()
    shutil.copy(data / "retrosheet" / "gl2012.zip", tmp_path)
    simulate_restart()
    assert run_table(*LUCK_COMMAND)["timing"].notna().sum() == 30


def test_failed_download_of_a_pooled_season_is_retried(server, data):
    for name in ("gl2010.zip", "gl2012.zip"):
        server.answers[f"/{name}"] = (data / "retrosheet" / name).read_bytes()
    for _ in range(2):  # The first run changes the data fingerprint.
        assert "leave out 2011" in run_command("parks", "--season", 2012).err
        simulate_restart()
    server.answers["/gl2011.zip"] = (data / "retrosheet" / "gl2011.zip").read_bytes()
    clear_failures()
    assert run_command("parks", "--season", 2012).err == ""


@pytest.mark.parametrize("season", [(), ("--season", 2024)])
def test_file_input_is_never_cached(empty_cache, tmp_path, season):
    file = tmp_path / "league 2024.csv"
    for wins in (6, 7):
        rows = f"A,{wins},{10 - wins},50,40\nB,{10 - wins},{wins},40,50\n"
        file.write_text(f"team,wins,losses,runs_scored,runs_allowed\n{rows}")
        assert run_table("wins", "--file", file, *season)["wins"].max() == wins
    assert not list(empty_cache.glob("results/*"))
