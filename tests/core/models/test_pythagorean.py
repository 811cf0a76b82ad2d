"""The Pythagorean formulas against hand-computed values."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xwins.core.analysis.luck.expected_wins import compute_luck_table
from xwins.core.models import MODELS
from xwins.core.models.pythagorean import FORMULAS
from xwins.core.season import Origin, Season


@pytest.mark.parametrize(
    ("key", "share"),
    [
        ("pythagorean", 0.64),  # 800² / (800² + 600²)
        ("pythagorean-183", 1 / (1 + 0.75**1.83)),
        ("pythagenport", 1 / (1 + 0.75**1.95)),  # Ten runs a game.
        ("pythagenpat", 1 / (1 + 0.75 ** (10**0.287))),
        ("linear", 0.5 + 1.83 * 200 / (4 * 5 * 140)),
        ("weibull-means", 1 / (1 + (670 / 870) ** 1.83)),
    ],
)
def test_formulas_count_ties_as_games_but_not_decisions(key, share):
    teams = pd.DataFrame(
        {"wins": [80, 50], "losses": [50, 80], "ties": 10}
        | {"runs_scored": [800, 600], "runs_allowed": [600, 800]},
        index=["A", "B"],
    )
    table = compute_luck_table(Season.from_totals(2000, teams, Origin("a test")), MODELS[key])
    assert table["expected_wins"].tolist() == pytest.approx([130 * share, 130 * (1 - share)])


@pytest.mark.parametrize("key", FORMULAS)
@given(st.integers(0, 20_000), st.integers(0, 20_000), st.integers(1, 200))
def test_formulas_are_symmetric_and_favor_the_side_that_scores_more(key, scored, allowed, games):
    ours, theirs = FORMULAS[key](
        np.array([scored, allowed]), np.array([allowed, scored]), games, 4.5
    )
    assert ours + theirs == pytest.approx(1)
    assert np.sign(ours - 0.5) == np.sign(scored - allowed)


def test_a_team_whose_runs_cover_other_games_than_its_record_has_no_luck(totals):
    for year, team in ((1947, "CBE"), (1943, "HG")):  # Far fewer games, and twice as many.
        row = (
            compute_luck_table(totals.load_season(year, main=False), MODELS["pythagenpat"])
            .set_index("team")
            .loc[team]
        )
        assert np.isnan(row["luck"])
        assert "its runs come from about" in row["note"]


def test_an_invalid_team_does_not_affect_other_estimates():
    teams = pd.DataFrame(
        {
            "wins": [6, 4, 50],
            "losses": [4, 6, 50],
            "runs_scored": [60, 40, 9],
            "runs_allowed": [40, 60, 9],
        },
        index=["A", "B", "C"],
    ).assign(problem=["", "", "Its runs are partial."])
    season = Season.from_totals(2000, teams, Origin("a test"))
    without = dataclasses.replace(season, teams=season.teams.iloc[:2])
    assert MODELS["linear"].estimate(season).share.equals(MODELS["linear"].estimate(without).share)
