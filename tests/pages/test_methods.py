"""The Methods page."""

import numpy as np
import pytest

from tests.support.pages import open_page
from xwins.core.analysis.transitions.chain import ChainConfig
from xwins.core.analysis.transitions.dlad import fit_penalized_lad
from xwins.core.analysis.transitions.factor_analysis import (
    compute_first_component,
    standardize_columns,
)
from xwins.core.analysis.transitions.regression import RegressionConfig, fit_regression
from xwins.core.analysis.transitions.scope import PAPER_SCOPE, select_seasons
from xwins.core.models import MODELS
from xwins.ui.content.blocks import Formula


def get_figures(paper):
    """Return the published and computed text of each figure of `paper`, by label."""
    rows = open_page(f"/methods?tab={paper}").get_cells(f"{paper}-figures")
    return {row["Figure"]: (row["Published"], row["Ours"]) for row in rows}


def test_every_model_has_its_formula():
    formulas = [block.latex for block in open_page("/methods").find_blocks(Formula)]
    assert formulas == [model.formula for model in MODELS.values()]


def test_luck_is_checked_against_fangraphs():
    text = open_page("/methods?tab=innings").text
    assert "0.74 for hitting and 0.66 for pitching" in text
    assert "FanGraphs' WPA" in text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("paper", "label", "published", "computed"),
    [
        ("weibull", "1979–2013, exponent 1.83: average miss", "3.09", "3.1"),
        ("conditional", "1998–2004: teams within a win of its table", "210", "206"),
        ("fuzzy", "G²", "636", "636"),
    ],
)
def test_a_paper_has_its_figures_computed(mlb, paper, label, published, computed):
    figures = get_figures(paper)
    assert figures[label][0] == published
    assert figures[label][1].startswith(computed)


def test_loftus_with_real_innings_moves_runs_the_articles_way(mlb_with_plays):
    figures = get_figures("opponents")
    assert figures["2012 BAL: opponents' runs scored"] == ("4.45", "4.45")
    baltimore, cincinnati = (
        float(figures[f"2012 {team}: adjusted runs scored, real innings"][1])
        for team in ("BAL", "CIN")
    )
    assert baltimore > 712  # Their real runs.
    assert cincinnati < 669


def test_without_plays_loftus_says_what_its_blanks_need(mlb):
    assert open_page("/methods?tab=opponents").notes == [
        "Our missing figures need the plays of 2012."
    ]


def test_without_scores_a_paper_says_what_its_blanks_need():
    page = open_page("/methods?tab=conditional")
    assert "A's wins 1.872 1.872" in page.text
    assert page.notes == ["Our missing figures need the game scores of 1998–2004."]


def test_woba_takes_part_of_powers_credit(totals):
    observed = fit_regression(
        totals, PAPER_SCOPE, ChainConfig(), RegressionConfig("ratios")
    ).observations
    table = select_seasons(totals, PAPER_SCOPE)[["season", "team"]].merge(
        totals.load_statistics(), how="left"
    )
    on_base = standardize_columns(table[["on_base_percentage", "batting_average"]].to_numpy(float))
    without = np.column_stack([compute_first_component(on_base), observed.predictors[:, 1:]])
    slopes = fit_penalized_lad(without, observed.response)[1:5]
    # A separate implementation's slopes.
    assert slopes == pytest.approx([0.55, 0.42, -0.70, -0.27], abs=0.04)

    text = open_page("/methods?tab=fuzzy").text
    assert "hitting for power 0.38 0.26" in text
    assert f"Without wOBA the slope is {slopes[1]:.2f}" in text
    assert "by rotated factors 0.38 0.52" in text
    assert "do not overlap, 0.52" in text
