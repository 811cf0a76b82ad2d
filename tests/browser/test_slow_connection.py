"""A reader who taps faster than the server's responses arrive.

Each tap sends the URL and every control as the browser has them, which may be out of date.
"""

import re
import time

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.support.browser import (
    TIMEOUT_SECONDS,
    expect_answer,
    follow_url,
    load_page,
    parse_location,
    select_option,
    wait_until_rendered,
)

pytestmark = pytest.mark.slow


class Connection:
    """The page's connection to the server, whose messages can be held back."""

    def __init__(self, page):
        self._page, self._held = page, None
        page.route_web_socket("**/_stcore/stream", self._connect)

    def _connect(self, socket):
        self._socket = socket
        socket.connect_to_server().on_message(self._forward_message)

    def _forward_message(self, message):
        if self._held is None:
            self._socket.send(message)
        else:
            self._held.append(message)

    def _list_held_types(self):
        return [ForwardMsg.FromString(message).WhichOneof("type") for message in self._held]

    def hold_response(self, action):
        """Let the server draw the whole page for `action`, and keep that from the browser."""
        self._held = self._held or []
        start_index = len(self._held)
        action()
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while "script_finished" not in self._list_held_types()[start_index:]:
            assert time.monotonic() < deadline, "The server never responded."
            self._page.evaluate("new Promise(requestAnimationFrame)")  # Dispatches the messages.

    def release_url_change(self):
        for _ in range(self._list_held_types().index("page_info_changed") + 1):
            self._socket.send(self._held.pop(0))

    def release_messages(self):
        held, self._held = self._held, None
        for message in held:
            self._socket.send(message)
        wait_until_rendered(self._page)


@pytest.fixture
def connection(page):
    return Connection(page)


def open_season_tab(page):
    page.get_by_role("radio", name="Game by game").click()


def test_a_second_tap_keeps_the_first(site, page, connection):
    load_page(page, f"{site}/team?season=2012&team=BAL")
    connection.hold_response(lambda: select_option(page, "Season", "1983"))
    connection.hold_response(lambda: open_season_tab(page))
    connection.release_messages()
    assert parse_location(page)[1] == {"season": "1983", "team": "BAL", "tab": "season"}
    expect_answer(page, "The 1983 Orioles")


@pytest.mark.parametrize(
    ("before", "season", "team", "name"),
    [
        # "Baltimore Orioles" also names the club of 1901, which became the Yankees.
        ("season=2012&team=BAL", "1950", "SLB", "St. Louis Browns"),
        # The same code under another name. "Washington Senators" could be the Rangers, too.
        ("season=1960&team=WSH", "2012", "MIN", "Minnesota Twins"),
        ("season=2021&team=CLE", "2022", "CLE", "Cleveland Guardians"),
    ],
)
def test_last_seasons_team_name_is_not_a_pick(site, page, connection, before, season, team, name):
    load_page(page, f"{site}/team?{before}")
    connection.hold_response(lambda: select_option(page, "Season", season))
    connection.release_url_change()
    page.wait_for_url(f"**season={season}*")
    connection.hold_response(lambda: open_season_tab(page))
    connection.release_messages()
    assert parse_location(page)[1] == {"season": season, "team": team, "tab": "season"}
    expect(page.get_by_role("combobox", name="Team")).to_have_value(name)
    assert page.locator(".note", has_text="could be").count() == 0


def test_controls_that_back_has_yet_to_reset_do_not_undo_it(site, page, connection):
    load_page(page, f"{site}/team?season=2012&team=BAL")
    select_option(page, "Team", "Cincinnati Reds")
    expect_answer(page, "The 2012 Reds")
    connection.hold_response(page.go_back)
    connection.hold_response(lambda: open_season_tab(page))
    connection.release_messages()
    assert parse_location(page)[1] == {"season": "2012", "team": "BAL", "tab": "season"}

    select_option(page, "Team", "Cincinnati Reds")  # Picked on purpose, the same value counts.
    expect_answer(page, "The 2012 Reds")


def test_a_late_response_does_not_change_the_url_of_a_link(site, page, connection):
    load_page(page, f"{site}/?season=2012")
    connection.hold_response(lambda: select_option(page, "Season", "1983"))
    connection.hold_response(
        page.locator("table").get_by_role("link", name=re.compile(r"^Reds\b")).click
    )
    connection.release_messages()
    expect_answer(page, "The 2012 Reds")
    assert parse_location(page) == ("team", {"season": "2012", "team": "CIN"})


def test_controls_whose_code_arrives_after_a_rerun_show_the_view(site, page):
    held_routes = []
    page.route("**/Selectbox.*.js", lambda route: held_routes.append(route))
    page.goto(f"{site}/team?season=2012&team=BAL")
    # The static page covers the app until every widget has loaded, so only a script can click.
    page.locator("#root button", has_text="Game by game").dispatch_event("click")
    page.wait_for_url("**tab=season*")
    expect(page.locator('[data-test-script-state="notRunning"]')).to_be_attached()
    assert held_routes
    page.unroute("**/Selectbox.*.js")
    wait_until_rendered(page)
    expect(page.get_by_role("combobox", name="Season")).to_have_value("2012")
    expect(page.get_by_role("combobox", name="Team")).to_have_value("Baltimore Orioles")


def test_an_earlier_url_typed_in_again_is_applied(site, page):
    load_page(page, f"{site}/team?season=2021&team=CLE")
    select_option(page, "Season", "2022")
    expect_answer(page, "The 2022 Guardians")
    expect(page.get_by_role("combobox", name="Team")).to_have_value("Cleveland Guardians")
    load_page(page, f"{site}/team?season=2021&team=CLE")
    expect_answer(page, "The 2021 Indians")


def test_a_long_visit_reuses_its_controls_keys(site, page):
    """Each key costs the server memory until the reader leaves."""
    load_page(page, f"{site}/?season=2000")
    keys = set()
    for year in range(2001, 2011):
        follow_url(page, f"./?season={year}")
        expect(page.get_by_role("combobox", name="Season")).to_have_value(str(year))
        keys.add(page.locator('[class*="st-key-control-season-"]').get_attribute("class"))
    assert len(keys) <= 8
    select_option(page, "Season", "2003")
    expect_answer(page, "In 2003")
