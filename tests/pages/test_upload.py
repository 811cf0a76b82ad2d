"""The pages on an uploaded or shared league."""

import asyncio
import tempfile

import pytest
from starlette.requests import Request
from urllib3 import encode_multipart_formdata

from tests.core.importers.support import (
    CASES,
    GAMES_HEADER,
    build_league_csv,
    format_records,
    import_dataset,
    import_season,
    import_text,
    read_case,
)
from tests.support import run_command, run_failing_command, run_table
from tests.support.app import AppSession
from tests.support.pages import build_request, open_every_tab, open_page
from xwins.core.cache import is_private, memory_cache
from xwins.core.errors import UserError
from xwins.core.importers.limits import MAX_BYTES
from xwins.core.importers.link import encode_link
from xwins.core.importers.options import Shape
from xwins.core.importers.upload import StoredFile
from xwins.core.sources.catalog import open_dataset
from xwins.core.text.upload import TEMPLATES
from xwins.pages.site import PAGES
from xwins.ui.content.blocks import Answer, Form
from xwins.ui.renderers.files import render_csv
from xwins.ui.renderers.pages import render_page

DATA_PAGES = [page for page in PAGES if page.path not in ("methods", "upload")]
GAMES = ["date", "team", "opponent", "runs_scored", "runs_allowed"]


def build_files(sample):
    games = sample.load_season(2025).games[:400]
    return {
        **TEMPLATES,
        "one team": games.query("team == 'ALD'")[GAMES].to_csv(index=False),
        "no dates or opponents": games[["team", "runs_scored", "runs_allowed"]].to_csv(index=False),
        "nothing played": "home,away,home_score,away_score\nA,B,,\nB,A,,\n",
    }


# The template of games is opened by the next test, and that of team-games gives the same columns.
@pytest.mark.slow
@pytest.mark.parametrize(
    "file", [Shape.TOTALS, "one team", "no dates or opponents", "nothing played"]
)
def test_every_page_works_or_says_why_not(sample, file):
    league = import_dataset(build_files(sample)[file])
    for page in DATA_PAGES:
        for drawn in open_every_tab(f"/{page.path}?data=upload", league):
            assert " nan" not in drawn.text
            assert "The computation failed" not in drawn.text


@pytest.mark.slow
def test_nothing_of_an_upload_is_stored_or_shared(sample, empty_cache):
    league = import_dataset(build_files(sample)[Shape.GAMES].replace("Otters", "Secrets"))
    for page in DATA_PAGES:
        for drawn in open_every_tab(f"/{page.path}?data=upload&team=Secrets", league):
            assert " nan" not in drawn.text
            assert "The computation failed" not in drawn.text
    assert "Secrets" in render_page(build_request("/?data=upload", league)).description
    assert is_private(league.fingerprint)
    assert not any(b"Secrets" in file.read_bytes() for file in empty_cache.rglob("*.*"))


def open_without_browser_file(url):
    session = AppSession(url)
    assert session.text == "Opening your league…"
    session.app.session_state["upload_state"].store.is_loaded = True  # `AppTest` runs no scripts.
    return session.rerun()


def test_a_link_to_an_upload_says_so_elsewhere():
    text = open_without_browser_file("/team?data=upload&season=2025&team=Otters").text
    assert "This link is to an uploaded league, which only the browser that uploaded it has" in text


@pytest.fixture(scope="module")
def link_data():
    return encode_link(import_dataset(build_league_csv(to_play=26), top=4))


def open_upload_page(name):
    return AppSession("/upload").upload_file(f"{name}.csv", read_case(name))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("home-runs-column", "No column was recognized as home score. Unused columns: Score, Home"),
        ("player-game-log", "These rows are players"),
        ("player-batting", "These rows are players"),
        ("mistyped-year", "“2027-05-19” in row 9"),
    ],
)
def test_import_error_is_shown_on_the_command_line_and_the_page(name, message):
    assert message in run_failing_command("wins", "--file", CASES / f"{name}.csv")
    assert message in open_upload_page(name).text


