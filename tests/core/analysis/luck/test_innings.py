"""Luck by inning, checked against independently computed figures."""

import dataclasses
import itertools

import numpy as np
import pandas as pd
import pytest

import xwins
from scripts import fangraphs_check
from tests.support import run_failing_command, run_table
from xwins.core.analysis.luck.expected_wins import compute_luck_table
from xwins.core.analysis.luck.innings import (
    compute_innings_table,
    compute_team_innings,
    list_parts,
    load_clutch_correlation,
    split_luck,
)
from xwins.core.analysis.luck.key_games import LuckCause, find_key_games, find_luck_causes
from xwins.core.analysis.luck.situations import compute_team_situations
from xwins.core.analysis.luck.win_probability import (
    compute_half_innings,
    compute_home_win_probabilities,
)
from xwins.core.models import MODELS
from xwins.core.season import DateRange, Has, Origin, Season, expand_to_both_sides
from xwins.core.season.line_scores import parse_line_scores

PARTS, SITUATION_PARTS = list_parts("inning"), list_parts("situation")
COLUMNS = [*PARTS, "other", "luck"]


def build_season(lines, **columns):
    """Return a season of A hosting B, from `lines`: pairs of A's and B's line scores."""
    games = pd.DataFrame(lines, columns=["line_score", "line_score_allowed"])
    runs = [np.nansum(parse_line_scores(games[side]), axis=1) for side in games]
    regulation = {"team": "A", "opponent": "B", "bats_last": True, "scheduled_innings": 9}
    games = games.assign(**regulation | {"runs_scored": runs[0], "runs_allowed": runs[1]} | columns)
    return Season.from_games(
        2000, pd.DataFrame(index=["A", "B"]), expand_to_both_sides(games), Origin("test")
    )


@pytest.mark.parametrize(
    ("year", "team", "wins"),
    [
        (2012, "BAL", [-0.94, 2.72, 0.54, 1.08, 4.11, 3.47, 0.26, 11.25]),
        (2016, "TEX", [-0.94, 7.22, 0.89, 1.21, 4.43, -0.38, 0.77, 13.19]),
        (2021, "SEA", [3.54, 3.04, 0.62, 2.81, 3.18, 0.88, 0.27, 14.35]),
        (2023, "SDP", [-1.32, -2.44, -1.43, -1.16, -2.52, -1.85, 0.61, -10.12]),
    ],
)
def test_known_splits(mlb, year, team, wins):
    assert xwins.innings(year, team=team)[COLUMNS].iloc[0].tolist() == pytest.approx(wins, abs=0.01)


@pytest.mark.parametrize(
    ("year", "team", "wins"),
    [
        (2012, "BAL", [1.59, 0.31, 0.43, 7.86, -0.17, 0.97, 0.26, 11.25]),
        (2023, "SDP", [-3.00, -0.48, -1.72, -2.36, -3.45, 0.27, 0.61, -10.12]),
        (2026, "DET", [-1.67, -1.63, -0.22, -6.11, -2.35, -0.68, -0.05, -12.71]),
    ],
)
def test_known_splits_by_situation(mlb, year, team, wins):
    table = xwins.innings(year, team=team, by="situation")
    assert table.columns.tolist() == ["season", "team", *SITUATION_PARTS, "other", "luck"]
    assert table.iloc[0, 2:].tolist() == pytest.approx(wins, abs=0.01)


def test_known_split_of_a_team_that_once_batted_last_on_the_road(mlb):
    """The independent figures assume that the home team bats last. On August 10 it did not."""
    expected = [-1.77, -4.43, -0.25, -0.77, -1.67, -0.02]
    season = mlb.load_season(2021)
    assumed = dataclasses.replace(season, games=season.games.assign(bats_last=season.games["home"]))
    for each, tolerance in ((assumed, 0.01), (season, 0.15)):
        parts = compute_team_innings(each, "TOR")[SITUATION_PARTS].tolist()
        assert parts == pytest.approx(expected, abs=tolerance)


