"""Uploaded leagues and predictions, which the browser stores, and leagues shared by link."""

import csv
import html
import io
import itertools
import random
import re
import urllib.request
from urllib.parse import urlencode

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.core.importers.support import MARKUP_NAMES, build_league_csv, import_dataset
from tests.support.browser import (
    download_file,
    expect_answer,
    follow_url,
    load_page,
    parse_location,
    read_clipboard,
    upload_file,
    wait_until_rendered,
)
from xwins.core.importers.limits import MAX_MEGABYTES
from xwins.core.importers.link import encode_link
from xwins.core.models import MODELS
from xwins.pages.site import PAGES

MARKUP = ':is(img, .katex, a[href*=":9/"], [data-testid="stException"]), b:text-is("$A$")'
# Every answer that is ever drawn, however briefly, and every wait for the browser's copy.
RECORD_ANSWERS = """window.seen = new Set();
new MutationObserver(() => {
  for (const line of document.querySelectorAll('#root h1'))
    seen.add(line.textContent);
}).observe(document, {childList: true, subtree: true, characterData: true});
window.WebSocket = class extends WebSocket {
  constructor(...options) { super(...options); window.socket = this; }
};"""
# Collects the text of every note that is ever visible, however briefly.
RECORD_NOTES = """window.notes = new Set();
new MutationObserver(() => {
  for (const note of document.querySelectorAll('.note'))
    if (note.checkVisibility({visibilityProperty: true})) notes.add(note.textContent);
}).observe(document, {childList: true, subtree: true});"""
# Opens the Team page as soon as the browser starts to send its saved file.
LEAVE_WHILE_LOADING = """new MutationObserver((_, observer) => {
  if (!document.querySelector('#root')?.textContent.includes('predictions are loading')) return;
  observer.disconnect();
  history.pushState({}, '', './team?season=2012&team=BAL');
  dispatchEvent(new PopStateEvent('popstate'));
}).observe(document, {childList: true, subtree: true});"""
OPENING = "Opening your league…"
pytestmark = pytest.mark.slow


def upload_league(page, site, text, top=4):
    load_page(page, f"{site}/upload")
    upload_file(page, text)
    expect_answer(page, "The file has 12 teams")
    box = page.get_by_role("spinbutton", name="Teams in the playoffs")
    box.fill(str(top))
    box.press("Enter")
    expect(page.get_by_text("say how many teams qualify")).to_have_count(0)
    wait_until_rendered(page)


def read_figures(page):
    assert page.locator(MARKUP).count() == 0
    return page.locator("h1").inner_text(), page.locator("table").first.inner_text()


def assert_reopened(page, expected):
    page.wait_for_function("line => seen.has(line)", arg=OPENING)
    expect_answer(page, expected[0])
    assert read_figures(page) == expected
    assert set(page.evaluate("[...seen]")) == {OPENING, expected[0]}
    page.evaluate("seen.clear()")


def rerun_after_reconnect(page):
    """A page that reconnects may not rerun until its reader does something."""
    expect(page.locator('[data-test-connection-state="CONNECTED"]')).to_be_attached()
    page.wait_for_function("socket !== closedSocket && socket.readyState === WebSocket.OPEN")
    follow_url(page, page.url)


def fetch_preview_tags(url):
    with urllib.request.urlopen(url) as response:
        document = response.read().decode()
    assert MARKUP_NAMES[1] not in document
    tags = re.findall(r'<meta property="og:(\w+)" content="([^"]*)"', document)
    return {name: html.unescape(content) for name, content in tags}


