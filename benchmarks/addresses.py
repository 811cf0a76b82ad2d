"""Times a cached endpoint against Starlette serving the same bytes from a file."""

import contextlib
import http.client
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.timing import Result, check_ratio, measure_median_seconds
from tests.support import browser

PATHS = ("luck.csv?season=2012", "games.csv?season=2012", "wins.json?season=1901-2024")
_STATIC_SERVER_SCRIPT = """
import sys, uvicorn
from starlette.staticfiles import StaticFiles
uvicorn.run(StaticFiles(directory="."), port=int(sys.argv[1]), access_log=False)
"""


def measure(paths: tuple[str, ...] = PATHS) -> Iterator[Result]:
    with contextlib.ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (directory / "_stcore").mkdir()
        (directory / "_stcore" / "health").touch()  # What `browser.run_server` waits for.
        xwins_server = stack.enter_context(browser.run_server())
        static_server = stack.enter_context(
            browser.run_server({}, [sys.executable, "-c", _STATIC_SERVER_SCRIPT], directory)
        )
        for path in paths:
            while not (body := _fetch_body(xwins_server.url, f"/api/{path}")):
                pass
            (directory / "file").write_bytes(body)
            times = measure_median_seconds(
                partial(_fetch_body, xwins_server.url, f"/api/{path}"),
                partial(_fetch_body, static_server.url, "/file"),
                rounds=200,
            )
            label = f"`/api/{path}`, cached ({len(body) / 1000:,.0f} kB)"
            yield check_ratio(label, *times, "a static file", 3)


def _fetch_body(base_url: str, path: str) -> bytes | None:
    """Return the response body, or None for status 503."""
    with contextlib.closing(http.client.HTTPConnection(urlsplit(base_url).netloc)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        if response.status not in (200, 503):
            raise RuntimeError(response.read().decode())
        return response.read() if response.status == 200 else None
