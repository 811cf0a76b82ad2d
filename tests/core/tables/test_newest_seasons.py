"""Every table on a season that Lahman lacks, and on one that has not begun."""

import pytest

import xwins
from tests.core.sources.fixtures import PRESEASON_YEAR, preseason  # noqa: F401
from xwins.core.tables.registry import TABLES

TEAM_COUNT = 30
NO_GAMES = "No games have been played yet"
# For each table: the row count, or else a part of the error message.
EXPECTED_2026 = dict.fromkeys(TABLES, TEAM_COUNT) | {
    "backtest": 5 * 4,  # Models by checkpoints.
    "compare": 2,
    "games": 2 * 2429,
    "regression": "leaves out 2026, for which this data has no full team statistics",
    "stakes": 0,
    "transitions": "two seasons in a row",
}
EXPECTED_PRESEASON = dict.fromkeys(TABLES, f"No result for {PRESEASON_YEAR}. {NO_GAMES}") | {
    "backtest": "only on a season that is over",
    "compare": NO_GAMES,
    "forecast": TEAM_COUNT,
    "games": 0,
    "opponents": NO_GAMES,
    "regression": "at least 50 team-seasons, and this sample has 0",
    "stakes": TEAM_COUNT * 162,
    "transitions": "two seasons in a row",
}
FAST_OPTIONS = {
    "compare": {"model": ["pythagenpat", "baseruns"]},
    "forecast": {"simulations": 100},
    "stakes": {"simulations": 100},
    "weibull": {"components": 1},
}


def check_table(name, year, expected):
    function, options = getattr(xwins, name), FAST_OPTIONS.get(name, {})
    if isinstance(expected, str):
        with pytest.raises(xwins.Error, match=expected):
            function(year, **options)
        return
    rows = function(year, **options)
    assert len(rows) == expected, name
    if expected:  # These need the following season, and a game played.
        assert set(rows.columns[rows.isna().all()]) <= {"next_season_mae", "magic_number"}


@pytest.mark.parametrize("name", [name for name in TABLES if name != "players"])
def test_table_on_2026(mlb, name):
    check_table(name, 2026, EXPECTED_2026[name])


@pytest.mark.slow
def test_players_of_2026(mlb_with_plays):
    assert xwins.players(2026)["team"].nunique() == TEAM_COUNT


@pytest.mark.usefixtures("preseason")
def test_every_table_before_opening_day():
    for name in TABLES:
        check_table(name, PRESEASON_YEAR, EXPECTED_PRESEASON[name])
    assert set(xwins.wins()["season"]) == {2026}


def test_tables_of_several_seasons_accept_a_range_that_ends_in_2026(mlb):
    counts = xwins.transitions("2020-2026")["count"].sum()
    assert counts - xwins.transitions("2020-2025")["count"].sum() == TEAM_COUNT
    assert "leaves out 2026" in " ".join(xwins.regression("2021-2026").attrs["notes"])


def test_opponents_notes_the_pitching_basis_of_2026(mlb):
    [note] = xwins.opponents(2026).attrs["notes"]
    assert note.startswith("2026: Pitching is the runs that a team allowed")
    assert xwins.opponents(2025).attrs["notes"] == []
