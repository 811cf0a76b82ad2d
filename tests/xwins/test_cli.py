import json
import subprocess
import sys

import pandas as pd
import pytest

from tests.support import run_command, run_failing_command, run_table
from xwins.core import export
from xwins.core.tables.registry import TABLES


@pytest.mark.parametrize("team", ["BAL", "bal", "orioles"])
def test_wins_of_the_2012_orioles(team):
    table = run_table("wins", "--season", 2012, "--team", team, "--model", "pythagorean-183")
    assert table.to_dict("records") == [
        {
            "season": 2012, "team": "BAL", "name": "Baltimore Orioles", "league": "AL",
            "games": 162, "wins": 93, "losses": 69, "ties": 0, "runs_scored": 712,
            "runs_allowed": 705, "model": "pythagorean-183",
            "expected_wins": pytest.approx(81.73, abs=0.005),
            "luck": pytest.approx(11.27, abs=0.005),
        }
    ]  # fmt: skip


def test_text_is_rounded_and_json_is_not():
    arguments = ("wins", "--season", 2012, "--team", "BAL", "--model", "pythagorean-183")
    assert run_command(*arguments).out.split()[-2:] == ["81.7", "11.3"]
    (row,) = json.loads(run_command(*arguments, "--format", "json").out)
    assert row["expected_wins"] == pytest.approx(162 / (1 + (705 / 712) ** 1.83), abs=1e-12)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--season", "1700"], "the seasons are 1871–202"),
        (["--season", "2013-2011"], "give one like"),
        (["--team", "XYZ"], "one of ARI, "),
        (["--through", "soon"], "like 2012-07-01"),
        (["--league", "XX"], "use AL or NL"),
        (["--model", "best"], "one of pythagenpat, "),
        (["--data", "nfl"], "use mlb or sample"),
        (["--format", "xml"], "'table', 'csv', 'json'"),
        (["--season", "2010-2012", "--model", "run-distribution"], "lacks for 2010–2012"),
        (["--data", "sample", "--through", "2025-01-01"], "No games have been played"),
    ],
)
def test_error_is_one_line_that_lists_valid_values(arguments, expected):
    assert expected in run_failing_command("wins", *arguments)


def test_team_option_follows_the_franchise():
    assert run_table("wins", "--season", "2004-2005", "--team", "expos")["team"].tolist() == [
        "MON",
        "WSN",
    ]


def test_league_option_only_filters_rows():
    all_teams, league = (
        run_table("wins", "--season", 2012, "--model", "linear", *arguments)
        for arguments in ([], ["--league", "al"])
    )
    assert league.equals(all_teams[all_teams["league"] == "AL"].reset_index(drop=True))


def test_date_range_is_inclusive_and_selects_the_season():
    table = run_table("wins", "--data", "sample", "--from", "2020-04-01", "--through", "2020-04-03")
    assert (set(table["season"]), table["games"].max()) == ({2020}, 3)


def test_command_does_not_import_unneeded_libraries():
    script = (
        "import sys; from xwins.cli import main; main(['wins', '--season', '2012']);"
        "unneeded = {'scipy', 'streamlit', 'plotly', 'requests', 'pybaseball'};"
        "sys.exit(str(unneeded & set(sys.modules)))"
    )
    process = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert process.stderr.splitlines()[-1] == b"set()"


def test_help_lists_every_command():
    _, _, commands = run_command("--help").out.partition("Commands:\n")
    assert [line.split()[0] for line in commands.splitlines()] == sorted(
        [*TABLES, "fetch", "serve"]
    )


def test_command_help_shows_choices_ranges_and_defaults():
    text = " ".join(run_command("backtest", "--help").out.split())
    assert "--report [errors|ranges|odds|games|game-odds]" in text
    assert "[1 to 10,000]" in text
    assert "[default: errors]" in text


def test_text_aligns_wide_and_combining_characters():
    rows = pd.DataFrame({"team": ["두산", "Pen\u0303as", "Owls"], "wins": [10, 9, 8]})
    assert export.to_text(rows, {}).splitlines() == [
        "team   wins",
        "두산     10",
        "Pen\u0303as     9",
        "Owls      8",
    ]
