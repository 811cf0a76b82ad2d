import asyncio
import contextlib
import os
import signal

import psutil
import pytest

from tests.core.jobs import functions
from tests.core.jobs.functions import log_name, wait_until
from xwins.core.cache import create_private_scope
from xwins.core.errors import Unavailable, UserError
from xwins.core.jobs import IOTask, JobFailedError, Priority, QueueFullError, Scheduler
from xwins.core.jobs.scheduling import MAX_API_REQUESTS_PER_CLIENT, Limits

pytestmark = pytest.mark.usefixtures("empty_cache")
TIMEOUT = 60


@contextlib.contextmanager
def create_scheduler(worker_count=2, **limits):
    scheduler = Scheduler(worker_count, Limits(**limits))
    try:
        yield scheduler
    finally:
        scheduler.stop()


@pytest.fixture(scope="module")
def scheduler():
    with create_scheduler(
        grace_seconds=0.1, quiet_seconds=0, lease_seconds=2 * TIMEOUT
    ) as instance:
        yield instance


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


def start_blocking_job(scheduler, release_path, priority=Priority.SLOW):
    """Start a job that runs until `release_path` exists. Return its future and process id."""
    future = scheduler.submit(functions.block_until_released.deferred(release_path), priority)
    pid_path = release_path.with_suffix(".pid")
    wait_until(lambda: pid_path.exists() and pid_path.read_text().endswith("\n"))
    return future, int(pid_path.read_text())


def run_queued(scheduler, log, *requests):
    """Queue `requests` behind a running job, and return the log once all are done."""
    blocker, _ = start_blocking_job(scheduler, log.with_name("release"))
    futures = [scheduler.submit(*request) for request in requests]
    log.with_name("release").touch()
    for future in (blocker, *futures):
        future.result(TIMEOUT)
    return log.read_text().splitlines()


def test_duplicates_run_once_in_another_process(scheduler, log):
    call = log_name.deferred(log, "once")
    assert run_queued(scheduler, log, (call, Priority.API), (call, Priority.SLOW, "b")) == ["once"]
    assert scheduler.submit(call, Priority.API).result(0) != os.getpid()


def test_a_future_is_awaitable(scheduler):
    async def request_square():
        call = functions.compute_square.deferred(12)
        return await asyncio.wrap_future(scheduler.submit(call, Priority.PAGE))

    assert asyncio.run(request_square()) == 144


def test_a_page_runs_while_slow_work_is_queued(scheduler, log, tmp_path):
    running, _ = start_blocking_job(scheduler, tmp_path / "release")
    queued = scheduler.submit(log_name.deferred(log, "slow"), Priority.SLOW)
    scheduler.submit(log_name.deferred(log, "page"), Priority.PAGE).result(TIMEOUT)
    assert log.read_text() == "page\n"
    (tmp_path / "release").touch()
    assert (running.result(TIMEOUT), queued.result(TIMEOUT) > 0) == ("released", True)


def test_a_lone_reader_uses_both_workers_until_another_requests_a_page(log, tmp_path):
    with create_scheduler(quiet_seconds=TIMEOUT) as scheduler:
        blocked = scheduler.submit(functions.block_twice.deferred(tmp_path), Priority.PAGE, "a")
        wait_until(lambda: len(list(tmp_path.glob("*.pid"))) == 2)
        scheduler.submit(log_name.deferred(log, "page"), Priority.PAGE, "b").result(TIMEOUT)
        assert not blocked.done()
        for name in ("first", "second"):
            (tmp_path / name).touch()
        assert blocked.result(TIMEOUT) is None


def test_higher_priorities_run_first(scheduler, log):
    priorities = Priority.BACKGROUND, Priority.API, Priority.SLOW
    requests = [(log_name.deferred(log, priority.name), priority) for priority in priorities]
    assert run_queued(scheduler, log, *requests) == ["SLOW", "API", "BACKGROUND"]


@pytest.mark.parametrize("client", ["same", "other"])
def test_a_range_does_not_delay_a_single_call(scheduler, log, client):
    lines = run_queued(
        scheduler,
        log,
        (functions.log_range.deferred(log, 20), Priority.API, "same"),
        (functions.log_range.deferred(log.with_name("single"), 1), Priority.API, client),
        (log_name.deferred(log, "single"), Priority.API, client),
    )
    assert (len(lines), lines.index("single") <= 2) == (21, True)