def assert_parts_sum_to_luck(season):
    """Assert that `other` equals the value of the unplayed half-innings, computed directly."""
    table, halves = compute_innings_table(season), compute_half_innings(season)
    for parts in (PARTS, SITUATION_PARTS):
        np.testing.assert_allclose(table[[*parts, "other"]].sum(axis=1), table["luck"], atol=1e-9)
    teams, team_indices = season.teams, season.team_indices[halves.row]
    net_mean_runs = np.bincount(team_indices, np.where(halves.batting, 1, -1) * halves.mean_runs)
    differential = (teams["runs_scored"] - teams["runs_allowed"]).to_numpy()
    above_500 = ((table["wins"] - table["losses"]) / 2 - table["luck"]).to_numpy()
    is_complete = (
        np.bincount(season.team_indices[pd.unique(halves.row)]) == teams["games"].to_numpy()
    )
    for side, result in (("wins", "W"), ("losses", "L")):
        is_complete &= (
            np.bincount(season.team_indices, season.games["result"] == result) == teams[side]
        )
    is_complete = np.asarray(is_complete) & (differential != 0)
    unplayed = -net_mean_runs[is_complete] * above_500[is_complete] / differential[is_complete]
    assert table["other"][is_complete].tolist() == pytest.approx(unplayed.tolist(), abs=1e-6)
    return is_complete.mean(), table["other"].abs().max()


@pytest.mark.parametrize("cut", [DateRange(), DateRange(last=30)])
def test_sample_parts_sum_to_luck(sample, cut):
    checked, _ = assert_parts_sum_to_luck(sample.load_season(2025).cut(cut))
    assert checked > 0.8


@pytest.mark.slow
def test_parts_sum_to_luck_in_every_season(mlb):
    seasons = [
        season for season in mlb.load_seasons(range(1901, 2026)) if season.has(Has.LINE_SCORES)
    ]
    assert [season.year for season in seasons] == list(range(1901, 2026))
    checked, largest_other = np.array([assert_parts_sum_to_luck(season) for season in seasons]).T
    assert checked.mean() > 0.95
    assert largest_other.max() < 2.5


@pytest.mark.slow
def test_stored_clutch_correlations_match_the_script(mlb, data):
    files = (data / "fangraphs" / f"pybaseball_team_{side}.csv" for side in ("batting", "pitching"))
    assert fangraphs_check.correlate_clutch(mlb, list(files)) == load_clutch_correlation()


def test_clutch_correlations():
    check = load_clutch_correlation()
    assert (check.hitting, check.pitching) == pytest.approx((0.74, 0.66), abs=0.01)


def test_win_probabilities_match_enumeration():
    regulation, extra = np.array([0.7, 0.2, 0.1]), np.array([0.4, 0.6])
    chances = compute_home_win_probabilities(regulation, extra)
    level = chances.shape[1] // 2
    for lead in range(-3, 4):  # Before the bottom of the eighth.
        exact = sum(
            regulation[list(runs)].prod() * (np.sign(lead + runs[0] - runs[1] + runs[2]) + 1) / 2
            for runs in itertools.product(range(3), repeat=3)
        )
        assert chances[15, level + lead] == pytest.approx(exact)
    assert chances[[0, 18], level] == pytest.approx(0.5)
    assert chances[19, level - 1] == pytest.approx(0.6 / 2)


def test_game_luck_sums_to_the_teams_luck():
    luck = xwins.games(2025, data="sample").groupby("team")["luck"].sum()
    np.testing.assert_allclose(luck, xwins.wins(2025, data="sample")["luck"], atol=1e-9)


def test_games_have_their_id_line_scores_and_pitchers(mlb):
    games = xwins.games(2012, team="BAL").set_index("game_id")
    columns = ["line_score", "line_score_allowed", "starter", "winning_pitcher", "losing_pitcher"]
    expected = ["10130001000000003", "00014001000000000", "Tommy Hunter", "Chris Davis"]
    assert games.loc["BOS201205060", columns].tolist() == [*expected, "Darnell McDonald"]
    assert pd.isna(games.at["BOS201205060", "save_pitcher"])
    assert (games["save_pitcher"] == "Jim Johnson").sum() == 51


