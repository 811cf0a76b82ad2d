"""Real leagues' files, as their owners saved them."""

import pytest

from tests.support import run_command, run_failing_command, run_table

RECORD = ["wins", "losses", "ties", "runs_scored", "runs_allowed"]


@pytest.mark.parametrize(
    ("file", "options", "record"),
    [
        ("bref_NYM_2022_export", [], [101, 61, 0, 772, 606]),
        ("kbo_games_2024_2026", ["--season", 2024, "--team", "KIA Tigers"], [81, 53, 2, 818, 727]),
        ("mlb_elo_latest_2021-08-29", ["--team", "SFG"], [84, 45, 0, 627, 471]),
        ("npb_2024_games", ["--team", "巨人"], [79, 63, 7, 471, 391]),
        (
            "npb_season_totals_2015_2025",
            ["--season", 2024, "--team", "巨人"],
            [77, 59, 7, 462, 381],
        ),
        (
            "kbo_2024_teamgame_utf16",
            ["--column", "runs_allowed=R_p", "--team", "KIA"],
            [87, 55, 2, 858, 759],
        ),
    ],
)
def test_known_records(data, file, options, record):
    table = run_table("wins", "--file", data / "leagues" / f"{file}.csv", *options)
    assert table[RECORD].to_numpy().tolist() == [record]


def test_unplayed_games_are_forecast(data):
    file = data / "leagues" / "mlb_elo_latest_2021-08-29.csv"
    table = run_table("forecast", "--file", file, "--top", 10).set_index("team")
    assert table.at["SFG", "games_left"] == 33
    assert 100 < table.at["SFG", "projected_wins"] < 108
    assert table["playoff_odds"].sum() == pytest.approx(10)


def test_unrecognized_column_requires_an_option(data):
    file = data / "leagues" / "kbo_2024_teamgame_utf16.csv"
    assert "No column was recognized as runs allowed" in run_failing_command("wins", "--file", file)
    assert (
        "utf-16"
        in run_command("wins", "--file", file, "--column", "runs_allowed=R_p", "--explain").err
    )


def test_single_team_export_has_no_results_for_opponents(data):
    file = data / "leagues" / "bref_NYM_2022_export.csv"
    assert run_table("weibull", "--file", file)["team"].tolist() == ["NYM"]
    assert "every team's games" in run_failing_command("conditional", "--file", file)
