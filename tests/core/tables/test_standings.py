"""The `standings` table: its figures, conditions, first games, sums and rankings."""

import pandas as pd
import pytest

import xwins
from tests.support import run_command, run_failing_command, run_table
from xwins.core.analysis.luck.standings import compute_standings
from xwins.core.models import MODELS

MODERN = {"season": "1903-2025", "league": ["AL", "NL"]}


def list_names(table):
    return [f"{year} {team}" for year, team in zip(table["season"], table["team"], strict=True)]


def test_the_luckiest_champions():
    table = xwins.standings(**MODERN, where="won_title", sort="luck")
    assert len(table) == 121
    assert list_names(table)[:4] == ["1969 NYM", "2005 CHW", "1930 PHA", "1963 LAD"]
    assert table["luck"].head(4).round(1).tolist() == [8.0, 7.7, 7.2, 7.2]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("run_differential < 0 and won_pennant", ["1987 MIN", "2023 ARI"]),
        ("run_differential < 0 and wins >= 90", ["1984 NYM", "1997 SFG", "2007 ARI", "2021 SEA"]),
        ("115 < wins <= 116", ["1906 CHC", "2001 SEA"]),
        ("WINS ≥ 116 and (league == 'al' or won_title == True)", ["2001 SEA"]),
        ("wins > 115 and postseason != 'lost the ALCS' and division == ''", ["1906 CHC"]),
    ],
)
def test_conditions(condition, expected):
    assert (
        list_names(run_table("standings", "--season", "1903-2025", "--where", condition))
        == expected
    )


def test_the_best_runs_without_a_title():
    table = xwins.standings(**MODERN, where="not won_title", sort="expected_share", limit=3)
    assert list_names(table) == ["1906 CHC", "2022 LAD", "1942 NYY"]
    assert table["expected_share"].round(3).tolist() == [0.746, 0.716, 0.700]


@pytest.mark.slow
def test_the_worst_starts(mlb):
    table = xwins.standings(**MODERN, first=50, where="wins <= 19")
    assert len(table) == 358
    assert "1937 PHI" in list_names(table)  # 19–31 only because a forfeit counts as a loss.
    assert list_names(table[table["made_playoffs"]]) == ["1974 PIT", "2005 HOU", "2019 WSN"]


def test_first_games_keep_the_season_s_outcome(mlb):
    (row,) = xwins.standings(2019, team="WSN", first=50).to_dict("records")
    games = mlb.load_season(2019).get_team_games("WSN").head(50)
    assert (row["wins"], row["losses"], row["final_wins"], row["final_losses"]) == (19, 31, 93, 69)
    assert row["runs_allowed"] == games["runs_allowed"].sum()
    assert (row["games_behind"], row["postseason"]) == (10, "won the World Series")


def test_first_counts_decisions_and_omits_shorter_seasons(mlb):
    table = xwins.standings(1907, first=100)
    assert (table["wins"] + table["losses"] == 100).all()
    assert table["ties"].sum() > 0
    assert set(xwins.standings("2019-2020", first=61)["season"]) == {2019}


@pytest.mark.parametrize(
    ("year", "model"), [(1912, "pythagenpat"), (2012, "linear"), (2012, "baseruns")]
)
def test_the_figures_are_those_of_the_league_page(mlb, year, model):
    """In 1912, two teams' official runs differ from their game logs'."""
    table = xwins.standings(year, model=model)
    expected = compute_standings(mlb.load_season(year), MODELS[model])
    assert table["team"].tolist() == expected["team"].tolist()
    for name in ("wins", "ties", "games_behind", "run_differential", "expected_wins", "luck"):
        assert table[name].tolist() == pytest.approx(expected[name].tolist())
    records = table["one_run_wins"].astype(str) + "–" + table["one_run_losses"].astype(str)
    assert records.tolist() == expected["one_run_record"].tolist()


