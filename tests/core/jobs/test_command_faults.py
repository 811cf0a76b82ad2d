"""Commands with missing data, a full disk or an interrupt."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.support import run_command
from tests.support.browser import ROOT

XWINS = [sys.executable, "-m", "xwins"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": ROOT}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full and signals")


@pytest.mark.parametrize("command", ["luck", "wins", "compare"])
def test_a_command_that_fell_back_on_totals_says_so_even_offline(command):
    outcome = run_command(command, "--season", "2011-2012")
    assert outcome.status == 0
    assert "2011–2012: Season totals only. To get game scores, unset XWINS_OFFLINE" in outcome.err


def test_leagues_that_have_only_totals_are_not_sent_for_game_logs():
    outcome = run_command("wins", "--season", 1943, "--league", "NAL")
    assert (outcome.status, "XWINS_OFFLINE" in outcome.err) == (0, False)


def test_a_club_under_another_name_is_pointed_out():
    outcome = run_command("luck", "--season", 1901, "--team", "BAL")
    assert "That franchise played as the Milwaukee Brewers." in outcome.err


@on_linux
def test_a_full_disk_changes_no_figure(mlb, empty_cache):
    command = "luck", "--season", "2011-2013", "--team", "BAL"
    file_size_limit = [
        "sh",
        "-c",
        'ulimit -f 0; exec "$@"',
        "sh",
    ]  # Not a byte can go into any file.
    full = subprocess.run([*file_size_limit, *XWINS, *command], **PIPES)
    assert not [path for path in empty_cache.rglob("*") if path.is_file()]
    assert (full.returncode, full.stdout, full.stderr) == (0, run_command(*command).out, "")
    assert "83.4" in full.stdout.splitlines()[-1]


@on_linux
@pytest.mark.parametrize("arguments", [["wins", "--format", "csv"], ["--help"]])
def test_output_to_a_full_disk_is_one_line_and_a_failure(arguments):
    with Path("/dev/full").open("w") as full:
        process = subprocess.run([*XWINS, *arguments], **PIPES | {"stdout": full})
    assert (process.returncode, process.stderr.count("\n")) == (1, 1)
    assert "No space left on device" in process.stderr


def _build_library_check(library):
    return lambda process: any(library in part.path for part in process.memory_maps())


def _has_worker(process):
    return any("--process-name" in child.cmdline() for child in process.children())


@pytest.mark.slow
@on_linux
@pytest.mark.parametrize(
    ("is_ready", "setup_code"),
    [
        (_build_library_check("numpy"), ""),
        (_build_library_check("pandas"), ""),
        (
            _has_worker,
            "from xwins.core.jobs import batches; batches.PARALLEL_THRESHOLD_SECONDS = 0",
        ),
    ],
    ids=["numpy", "pandas", "workers"],
)
def test_ctrl_c_prints_no_traceback(empty_cache, is_ready, setup_code):
    script = (
        "import os, signal; from xwins.__main__ import main\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"os.process_cpu_count = lambda: 2\n{setup_code}\nmain()"
    )
    arguments = ["weibull", "--data", "sample", "--season", "2011-2020"]
    with psutil.Popen(
        [sys.executable, "-c", script, *arguments], process_group=0, **PIPES
    ) as process:
        while process.poll() is None and not is_ready(process):
            time.sleep(0.005)
        os.killpg(process.pid, signal.SIGINT)
        out, err = process.communicate(timeout=60)
        assert (process.returncode, out, err.strip()) in [
            (-signal.SIGINT, "", ""),
            (130, "", "xwins: Stopped."),
        ]
