"""A table's sort order is in the URL, and its download and data address match the screen."""

import csv
import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    click_share_action,
    download_file,
    follow_url,
    load_page,
    parse_location,
    read_clipboard,
    wait_until_rendered,
)

pytestmark = pytest.mark.slow


def find_table(page, block):
    return page.locator(f'.exhibit:has([data-block="{block}"]) table')


def read_column(table, heading):
    index = table.locator("thead th").all_text_contents().index(heading)
    return table.locator(f"tbody td:nth-child({index + 1})").all_text_contents()


def sort_by(page, table, heading):
    table.locator("thead").get_by_text(heading, exact=True).click()
    wait_until_rendered(page)


def test_standings_sort_across_divisions_download_as_shown_and_back_restores_the_order(
    site, create_page, device
):
    page = create_page(device)
    load_page(page, f"{site}/?season=2012")
    table = find_table(page, "standings")
    by_division = read_column(table, "Team")
    sort_by(page, table, "Luck")
    by_luck = read_column(table, "Team")
    assert parse_location(page)[1]["order"] == "standings.-luck"
    assert [team.split()[0] for team in by_luck[:2]] == ["Orioles", "Reds"]
    expect(table.locator("thead")).to_be_in_viewport()

    _, contents = download_file(page, block="standings")
    headings, *rows = csv.reader(io.StringIO(contents.decode("utf-8-sig")))
    assert headings == table.locator("thead th").all_text_contents()
    columns = dict(zip(headings, zip(*rows, strict=True), strict=True))
    assert list(columns["Team"]) == [team.partition("\N{NO-BREAK SPACE}")[0] for team in by_luck]
    assert list(columns["W–L"]) == read_column(table, "W–L")
    shown = [float(text.replace("−", "-")) for text in read_column(table, "Luck")]
    assert list(map(float, columns["Luck"])) == pytest.approx(shown, abs=0.051)

    table.get_by_role("link", name="Reds", exact=True).click()
    wait_until_rendered(page)
    for expected in (by_luck, by_division):
        page.go_back()
        wait_until_rendered(page)
        assert read_column(table, "Team") == expected


def test_truncated_table_sorts_on_all_its_rows(site, page):
    load_page(page, f"{site}/history?years=2001-2005")
    table = find_table(page, "matches")
    initial = read_column(table, "W")
    for _ in range(2):
        sort_by(page, table, "W")
    assert read_column(table, "W")[0] == "43"  # The 2003 Tigers.
    assert "43" not in initial
    assert len(read_column(table, "W")) == len(initial)
    sort_by(page, table, "W")
    assert read_column(table, "W") == initial


def test_dates_sort_by_the_calendar(site, page):
    load_page(page, f"{site}/team?data=sample&tab=season")
    table = find_table(page, "games")
    as_played = read_column(table, "Date")
    assert len({date[:3] for date in as_played}) > 4
    sort_by(page, table, "Date")
    assert read_column(table, "Date") == as_played[::-1]


def test_files_are_named_for_their_scope(site, page):
    load_page(page, f"{site}/?data=sample&season=2024&last=30")
    assert download_file(page, "Wide PNG")[0].startswith("xwins-sample-2024-last-30-")
    assert download_file(page, block="standings")[0] == "xwins-sample-2024-last-30-standings.csv"
    follow_url(page, "./methods?data=sample&season=2024&tab=conditional")
    assert download_file(page)[0].startswith("xwins-mlb-")


def test_copied_data_address_serves_the_tables_figures(site, page):
    query = "data=sample&season=2024&through=2024-07-01"
    load_page(page, f"{site}/?{query}")
    shown = pd.read_csv(io.BytesIO(download_file(page, block="standings")[1]))
    click_share_action(page, "Copy data address", "standings")
    url = read_clipboard(page)
    assert url.startswith(f"{site}/api/")
    assert url.endswith(f".csv?{query}")
    served = pd.read_csv(io.StringIO(page.request.get(url).text()))
    assert sorted(served["luck"]) == pytest.approx(sorted(shown["Luck"]))

    page.goto(f"{site}/api")
    with page.expect_response(f"{site}/api/openapi.json") as response:
        page.get_by_role("link", name="OpenAPI").click()
    assert response.value.ok