def test_an_upload_survives_a_reload_a_dropped_connection_and_a_restart(server, site, page):
    page.add_init_script(RECORD_ANSWERS)
    upload_league(page, site, build_league_csv(to_play=26))
    follow_url(page, "./team?" + urlencode({"data": "upload", "team": MARKUP_NAMES[1]}))
    expected = read_figures(page)
    assert MARKUP_NAMES[1] in expected[0]

    page.reload()
    assert_reopened(page, expected)
    for disconnect in (lambda: page.evaluate("socket.close()"), server.restart):
        page.evaluate("window.closedSocket = socket")
        disconnect()
        rerun_after_reconnect(page)
        assert_reopened(page, expected)

    page.goto(f"{site}/upload")
    expect_answer(page, "130 games")
    upload_file(page, build_league_csv(played=140, to_play=16))
    expect_answer(page, "140 games")
    upload_file(page, "eggs\nmilk\n", "list.csv")
    expect_answer(page, "list.csv")
    page.reload()
    expect_answer(page, "140 games")
    expect(page.get_by_role("spinbutton", name="Teams in the playoffs")).to_have_value("4")

    page.get_by_role("button", name="Remove my file").click()
    expect_answer(page, "Upload your league")
    load_page(page, f"{site}/?data=upload")
    expect(page.locator(".note")).to_contain_text("only the browser that uploaded it has")
    assert not any(b"Badgers" in file.read_bytes() for file in server.cache_directory.rglob("*.gz"))


def test_replaced_league_is_restored_in_a_later_session(site, page):
    upload_league(page, site, build_league_csv())
    upload_file(page, build_league_csv(list("ABCD"), played=8), "other.csv")
    expect_answer(page, "4 teams")
    expect(page.get_by_text("stays in this browser")).to_be_visible()
    load_page(page, f"{site}/upload")
    expect_answer(page, "4 teams")
    expect(page.locator('header.top a[href^="./team?data=upload"]')).to_have_count(1)
    page.get_by_role("button", name="Go back to the previous file").click()
    expect_answer(page, "130 games")
    expect(page.get_by_role("spinbutton", name="Teams in the playoffs")).to_have_value("4")


def test_a_file_at_the_limit_survives_a_reload(site, page, tmp_path):
    header, *rows = build_league_csv().splitlines()
    generator = random.Random(0)  # Random letters, so that the browser's copy is large too.
    max_bytes = MAX_MEGABYTES * 1_000_000  # As the upload box counts them.
    width = (max_bytes - 20_000) // len(rows) // 8
    notes = ([generator.randbytes(width).hex() for _ in range(4)] for _ in rows)
    lines = [",".join([row, *cells]) for row, cells in zip(rows, notes, strict=True)]
    text = "\n".join([f"{header},w,x,y,z", *lines])
    file = tmp_path / "large.csv"
    assert 0.99 * max_bytes < file.write_bytes(text.encode()) <= max_bytes
    load_page(page, f"{site}/upload")
    page.locator("input[type=file]").set_input_files(file)
    expect_answer(page, "12 teams and 130 games")
    expect(page.get_by_text("stays in this browser")).to_be_visible()
    page.reload()
    expect_answer(page, "12 teams and 130 games")


def test_a_league_is_shared_into_a_fresh_browser(create_page, site, page):
    upload_league(page, site, build_league_csv(to_play=26))
    expected, team = {}, urlencode({"team": MARKUP_NAMES[1]})
    for path in ("", "forecast"):
        follow_url(page, f"./{path}?data=upload&{team}")
        expected[path] = read_figures(page)
    assert "%" in expected["forecast"][1]
    assert all(name in expected[""][1] for name in MARKUP_NAMES)

    page.get_by_role("button", name="Copy link").click()
    expect_answer(page, "Only this browser has league.csv")
    expect(page.get_by_text("Anyone with the link sees")).to_be_visible()
    page.get_by_role("button", name="Copy a link to this league").click()
    link = read_clipboard(page)
    assert len(link) < 1_500
    assert expected["forecast"][0] in fetch_preview_tags(link)["description"]
    with urllib.request.urlopen(fetch_preview_tags(link)["image"]) as image:
        assert image.read().startswith(b"\x89PNG")

    other = create_page()
    load_page(other, link)
    assert read_figures(other) == expected["forecast"]
    data = parse_location(other)[1]["data"]
    follow_url(other, f"./?data={data}&{team}")
    assert read_figures(other) == expected[""]
    other.locator("table").first.get_by_role("link", name="Otters").click()
    expect_answer(other, "Otters")
    assert parse_location(other)[0] == "team"
    assert parse_location(other)[1]["data"] == data