def test_one_client_does_not_starve_another(scheduler, log):
    requests = [(log_name.deferred(log, index), Priority.API, "heavy") for index in range(10)]
    requests.append((log_name.deferred(log, "light"), Priority.API, "light"))
    assert run_queued(scheduler, log, *requests).index("light") == 1


def test_open_api_requests_are_limited_by_client(scheduler, log, tmp_path):
    blocker, _ = start_blocking_job(scheduler, tmp_path / "release")
    call, *calls = (log_name.deferred(log, i) for i in range(MAX_API_REQUESTS_PER_CLIENT + 1))
    futures = [scheduler.submit(other, Priority.API, "heavy") for other in calls]
    with pytest.raises(QueueFullError):
        scheduler.submit(call, Priority.API, "heavy")
    accepted = scheduler.submit(call, Priority.API, "light")
    assert all(future.cancel() for future in futures)
    (tmp_path / "release").touch()
    blocker.result(TIMEOUT), accepted.result(TIMEOUT)
    assert log.read_text() == "0\n", "cancelled requests never run"


def test_an_abandoned_job_is_killed_for_a_queued_one(scheduler, log, tmp_path):
    future, pid = start_blocking_job(scheduler, tmp_path / "release", Priority.API)
    future.cancel()
    assert scheduler.submit(log_name.deferred(log, "next"), Priority.API).result(TIMEOUT) != pid
    assert not psutil.pid_exists(pid)


def test_a_background_job_is_preempted_and_run_again(scheduler, log, tmp_path):
    background, pid = start_blocking_job(scheduler, tmp_path / "release", Priority.BACKGROUND)
    assert scheduler.submit(log_name.deferred(log, "api"), Priority.API).result(TIMEOUT) != pid
    (tmp_path / "release").touch()
    assert background.result(TIMEOUT) == "released"


def test_a_job_continues_while_any_client_waits(scheduler, tmp_path):
    first, _ = start_blocking_job(scheduler, tmp_path / "release")
    call = functions.block_until_released.deferred(tmp_path / "release")
    second = scheduler.submit(call, Priority.API, "second")
    first.cancel()
    (tmp_path / "release").touch()
    assert second.result(TIMEOUT) == "released"
    assert len((tmp_path / "release.pid").read_text().split()) == 1


def test_ending_a_lease_stops_the_jobs_of_that_page(scheduler, log, tmp_path):
    call = functions.build_partial_page.deferred(tmp_path / "release")
    future, pid = start_blocking_job(scheduler, tmp_path / "release")
    scheduler.submit(call, Priority.PAGE, "reader", partial=True).result(TIMEOUT)
    future.cancel()
    scheduler.end_leases("reader")
    assert scheduler.submit(log_name.deferred(log, "next"), Priority.API).result(TIMEOUT) != pid


def test_a_job_that_is_no_longer_polled_is_killed(tmp_path):
    with create_scheduler(1, lease_seconds=0.1) as scheduler:
        future, pid = start_blocking_job(scheduler, tmp_path / "release")
        call = functions.build_partial_page.deferred(tmp_path / "release")
        scheduler.submit(call, Priority.PAGE, partial=True).cancel()
        future.cancel()
        wait_until(lambda: not psutil.pid_exists(pid))
    assert not (tmp_path / "release").exists()


@pytest.mark.parametrize(
    ("limits", "message"),
    [({"timeout_seconds": 0.2}, "exceeded 0.2 s"), ({"memory_bytes": 100e6}, "exceeded 100 MB")],
)
def test_a_job_past_a_limit_is_stopped_and_not_retried(tmp_path, limits, message):
    call = functions.allocate_memory.deferred(120_000_000, tmp_path / "never")
    with create_scheduler(1, **limits) as scheduler:
        with pytest.raises(JobFailedError, match=message):
            scheduler.submit(call, Priority.API).result(TIMEOUT)
        assert isinstance(scheduler.submit(call, Priority.API).exception(0), JobFailedError)


def test_a_worker_that_has_grown_is_replaced(log):
    with create_scheduler(1, idle_memory_bytes=1) as scheduler:
        futures = [scheduler.submit(log_name.deferred(log, name), Priority.API) for name in "ab"]
        assert len({future.result(TIMEOUT) for future in futures}) == 2


@pytest.mark.parametrize("is_private", [False, True])
def test_a_job_is_retried_with_its_dependencies(scheduler, empty_cache, is_private):
    call = functions.sum_squares.deferred(4, create_private_scope() if is_private else "")
    assert scheduler.submit(call, Priority.API).result(TIMEOUT) == 14
    assert len(list(empty_cache.glob("results/*"))) == (0 if is_private else 4)


