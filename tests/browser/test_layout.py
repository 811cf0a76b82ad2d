"""Every page and tab as drawn: its layout, its accessibility, and its match to the static page."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT

from tests.support.browser import follow_url, load_page, wait_until_rendered
from xwins.pages.site import PAGES

pytestmark = pytest.mark.slow

MIN_VISIBLE_GRAPHIC_PIXELS = 100
TABS = '#root :is(.tabs a, [class*="st-key-control-tab-"] button)'
_LIST_LAYOUT_FAULTS = """() => {
    const faults = [...document.querySelectorAll('[data-testid="stException"]')].map(() => 'error');
    const containers = 'html, [data-testid="stMain"], .table, .katex-display, .stMarkdown';
    for (const box of document.querySelectorAll(containers))
        if (box.scrollWidth > box.clientWidth + 1)
            faults.push(`overflow: ${box.ariaLabel ?? box.textContent.slice(0, 60)}`);
    for (const plot of document.querySelectorAll('.js-plotly-plot')) {
        if (plot._fullLayout.dragmode || plot._context.scrollZoom) faults.push('captures swipes');
        const color = getComputedStyle(plot).color;
        const texts = [...plot.querySelectorAll('.main-svg > :not(.hoverlayer) text')];
        if (texts.some((text) => getComputedStyle(text).fill !== color)) faults.push('text color');
        const frame = plot.getBoundingClientRect();
        const labels = texts
            .map((label) => [label.textContent, label.getBoundingClientRect()])
            .filter(([text, box]) => text.trim() && box.width);
        labels.forEach(([text, a], index) => {
            if (Math.max(frame.left - a.left, a.right - frame.right) > 3)
                faults.push(`clipped: ${text}`);
            for (const [other, b] of labels.slice(index + 1)) {
                const width = Math.min(a.right, b.right) - Math.max(a.left, b.left);
                const height = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
                // A label's box is taller than its letters.
                if (width > 3 && height > 5) faults.push(`overlap: ${text} / ${other}`);
            }
        });
    }
    return faults;
}"""
# The app draws a section's contents only once it is opened, and the static page has no uploader.
_LIST_RENDERER_DIFFERENCES = """async () => {
    const markup = await (await fetch(location.href)).text();
    const staticPage = new DOMParser().parseFromString(markup, 'text/html').body;
    const app = document.querySelector('#root');
    const excluded = 'details:not([open]), noscript, .st-key-form-instructions';
    const readTexts = (root, selector) => [...root.querySelectorAll(selector)]
        .filter((element) => !element.closest(excluded))
        .map((element) => element.textContent.replace(/\\s/g, ''));
    const blocks = '.xwins :is(h1, h2, h3, p, dl, tr)';
    const [expected, actual] = [readTexts(staticPage, blocks), readTexts(app, blocks)];
    const index = [...expected, undefined].findIndex((text, index) => text !== actual[index]);
    const differences = index < 0 ? [] : [`static: ${expected[index]}; app: ${actual[index]}`];
    const plots = readTexts(staticPage, '.plot');
    const charts = [...app.querySelectorAll('.js-plotly-plot')];
    if (plots.length !== charts.length) return [...differences, 'different numbers of charts'];
    return differences.concat(charts.flatMap((chart, index) =>
        readTexts(chart, '.annotation text, .textpoint text, .bartext, .heatmap-label text')
            .filter((text) => !plots[index].includes(text))
            .map((text) => `static chart ${index} lacks: ${text}`)));
}"""
# Table rows repeat one pattern, and checking the contrast of thousands of cells takes seconds.
_LIST_AXE_VIOLATIONS = """async () => {
    const context = {include: ['.xwins'], exclude: ['tbody tr:nth-child(n + 7)', 'tbody + tbody']};
    const {violations} = await axe.run(context, {resultTypes: ['violations']});
    return violations
        .filter(({impact}) => ['serious', 'critical'].includes(impact))
        .map(({id, nodes: [node]}) => `${id}: ${node.html.slice(0, 120)} ${node.any[0]?.message}`);
}"""


def iterate_views(page, query, includes_tabs):
    """Open each page, and with `includes_tabs` each of its tabs, and yield a name for the view."""
    for listed in PAGES:
        follow_url(page, f"./{listed.path}?{query}")
        yield listed.label
        for index in range(1, page.locator(TABS).count() * includes_tabs):
            tab = page.locator(TABS).nth(index)
            tab.click()
            wait_until_rendered(page)
            yield f"{listed.label}, {tab.inner_text()}"


def collect_faults(page, site, query, includes_tabs):
    load_page(page, f"{site}/?{query}")
    page.evaluate(AXE_SCRIPT)
    checks = _LIST_LAYOUT_FAULTS, _LIST_RENDERER_DIFFERENCES, _LIST_AXE_VIOLATIONS
    return [
        f"{view}: {fault}"
        for view in iterate_views(page, query, includes_tabs)
        for check in checks
        for fault in page.evaluate(check)
    ]


def test_every_tab_on_a_phone_in_dark(site, create_page):
    page = create_page("phone", color_scheme="dark")
    query = "season=2012&team=BAL&years=2008-2013&models=pythagenpat,baseruns"
    assert collect_faults(page, site, query, includes_tabs=True) == []


def test_every_page_on_a_desktop_in_light(site, page):
    query = "data=sample&years=2019-2025&models=pythagenpat,baseruns"
    assert collect_faults(page, site, query, includes_tabs=False) == []


def test_first_screen_has_the_answer_the_tabs_and_a_graphic(site, create_page, device):
    page, faults = create_page(device), {}
    height = page.viewport_size["height"]
    load_page(page, f"{site}/")
    for path in ("", "team", "forecast", "history"):
        follow_url(page, f"./{path}?season=2023&team=SDP")
        limits = {
            "h1": height / 4,
            ".js-plotly-plot, td.bar, td.odds": height - MIN_VISIBLE_GRAPHIC_PIXELS,
            **({TABS: height - 32} if page.locator(TABS).count() else {}),
        }
        for selector, limit in limits.items():
            if (top := page.locator(selector).first.bounding_box()["y"]) > limit:
                faults[path, selector] = top
    assert faults == {}


def test_first_screen_of_a_phone_explains_the_2023_padres(site, phone, data):
    load_page(phone, f"{site}/team?season=2023&team=SDP")
    for text in (
        "82–80 with the runs of a 92–70 team",
        "late in close games",
        "9–23 in one-run games and 2–12 in extra innings",
        "missed the playoffs by two games",
    ):
        box = phone.get_by_text(text).first.bounding_box()
        assert box["y"] + box["height"] <= phone.viewport_size["height"], text


def test_standings_with_the_longest_nickname_fit_a_phone(site, phone):
    load_page(phone, f"{site}/?season=2023")
    assert "to Diamondbacks" in phone.locator(".table").first.inner_text()
    assert [fault for fault in phone.evaluate(_LIST_LAYOUT_FAULTS) if "overflow" in fault] == []


def test_a_legend_stays_above_the_bars_when_the_window_is_resized(site, page):
    load_page(page, f"{site}/?data=sample&tab=innings")
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        page.wait_for_function(
            """() => {
                const plot = document.querySelector('.js-plotly-plot');
                const [legend, area] = ['.legend', '.nsewdrag'].map(
                    (selector) => plot.querySelector(selector)?.getBoundingClientRect());
                const isResized = Math.abs(plot._fullLayout.width - plot.clientWidth) < 2
                    && plot.clientWidth > 400 === innerWidth > 400;
                return isResized && legend?.bottom <= area?.top + 1;
            }"""
        )
