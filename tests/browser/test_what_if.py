"""Assuming results and adding runs on the Forecast page."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import load_page, parse_location, wait_until_rendered

pytestmark = pytest.mark.slow

WHAT_IF = "forecast?data=spring&team=A&tab=what-if"


def get_parameter(page, name):
    wait_until_rendered(page)
    return parse_location(page)[1].get(name, "")


def test_taps_add_up_switch_sides_and_clear(phone, site):
    load_page(phone, f"{site}/{WHAT_IF}")
    series, note = phone.locator("#root tbody:has(tr.group)"), phone.locator("#root p.sticky")

    series.first.get_by_role("link").first.tap()
    expect(note).to_contain_text("What if")
    first_won = set(get_parameter(phone, "assume").split(","))
    series.last.get_by_role("link").first.tap()
    both_won = set(get_parameter(phone, "assume").split(","))
    assert first_won < both_won
    expect(note).to_be_in_viewport()

    series.first.get_by_role("link").last.tap()
    assert set(get_parameter(phone, "assume").split(",")) & both_won == both_won - first_won
    expect(series.get_by_text("✓")).to_have_count(2)

    note.get_by_role("link", name="Clear").tap()
    expect(note).to_have_count(0)
    assert not get_parameter(phone, "assume")


def test_the_slider_writes_adjust(page, site):
    load_page(page, f"{site}/{WHAT_IF}&part=runs")
    page.get_by_role("slider", name="Runs added").press("ArrowRight")
    expect(page.locator("#root p.sticky")).to_contain_text("add 5 runs")
    assert get_parameter(page, "adjust") == "A:5"
    assert not get_parameter(page, "runs")
    page.locator("#root p.sticky").get_by_role("link", name="Clear").click()
    expect(page.locator("#root p.sticky")).to_have_count(0)
    assert not get_parameter(page, "adjust")