def test_mistyped_year_is_corrected_preserved_or_skipped():
    text = read_case("mistyped-year")
    assert format_records(import_season(text, stray_years="mend").teams)["St. Mary's"] == "6-3-1"
    assert import_text(text, stray_years="keep").result.dataset.years == [2026, 2027]
    assert import_season(text, skip_bad_rows=True).has_incomplete_schedule
    header, *rows = text.splitlines(keepends=True)
    assert "in row 46" in str(import_text(header + "".join(sorted(rows))).error)
    page = open_upload_page("mistyped-year")
    page.set_widget("selectbox", "A year that looks mistyped", "mend")
    assert "6 teams and 30 games in 2026" in page.text


def test_rainouts_leave_holes_unless_they_are_made_up():
    skipped, made_up = (
        import_season(read_case("rainouts")),
        import_season(read_case("rainouts"), makeups=True),
    )
    assert (len(skipped.remaining), skipped.has_incomplete_schedule) == (15, True)
    assert (len(made_up.remaining), made_up.has_incomplete_schedule) == (18, False)
    assert "add --makeups" in run_command("forecast", "--file", CASES / "rainouts.csv").err
    page = open_upload_page("rainouts")
    page.app.checkbox[0].check()
    assert "with 18 still to play" in page.rerun().text


def test_skipped_games_are_named_for_a_published_league(tmp_path, monkeypatch):
    (tmp_path / "summer.csv").write_text(read_case("rainouts"), "utf-8")
    monkeypatch.setenv("XWINS_LEAGUES", str(tmp_path))
    message = "Skipped rows 11, 12 and 13. The game was postponed."
    assert run_command("wins", "--data", "summer").err.count(message) == 1
    for path in ("", "forecast", "compare"):
        page = open_page(f"/{path}?data=summer")
        assert page.text.index(page.answer) < page.text.index(message)
        assert page.text.count(message) == 1


@pytest.mark.parametrize(("missed", "clinched"), [("Canceled", True), ("PPD", False), ("", False)])
def test_nobody_has_clinched_on_a_schedule_with_holes(missed, clinched):
    rows = [f"2024-05-{day},Alder,Birch,5,3\n" for day in range(20, 25)]
    rows += [f"2024-05-13,Alder,Birch,{missed},{missed}\n"] * 4 + ["2024-06-13,Birch,Alder,,\n"]
    league = import_text(f"{GAMES_HEADER}\n" + "".join(rows), top=1).result.dataset
    text = open_page("/forecast?data=upload&team=Alder", league).text
    assert ("have clinched" in text) == clinched


def test_odds_before_the_first_game():
    table = run_table("forecast", "--file", CASES / "schedule-only.csv", "--top", 2)
    odds = table.set_index("team")["playoff_odds"]
    assert odds.sum() == pytest.approx(2, abs=0.001)
    # Only home advantage separates the teams: this one has 5 home games of 15, and the others 8.
    assert 0.28 < odds.pop("Pitch Slap") < odds.min()
    assert odds.tolist() == pytest.approx([odds.mean()] * 5, abs=0.02)
    boxes = open_upload_page("schedule-only").app.number_input
    assert "Teams in the playoffs" in [box.label for box in boxes]


def test_game_types_are_chosen_on_the_command_line_and_the_page():
    table = run_table("wins", "--file", CASES / "game-kind.csv", "--game-type", 1)
    assert format_records(table.set_index("team"))["Herons"] == "2-0-0"
    page = open_upload_page("game-kind")
    page.app.multiselect[0].set_value(["1"])
    assert "4 teams and 4 games" in page.rerun().text


def test_the_largest_upload_touches_no_temporary_file(monkeypatch):
    AppSession("/upload")
    monkeypatch.delattr(tempfile, "TemporaryFile")
    body, kind = encode_multipart_formdata({"file": ("a.csv", bytes(MAX_BYTES))})

    async def receive_body():
        return {"type": "http.request", "body": body}

    async def get_received_size():
        scope = {"type": "http", "headers": [(b"content-type", kind.encode())]}
        async with Request(scope, receive_body).form() as form:  # As Streamlit takes an upload.
            return form["file"].size

    assert asyncio.run(get_received_size()) == MAX_BYTES


