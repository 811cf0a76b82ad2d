"""Simulated browser tabs that speak Streamlit's protocol, and the servers that they connect to."""

import asyncio
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from tests.support import browser

# Another checkout to measure, such as that of an earlier commit.
CHECKOUT = Path(os.environ.get("XWINS_BENCHMARK_CHECKOUT", browser.ROOT))
PREPARED_YEARS = range(2001, 2007)
TEAMS = ("BOS", "NYY", "CHC", "CIN", "STL", "PIT", "DET", "CLE")  # In every season since 1920.


class Tab:
    """One browser tab. It caches large messages, and runs the timers that the page sets."""

    def __init__(self, connection: ClientConnection) -> None:
        self._connection = connection
        self._state = BackMsg().rerun_script
        self._timers: dict[str, float] = {}
        self.error_count = 0
        self.has_page = False  # False if the last rerun drew no page, as when a server refuses.

    async def open(self, url: str) -> None:
        """Follow a link, and receive the page to its end."""
        self._state.page_name, _, self._state.query_string = url.partition("?")
        self._state.page_script_hash = ""
        await self._rerun(is_history_navigation=True)

    async def poll_for(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._timers and time.monotonic() + min(self._timers.values()) < deadline:
            await self.poll()
        await asyncio.sleep(deadline - time.monotonic())

    async def finish(self) -> None:
        """Wait until no progress bar is left."""
        while self._timers:
            await self.poll()

    async def poll(self) -> None:
        await asyncio.sleep(min(self._timers.values()))
        for fragment_id in list(self._timers):
            if fragment_id in self._timers:
                await self._rerun(fragment_id=fragment_id, is_auto_rerun=True)

    async def _rerun(self, **fields: object) -> None:
        request = BackMsg(rerun_script=fields)
        request.rerun_script.MergeFrom(self._state)
        await self._connection.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await self._connection.recv())
            self._handle_message(message)
            is_finished = message.HasField("script_finished")
            if is_finished and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return

    def _handle_message(self, message: ForwardMsg) -> None:
        if message.metadata.cacheable and message.hash not in self._state.cached_message_hashes:
            self._state.cached_message_hashes.append(message.hash)
            del self._state.cached_message_hashes[:-32]  # A browser drops old messages too.
        match message.WhichOneof("type"):
            case "navigation":  # The whole page is being drawn, and not just a fragment.
                self._state.page_script_hash = message.navigation.page_script_hash
                self._timers.clear()
                self.has_page = False
            case "auto_rerun":
                self._timers[message.auto_rerun.fragment_id] = message.auto_rerun.interval
            case "stop_auto_rerun":
                for fragment_id in message.stop_auto_rerun.fragment_ids:
                    self._timers.pop(fragment_id, None)
            case "page_info_changed":
                self._state.query_string = message.page_info_changed.query_string
            case "delta":
                self.error_count += message.delta.new_element.HasField("exception")
                self.has_page |= message.delta.new_element.HasField("html")


@contextlib.asynccontextmanager
async def open_tab(server: subprocess.Popen) -> AsyncIterator[Tab]:
    url = f"{server.url.replace('http', 'ws')}/_stcore/stream"
    options = {"max_size": None, "open_timeout": None, "ping_interval": None, "close_timeout": 0}
    async with connect(url, proxy=None, **options) as connection:
        yield Tab(connection)


@contextlib.contextmanager
def run_xwins(is_prepared: bool = False) -> Iterator[subprocess.Popen]:
    """Serve `CHECKOUT` on an empty cache, or on one precomputed for `PREPARED_YEARS`."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        settings = {"XWINS_CACHE": cache, "XWINS_PRECOMPUTE": "1", "PYTHONPATH": str(CHECKOUT)}
        if is_prepared:
            # Preparing takes minutes, so the result is kept for the other benchmarks of this run.
            settings["XWINS_CACHE"] = str(Path(os.environ["XWINS_CACHE"]).with_name("prepared"))
            seasons = f"{PREPARED_YEARS[0]}-{PREPARED_YEARS[-1]}"
            command = [sys.executable, "-m", "xwins", "fetch", "--precompute", "--season", seasons]
            subprocess.run(
                command, cwd=CHECKOUT, env=os.environ | settings, check=True, capture_output=True
            )
        with browser.run_server(settings, cwd=CHECKOUT) as server:
            yield server


def run_floor() -> contextlib.AbstractContextManager[subprocess.Popen]:
    options = [
        "--server.address=127.0.0.1",
        "--server.headless=true",
        "--server.fileWatcherType=none",
        "--browser.gatherUsageStats=false",
        "--runner.postScriptGC=false",
    ]
    command = [sys.executable, "-m", "streamlit", "run", "floor_app.py", *options, "--server.port"]
    return browser.run_server({}, command, Path(__file__).parent)


def list_processes(server: subprocess.Popen) -> list[psutil.Process]:
    """Return the serving process and its workers."""
    process = psutil.Process(server.pid)
    return [process, *process.children(recursive=True)]
