import os
import subprocess
import sys

import pytest

from tests.core.jobs import functions
from tests.support.browser import ROOT
from xwins.core import jobs
from xwins.core.errors import UserError
from xwins.core.jobs import batches

pytestmark = pytest.mark.usefixtures("empty_cache")


@pytest.fixture
def first_calls(monkeypatch, tmp_path):
    """The two calls that run inline, after which every batch moves to two workers."""
    monkeypatch.setattr(batches, "PARALLEL_THRESHOLD_SECONDS", 0)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    return [functions.log_name.deferred(tmp_path / "log", name) for name in "ab"]


def test_outside_a_job_missing_calls_are_computed_inline(tmp_path):
    (tmp_path / "release").touch()
    assert functions.build_partial_page(tmp_path / "release") == "released"
    assert functions.sum_squares(4, "") == 14
    assert functions.run_download(tmp_path / "log") == os.getpid()


def test_workers_return_results_in_order_despite_a_crash(first_calls, tmp_path):
    batch = jobs.run_all(
        [
            *first_calls,
            functions.kill_first_worker.deferred(tmp_path / "marker"),
            functions.raise_error.deferred("unavailable"),
            functions.sum_squares.deferred(4, ""),
            functions.log_name.deferred(tmp_path / "log", "last"),
        ]
    )
    assert list(batch.results) == [0, 1, 2, 4, 5]
    assert (batch.results[2], batch.results[4]) == ("survived", 14)
    assert batch.results[0] == os.getpid() != batch.results[5]
    assert str(batch.errors[3]) == "Raised for unavailable."


@pytest.mark.parametrize(("kind", "error_type"), [("input", UserError), ("bug", ZeroDivisionError)])
def test_a_workers_exception_is_raised_unchanged(first_calls, kind, error_type):
    with pytest.raises(error_type, match=f"Raised for {kind}"):
        jobs.run_all([*first_calls, functions.raise_error.deferred(kind)])


def test_a_script_needs_no_main_guard_and_its_workers_exit_with_it(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os\n"
        "from xwins.core import jobs\n"
        "from tests.core.jobs.functions import describe_process\n"
        "name = 'OPENBLAS_NUM_THREADS'\n"
        "call = describe_process.deferred('pandas', name)\n"
        "future = jobs.scheduler.submit(call, jobs.Priority.API)\n"
        "print(*future.result(), os.environ.get(name), flush=True)\n"
        "os.kill(os.getpid(), 9)"
    )
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    del environment["OPENBLAS_NUM_THREADS"]
    # The pipe closes only when the worker, which shares it, has exited.
    process = subprocess.run(
        [sys.executable, script], env=environment, capture_output=True, text=True, timeout=60
    )
    assert process.stdout == "False 1 None\n"
