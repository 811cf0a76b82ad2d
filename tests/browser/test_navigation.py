"""The URL is the whole view: controls, links, taps on charts and Back."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    expect_answer,
    follow_url,
    load_page,
    parse_location,
    read_clipboard,
    select_option,
    wait_until_rendered,
)


@pytest.mark.parametrize("device", ["desktop", pytest.param("phone", marks=pytest.mark.slow)])
def test_deep_link_control_reload_link_and_back(site, create_page, device):
    page, requests = create_page(device), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"{site}/team?season=2012&team=BAL")
    expect_answer(page, "The 2012 Orioles")

    select_option(page, "Season", "1950")
    expect_answer(page, "The 1950 Browns")
    assert parse_location(page) == ("team", {"season": "1950", "team": "SLB"})
    page.reload()
    expect_answer(page, "The 1950 Browns")

    page.get_by_role("link", name="League", exact=True).click()
    expect_answer(page, "In 1950")
    assert parse_location(page) == ("", {"season": "1950", "team": "SLB"})

    page.go_back()
    expect_answer(page, "The 1950 Browns")
    page.go_back()
    expect_answer(page, "The 2012 Orioles")
    expect(page.get_by_role("combobox", name="Season")).to_have_value("2012")
    assert [url for url in requests if not url.startswith((site, "data:", "blob:"))] == []


@pytest.mark.slow
def test_model_dates_and_tab_are_in_the_url(site, create_page, device):
    page = create_page(device)
    load_page(page, f"{site}/?data=sample")
    page.get_by_role("button", name="Options").click()
    page.get_by_text("BaseRuns", exact=True).click()
    expect_answer(page, "hits, walks and outs")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="BaseRuns").click()
    page.get_by_role("button", name="Last 30 games").click()
    expect_answer(page, "last 30 games")
    page.keyboard.press("Escape")
    page.get_by_role("radio", name="Deserved").click()
    page.wait_for_url("**tab=why*")
    expected = {"model": "baseruns", "last": "30", "season": "2025"}
    assert parse_location(page)[1].items() >= expected.items()


@pytest.mark.slow
def test_enter_applies_a_typed_date(site, page):
    load_page(page, f"{site}/?data=sample&season=2025")
    page.get_by_role("button", name="Options").click()
    page.locator('[class*="st-key-control-through-"]').get_by_role("spinbutton").first.click()
    page.keyboard.type("20250701")
    page.keyboard.press("Enter")
    page.wait_for_url("**through=2025-07-01*")
    expect_answer(page, "July 1")


@pytest.mark.slow
def test_compare_menus_stay_open_for_several_picks(site, page):
    load_page(page, f"{site}/compare?years=2010-2012&models=pythagenpat")
    page.get_by_role("button", name="1 model").click()
    for model, label in (("Pythagenport", "2 models"), ("BaseRuns", "3 models")):
        page.get_by_test_id("stPopoverBody").get_by_text(model, exact=True).click()
        expect(page.get_by_test_id("stPopoverButton").filter(has_text=label)).to_be_attached()
        wait_until_rendered(page)
    page.keyboard.press("Escape")
    wait_until_rendered(page)
    page.get_by_role("button", name="2010").click()
    for label, year in (("From", "2005"), ("To", "2008")):
        select_option(page, label, year)
        page.wait_for_url(f"**years=*{year}*")
        wait_until_rendered(page)
    expected = {"years": "2005-2008", "models": "pythagenpat,pythagenport,baseruns"}
    assert parse_location(page)[1].items() >= expected.items()


@pytest.mark.slow
def test_team_opens_from_a_table_and_from_a_chart(site, page):
    load_page(page, f"{site}/?season=2012")
    page.locator("table").get_by_role("link", name=re.compile(r"^Reds\b")).click()
    expect_answer(page, "The 2012 Reds")
    page.go_back()
    expect_answer(page, "In 2012")
    page.locator(".scatterlayer .trace").last.locator(".point").first.click(force=True, delay=100)
    expect_answer(page, "The 2012 Orioles")


@pytest.mark.slow
def test_arrival_and_each_tap_on_a_chart_are_one_history_entry(site, phone):
    phone.goto(f"{site}/health")
    load_page(phone, f"{site}/")
    assert "team" not in parse_location(phone)[1]
    targets = {
        "standings": phone.locator(".scatterlayer .trace").last.locator(".point").first,
        "why": phone.locator(".ytick text").filter(has_text="Orioles"),
    }
    for tab, target in targets.items():
        follow_url(phone, f"./?season=2012&tab={tab}")
        target.scroll_into_view_if_needed()
        target.tap(force=True)
        expect_answer(phone, "The 2012 Orioles")
        phone.go_back()
        expect_answer(phone, "In 2012")
    for _ in range(len(targets) + 1):
        phone.go_back()
    assert phone.url.endswith("/health")


@pytest.mark.slow
@pytest.mark.parametrize("middle_url", ["./?season=2011", "./team?season=2011&team=BAL"])
def test_response_that_back_has_overtaken_leaves_the_history_unchanged(site, page, middle_url):
    load_page(page, f"{site}/?season=2010")
    urls = [page.url]
    for url in (middle_url, "./?season=2012"):
        follow_url(page, url)
        urls.append(page.url)
    # Go back twice, and delay both requests so that their responses arrive in turn afterwards.
    page.evaluate(
        """() => new Promise((done) => {
            const requests = [], send = WebSocket.prototype.send;
            WebSocket.prototype.send = function (message) {
                if (requests.push(message) < 2) return history.back();
                WebSocket.prototype.send = send;
                send.call(this, requests[0]);
                setTimeout(() => done(send.call(this, message)), 1500);
            };
            history.back();
        })"""
    )
    expect_answer(page, "In 2010")
    assert page.url == urls[0]
    for url, answer in zip(urls[1:], ("2011", "In 2012"), strict=True):
        page.go_forward()
        expect_answer(page, answer)
        assert page.url == url


@pytest.mark.slow
def test_click_on_the_matrix_lists_the_seasons_of_that_cell(site, page):
    load_page(page, f"{site}/transitions?season=2012&team=BAL")
    cells = page.locator(".js-plotly-plot:has(.hm)").first.locator(".nsewdrag")
    box = cells.bounding_box()
    cells.click(position={"x": 0.7 * box["width"], "y": 0.9 * box["height"]}, delay=100)
    expect(page.get_by_text("great teams were strong the next year").first).to_be_visible()
    assert parse_location(page)[1]["transition"] == "5-4"


@pytest.mark.slow
def test_menu_is_one_row_on_a_phone_and_models_lists_six_pages(site, phone):
    load_page(phone, f"{site}/?season=2012&team=BAL")
    items = phone.locator(".top nav > *")
    labels = ["League", "Team", "Forecast", "History", "Models", "Your league"]
    assert items.all_inner_texts() == labels
    boxes = [item.bounding_box() for item in items.all()]
    assert max(box["y"] for box in boxes) - min(box["y"] for box in boxes) < 5
    assert boxes[-1]["x"] + boxes[-1]["width"] <= phone.viewport_size["width"]
    items.locator("summary").tap()
    models = items.get_by_role("link")
    expect(models).to_have_count(6)
    models.get_by_text("Weibull fit").tap()
    expect_answer(phone, "Weibull")
    assert parse_location(phone) == ("weibull", {"season": "2012", "team": "BAL"})
    expect(models).to_have_count(0)


@pytest.mark.slow
def test_copy_link_resolves_the_team_and_pins_the_day_of_a_season_in_progress(site, page):
    load_page(page, f"{site}/team?season=2012&team=orioles")
    page.get_by_role("button", name="Copy link").click()
    assert read_clipboard(page) == f"{site}/team?season=2012&team=BAL"
    view = "team?data=spring&season=2031&team=A"
    follow_url(page, f"./{view}")
    page.get_by_role("button", name="Copy link").click()
    assert read_clipboard(page) == f"{site}/{view}&through=2031-05-04"