def test_a_shared_league_has_embeds_and_data_addresses(site, page):
    league = import_dataset(build_league_csv())
    query = urlencode({"data": encode_link(league), "season": 2031})
    with urllib.request.urlopen(f"{site}/api/games.csv?{query}") as response:
        games = pd.read_csv(response, comment="#")
    assert games["runs_scored"].sum() == league.load_season(2031).teams["runs_scored"].sum()
    assert "'=1+1" in set(games["team"])

    page.goto(f"{site}/embed/team?{query}&{urlencode({'team': MARKUP_NAMES[1]})}")
    expect(page.locator("body")).to_contain_text(MARKUP_NAMES[1])
    assert page.locator("img[src=x]").count() == 0


def test_names_stay_text_in_both_renderers_and_in_downloads(site, page, create_page):
    requests, text = [], build_league_csv(MARKUP_NAMES, played=108, to_play=12)
    page.on("request", lambda request: requests.append(request.url))
    load_page(page, f"{site}/upload")
    upload_file(page, text, "<img src=x> 2031.csv")
    expect_answer(page, "The file has 4 teams and 108 games")
    static_page, link_data = (
        create_page(java_script_enabled=False),
        encode_link(import_dataset(text)),
    )
    for listed, name in zip(PAGES, itertools.cycle(MARKUP_NAMES[:3])):
        follow_url(page, f"./{listed.path}?{urlencode({'data': 'upload', 'team': name})}")
        static_page.goto(f"{site}/{listed.path}?{urlencode({'data': link_data, 'team': name})}")
        # A pending page reloads itself, which would abort the next navigation.
        expect(static_page.locator(".pending")).to_have_count(0, timeout=120_000)
        for each in (page, static_page):
            if listed.path in ("team", "forecast", "conditional", "weibull"):
                expect(each.locator("h1")).to_contain_text(name)
            formula_count = len(MODELS) if each is page and listed.path == "methods" else 0
            assert each.locator(MARKUP).count() == formula_count, listed.label
    follow_url(page, "./?data=upload")
    labels = " ".join(page.locator(".js-plotly-plot text").all_text_contents())
    assert all(name[:16] in labels for name in MARKUP_NAMES)
    assert [url for url in requests if not url.startswith((site, "data:", "blob:"))] == []

    contents = download_file(page, block="standings")[1].decode("utf-8-sig")
    teams = {row["Team"] for row in csv.DictReader(io.StringIO(contents))}
    assert teams == {*MARKUP_NAMES[:3], "'=1+1"}
    assert page.locator("[data-embed], [data-copy-url]").count() == 0

    other = create_page()
    load_page(other, page.url)
    expect(other.locator(".note")).to_contain_text("only the browser that uploaded it has")


def test_ambiguous_file_asks_and_takes_the_answer(site, phone):
    load_page(phone, f"{site}/upload")
    upload_file(phone, "date,home,away,hs,as\n01/02/2024,A,B,5,3\n03/04/2024,B,A,2,1\n")
    expect(phone.locator(".note")).to_contain_text("could be February 1 or January 2")
    wait_until_rendered(phone)
    phone.get_by_role("combobox", name="Dates are written").click()
    phone.get_by_role("option", name="Day first").click()
    phone.get_by_role("link", name="See who was lucky").click()
    expect(phone.get_by_text("2024 through April 3").first).to_be_visible()


def test_predictions_error_is_shown_and_the_file_survives_back_and_reload(site, page):
    answer = "Your file and Pythagorean 2 cannot be told apart"
    load_page(page, f"{site}/compare?years=2012-2012&models=pythagorean")
    upload_file(page, "team,predicted\nXYZ,80\n")
    expect(page.locator(".note").first).to_contain_text("'XYZ' is not a team")
    wait_until_rendered(page)
    upload_file(page, "team,predicted\nBAL,92\nBOS,70\n")
    expect_answer(page, answer)
    follow_url(page, "./team?season=2012&team=BAL")
    page.go_back()
    expect_answer(page, answer)

    page.add_init_script(RECORD_NOTES)
    page.reload()
    expect_answer(page, answer)
    assert any("saved predictions are loading" in note for note in page.evaluate("[...notes]"))
    expect(page.get_by_text("saved predictions are loading")).to_have_count(0)

    page.add_init_script(LEAVE_WHILE_LOADING)
    page.reload()
    expect_answer(page, "The 2012 Orioles")
    expect(page.get_by_test_id("stException")).to_have_count(0)
