"""The Compare page."""

import pickle

import numpy as np
import pytest

from tests.support import run_table
from tests.support.pages import open_every_tab, open_page
from xwins.core.importers.upload import StoredFile
from xwins.core.jobs.tasks import missing_tasks
from xwins.ui.content.blocks import Answer, ErrorNote, Form, Pending

PAGE = "/compare?years=2012-2012&models=pythagorean"


def get_errors(*options):
    models = ("--model", "pythagorean", "--model", "weibull-means")
    return run_table("compare", *models, *options).set_index("model")["mae"]


def list_model_names(page):
    return [row["Model"] for row in page.get_cells("leaderboard")]


@pytest.mark.slow
def test_a_model_is_recommended_only_where_its_lead_is_significant(mlb):
    keys = ("run-distribution", "pythagenpat", "pythagenport", "pythagorean-183")
    page = open_page(f"/compare?years=2016-2025&models={','.join(keys)}")
    assert page.answer == (
        "To describe a season, use Run distribution. "
        "To predict the next season, nothing clearly beats Pythagenpat."
    )
    (answer,) = page.find_blocks(Answer)
    assert not answer.is_provisional
    options = (f"--model={key}" for key in keys)
    table = run_table("compare", "--season", "2016-2025", "--against", "pythagenpat", *options)
    assert set(table.query("paired_p >= 0.05")["model"]) == {"pythagenport", "pythagorean-183"}
    assert "Pythagenpat cannot be told apart from Pythagenport or Pythagorean 1.83" in answer.detail


def test_five_models_are_shown_and_the_rest_are_one_pick_away():
    page = open_page("/compare?years=2005-2012")
    featured, every_model = list_model_names(page), list_model_names(page.pick("all", True))
    assert len(featured) == 5
    assert len(every_model) == len(run_table("compare", "--season", "2005-2012"))
    assert {every_model[0], "Pythagenpat"} <= set(featured)
    assert page.charts[0].figure["layout"]["yaxis"]["ticktext"] == featured


@pytest.mark.parametrize(
    "query",
    [
        "years=2011-2012",
        "years=1884-1884&leagues=UA&models=pythagenpat",
        "years=2011-2012&predict=next&formula=.5",
        "years=2012-2012&formula=.5&models=linear&pair=1&first=linear&second=linear",
    ],
)
def test_every_tab_is_built_without_errors(query):
    for page in open_every_tab(f"/compare?{query}"):
        assert page.answer.startswith("To ")
        assert not page.find_blocks(ErrorNote)


def test_the_best_exponent_matches_a_grid_search(totals):
    teams = totals.totals.query("main and 1979 <= season <= 2013")
    exponents = np.arange(1.5, 2.2, 0.01)
    ratio = (teams["runs_allowed"] / teams["runs_scored"]).to_numpy()
    expected = (teams["wins"] + teams["losses"]).to_numpy() / (1 + ratio ** exponents[:, None])
    best = exponents[np.abs(expected - teams["wins"].to_numpy()).mean(axis=1).argmin()]
    text = open_page("/compare?years=1979-2013&models=pythagorean&tab=exponent").text
    assert f"The best exponent here is {best:.3g}," in text
    assert "the same 984 team-seasons" in text


def test_the_flag_and_query_parameter_toggle_regression(sample):
    arguments = ("--data", "sample", "--season", "2022-2025", "--predict", "half")
    regressed, raw = get_errors(*arguments), get_errors(*arguments, "--no-regress")
    assert regressed.equals(get_errors(*arguments, "--regress"))
    assert regressed["record"] < raw["record"]
    url = "/compare?data=sample&years=2022-2025&predict=half&models=pythagorean"
    for suffix, errors, verb in (
        ("", regressed, "first"),
        ("&regress=1", regressed, "first"),
        ("&regress=0", raw, "not"),
    ):
        text = open_page(url + suffix).text
        assert f"Won–lost record {errors['record']:.2f}" in text
        assert f"are {verb} pulled toward .500" in text


def test_the_contest_control_switches_both_ways():
    predictive = open_page(PAGE).pick("contest", "next")
    assert predictive.answer.startswith("To predict the next season")
    assert predictive.pick("contest", "same").answer.startswith("To describe a season")


def test_a_model_that_needs_scores_is_shown_on_the_labeled_sample():
    page = open_page("/compare?years=2012-2012&models=run-distribution")
    assert "which this 2012 data lacks. What follows is the same view on the sample" in page.text
    assert page.exhibits["leaderboard"].selection.dataset.key == "sample"


def test_an_unavailable_or_unknown_model_in_the_pair_is_reported():
    assert "Weibull has no figures here" in open_page("/compare?years=2012&first=weibull").text
    (error,) = open_page("/compare?years=2012&first=nothing").find_blocks(ErrorNote)
    assert error.parameter == "first"


@pytest.mark.parametrize("formula", ["RS/RA", "(RS-RA)/G", "0.5 %2B (RS-RA)/150"])
def test_an_invalid_formula_is_excluded_without_affecting_other_models(formula):
    text = open_page(f"/compare?years=1979-2013&models=pythagorean&formula={formula}").text
    assert "Your formula cannot be scored" in text
    assert "the same 984 team-seasons; none is left out" in text


def test_an_exact_tie_is_not_a_lead():
    page = open_page(f"{PAGE}&formula=1/(1%2B(RA/RS)^2)")
    assert page.answer.startswith("To describe a season or to predict the next, ")
    assert page.answer.endswith(" tie.")
    assert "are equally close" in page.text
    assert "describes best" not in page.text


@pytest.mark.parametrize(
    ("formula", "message"), [("RS%2B", "is not a formula"), ("RS/RA", "be scored")]
)
def test_a_formula_error_is_shown_at_the_top_and_beside_its_input(formula, message):
    page = open_page(f"{PAGE}&formula={formula}")
    assert any(message in note for note in page.notes)
    assert message in page.text.partition("Try your own")[2]


def test_an_attached_file_is_scored(totals):
    page = open_page(PAGE, attachment=StoredFile("a.csv", b"team,xw\nBAL,80\n"))
    assert "Read 1 prediction for 2012" in page.text
    assert "Your file is off by 13.00 wins a team, 2nd of 2." in page.text


def test_the_answer_is_provisional_until_every_batch_has_run(empty_cache):
    file, answers = StoredFile("a.csv", b"team,xw\nBAL,80\nNYY,90\n"), []
    for _ in range(3):  # The formulas and the file are requested in turn.
        with missing_tasks.set(tasks := {}):
            page = open_page(PAGE, attachment=file)
        answers += page.find_blocks(Answer)
        assert page.find_blocks(Form)
        assert bool(page.find_blocks(Pending)) == bool(tasks)
        for task in tasks.values():
            pickle.loads(pickle.dumps(task)).evaluate()
    assert [answer.is_provisional for answer in answers] == [True, True, False]
    assert "Your file" in list_model_names(page)


def test_an_unreadable_file_is_reported_and_keeps_its_form():
    page = open_page(PAGE, attachment=StoredFile("a.csv", b"team,xw\nXYZ,80\n"))
    assert "is not a team" in page.notes[0]
    assert page.find_blocks(Form)
    assert "Your file" not in list_model_names(page)
