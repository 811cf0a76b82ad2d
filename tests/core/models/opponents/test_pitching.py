"""Pitching rates on each basis, and the notes that name the basis."""

import dataclasses
import datetime

import numpy as np
import pandas as pd
import pytest

from tests.support import build_season
from xwins.core.models.opponents.pitching import (
    PitchingBasis,
    estimate_pitching_rates,
    select_pitching_basis,
)
from xwins.core.season import DateRange, Origin, Season, expand_to_both_sides
from xwins.core.text.opponents import list_pitching_notes


def build_starter_season(starters, runs_allowed, **extras):
    games = pd.DataFrame({"starter": starters, "runs_allowed": runs_allowed})
    games = games.assign(team="A", opponent="B", runs_scored=5, opposing_starter="unlisted")
    teams = pd.DataFrame(index=["A", "B"])
    return Season.from_games(2000, teams, expand_to_both_sides(games), Origin("a test"), **extras)


def test_totals_combine_the_starters_innings_with_the_bullpens():
    pitchers = pd.DataFrame(
        [("A", "ace", 10, 10, 180, 20), ("A", "reliever", 30, 0, 90, 20)],
        columns=["team", "pitcher", "games", "starts", "outs", "runs"],
    )
    season = build_starter_season(["ace", None], [1, 2], load_pitchers=lambda: pitchers)
    # Six innings at 3 runs per nine and three at 6. An unknown starter gets the team's average.
    assert estimate_pitching_rates(season) == pytest.approx([4, 5, 1.5, 5])


def test_without_totals_each_starters_games_are_shrunk_toward_the_team_average():
    season = build_starter_season(["ace", "ace", "spot", None], [0, 2, 10, 4])
    rates = estimate_pitching_rates(season)[season.games["team"] == "A"]
    assert rates == pytest.approx([22 / 7, 22 / 7, 30 / 6, 4])


@pytest.mark.parametrize("year", [1950, 1998, 2023])
def test_rates_from_starts_are_closer_to_lahmans_than_team_averages_are(mlb, year):
    season = mlb.load_season(year)
    from_totals = estimate_pitching_rates(season)
    from_starts = estimate_pitching_rates(dataclasses.replace(season, load_pitchers=None))
    averages = season.games.groupby("team")["runs_allowed"].transform("mean")
    assert np.std(from_starts - from_totals) < 0.8 * np.std(averages - from_totals)


def test_a_date_range_uses_team_averages_to_avoid_look_ahead(mlb):
    season = mlb.load_season(2012).cut(DateRange(through=datetime.date(2012, 5, 1)))
    averages = season.teams["runs_allowed"] / season.teams["games"]
    assert estimate_pitching_rates(season) == pytest.approx(season.games["team"].map(averages))
    assert "would look ahead" in list_pitching_notes([season])[0]


def test_a_season_newer_than_lahman_rates_starters_and_has_a_note(mlb):
    season = mlb.load_season(2026)
    assert select_pitching_basis(season) is PitchingBasis.STARTS
    assert (
        pd.Series(estimate_pitching_rates(season)).groupby(season.games["team"]).nunique().min()
        >= 5
    )
    [note] = list_pitching_notes(mlb.load_seasons([2025, 2026]))
    assert note.startswith("2026: Pitching is the runs that a team allowed in all the games of")
    assert "no pitchers' own innings and runs" in note


def test_a_league_without_starters_has_a_note():
    [note] = list_pitching_notes([build_season([("A", "B", 2, 1)])])
    assert note.endswith("because this data names no starters.")


def test_real_innings_weight_the_starters_and_the_bullpens_rates():
    season = build_starter_season(["ace", "ace", "spot"], [1, 7, 4])
    is_team = season.games["team"] == "A"
    lines = {"starter_outs": [27, 9], "bullpen_outs": [0, 18], "starter_runs": [1, 3]}
    games = season.games.join(pd.DataFrame(lines, season.games.index[is_team][:2]))
    season = dataclasses.replace(season, games=games)
    assert select_pitching_basis(season) is PitchingBasis.STARTER_INNINGS
    # The ace allows 3 runs per nine, and the bullpen 6. A game without plays gets the average.
    assert estimate_pitching_rates(season)[is_team] == pytest.approx([3, 3 / 3 + 6 * 2 / 3, 4])
