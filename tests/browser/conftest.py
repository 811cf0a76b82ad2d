"""One server for all browser tests. It has a base path, so that every URL must be relative."""

import contextlib
import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.core.importers.support import build_league_csv
from tests.support import browser

DEVICES = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True},
}
_TIMEOUT_MILLISECONDS = 30_000

expect.set_options(timeout=_TIMEOUT_MILLISECONDS)


class Server(contextlib.ExitStack):
    """The dashboard, with game logs if there is test data, and the published league `spring`."""

    def __init__(self, cache_directory, leagues_directory):
        super().__init__()
        self.cache_directory, self.leagues_directory = cache_directory, leagues_directory
        league = build_league_csv(list("ABCD"), played=24, to_play=12)
        (self.leagues_directory / "spring.csv").write_text(league)
        self._port = browser.find_free_port()

    def restart(self):
        self.close()
        data = os.environ.get("XWINS_TEST_DATA")
        settings = {
            "XWINS_CACHE": str(self.cache_directory),
            "XWINS_GAMELOGS": str(Path(data, "retrosheet").resolve()) if data else "",
            "XWINS_PLAYS": str(Path(data, "plays").resolve()) if data else "",
            "XWINS_LEAGUES": str(self.leagues_directory),
            "STREAMLIT_SERVER_BASE_URL_PATH": "baseball",
            "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "0",  # A reconnection gets a new session.
        }
        self.url = self.enter_context(browser.run_server(settings, port=self._port)).url


@pytest.fixture(scope="session")
def server(tmp_path_factory, cache_directories):
    if not browser.find_chromium():
        pytest.skip("Chromium is not installed")
    with Server(cache_directories["gamelogs"], tmp_path_factory.mktemp("leagues")) as running:
        running.restart()
        yield running


@pytest.fixture
def site(server):
    return server.url


@pytest.fixture(scope="module")  # While Playwright runs, no other test can start an event loop.
def chromium(server):
    with browser.launch_chromium() as launched:
        yield launched


@pytest.fixture
def create_page(chromium):
    """Returns a function that opens a page in a new context. An uncaught script error fails."""
    errors = []
    with contextlib.ExitStack() as contexts:

        def create(device="desktop", **options):
            permissions = ["clipboard-read", "clipboard-write"]
            context = chromium.new_context(permissions=permissions, **DEVICES[device], **options)
            contexts.enter_context(context).set_default_timeout(_TIMEOUT_MILLISECONDS)
            page = context.new_page()
            page.on("pageerror", errors.append)
            browser.track_reruns(page)
            return page

        yield create
    assert errors == []


@pytest.fixture
def page(create_page):
    return create_page()


@pytest.fixture
def phone(create_page):
    return create_page("phone")


@pytest.fixture(params=DEVICES)
def device(request):
    return request.param
