"""Adjustments, what they would take, and the itemized outlook."""

import numpy as np
import pytest

import xwins
from tests.core.analysis.forecast.support import build_season, cut_season
from xwins.core.analysis.forecast import needs
from xwins.core.analysis.forecast.adjustments import (
    Adjustment,
    compute_runs_per_win,
    format_adjustments,
    parse_adjustments,
    replace_adjustment,
)
from xwins.core.analysis.forecast.assumptions import parse_assumptions
from xwins.core.analysis.forecast.history import History, build_history
from xwins.core.analysis.forecast.outlook import CHANGE_COLUMNS, build_next_season
from xwins.core.analysis.forecast.projection import project_season
from xwins.core.errors import UserError
from xwins.core.season.postseason import Postseason


@pytest.fixture
def outlook(mlb):
    season = build_next_season(mlb, mlb.load_season(2025))[0]
    return season, build_history(mlb, season)


def project(season, history, adjust, assume=""):
    scenario = parse_assumptions(assume, season), parse_adjustments(adjust, season)
    return project_season(season, history, 10_000, *scenario).table.set_index("team")


def test_forty_runs_are_about_four_wins_and_wins_add_up(outlook):
    before, after = project(*outlook, ""), project(*outlook, "TEX:40")
    change = after["projected_wins"] - before["projected_wins"]
    assert change["TEX"] == pytest.approx(4, abs=0.3)
    assert change.drop("TEX").between(-0.3, 0).all()  # Noise alone would raise some.
    assert after["projected_wins"].sum() == pytest.approx(30 * 81)
    assert after["playoff_odds"].sum() == pytest.approx(12)
    odds = ["division_odds", "playoff_odds", "bye_odds", "pennant_odds", "title_odds"]
    assert (after.loc["TEX", odds] > before.loc["TEX", odds]).all()


def test_an_adjustment_of_zero_changes_nothing(outlook):
    unchanged = project_season.uncached(*outlook, 10_000, (), (Adjustment("TEX", 0),))
    assert unchanged.table.set_index("team").equals(project(*outlook, ""))
    assert parse_adjustments("TEX:0", outlook[0]) == ()


def test_a_trade_counts_for_the_games_left_and_combines_with_assumptions(mlb):
    season = cut_season(mlb.load_season(2007), 9, 12)
    history, sweep = build_history(mlb, season), "2007-09-14:PHI,2007-09-15:PHI,2007-09-16:PHI"
    before, after = (project(season, history, each, sweep) for each in ("", "PHI:162"))
    # A run a game, in the 14 of its 17 games that are not assumed, at about 10 runs a win.
    change = after["projected_wins"] - before["projected_wins"]
    assert change["PHI"] == pytest.approx(1.35, abs=0.1)
    assert (change.drop(["PHI", "COL", "STL", "WSN", "ATL"]).abs() < 1e-9).all()
    assert after["magic_number"].equals(before["magic_number"])


def test_runs_per_win_follow_the_scoring_level():
    season = build_season([("A", "B", 20), ("B", "A", 20)], Postseason())
    # The slope of Pythagenpat at .500, for 20 runs a game by both teams together.
    expected = 2 * 20 ** (1 - 0.287)
    assert compute_runs_per_win(season, History.create_empty(2)) == pytest.approx(expected, 1e-4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("XYZ:40", "'XYZ': no team of 2026 has that code"),
        ("TEX:4000", "by 4,000 runs: the limit is 300"),
        ("TEX:-301", "the limit is 300"),
        ("TEX:40,TEX:20", "by both 40 and 20"),
        *((text, "Cannot read") for text in ("TEX", "TEX:", "TEX:nan", "TEX:4.5", ":4", "40")),
    ],
)
def test_an_invalid_adjustment_names_its_cause(outlook, text, message):
    with pytest.raises(UserError, match=message):
        parse_adjustments(text, outlook[0])


def test_adjustments_have_one_canonical_text(outlook):
    adjusted = parse_adjustments(" tex: +40, HOU:-25,TEX:40,", outlook[0])
    assert format_adjustments(adjusted) == "HOU:-25,TEX:40"
    assert replace_adjustment(adjusted, "HOU", 0) == (Adjustment("TEX", 40),)


def test_team_names_may_contain_separators():
    season = build_season([("Smith, Jones", "9:30 Club")], Postseason())
    text = "9:30 Club:-5,Smith, Jones:10"
    assert format_adjustments(parse_adjustments(text, season)) == text


@pytest.mark.slow
def test_the_runs_curve_agrees_with_the_forecast(outlook):
    curve = needs.compute_runs_curve(*outlook, "DET", (), (Adjustment("CLE", 20),))
    assert curve["playoff_odds"].is_monotonic_increasing
    odds = curve.set_index("runs")["playoff_odds"]
    for runs, tolerance in ((40, 1e-9), (-50, 0.005)):
        table = project(*outlook, f"CLE:20,DET:{runs}")
        assert odds[runs] == pytest.approx(table.at["DET", "playoff_odds"], abs=tolerance)
    runs = needs.find_runs_needed(curve, 0.75)
    below, reached = (project(*outlook, f"CLE:20,DET:{each}") for each in (runs - 5, runs))
    assert below.at["DET", "playoff_odds"] < 0.75 <= reached.at["DET", "playoff_odds"]
    assert needs.find_runs_needed(curve, 1) is None
    assert 0.3 < needs.find_best_win(curve)["playoff_odds"] < 0.7


def test_gains_equal_each_teams_adjusted_forecast():
    played = [("A", "B"), ("B", "C"), ("C", "A")] * 4
    season = build_season(played, Postseason.from_top_records(1), played * 5)
    history = History.create_empty(3)
    gains = needs.compute_gains(season, history, ()).set_index("team")
    before = project(season, history, "")
    assert gains["gain"].is_monotonic_decreasing
    for team in "ABC":
        after = project(season, history, f"{team}:40").loc[team]
        assert gains.at[team, "odds_after"] == after["playoff_odds"]
        added_wins = after["projected_wins"] - before.at[team, "projected_wins"]
        assert gains.at[team, "added_wins"] == pytest.approx(added_wins)


@pytest.mark.parametrize(
    "options",
    [
        {"season": 2025, "adjust": "TEX:40"},
        {"season": 2020},
        {"season": 1961},
        {"data": "sample", "season": 2024},
    ],
)
def test_the_itemized_changes_add_up(mlb, options):
    table = xwins.forecast(next_season=True, simulations=2000, **options)
    parts = table[CHANGE_COLUMNS]
    assert parts.sum(axis=1, skipna=False).to_numpy() == pytest.approx(
        table["change"].to_numpy(), abs=1e-9, nan_ok=True
    )
    assert table["change"].isna().sum() == (2 if options["season"] == 1961 else 0)


def test_the_itemized_outlook_of_texas_after_2025(mlb):
    options = {"season": 2025, "next_season": True, "simulations": 2000}
    table = xwins.forecast(adjust="TEX:40", **options).set_index("team")
    assert table.at["TEX", "change_from_luck"] == pytest.approx(9, abs=0.1)
    assert table.at["TEX", "change_from_regression"] < -5  # Its runs were those of a 90-win team.
    assert table["change_from_adjustment"].to_numpy() == pytest.approx(
        np.where(table.index == "TEX", 4.1, 0), abs=0.2
    )
    assert table["change_from_schedule"].abs().max() < 1


def test_an_adjustment_needs_one_season():
    with pytest.raises(xwins.Error, match="one season"):
        xwins.forecast("2024-2025", data="sample", adjust="X:1")
