import numpy as np
import pandas as pd
import pytest

from scripts import ladder_constants
from tests.support import build_season
from xwins.core.analysis.luck import ladder
from xwins.core.analysis.luck.expected_wins import compute_luck_table
from xwins.core.analysis.luck.ladder import (
    ESTIMATED_SEQUENCING,
    STEPS,
    UNDIVIDED,
    compute_ladder_table,
)
from xwins.core.models import MODELS
from xwins.core.models.pythagorean import PYTHAGENPAT, PYTHAGOREAN_FITTED
from xwins.core.season import BOX_SCORE, IDENTITY, Season

PARTS = ["schedule", "sequencing", "distribution", "timing"]


def replace_games(season, games):
    return Season.from_games(season.year, season.teams[IDENTITY], games, season.origin)


def assert_steps_sum_to_wins(table):
    table = table[table["note"] == ""]
    divided = table["distribution"] + table["timing"]
    last = divided.fillna(table["luck"])
    total = table["deserved"] + table[["schedule", "sequencing"]].sum(axis=1) + last
    np.testing.assert_allclose(total, table["wins"], atol=1e-9)
    np.testing.assert_allclose(last, table["luck"], atol=1e-9)
    sides = table["sequencing_offense"] + table["sequencing_defense"]
    np.testing.assert_allclose(sides, table["sequencing"], atol=1e-9)


@pytest.mark.parametrize(
    ("year", "team", "figures"),
    [
        (2012, "BAL", [85.8, -4.6, 0.5, 2.9, 8.3, 93]),
        (2021, "SEA", [73.4, 0.0, 2.3, 3.1, 11.2, 90]),
        (2023, "SDP", [89.6, 0.2, 2.3, -1.7, -8.4, 82]),
    ],
)
def test_known_seasons(mlb, year, team, figures):
    row = ladder.compute_team_ladder(mlb.load_season(year), team, PYTHAGENPAT)
    assert row[["deserved", *PARTS, "wins"]].tolist() == pytest.approx(figures, abs=0.1)


@pytest.mark.parametrize(
    ("dropped", "steps"),
    [
        ([], PARTS),
        (BOX_SCORE, ["schedule", "distribution", "timing"]),
        (["opponent"], ["sequencing", "distribution", "timing"]),
        (["opponent", *BOX_SCORE], ["distribution", "timing"]),
    ],
)
def test_a_season_has_the_steps_that_its_data_allows(sample, dropped, steps):
    whole = sample.load_season(2015)
    table = compute_ladder_table(replace_games(whole, whole.games.drop(columns=dropped)))
    assert [part for part in PARTS if table[part].notna().any()] == steps
    assert_steps_sum_to_wins(table)


def test_levels_equal_the_corresponding_models(sample):
    season = sample.load_season(2015)
    table = compute_ladder_table(season)
    rungs = table[["deserved", *PARTS]].cumsum(axis=1)
    for step, key in zip(PARTS, ("baseruns", "pythagenpat", "run-distribution"), strict=False):
        np.testing.assert_allclose(
            rungs[step], compute_luck_table(season, MODELS[key])["expected_wins"]
        )


def test_totals_alone_still_give_sequencing(totals):
    row = ladder.compute_team_ladder(totals.load_season(2012), "BAL", PYTHAGENPAT)
    assert row["deserved"] == pytest.approx(80.2, abs=0.1)
    assert row["estimated"]
    names = [step.name for step in ladder.list_steps(row)]
    assert names == ["Sequencing", "Distribution and timing"]


@pytest.mark.parametrize("year", [1871, 1884, 1914, 1981, 2020])
def test_irregular_seasons_sum_from_totals(totals, year):
    assert_steps_sum_to_wins(compute_ladder_table(totals.load_season(year)))


def test_a_club_whose_runs_are_incomplete_has_no_steps(totals):
    table = compute_ladder_table(totals.load_season(1947, main=False))
    unserved = table[table["note"] != ""]
    assert len(unserved)
    assert unserved[["deserved", *PARTS, "luck"]].isna().all(axis=None)
    assert_steps_sum_to_wins(table)


def test_basketball_is_measured_with_its_own_exponent():
    rng = np.random.default_rng(0)
    scores = rng.normal([112, 106], 9, (80, 2)).round()
    season = build_season([("A", "B", *game) for game in scores if game[0] != game[1]])
    table = compute_ladder_table(season, PYTHAGOREAN_FITTED)
    np.testing.assert_allclose(
        table["luck"], compute_luck_table(season, PYTHAGOREAN_FITTED)["luck"]
    )
    assert (
        table["distribution"].abs().max()
        < 3
        < compute_ladder_table(season)["distribution"].abs().min()
    )


@pytest.mark.slow
@pytest.mark.parametrize("source", ["mlb", "totals"])
def test_every_season_sums_and_schedule_steps_are_bounded(request, source):
    dataset = request.getfixturevalue(source)
    table = pd.concat(compute_ladder_table(season) for season in dataset.load_seasons())
    assert_steps_sum_to_wins(table)
    modern = table[table["season"] >= 1901]
    assert modern[["deserved", "sequencing", "luck"]].notna().all(axis=None)
    assert modern[PARTS].notna().all(axis=None) == (source == "mlb")
    # Comparing leagues that never met would give tens of wins. Those that did meet can differ by
    # a lot: the AL went 154–98 against the NL in 2006.
    assert not (table["schedule"].abs() > np.where(table["season"] < 1997, 5, 10)).any()


@pytest.mark.slow
def test_stored_constants_match_the_script(mlb):
    fitted = ladder_constants.fit_constants(mlb)
    for step in (*STEPS.values(), ESTIMATED_SEQUENCING, UNDIVIDED):
        assert [step.spread, step.carry_over] == fitted.loc[step.key].iloc[:2].round(2).tolist()
    assert fitted.loc[PARTS, "sd"].tolist() == pytest.approx([2.0, 3.3, 1.9, 3.5], abs=0.06)
    correlations = fitted.loc[PARTS, "correlation"].tolist()
    assert correlations == pytest.approx([0.64, 0.12, 0.03, 0.05], abs=0.01)
