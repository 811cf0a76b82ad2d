"""Postseason results, from Lahman's series and from Retrosheet's postseason logs."""

import shutil

import pandas as pd
import pytest

from tests.core.sources import fake_responses
from tests.support import run_command, run_table
from xwins.core.analysis.history.outcomes import compute_outcomes, find_team_outcome
from xwins.core.season import DateRange
from xwins.core.sources import clubs, lahman, postseason
from xwins.core.text.history import describe_postseason

NEW_YEAR = clubs.get_newest_bundled_year() + 1
LOG_NAMES = ("glwc.zip", "gldv.zip", "gllc.zip", "glws.zip")


def test_series_winners_are_the_teams_that_lahman_flags(totals):
    flags = lahman.read_table("Teams", ["yearID", "teamIDBR", "LgWin", "WSWin"])
    flags = flags.rename(columns={"yearID": "season", "teamIDBR": "team"})
    table = compute_outcomes(totals).merge(flags)
    assert len(table) == len(flags)
    assert (table["won_pennant"].fillna(False) == (table["LgWin"] == "Y")).all()
    assert (table["won_title"].fillna(False) == (table["WSWin"] == "Y")).all()
    # The words come from another of Lahman's tables than the flags do.
    words = table["postseason"].fillna("")
    assert (words.str.fullmatch("won the (Negro )?World Series") == (table["WSWin"] == "Y")).all()
    assert (table.loc[words.str.contains("World Series"), "LgWin"] == "Y").all()


@pytest.mark.parametrize("year", [2012, 2020, 2021, 2025])
def test_the_logs_give_the_series_that_lahman_has(mlb, year):
    bundled = postseason.load_bundled_series()
    expected = bundled[bundled["season"] == year].reset_index(drop=True)
    pd.testing.assert_frame_equal(postseason.derive_series(year, ""), expected, check_dtype=False)


def test_milwaukee_beat_tampa_bay_in_five_games_in_2026(mlb):
    season = mlb.load_season(2026)
    sentence = describe_postseason(find_team_outcome(mlb, season, "MIL"), season)
    assert sentence == "They won the World Series, beating the Rays 4–1."
    table = run_table(
        "standings", "--season", 2026, "--where", "won_pennant", "--sort", "won_title"
    )
    assert table[["team", "won_title"]].to_numpy().tolist() == [["MIL", True], ["TBR", False]]


@pytest.mark.parametrize(
    ("year", "team", "sentence"),
    [
        (1987, "MIN", "They won the World Series, beating the Cardinals 4–3."),
        (2012, "BAL", "They lost the ALDS to the Yankees, 3–2."),
        (2012, "TEX", "They lost the AL Wild Card Game to the Orioles."),
        (1981, "MON", "They lost the NLCS to the Dodgers, 3–2."),
        (1981, "STL", "The Phillies took the playoff place, at 59–48."),
        (2019, "CLE", "The Rays took the playoff place, at 96–66."),
        (1993, "SFG", "The Braves took the division, at 104–58."),
        (1951, "BRO", "The Giants took the pennant, at 98–59."),
        (1994, "MON", "The postseason was canceled."),
        (1904, "NYG", "They had no World Series to play in."),
        (1885, "CHC", "They tied the World Series with the Browns, 3–3."),
    ],
)
def test_how_a_season_ended(totals, year, team, sentence):
    season = totals.load_season(year)
    assert describe_postseason(find_team_outcome(totals, season, team), season) == sentence


def test_the_negro_leagues_have_their_own_series_and_independent_clubs_are_unknown(totals):
    outcomes = compute_outcomes(totals).set_index(["season", "team"])
    assert outcomes.at[(1942, "KCM"), "postseason"] == "won the Negro World Series"
    assert outcomes.loc[(1904, "PG")].isna().all()


def test_an_earlier_day_has_no_outcome(mlb):
    season = mlb.load_season(1987).cut(DateRange(through=pd.Timestamp("1987-09-30").date()))
    assert find_team_outcome(mlb, season, "MIN") is None


def test_a_missing_round_leaves_the_champion_unknown(data, empty_cache, monkeypatch, tmp_path):
    for name in ("gl2026.zip", *LOG_NAMES[1:]):
        shutil.copy(data / "retrosheet" / name, tmp_path)
    monkeypatch.setenv("XWINS_GAMELOGS", str(tmp_path))
    table = run_table("standings", "--season", 2026)
    assert table[["won_pennant", "won_title"]].isna().all(axis=None)
    assert table["made_playoffs"].sum() == 12
    result = run_command("standings", "--season", 2026, "--where", "not won_title")
    assert "The condition is unknown for some teams of 2026" in result.err


def test_postseason_logs_are_downloaded_with_a_newer_season_only(web, data):
    for name in ("gl2026.zip", *LOG_NAMES):
        web.answers[f"/gamelogs/{name}"] = (data / "retrosheet" / name).read_bytes()
    web.answers["/gamelogs/gl2012.zip"] = fake_responses.build_gamelog(2012)
    run_table("standings", "--season", 2012)
    assert web.count_requests("/gamelogs/glws") == 0
    for _ in range(2):
        table = run_table("standings", "--season", 2026, "--where", "won_title")
        assert table["team"].tolist() == ["MIL"]
    assert web.count_requests("/gamelogs/glws") == 1


def test_a_failed_postseason_download_keeps_the_season_and_is_retried(web, advance_time):
    web.answers[f"/gamelogs/gl{NEW_YEAR}.zip"] = fake_responses.build_gamelog(NEW_YEAR)
    web.answers["/gamelogs/glwc.zip"] = b"not a zip"
    assert run_table("standings", "--season", NEW_YEAR)["won_title"].isna().all()
    advance_time(2 * 24 * 3600)
    run_command("fetch", "--season", NEW_YEAR)
    assert web.count_requests("/gamelogs/glwc") == 2
