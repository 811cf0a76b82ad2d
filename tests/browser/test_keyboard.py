"""The site by keyboard alone, with a visible focus at every step."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import follow_url, load_page, parse_location, wait_until_rendered

pytestmark = pytest.mark.slow

_MAX_TAB_PRESSES = 150
# A text box shows its focus by its caret, and a widget's ring may be on a wrapper.
_DESCRIBE_FOCUS = """() => {
    const element = document.activeElement;
    const hasRing = (each) => {
        const {outlineStyle, boxShadow} = getComputedStyle(each);
        return outlineStyle !== 'none' || boxShadow !== 'none';
    };
    const isExempt = element.matches('body, input[type=text], [data-testid="stMain"]');
    return [(element.ariaLabel || element.innerText).trim(), isExempt || hasRing(element)];
}"""


def press_keys_on(page, label, *keys):
    """Press Tab until the element named `label` has the focus, and then press `keys`."""
    for _ in range(_MAX_TAB_PRESSES):
        page.keyboard.press("Tab")
        name, is_focus_visible = page.evaluate(_DESCRIBE_FOCUS)
        assert is_focus_visible, name
        if name == label:
            for key in keys:
                page.keyboard.press(key)
            return wait_until_rendered(page)
    raise AssertionError(f"Tab never reached {label}.")


def test_tables_menus_tabs_and_controls(site, page):
    load_page(page, f"{site}/?season=2012")
    press_keys_on(page, "Share", "Enter", "Tab")
    expect(page.locator(".share[open] :focus")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator(".share:not([open]) > summary:focus")).to_have_count(1)

    press_keys_on(page, "Luck", "Enter")
    expect(page.locator('th[aria-sort="descending"] a')).to_be_focused()
    press_keys_on(page, "Orioles", "Enter")
    assert parse_location(page) == ("team", {"season": "2012", "team": "BAL"})
    first_tab = page.locator('[class*="st-key-control-tab-"] button').first.inner_text()
    press_keys_on(page, first_tab, "ArrowRight", "Space")
    assert "tab" in parse_location(page)[1]
    press_keys_on(page, "Season", "Control+A", *"1983", "ArrowDown", "Enter")
    assert parse_location(page)[1]["season"] == "1983"
    press_keys_on(page, "League", "Enter")
    assert parse_location(page) == ("", {"season": "1983", "team": "BAL"})


def test_slider_keeps_the_focus_from_step_to_step(site, page):
    load_page(page, f"{site}/")
    for view, name in (
        ("weibull?season=2012&team=BAL&tab=why", "scored"),
        ("forecast?data=sample&season=2025&through=2025-07-08", "through"),
    ):
        follow_url(page, f"./{view}")
        page.get_by_role("slider").first.focus()
        values = []
        for _ in range(4):
            previous_url = page.url
            page.keyboard.press("ArrowRight")
            expect(page).not_to_have_url(previous_url)
            wait_until_rendered(page)
            values.append(parse_location(page)[1][name])
        assert values == sorted(set(values))