def test_dependencies_work_without_a_writable_directory(scheduler, empty_cache):
    empty_cache.write_text("A file where the directory should be.")
    call = functions.sum_squares.deferred(5, "unwritable")
    assert scheduler.submit(call, Priority.API).result(TIMEOUT) == 30


def test_a_partial_result_is_returned_but_only_the_final_one_is_cached(scheduler, tmp_path):
    call = functions.build_partial_page.deferred(tmp_path / "release")

    def poll_page():
        return scheduler.submit(call, Priority.PAGE, partial=True).result(TIMEOUT)

    final = scheduler.submit(call, Priority.PAGE)
    assert [poll_page(), poll_page(), final.done(), call.is_saved] == ["pending"] * 2 + [False] * 2
    (tmp_path / "release").touch()
    assert [final.result(TIMEOUT), poll_page(), call.is_saved] == ["released", "released", True]


def test_a_page_with_a_failed_part_reports_it_and_is_not_cached(scheduler):
    call = functions.list_failures.deferred("input")
    assert scheduler.submit(call, Priority.PAGE).result(TIMEOUT) == ["Raised for input."]
    with pytest.raises(KeyError):
        call.lookup()


def test_a_download_requested_by_a_worker_runs_in_this_process(scheduler, log):
    future = scheduler.submit(functions.run_download.deferred(log), Priority.API)
    assert (future.result(TIMEOUT), log.read_text()) == (os.getpid(), "downloaded\n")


def test_a_partial_result_is_rebuilt_while_its_download_runs(tmp_path):
    progress, release = tmp_path / "progress", tmp_path / "release"
    call = functions.read_during_download.deferred(progress, release)
    with create_scheduler(1, refresh_seconds=0.05) as scheduler:

        def poll_page():
            return scheduler.submit(call, Priority.PAGE, partial=True).result(TIMEOUT)

        progress.write_text("10%")
        assert poll_page() == "10%"
        progress.write_text("20%")
        wait_until(lambda: poll_page() == "20%", timeout_seconds=30)
        release.touch()


def test_download_lanes_run_concurrently(scheduler, log):
    slow = scheduler.submit(IOTask(wait_until, (log.exists,), lane="slow"), Priority.SLOW)
    scheduler.submit(IOTask(functions.append_line, (log, "quick")), Priority.SLOW)
    assert slow.exception(TIMEOUT) is None


@pytest.mark.parametrize("function", [functions.raise_error, functions.run_failing_dependency])
@pytest.mark.parametrize(
    ("kind", "error_type", "message"),
    [
        ("input", UserError, "Raised for input."),
        ("unavailable", Unavailable, "Raised for unavailable."),
        ("bug", JobFailedError, "The computation failed."),
        ("crash", JobFailedError, "The worker was terminated 3 times; it may be out of memory."),
    ],
)
def test_an_error_reaches_the_caller(scheduler, function, kind, error_type, message):
    error = scheduler.submit(function.deferred(kind), Priority.API).exception(TIMEOUT)
    assert (type(error), str(error)) == (error_type, message)


def test_a_job_whose_worker_is_killed_is_retried(scheduler, tmp_path):
    call = functions.kill_first_worker.deferred(tmp_path / "marker")
    assert scheduler.submit(call, Priority.API).result(TIMEOUT) == "survived"


def test_a_worker_killed_while_idle_fails_no_job(scheduler, log):
    pid = scheduler.submit(log_name.deferred(log, "before"), Priority.API).result(TIMEOUT)
    os.kill(pid, signal.SIGKILL)
    assert scheduler.submit(log_name.deferred(log, "after"), Priority.API).result(TIMEOUT) != pid


def test_workers_preload_modules():
    with create_scheduler(1) as scheduler:
        scheduler.start(preload=["colorsys"])
        call = functions.describe_process.deferred("colorsys", "XWINS_OFFLINE")
        assert scheduler.submit(call, Priority.PAGE).result(TIMEOUT) == (True, "1")


def test_jobs_run_in_this_process_if_no_other_can_start(monkeypatch, log):
    def raise_os_error(*args, **kwargs):
        raise OSError("No space left on device")

    monkeypatch.setattr("loky.ProcessPoolExecutor", raise_os_error)
    with create_scheduler() as scheduler:
        future = scheduler.submit(log_name.deferred(log, "inline"), Priority.API)
        assert future.result(TIMEOUT) == os.getpid()
