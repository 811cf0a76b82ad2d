"""The static page: it works without scripts, and the app replaces it without moving anything."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import parse_location, wait_until_rendered

MAX_SHIFT_PIXELS = 4
_MEASURE_POSITIONS = """async (root) => {
    await document.fonts.ready;
    const selectors = {
        answer: 'h1',
        tabs: '.tabs, [class*="st-key-control-tab-"] [role=radiogroup]',
        chart: '.plot, .js-plotly-plot',
        table: '.table',
    };
    return Object.fromEntries(Object.entries(selectors).flatMap(([name, selector]) => {
        const box = document.querySelector(root).querySelector(selector)?.getBoundingClientRect();
        return box ? [[`${name} left`, box.left], [`${name} top`, box.top]] : [];
    }));
}"""


@pytest.mark.slow
def test_page_is_readable_and_navigable_without_scripts(site, create_page):
    page = create_page(java_script_enabled=False)
    page.goto(f"{site}/?season=2012")
    expect(page.locator("h1")).to_contain_text("In 2012")  # A page that is not ready reloads.
    expect(page.locator(".plot").first).to_contain_text("Orioles")
    expect(page.locator(".plot").first).to_be_in_viewport()
    table = page.locator('.exhibit:has([data-block="standings"]) table')
    expect(table).to_contain_text("93–69")

    table.get_by_role("link", name="Luck").click()
    expect(table.locator("tbody tr").nth(1)).to_contain_text("Reds")
    page.get_by_title("Season").click()
    page.get_by_role("link", name="1950", exact=True).click()
    expect(page.locator("h1")).to_contain_text("In 1950")
    table.get_by_role("link", name="Browns").click()
    expect(page.locator("h1")).to_contain_text("The 1950 Browns")
    assert parse_location(page) == ("team", {"season": "1950", "team": "SLB"})


@pytest.mark.slow
def test_app_replaces_the_static_page_without_a_layout_shift(site, create_page, device):
    page, shifts = create_page(device), {}
    for view in (
        "?season=2012",
        "team?season=2012&team=BAL",
        "forecast?season=2012&team=BAL",
        "history?years=2001-2005",
    ):
        page.goto(f"{site}/{view}")
        wait_until_rendered(page)  # From now on, the server has the complete page.
        after = page.evaluate(_MEASURE_POSITIONS, "#root")
        page.route("**/static/js/*", lambda route: route.abort())
        page.reload()
        before = page.evaluate(_MEASURE_POSITIONS, "#static-page")
        page.unroute_all()
        assert before.keys() == after.keys() >= {"answer top", "chart top"}
        shifts |= {(view, name): round(after[name] - before[name]) for name in before}
    assert {key: shift for key, shift in shifts.items() if abs(shift) > MAX_SHIFT_PIXELS} == {}
