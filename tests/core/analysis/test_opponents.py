"""The schedule's value in wins, and the tables of the opponent adjustment."""

import numpy as np
import pytest

import xwins
from tests.support import run_failing_command, run_table
from xwins.core.analysis.luck.ladder import compute_ladder_table
from xwins.core.analysis.opponents import build_methods_table
from xwins.core.models import MODELS
from xwins.core.models.opponents.loftus import ScoreDistribution
from xwins.core.models.pythagorean import PYTHAGENPAT
from xwins.core.text.opponents import describe_adjusted_model


def compare_methods(season, model):
    return build_methods_table(season, model, PYTHAGENPAT, ScoreDistribution.FITTED).set_index(
        "team"
    )


def test_the_subtracted_schedule_equals_the_ladders_step(mlb):
    table = compare_methods(mlb.load_season(2012), PYTHAGENPAT)
    expected = compute_ladder_table(mlb.load_season(2012)).set_index("team")["schedule"].to_dict()
    assert (table["expected_wins"] - table["balanced"]).to_dict() == pytest.approx(expected)
    assert describe_adjusted_model(PYTHAGENPAT) == ""


@pytest.mark.parametrize("key", ["pythagenpat", "schedule-adjusted"])
def test_torontos_2012_schedule_is_subtracted_once(mlb, key):
    table = compare_methods(mlb.load_season(2012), MODELS[key])
    assert table.at["TOR", "balanced"] == pytest.approx(79.5, abs=0.3)


@pytest.mark.parametrize("key", [key for key in MODELS if "adjusted" in key])
def test_nothing_is_subtracted_from_an_opponent_adjusted_model(sample, key):
    table = compare_methods(sample.load_season(2025), MODELS[key])
    assert table["schedule"].abs().max() > 0.5
    assert table["balanced"].tolist() == table["expected_wins"].tolist()
    assert "already allows for opponents" in describe_adjusted_model(MODELS[key])


def test_luck_prints_the_ladder(mlb):
    table = run_table("luck", "--season", 2012, "--team", "Orioles")
    assert list(table) == [
        "season", "team", "wins", "deserved", "schedule", "sequencing", "distribution", "timing",
        "luck",
    ]  # fmt: skip
    assert table.iloc[0, 2:].tolist() == pytest.approx(
        [93, 85.8, -4.6, 0.5, 2.9, 8.3, 11.3], abs=0.06
    )


def test_luck_leaves_empty_what_totals_cannot_give(totals):
    table = run_table("luck", "--season", "2011-2012", "--detail")
    assert table[["schedule", "distribution", "timing"]].isna().all(axis=None)
    np.testing.assert_allclose(table["sequencing"] + table["luck"], table["above_deserved"])
    np.testing.assert_allclose(table["luck"], run_table("wins", "--season", "2011-2012")["luck"])


def test_a_league_only_filters_rows(sample):
    everyone = run_table("opponents", "--data", "sample").set_index("team")
    assert list(everyone) == [
        "season", "opponents_offense", "opponents_pitching", "adjusted_runs_scored",
        "adjusted_runs_allowed", "srs", "schedule_strength",
        "offense_rating", "pitching_rating", "shrunk_factor", "pitching_basis",
    ]  # fmt: skip
    coast = run_table("opponents", "--data", "sample", "--league", "Coast").set_index("team")
    assert len(coast) == 6
    assert coast.equals(everyone.loc[coast.index])


def test_games_and_starters_add_up_to_their_team(sample):
    team, games, starters = (
        run_table("opponents", "--data", "sample", "--team", "ALD", "--by", by)
        for by in ("team", "game", "starter")
    )
    total = team.at[0, "adjusted_runs_allowed"]
    assert games["adjusted_runs_allowed"].sum() == pytest.approx(total)
    assert starters["adjusted_runs_allowed"] @ starters["starts"] == pytest.approx(total)
    assert len(starters) == 5


def test_opponents_names_the_seasons_that_have_no_scores(totals):
    assert "2011–2012" in run_failing_command("opponents", "--season", "2011-2012")


def test_figures_name_their_rates_with_and_without_plays(mlb, data, monkeypatch):
    def compute_figures(**options):
        table = xwins.opponents(2012, team="BAL", scores="poisson", **options)
        return table.iloc[0], " ".join(table.attrs["notes"])

    without_plays, _ = compute_figures()
    wins = xwins.wins(2012, model="opponent-adjusted")
    monkeypatch.setenv("XWINS_PLAYS", str(data / "plays"))
    with_plays, notes = compute_figures()
    assert [without_plays["pitching_basis"], with_plays["pitching_basis"]] == [
        "pitcher_totals",
        "starter_innings",
    ]
    assert "really pitched" in notes
    # The article has 780 and 647, from 712 and 705. Both forms go that way, and neither as far.
    assert 712 < without_plays["adjusted_runs_scored"] < with_plays["adjusted_runs_scored"] < 780
    assert 705 > without_plays["adjusted_runs_allowed"] > with_plays["adjusted_runs_allowed"] > 647
    assert compute_figures(through="2012-08-01")[0]["pitching_basis"] == "team_average"
    assert xwins.wins(2012, model="opponent-adjusted").equals(wins)
