"""Regression of predictions toward .500."""

import numpy as np
import pytest

from tests.support import run_command, run_table

MODEL_OPTIONS = ("--model", "pythagorean", "--model", "weibull-means")


def get_errors(*options, column="mae"):
    return run_table("compare", *MODEL_OPTIONS, *options).set_index("model")[column]


def join_next_year(totals, first, last):
    teams = totals.totals.query("main").eval("decided = wins + losses")
    ahead = teams.assign(season=teams["season"] - 1)[["season", "franchise", "wins", "decided"]]
    teams = teams[teams["season"].between(first, last)]
    pairs = teams.merge(ahead, on=["season", "franchise"], suffixes=("_before", ""))
    return pairs.assign(edge=1 / (1 + (pairs["runs_allowed"] / pairs["runs_scored"]) ** 2) - 0.5)


@pytest.mark.parametrize(("first", "last", "fold"), [(2005, 2012, "season"), (2012, 2012, "team")])
def test_next_season_errors_match_a_cross_validated_regression(totals, first, last, fold):
    pairs, absolute_errors = join_next_year(totals, first, last), []
    for name, own in pairs.groupby(fold):
        rest = pairs[pairs[fold] != name]
        weight = np.sqrt(rest["decided"])
        x, y = rest["edge"] * weight, (rest["wins"] / rest["decided"] - 0.5) * weight
        slope = np.linalg.lstsq(x.to_frame(), y)[0][0]
        absolute_errors += (
            ((0.5 + slope * own["edge"]) * own["decided"] - own["wins"]).abs().tolist()
        )
    actual = get_errors("--season", f"{first}-{last}", column="next_season_mae")
    assert actual["pythagorean"] == pytest.approx(np.mean(absolute_errors))


def test_regression_removes_the_advantage_of_shrinking(totals):
    arguments = ("--season", "1979-2013")
    raw = get_errors(*arguments, "--no-regress", column="next_season_mae")
    assert raw["pythagorean"] - raw["weibull-means"] > 0.6
    assert np.ptp(get_errors(*arguments, column="next_season_mae")) < 0.02


def test_a_league_filter_changes_no_prediction(totals):
    def get_league_error(*league):
        return get_errors("--season", 2010, *league, column="next_season_mae")["pythagorean"]

    both = 14 * get_league_error("--league", "AL") + 16 * get_league_error("--league", "NL")
    assert both == pytest.approx(30 * get_league_error())


def test_too_few_training_rows_adds_a_note(totals):
    assert (
        "too few teams to tell how far"
        in run_command("compare", *MODEL_OPTIONS, "--season", 1880).err
    )
