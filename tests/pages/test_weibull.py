"""The Weibull page."""

import pytest

from tests.support import run_table
from tests.support.pages import build_request, open_every_tab, open_page
from xwins.core.errors import UserError
from xwins.core.jobs.tasks import missing_tasks
from xwins.ui.content.blocks import Formula, Pending
from xwins.ui.content.excerpts import build_excerpt

ORIOLES = "/weibull?season=2012&team=BAL"


def test_without_scores_the_page_opens_on_the_playground_at_the_teams_totals():
    page = open_page(ORIOLES)
    assert "scoring averages of the 2012 Orioles imply 81.8 wins" in page.answer
    assert page.controls["tab"].value == "why"
    assert len(page.find_blocks(Formula)) == 5
    moved = open_page(f"{ORIOLES}&scored=5.5&allowed=3.5&gamma=2")
    assert "makes a .692 team" in moved.text  # 6² / (6² + 4²)
    assert "Reset" in moved.links
    assert "Reset" not in page.links


def test_without_scores_the_curves_are_of_the_sample_league_and_say_so():
    page = open_page(f"{ORIOLES}&tab=curves")
    assert "simulated" in page.notes[0]
    assert all("Orioles" not in chart.title for chart in page.charts)
    assert {chart.selection.dataset.key for chart in page.charts} == {"sample"}


def test_the_playground_resets_for_another_team():
    page = open_page(f"{ORIOLES}&tab=why&scored=7")
    assert page.controls["scored"].value == 7
    assert page.pick("team", "NYY").controls["scored"].value == round(804 / 162, 2)


def test_the_histogram_counts_every_game_and_titles_its_mode(mlb):
    page, games = open_page(ORIOLES), mlb.load_season(2012).get_team_games("BAL")
    for verb in ("scored", "allowed"):
        chart, counts = page.exhibits[f"runs-{verb}"], games[f"runs_{verb}"].value_counts()
        bars = chart.figure["data"][0]["y"]
        assert sum(bars) == 162
        assert bars[:12] == [counts.get(runs, 0) for runs in range(12)]
        assert chart.title == f"The 2012 Orioles most often {verb} {counts.idxmax()} runs"


def test_the_headline_and_the_command_give_the_same_wins(mlb):
    wins = run_table("weibull", "--season", 2012, "--team", "BAL").at[0, "expected_wins"]
    page = open_page(f"{ORIOLES}&tab=league")
    assert f"imply {wins:.1f} wins. They won 93." in page.answer
    assert f"Orioles 93 {wins:.1f}" in page.text


def test_the_page_reports_a_borderline_verdict(mlb):
    page = open_page("/weibull?season=2011&team=BOS&components=3&tab=tests")
    assert "loosely fit" in page.answer
    assert "Among 30 teams, chance alone often takes one that far." in page.text


def test_a_team_with_too_few_games_gets_the_reason_and_no_curves(mlb):
    page = open_page(f"{ORIOLES}&last=5")
    assert page.controls["tab"].value == "why"
    curves = page.pick("tab", "curves")
    assert not curves.charts
    assert "needs at least 10 games" in curves.notes[0]


def test_an_invalid_fit_setting_is_reported_on_every_tab_and_refused_in_an_embed():
    for tab in ("curves", "why"):
        [note] = open_page(f"/weibull?data=sample&components=9&tab={tab}").notes
        assert "There is no components '9'" in note
    with pytest.raises(UserError, match="components"):
        build_excerpt(build_request("/weibull?data=sample&components=9"))


def test_an_embed_shows_the_requested_side():
    request = build_request("/weibull?data=sample&components=1&side=allowed")
    assert build_excerpt(request).exhibit.name == "runs-allowed"


def test_the_data_address_has_the_pages_settings():
    page = open_page("/weibull?data=sample&tab=league&components=1")
    table = page.exhibits["fits"]
    assert "components=1" in page.content.get_scope(table).build_endpoint_url(table.endpoint)


def test_every_tab_has_charts_on_one_pair_of_axes():
    pages = list(open_every_tab("/weibull?data=sample&components=1"))
    assert len(pages) == 6
    assert sum("Moments" in page.text for page in pages) == 1
    for page in pages:
        assert page.charts
        assert not page.notes
        assert all("yaxis2" not in chart.figure["layout"] for chart in page.charts)


def test_in_a_worker_the_fit_is_left_to_a_slow_job(empty_cache):
    with missing_tasks.set({}):
        page = open_page("/weibull?data=sample&season=2013&components=3")
        [task] = missing_tasks.get().values()
    assert task.name.endswith("fit_league")
    assert page.find_blocks(Pending)
    assert not page.charts
