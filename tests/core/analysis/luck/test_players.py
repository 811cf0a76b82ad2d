"""Luck by player, against checked figures, official totals and the innings table."""

import datetime

import pandas as pd
import pytest

import xwins
from scripts import fangraphs_check
from tests.support import run_failing_command, run_table
from xwins.core.analysis.luck.innings import STAGES, compute_innings_table
from xwins.core.analysis.luck.players import (
    compute_player_luck,
    find_key_players,
    load_wpa_correlation,
)
from xwins.core.analysis.luck.plays import compute_starter_lines
from xwins.core.season import DateRange
from xwins.core.sources.plays import find_plays
from xwins.core.text import players as text


def compute_luck(season):
    return compute_player_luck(season, find_plays(season))


def assert_players_sum_to_innings(season):
    result, innings = compute_luck(season), compute_innings_table(season).set_index("team")
    assert result.coverage["covered_games"].equals(result.coverage["games"])
    sums = result.players.pivot_table("luck", "team", "role", "sum")
    for role, side in (("batter", "hitting"), ("pitcher", "pitching")):
        expected = innings[[f"{side}_{stage}" for stage in STAGES]].sum(axis=1)
        assert sums[role].to_dict() == pytest.approx(expected.to_dict(), abs=1e-9)


@pytest.mark.parametrize(
    ("year", "team", "name", "wpa", "run_value", "luck"),
    [
        (2012, "BAL", "Jim Johnson", 5.19, 11.9, 3.93),
        (2012, "BAL", "Adam Jones", 3.29, 15.9, 1.60),
        (2021, "TOR", "Vladimir Guerrero", 4.13, 57.9, -1.68),
        (2021, "TOR", "Jordan Romano", 3.61, 15.3, 2.08),
        (2023, "SDP", "Juan Soto", 4.59, 58.5, -1.67),
        (2026, "DET", "Kenley Jansen", -1.44, 4.8, -1.96),
    ],
)
def test_checked_players(mlb_with_plays, year, team, name, wpa, run_value, luck):
    row = xwins.players(year, team=team).set_index("name").loc[name]
    assert [row["wpa"], row["luck"]] == pytest.approx([wpa, luck], abs=0.1)
    assert row["run_value"] == pytest.approx(run_value, abs=1)  # A run is about 0.1 wins.


def test_the_command_prints_the_declared_columns(mlb_with_plays):
    table = run_table("players", "--season", 2012, "--team", "Orioles")
    assert list(table) == [
        "season", "team", "player", "name", "role", "plate_appearances", "wpa", "run_value", "luck",
    ]  # fmt: skip
    # Official: Johnson faced 269 batters, and the Orioles went 93–69.
    assert table.iloc[0, 2:6].tolist() == ["johnj010", "Jim Johnson", "pitcher", 269]
    assert table["wpa"].sum() == pytest.approx((93 - 69) / 2)


@pytest.mark.parametrize(
    "year",
    [
        2012,
        2021,
        *(pytest.param(year, marks=pytest.mark.slow) for year in (1927, 1975, 2007, 2020)),
    ],
)
def test_players_sum_to_luck_by_inning(mlb_with_plays, year):
    assert_players_sum_to_innings(mlb_with_plays.load_season(year))


@pytest.mark.parametrize(
    "date_range",
    [DateRange(last=10), DateRange(datetime.date(2012, 7, 13), datetime.date(2012, 7, 31))],
)
def test_players_sum_to_luck_by_inning_in_a_date_range(mlb_with_plays, date_range):
    assert_players_sum_to_innings(mlb_with_plays.load_season(2012).cut(date_range))


def test_a_game_stopped_by_rain_keeps_its_plays_and_has_no_top_play(mlb_with_plays):
    # The game of May 28 was called in the seventh. Guerrero had 698 plate appearances.
    season = mlb_with_plays.load_season(2021)
    players = compute_luck(season).players.set_index("player")
    assert players.at["guerv002", "plate_appearances"] == 698
    # That of October 3 was called with the Cubs up by one, which moved their chance most of all.
    plays = compute_luck(season.cut(DateRange(datetime.date(2021, 10, 3)))).top_plays
    assert plays.loc[plays["team"] == "CHC", "chance"].max() < 1