def test_a_walk_off_is_late_hitting_even_with_level_runs():
    season = build_season([("000000002", "100000000"), ("010000000", "000200000")])
    table = compute_innings_table(season).set_index("team")
    assert table.loc["A", PARTS].astype(float).idxmax() == "hitting_late"
    assert table.loc["B", "pitching_late"] == pytest.approx(-table.at["A", "hitting_late"])
    records = compute_team_situations(season, "A")[["wins", "losses"]]
    assert records.loc["walk_offs"].tolist() == [1, 0]


def test_a_seven_inning_game_is_late_from_its_fifth():
    season = build_season([("000010x", "0000000"), ("0000000", "9000000")], scheduled_innings=7)
    halves = compute_half_innings(season, "A")
    assert halves.inning[halves.runs == 1].tolist() == [7]
    cause = LuckCause("late_close", "late_close", ("hitting",), 1.0, 1, 0)
    assert find_key_games(season, "A", cause, 1)[0].curve["inning"].max() == 7


def test_inconsistent_line_scores_give_nan():
    table = compute_innings_table(build_season([("00000100x", "000000000")], runs_scored=5))
    assert table[PARTS].isna().all(axis=None)
    assert set(table["note"]) == {"Too many of its games have no line score."}


def test_the_2012_orioles_published_records(mlb):
    records = compute_team_situations(mlb.load_season(2012), "BAL")[["wins", "losses"]]
    published = {"one_run": [29, 9], "extra_innings": [16, 2], "leading_after_8": [75, 1]}
    assert {key: records.loc[key].tolist() for key in published} == published


def test_innings_command():
    assert run_table("innings", "--data", "sample").columns.tolist() == ["season", "team", *COLUMNS]
    assert "runs by inning" in run_failing_command("innings", "--season", 2012)


def test_split_sums_to_the_luck_of_the_selected_model(sample):
    season, model = sample.load_season(2025).cut(DateRange(last=30)), MODELS["baseruns"]
    table, expected = split_luck(season, model), compute_luck_table(season, model)["luck"]
    np.testing.assert_allclose(table["luck"], expected)
    np.testing.assert_allclose(table[[*PARTS, "other"]].sum(axis=1), expected)
    pd.testing.assert_frame_equal(table[PARTS], compute_innings_table(season)[PARTS])


def test_causes_and_key_games_have_the_sign_of_the_luck(sample):
    season, kinds = sample.load_season(2025), set()
    for team in season.teams.index:
        innings = compute_team_innings(season, team)
        sign, causes = np.sign(innings["luck"]), find_luck_causes(innings)
        assert {np.sign(cause.wins) for cause in causes} == {sign}
        is_win = (sign > 0) != (causes[0].kind == "decided")
        games = [
            (each.game["result"], np.sign(each.curve.query("is_in_cause")["gain"].sum()))
            for each in find_key_games(season, team, causes[0], 3)
        ]
        assert games == [("W" if is_win else "L", 1)] * 3
        kinds.add(causes[0].kind)
    assert {"late_close", "decided"} <= kinds


@pytest.mark.parametrize(
    ("special_game", "kind", "result"),
    [(("500555000", "000000000"), "decided", "W"), (("411100100", "001011006"), "comebacks", "L")],
)
def test_lopsided_luck_distinguishes_wasted_runs_from_lost_leads(special_game, kind, result):
    ordinary_games = [("121110100", "111101000"), ("111101000", "121110100")] * 20
    season = build_season([*ordinary_games, *[special_game] * 10], bats_last=False)
    cause = find_luck_causes(compute_team_innings(season, "A"))[0]
    assert (cause.situation, cause.kind, cause.wins < 0) == ("lopsided", kind, True)
    key_game = find_key_games(season, "A", cause, 1)[0].game
    assert (key_game["line_score"], key_game["result"]) == (special_game[0], result)
