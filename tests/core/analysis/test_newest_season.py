"""Tables for a season that Lahman lacks, and for one that has not begun."""

import pytest

from tests.core.sources.fixtures import PRESEASON_YEAR, preseason  # noqa: F401
from tests.support import run_command, run_failing_command, run_table


@pytest.mark.parametrize("table", ["weibull", "opponents", "parks"])
def test_season_tables_have_every_team_of_2026(mlb, table):
    rows = run_table(table, "--season", 2026)
    assert len(rows.select_dtypes("number").dropna()) == 30


@pytest.mark.parametrize("by", ["team", "game", "starter"])
def test_the_opponents_table_names_the_pitching_basis(mlb, by):
    notes = run_command("opponents", "--season", "2025-2026", "--team", "TOR", "--by", by).err
    assert "2026: Pitching is the runs that a team allowed" in notes


def test_the_matrix_counts_transitions_into_2026(mlb):
    assert run_table("transitions", "--season", "2015-2026")["count"].sum() == 330


@pytest.mark.usefixtures("preseason")
def test_tables_before_opening_day():
    for table in ("weibull", "opponents", "parks"):
        assert "No games have been played" in run_failing_command(table, "--season", PRESEASON_YEAR)
    years = f"2022-{PRESEASON_YEAR}"
    assert run_table("transitions", "--season", years, "--states", 3)["count"].sum() == 120
    assert "leaves out 2026" in run_command("regression", "--season", years).err
