"""A real server and a real browser, for tests and benchmarks."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
import weakref
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

lazy from playwright.sync_api import expect, sync_playwright
lazy from streamlit.proto.BackMsg_pb2 import BackMsg
lazy from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

ROOT = Path(__file__).parents[2]
TIMEOUT_SECONDS = 90
_CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
]
_TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
_IS_RENDERED = """() => {
    const count = (selector) => document.querySelectorAll(selector).length;
    return count('[data-test-script-state="notRunning"]') && count('#root footer')
        && !count('#static-page, .xwins .pending, [data-stale="true"], [data-testid="stSkeleton"]')
        && count('.chart-head') <= count('.js-plotly-plot .main-svg:first-child');
}"""


def find_chromium():
    names = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
    return next(filter(None, map(shutil.which, names)), None)


@contextlib.contextmanager
def launch_chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=_CHROMIUM_FLAGS)
        yield browser
        browser.close()


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def run_server(env=None, command=None, cwd=ROOT, log=subprocess.DEVNULL, port=None):
    """Serve the dashboard on a free port, and yield the process, with its `url` set.

    The port number is appended to `command`. Only Streamlit's health check is requested, so a
    test's first page is the server's first.
    """
    port = port or find_free_port()
    command = command or [sys.executable, "-m", "xwins", "serve", "--port"]
    environment = os.environ | {"XWINS_OFFLINE": "1", "XWINS_PRECOMPUTE": "0"} | (env or {})
    process = subprocess.Popen(
        [*command, str(port)], cwd=cwd, env=environment, stdout=log, stderr=log
    )
    base_path = environment.get("STREAMLIT_SERVER_BASE_URL_PATH", "")
    process.url = f"http://127.0.0.1:{port}/{base_path}".rstrip("/")
    try:
        wait_until_up(f"{process.url}/_stcore/health", process)
        yield process
    finally:
        process.kill()
        process.wait()


def wait_until_up(url, process, timeout_seconds=120):
    deadline = time.monotonic() + timeout_seconds
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError), urllib.request.urlopen(url, timeout=5):
            return
        time.sleep(0.1)
    raise RuntimeError(f"Nothing answered at {url}.")


class _RerunTracker:
    """Reads a page's WebSocket, since the DOM does not show that a rerun has been requested."""

    def __init__(self, page):
        self.state = "idle"
        page.on("websocket", self._watch_socket)

    def _watch_socket(self, websocket):
        websocket.on("framesent", self._handle_sent)
        websocket.on("framereceived", self._handle_received)

    def _handle_sent(self, frame):
        if BackMsg.FromString(frame).HasField("rerun_script"):
            self.state = "requested"

    def _handle_received(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session"):  # It starts every rerun.
            self.state = "running"
        elif message.HasField("script_finished") and self.state == "running":
            is_restarting = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
            self.state = "requested" if is_restarting else "idle"


_trackers = weakref.WeakKeyDictionary()


def track_reruns(page):
    """Call this before `page` loads the app, for `wait_until_rendered` to see requested reruns."""
    if page not in _trackers:
        _trackers[page] = _RerunTracker(page)
    return _trackers[page]


def wait_until_rendered(page, timeout_seconds=TIMEOUT_SECONDS):
    """Wait until the app has drawn its last rerun, with no pending result or undrawn chart."""
    tracker, deadline = track_reruns(page), time.monotonic() + timeout_seconds
    while time.monotonic() < deadline:
        page.wait_for_function(_IS_RENDERED, timeout=timeout_seconds * 1000)
        was_idle = tracker.state == "idle"
        page.evaluate(_TWO_FRAMES)  # The page sends and applies messages asynchronously.
        if was_idle and tracker.state == "idle" and page.evaluate(_IS_RENDERED):
            return
    raise TimeoutError(f"A rerun of {page.url} is still {tracker.state}.")


def load_page(page, url):
    track_reruns(page)
    page.goto(url)
    wait_until_rendered(page)


def follow_url(page, url):
    """Open the relative `url` as the page's own links do, in the same session."""
    page.evaluate(
        """url => {
            const link = Object.assign(document.createElement('a'), { href: url });
            document.querySelector('#root footer').append(link);
            link.click();
            link.remove();
        }""",
        url,
    )
    wait_until_rendered(page)


def parse_location(page):
    """Return the last segment of the page's path, and its query."""
    parts = urlsplit(page.url)
    return parts.path.rpartition("/")[2], dict(parse_qsl(parts.query))


def expect_answer(page, text):
    expect(page.locator("#root h1")).to_contain_text(text)
    wait_until_rendered(page)


def select_option(page, label, option):
    box = page.get_by_role("combobox", name=label)
    box.click()  # Typing alone would scroll to it, and a scroll closes the list.
    box.fill(option)
    page.get_by_role("option", name=option).click()


def click_share_action(page, label, block=None):
    """Click `label` in the Share menu of the exhibit `block`, by default the first that has it."""
    footers = page.locator(f'#root [data-block="{block}"]' if block else "#root .exhibit-foot")
    footer = footers.filter(has_text=label).first
    if not footer.locator("details[open]").count():
        footer.locator("summary").click()
    footer.get_by_text(label, exact=True).click()


def download_file(page, label="Download CSV", block=None):
    """Return the name and contents of the file that a Share menu's action `label` saves."""
    with page.expect_download() as download:
        click_share_action(page, label, block)
    page.keyboard.press("Escape")
    return download.value.suggested_filename, download.value.path().read_bytes()


def read_clipboard(page):
    expect(page.get_by_text("Copied", exact=True)).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def upload_file(page, text, name="league.csv"):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("input[type=file]").set_input_files(file)
