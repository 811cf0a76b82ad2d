"""Starts the pybaseball subprocess and sends it paced requests."""

import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from xwins.core.cache import storage
from xwins.core.settings import get_settings
from xwins.core.sources.download import (
    SourceConnectionError,
    SourceError,
    check_status,
    pace_requests,
    parse_retry_after,
    require_network,
)

DEADLINE_SECONDS = 30.0  # For one page.
_MIN_INTERVAL_SECONDS = 6.0  # Baseball-Reference bans hosts that send requests more often.
_PACED_URL = "https://www.baseball-reference.com"  # FanGraphs' requests share its interval.


class Scraper:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def fetch_rows(self, function: str, **arguments: object) -> list[dict[str, Any]]:
        """Call `function` of `child.py` and return its table's rows, or raise `SourceError`."""
        mirror = get_settings().pybaseball
        request = {"function": function, "deadline": DEADLINE_SECONDS, "mirror": mirror}
        with pace_requests(mirror or _PACED_URL, _MIN_INTERVAL_SECONDS):
            response = self._send_request(request | arguments)
        if not response or "connection_failed" in response:
            raise SourceConnectionError
        check_status(response.get("status", 200), parse_retry_after(response.get("retry_after")))
        if not response["rows"]:
            raise SourceError("sent a page that pybaseball cannot read")
        return response["rows"]

    def _send_request(self, request: dict[str, object]) -> dict[str, Any]:
        stdin, stdout = self._process.stdin, self._process.stdout
        assert stdin
        assert stdout
        try:
            print(json.dumps(request), file=stdin, flush=True)
            return json.loads(stdout.readline())
        except OSError, ValueError:  # It has ended itself at the deadline.
            return {}


@contextlib.contextmanager
def open_scraper() -> Iterator[Scraper]:
    """Start the subprocess, holding a lock so that one runs among all users of the cache."""
    require_network()
    with storage.acquire_lock("pybaseball"):
        # Left to themselves, pybaseball and its matplotlib make folders in the home directory.
        directories = {
            "PYBASEBALL_CACHE": str(Path(__file__).parent),  # It must exist, but is not written to.
            "MPLCONFIGDIR": str(get_settings().cache / "matplotlib"),
        }
        process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("child.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            env=os.environ | directories,
        )
        with contextlib.suppress(BrokenPipeError), process:
            try:
                yield Scraper(process)
            finally:
                process.kill()