def test_static_page_has_the_answer_and_the_form_has_it_for_a_file():
    page = open_page("/upload")
    assert page.answer.startswith("Upload your league's scores")
    assert len(page.find_blocks(Form)) == 1
    with_file = open_page("/upload", attachment=StoredFile("a.csv", b""))
    assert (len(with_file.find_blocks(Form)), with_file.find_blocks(Answer)) == (1, [])


@pytest.mark.parametrize("shape", Shape)
def test_downloaded_template_imports_as_its_shape(shape):
    file = render_csv(build_request("/upload"), f"{shape}-template")
    assert file.contents.decode("utf-8-sig").splitlines() == TEMPLATES[shape].splitlines()
    assert import_text(file.contents, file.name).result.shape == shape


def test_a_wrong_file_does_not_replace_a_good_league():
    page = AppSession("/upload").upload_file("good.csv", build_league_csv(played=30))
    assert "12 teams and 30 games" in page.text
    assert page.markup.count("<h1") == 1
    assert "Your league is still good.csv" in page.upload_file("list.csv", "eggs\nmilk\n").text
    assert page.markup.count("<h1") == 1
    assert "12 teams and 30 games" in page.click_button("Go back to it").text


def test_replaced_league_can_be_restored_until_it_is_removed():
    page = AppSession("/upload").upload_file("good.csv", build_league_csv(played=30))
    page.upload_file("other.csv", build_league_csv(list("AB"), played=4))
    assert "previous file, good.csv" in page.text
    page.click_button("Go back to the previous file")
    assert "12 teams and 30 games" in page.text
    assert "previous file, other.csv" in page.text
    assert "Upload your league" in page.click_button("Remove my file").text
    assert "previous file" not in page.upload_file("good.csv", build_league_csv(played=30)).text


@pytest.mark.parametrize("is_replaced", [True, False])
def test_cached_results_are_discarded_with_their_upload(is_replaced):
    page = AppSession("/upload").upload_file("good.csv", build_league_csv(played=30))
    request = build_request("/?data=upload", page.app.session_state["upload_state"].dataset)
    call = render_page.deferred(request)
    assert call.result() is memory_cache.get(call.key).outcome
    if is_replaced:
        page.upload_file("other.csv", build_league_csv(played=31))
    else:
        page.click_button("Remove my file")
    with pytest.raises(KeyError):
        memory_cache.get(call.key)


def test_menu_links_to_the_uploaded_league_on_a_return_visit():
    page = AppSession("/upload").upload_file("good.csv", build_league_csv())
    returning = AppSession("/upload?season=2012")
    returning.app.session_state["upload_state"] = page.app.session_state["upload_state"]
    assert 'href="./team?data=upload"' in returning.rerun().markup


def test_a_league_too_large_for_a_link_is_told_about_publishing():
    text = AppSession("/upload").upload_file("long.csv", build_league_csv(played=4_000)).text
    assert "too large to fit in a link" in text
    assert "ask whoever hosts this site to publish the file" in text


def test_a_wrong_file_does_not_replace_good_predictions():
    page = AppSession("/compare?years=2012-2012&models=pythagorean")
    page.upload_file("good.csv", "team,xw\nBAL,80\n")
    page.upload_file("bad.csv", "team,xw\nXYZ,80\n")
    assert "bad.csv did not replace good.csv" in page.text
    assert "Uploaded: good.csv" in page.text


def test_a_link_cut_off_anywhere_says_so(link_data):
    for length in range(len("shared"), len(link_data)):
        with pytest.raises(UserError, match="cut off"):
            open_dataset(link_data[:length])
    assert "cut off or damaged" in AppSession(f"/?data={link_data[:-9]}").text


def test_a_shared_league_stays_off_the_disk_and_out_of_text_and_file_names(link_data, empty_cache):
    for path in ("", "forecast", "weibull"):
        page = open_page(f"/{path}?data={link_data}&team=Otters")
        assert "Otters" in page.text
        assert link_data[:40] not in page.text
        for exhibit in page.exhibits.values():
            assert "shared-1" not in page.content.get_scope(exhibit).format_file_stem(exhibit)
        render_page(page.request)
    assert is_private(open_dataset(link_data).fingerprint)
    assert not any(b"Otters" in file.read_bytes() for file in empty_cache.rglob("*.*"))
