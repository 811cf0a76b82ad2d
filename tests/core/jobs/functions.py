"""Functions for the scheduler's tests, in a module that a worker process can import."""

import os
import signal
import sys
import time
from pathlib import Path

from xwins.core import jobs
from xwins.core.cache import cached, cached_on_disk
from xwins.core.errors import Unavailable, UserError


def wait_until(predicate, timeout_seconds=60):
    deadline = time.monotonic() + timeout_seconds
    while not predicate():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)


def append_line(path, line):
    with Path(path).open("a") as file:
        print(line, file=file)
    return os.getpid()


@cached
def log_name(path, name):
    """Append `name` to the file at `path`, and return the process id."""
    return append_line(path, name)


@cached
def block_until_released(path):
    """Write the process id to `path`.pid, and return once `path` exists."""
    append_line(f"{path}.pid", os.getpid())
    wait_until(Path(path).exists)
    return "released"


@cached_on_disk
def compute_square(number, scope=""):
    return number**2


@cached
def sum_squares(count, scope):
    calls = [compute_square.deferred(number, scope) for number in range(count)]
    return sum(jobs.run_all(calls).results.values())


@cached
def log_range(path, count):
    jobs.run_all([log_name.deferred(path, f"part {index}") for index in range(count)])


@cached_on_disk
def build_partial_page(path):
    return jobs.get_ready([block_until_released.deferred(path)]).results.get(0, "pending")


@cached
def block_twice(path):
    jobs.run_all([block_until_released.deferred(path / name) for name in ("first", "second")])


@cached_on_disk
def list_failures(kind):
    return [str(error) for error in jobs.get_ready([raise_error.deferred(kind)]).failures]


@cached
def run_failing_dependency(kind):
    return jobs.run(raise_error.deferred(kind))


@cached
def run_download(path):
    return jobs.run(jobs.IOTask(append_line, (path, "downloaded")))


@cached
def read_during_download(progress_path, release_path):
    jobs.get_ready([jobs.IOTask(block_until_released_in_thread, (release_path,))])
    return progress_path.read_text()


def block_until_released_in_thread(path):
    wait_until(path.exists)


@cached
def raise_error(kind):
    if kind == "crash":
        os._exit(1)
    errors = {"input": UserError, "unavailable": Unavailable, "bug": ZeroDivisionError}
    raise errors[kind](f"Raised for {kind}.")


@cached
def kill_first_worker(marker_path):
    """Kill the first process that runs this, as the system does when memory runs out."""
    if not Path(marker_path).exists():
        Path(marker_path).touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return "survived"


@cached
def allocate_memory(size_bytes, path):
    ballast = b"x" * size_bytes
    wait_until(Path(path).exists)
    return len(ballast)


@cached
def describe_process(module, variable):
    return module in sys.modules, os.environ.get(variable)
