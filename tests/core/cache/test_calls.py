import math
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.support import build_season, run_command
from tests.support.browser import ROOT
from xwins.core.cache import (
    cached,
    cached_on_disk,
    compute_digest,
    create_private_scope,
    memory_cache,
    set_expiry,
)
from xwins.core.errors import Unavailable

computed = []


@cached_on_disk
def sum_runs(season):
    computed.append(season.year)
    return int(season.teams["runs_scored"].sum())


@cached_on_disk
def return_arguments(first, second=0):
    computed.append(first)
    return first, second


@cached_on_disk
def compute_expiring_value(expiry_time):
    computed.append(expiry_time)
    set_expiry(expiry_time)


@cached_on_disk
def use_expiring_value(expiry_time):
    compute_expiring_value(expiry_time)


@cached
def raise_unavailable():
    computed.append("unavailable")
    raise Unavailable("No games.")


@cached_on_disk
def replace_fingerprint(dataset):
    dataset.fingerprint = "totals only"


@pytest.fixture(autouse=True)
def reset_computed(empty_cache):
    computed.clear()


def test_concurrent_calls_on_equal_data_compute_once():
    seasons = [build_season([("A", "B", 3, 1)]) for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(sum_runs, seasons)) == [4] * 8
    assert sum_runs(build_season([("A", "B", 3, 2)])) == 5
    assert len(computed) == 2


def test_similar_arguments_have_distinct_keys():
    arguments = [((1, 2), 3), (1, (2, 3)), ("1", 0), (1, 0)]
    assert [return_arguments(*pair) for pair in arguments] == arguments
    assert (return_arguments(first=1), len(computed)) == ((1, 0), 4)


def test_a_result_is_loaded_from_disk_and_recomputed_if_corrupt(empty_cache):
    return_arguments(1)
    memory_cache.clear()
    assert (return_arguments(1), len(computed)) == ((1, 0), 1)
    (file,) = (empty_cache / "results").iterdir()
    file.write_bytes(b"corrupt")
    memory_cache.clear()
    assert (return_arguments(1), len(computed)) == ((1, 0), 2)


def test_zeros_in_saved_replays_change_no_figure(empty_cache):
    command = "conditional", "--data", "sample", "--season", 2020
    expected = run_command(*command)
    for file in (empty_cache / "results").iterdir():
        contents = file.read_bytes()
        middle = len(contents) // 2
        file.write_bytes(contents[:middle] + bytes(4096) + contents[middle + 4096 :])
    memory_cache.clear()
    assert run_command(*command) == expected


def test_unavailable_is_cached():
    for _ in range(2):
        with pytest.raises(Unavailable, match="No games"):
            raise_unavailable()
    assert len(computed) == 1


def test_a_private_result_stays_in_memory_and_in_its_scope(empty_cache):
    scope = create_private_scope()
    upload, other_upload = (
        SimpleNamespace(fingerprint=compute_digest("games", value))
        for value in (scope, create_private_scope())
    )
    assert return_arguments(upload) is return_arguments(upload)
    assert not empty_cache.exists()
    with pytest.raises(KeyError):
        return_arguments.deferred(other_upload).lookup()
    memory_cache.discard_scope(scope)
    with pytest.raises(KeyError):
        return_arguments.deferred(upload).lookup()


def test_expiry_propagates_from_a_cache_hit():
    expiry_time = time.time() + 3600
    compute_expiring_value(expiry_time)
    assert use_expiring_value.deferred(expiry_time).evaluate().expiry_time == expiry_time
    assert return_arguments.deferred(1).evaluate().expiry_time == math.inf


def test_an_expired_result_and_its_users_are_not_stored(empty_cache):
    for _ in range(2):
        use_expiring_value(0)
    assert len(computed) == 2
    assert not (empty_cache / "results").exists()


def test_a_result_is_not_stored_if_its_data_changed_during_the_call(empty_cache):
    replace_fingerprint(SimpleNamespace(fingerprint="with game scores"))
    assert not (empty_cache / "results").exists()


def test_two_processes_compute_a_result_once(empty_cache):
    script = (
        "from xwins.core.cache import cached_on_disk\n"
        "@cached_on_disk\n"
        "def compute(): print('computing', flush=True); return input()\n"
        "print('starting', flush=True); print(compute())"
    )
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": ROOT}
    with subprocess.Popen([sys.executable, "-c", script], **options) as first:
        assert [first.stdout.readline() for _ in range(2)] == ["starting\n", "computing\n"]
        with subprocess.Popen([sys.executable, "-c", script], **options) as second:
            assert second.stdout.readline() == "starting\n"
            assert first.communicate("7\n")[0] == second.communicate("8\n")[0] == "7\n"
    assert not list(empty_cache.glob("locks/*"))