def test_an_earlier_day_does_not_reveal_the_ending(mlb):
    table = xwins.standings(2019, team="WSN", through="2019-05-23")
    assert table[["wins", "losses"]].to_numpy().tolist() == [[19, 31]]
    assert table[["made_playoffs", "won_pennant", "won_title", "postseason"]].isna().all(axis=None)


def test_groups_are_sums():
    table = xwins.standings("1903-2025", group_by="franchise", sort="won_title", limit=2)
    assert table[["name", "won_title"]].to_numpy().tolist() == [
        ["New York Yankees", 27],
        ["St. Louis Cardinals", 11],
    ]
    decades = xwins.standings("1990-2009", team="ATL", group_by=["franchise", "decade"])
    assert decades[["decade", "team_seasons", "wins", "losses"]].iloc[0].tolist() == [
        1990,
        10,
        925,
        629,
    ]


def test_a_ranking_by_a_part_of_luck_equals_the_innings_table(mlb):
    table = xwins.standings("2011-2012", sort="pitching_late", ascending=True, limit=3)
    expected = xwins.innings("2011-2012").nsmallest(3, "pitching_late")
    assert list_names(table) == list_names(expected)
    assert table["pitching_late"].tolist() == pytest.approx(expected["pitching_late"].tolist())


def test_an_unknown_figure_satisfies_neither_a_condition_nor_its_negation():
    for condition in ("one_run_wins > 20", "not one_run_wins > 20", "one_run_wins != 20"):
        table = xwins.standings(2012, where=condition)
        assert table.empty
        assert any("unknown for some teams of 2012" in note for note in table.attrs["notes"])
    assert len(xwins.standings(2012, where="one_run_wins > 20 or wins >= 98")) == 1


def test_an_own_league_of_several_seasons():
    rows = [(2023, "Owls #1", 9, 1, 50, 48), (2023, "Foxes", 1, 9, 48, 50)]
    rows += [(2024, "Owls #1", 5, 5, 60, 40), (2024, "Foxes", 5, 5, 40, 60)]
    file = pd.DataFrame(rows, columns=["season", "team", "W", "L", "RS", "RA"])
    table = xwins.standings(file=file, where="team == 'Owls #1'", sort="luck")
    assert table["season"].tolist() == [2023, 2024]
    assert table["won_title"].isna().all()
    assert xwins.standings(file=file, group_by="franchise")["wins"].tolist() == [6, 14]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--where", "run_diferential < 0"], "'run_diferential'; did you mean run_differential?"),
        (["--sort", "lukc"], "'lukc'; did you mean luck?"),
        (["--where", "league == AL"], "Text goes in quotes"),
        (["--where", "wins = 90"], "is not a condition. Compare with =="),
        (["--where", "wins"], "'wins' is a number, not a condition"),
        (["--where", "wins > 90 and 3"], "'3' is a number, not a condition"),
        (["--where", "team > 3"], "'team' is text"),
        (["--where", "team * 999999999 == 'a'"], "'team' is text"),
        (["--where", "wins == 'a'"], "is text"),
        (["--where", "team.upper() == 'A'"], "There is no function"),
        (["--where", "wins in [1]"], "can hold only"),
        (["--where", "wins & 1"], "can hold only"),
        (["--where", "0 < (0 < wins < 1) < 1"], "cannot have another inside it"),
        (["--where", "wins > 1 and " * 40 + "won_title"], "at most 400 characters"),
        (["--group-by", "league"], "use franchise or decade"),
        (["--group-by", "decade", "--sort", "postseason"], "There is no column 'postseason'"),
        (["--ascending"], "needs --sort"),
        (["--first", 10], "needs the score of every game"),
        (["--first", 10, "--sort", "timing"], "not measured over a team's first games"),
        (["--first", 10, "--model", "baseruns"], "formula of runs"),
    ],
)
def test_a_mistake_is_named(options, message):
    assert message in run_failing_command("standings", "--season", 2012, *options)


def test_no_match_is_a_note():
    result = run_command("standings", "--season", 2012, "--where", "wins > 9^9^9")
    assert (result.status, "No team of 2012 matches." in result.err) == (0, True)
