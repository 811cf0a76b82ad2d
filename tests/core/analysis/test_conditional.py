"""Conditional wins on whole seasons: Annis's table, calibration, berths and managers."""

import numpy as np
import pandas as pd
import pytest

from tests.support import run_table
from xwins.core.analysis.conditional import compute_conditional_wins
from xwins.core.analysis.luck import managers
from xwins.core.analysis.luck.expected_wins import compute_luck_table
from xwins.core.analysis.papers import join_published_conditional_wins
from xwins.core.models.conditional import MODELS_BY_WEIGHTS
from xwins.core.models.conditional.replays import replay_season
from xwins.core.models.pythagorean import PYTHAGENPAT


def test_poisson_weights_reproduce_the_published_table(mlb):
    table = join_published_conditional_wins(mlb)
    gap = (table["expected_wins"] - table["published"]).abs()
    assert len(table) == 210
    assert gap.median() <= 0.15
    assert (gap > 1).equals(table["misprint"])
    assert table.groupby("franchise")["luck"].sum().nsmallest(2).index.tolist() == ["HOU", "BOS"]


@pytest.mark.slow
@pytest.mark.parametrize("years", [range(1998, 2005), range(2015, 2020)])
def test_the_fitted_weights_are_calibrated(mlb, years):
    table = pd.concat(
        compute_conditional_wins(season, "fitted").table for season in mlb.load_seasons(years)
    )
    assert np.polyfit(table["expected_wins"], table["wins"], 1)[0] == pytest.approx(1, abs=0.07)
    assert 0.86 <= table["wins"].between(table["low"], table["high"]).mean() <= 0.94


@pytest.mark.parametrize(("year", "first", "others"), [(1950, 2, 0), (1981, 8, 0), (2020, 6, 10)])
def test_berth_odds_sum_to_the_seasons_berths(mlb, year, first, others):
    table = run_table("conditional", "--season", year)
    assert table[["division_odds", "wild_card_odds"]].sum().tolist() == pytest.approx(
        [first, others]
    )


def test_a_change_of_manager_is_split_at_the_right_game(mlb):
    season = mlb.load_season(2003)
    stints = managers.compute_season_stints(mlb, season, PYTHAGENPAT).query("team == 'FLA'")
    assert stints[["manager_name", "wins", "losses"]].to_numpy().tolist() == [
        ["Jeff Torborg", 16, 22],
        ["Jack McKeon", 75, 49],
    ]
    scored, allowed = season.get_team_games("FLA")[:38][["runs_scored", "runs_allowed"]].sum()
    earned = 38 / (1 + (allowed / scored) ** (((scored + allowed) / 38) ** 0.287))
    assert stints["above"].iloc[0] == pytest.approx(16 - earned, abs=0.1)


@pytest.mark.parametrize("source", ["totals", "mlb"])
def test_manager_stints_sum_to_team_luck(source, request):
    dataset = request.getfixturevalue(source)
    for season in dataset.load_seasons([1961, 2013]):  # Rotating coaches, and a stand-in.
        shared = (
            managers.compute_season_stints(dataset, season, PYTHAGENPAT)
            .groupby("team")["above"]
            .sum()
        )
        assert shared.tolist() == pytest.approx(
            compute_luck_table(season, PYTHAGENPAT)["luck"].tolist()
        )


def test_managers_with_no_skill_stay_within_the_interval(sample):
    stints = managers.compute_stints(sample, tuple(sample.years), PYTHAGENPAT, True)
    careers = managers.aggregate_stints(stints, "manager")
    assert len(careers) > 40
    assert careers["unusual"].mean() < 0.12
    assert (careers["above"] / careers["chance"]).std() == pytest.approx(1 / 1.96, rel=0.25)


def test_the_command_aggregates_by_franchise():
    table = run_table(
        "conditional", "--data", "sample", "--season", "2024-2025", "--by", "franchise"
    )
    assert table["games"].tolist() == [324] * 12
    assert table["above"].sum() == pytest.approx(0, abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("weights", MODELS_BY_WEIGHTS)
def test_every_kind_of_schedule_converges(mlb, weights):
    for season in mlb.load_seasons([1901, 1914, 1918, 1961, 1969, 1981, 1994, 1997, 2020, 2023]):
        teams = replay_season(season, weights).teams
        assert teams["standard_error"].max() <= 0.1
        assert teams["r_hat"].max() <= 1.05
        assert not MODELS_BY_WEIGHTS[weights].estimate(season).declined