def test_starters_lines_match_their_official_totals(mlb_with_plays):
    season = mlb_with_plays.load_season(2012)
    games = season.games.join(compute_starter_lines(season, find_plays(season)))
    assert (games["starter_outs"] + games["bullpen_outs"] == games["outs_pitched"]).all()
    official = season.pitchers.query("games == starts").set_index(["team", "pitcher"])
    totals = games.groupby(["team", "starter"])[["starter_outs", "starter_runs"]].sum()
    totals = totals.reindex(official.index)
    assert totals["starter_outs"].tolist() == official["outs"].tolist()
    assert (totals["starter_runs"] - official["runs"]).abs().sum() <= 1


def test_a_season_without_plays_is_an_error_that_names_it(mlb_with_plays):
    assert "plays of 2013 are not stored" in run_failing_command("players", "--season", "2012-2013")
    assert "from 1903 on" in run_failing_command("players", "--season", "1901")
    assert "major-league seasons" in run_failing_command("players", "--data", "sample")


@pytest.mark.slow
def test_stored_wpa_correlations_match_the_script(mlb_with_plays, data):
    files = (data / f"fangraphs/pybaseball_team_{side}.csv" for side in ("batting", "pitching"))
    assert fangraphs_check.correlate_wpa(mlb_with_plays, list(files)) == load_wpa_correlation()


def test_wpa_correlations():
    sentence = text.describe_wpa_correlation(load_wpa_correlation())
    assert "0.92 in batting and 0.95 in pitching, over 120 team-seasons" in sentence


@pytest.mark.parametrize(
    ("year", "team", "luck", "expected"),
    [
        (2012, "BAL", 11.3, "Jim Johnson alone was worth four of the extra wins."),
        # By a model that leaves fewer extra wins than he was worth.
        (2012, "BAL", 3.0, "Jim Johnson came through when it counted: he added 5.2 wins, where"),
        (2021, "TOR", -8.4, "Vladimir Guerrero added 4.1 wins, but hitting like his usually adds"),
        (2026, "SDP", 5.6, "Mason Miller and Adrian Morejon were worth five of the extra wins"),
        (2026, "DET", -12.7, "The runs off Kenley Jansen and Drew Anderson came at bad moments"),
    ],
)
def test_key_players(mlb_with_plays, year, team, luck, expected):
    players = find_key_players(compute_luck(mlb_with_plays.load_season(year)), team, luck)
    assert text.describe_key_players(players, luck).startswith(expected)


def test_a_team_without_luck_names_only_an_outstanding_player(mlb_with_plays):
    result = compute_luck(mlb_with_plays.load_season(2012))
    assert find_key_players(result, "TOR", -1.0).empty
    assert find_key_players(result, "BAL", -1.0)["name"].tolist() == ["Jim Johnson"]


@pytest.mark.parametrize(
    ("event", "runs", "expected"),
    [
        ("HR/F7.3-H;2-H;1-H", 4, "Bat hit a grand slam off Pitch"),
        ("H/L9.1-H", 2, "Bat hit a two-run homer off Pitch"),
        ("HR9/F9LS", 1, "Bat homered off Pitch"),
        ("HP.3-H", 1, "Pitch hit Bat with a pitch, and one run scored"),
        ("S.3-H;2-H#", 2, "Bat singled off Pitch, and two runs scored"),
        ("DGR/L9", 0, "Bat doubled off Pitch"),
        ("DI.1-2", 0, "A runner moved with Bat at bat"),
        ("SB2", 0, "A runner stole with Bat at bat"),
        ("WP.3-H", 1, "Pitch threw a wild pitch, and one run scored"),
        ("IW", 0, "Pitch walked Bat"),
        ("K+WP.B-1", 0, "Pitch struck out Bat"),
        ("CSH(12)", 0, "A runner was thrown out with Bat at bat"),
        ("PO1(E1/TH).1-3", 0, "A runner advanced on an error with Bat at bat"),
        ("5E3/G5", 0, "Bat reached on an error"),
        ("64(1)3/GDP/G6", 0, "Pitch got Bat to hit into a double play"),
        ("64(1)/FO/NDP", 0, "Bat hit into a force play against Pitch"),
        ("3(B)3(1)3(2)/LTP", 0, "Pitch got Bat to hit into a triple play"),
        ("8/SF.3-H", 1, "Bat hit a sacrifice fly off Pitch, and one run scored"),
        ("63/G6", 0, "Pitch retired Bat"),
        ("C/E2", 0, "Pitch faced Bat"),
    ],
)
def test_event_codes_in_plain_english(event, runs, expected):
    play = {"event": event, "runs": runs, "batter_name": "Bat", "pitcher_name": "Pitch"}
    play |= {"curve_index": 1, "curve_chances": [0.5, 0.6, 1]}
    assert text.describe_play(pd.Series(play)) == expected
