"""Files that invite a misread are imported correctly, or raise an error that names the cause."""

import pytest

from tests.core.importers.support import CASES, GAMES_HEADER, format_records, get_season
from xwins.core.importers.options import ImportOptions
from xwins.core.importers.upload import StoredFile, try_import

SCORED_ROWS = [f"2026-05-0{day},Herons,Otters,5,3" for day in range(1, 5)]
ZERO_ROW = "2026-05-09,Herons,Otters,0,0"


def import_case(name, **options):
    return try_import((CASES / f"{name}.csv").read_bytes(), f"{name}.csv", ImportOptions(**options))


def import_lines(*lines, **options):
    return try_import("\n".join(lines).encode(), "league 2026.csv", ImportOptions(**options))


def import_with_column(header, scored_value, last_row, last_value, **options):
    """Import four 5–3 games and `last_row`, with one more column."""
    rows = [f"{row},{scored_value}" for row in SCORED_ROWS]
    return import_lines(f"{GAMES_HEADER},{header}", *rows, f"{last_row},{last_value}", **options)


@pytest.mark.parametrize(
    ("name", "expected_records", "team_count", "remaining_count"),
    [
        ("pending-zeros", {"Martens": "1-0-1", "Otters": "1-1-0"}, 4, 3),
        ("pending-zeros-ko", {"담비": "1-0-1", "수달": "1-1-0"}, 4, 3),
        ("state-column", {"Badgers": "0-2-0", "Otters": "1-1-0"}, 4, 3),
        ("status-deleted", {"Badgers": "0-2-0"}, 4, 1),
        ("cancel-flag", {"Otters": "1-1-0"}, 4, 0),
        ("ids-beside-names", {"Herons": "2-0-0", "Badgers": "1-1-0"}, 4, 0),
        ("excel-western", {"Los Niños": "2-1-0"}, 4, 0),
        ("utf8-emoji", {"Ruvu 👩‍🔧 ✅": "90-48-2"}, 4, 0),
        ("typed-forfeits", {"Badgers": "3-1-0", "Herons": "2-2-0"}, 4, 0),
        ("playoff-placeholders", {"Badgers": "2-1-0"}, 4, 0),
        ("own-name-runs", {"own-name-runs": "2-2-0"}, 1, 0),
        ("runs-only", {"Herons": "2-0-0"}, 4, 0),
        ("no-score-columns", {"Herons": "0-0-0"}, 3, 3),
    ],
)
def test_records_with_default_options(name, expected_records, team_count, remaining_count):
    season = get_season(import_case(name))
    assert expected_records.items() <= format_records(season.teams).items()
    assert (len(season.teams), len(season.remaining)) == (team_count, remaining_count)


@pytest.mark.parametrize(
    ("name", "team", "expected_runs"),
    [("own-name-runs", "own-name-runs", [26, 28]), ("runs-only", "Herons", [11, 4])],
)
def test_runs_from_inferred_columns(name, team, expected_runs):
    teams = get_season(import_case(name)).teams
    assert teams.loc[team, ["runs_scored", "runs_allowed"]].tolist() == expected_runs


def test_doubleheader_rows_are_paired_by_date_in_file_order():
    rows = ["A,B,5", "B,A,3", "A,B,1", "B,A,2"]
    attempt = import_lines("date,team,opponent,runs", *(f"2026-05-02,{row}" for row in rows))
    assert get_season(attempt).get_team_games("A")["runs_allowed"].tolist() == [3, 2]


def test_unrecognized_scores_are_not_imported_as_a_schedule():
    lines = ["Date,Visitor,Home,X,Y", "2026-05-02,Herons,Otters,5,3"]
    assert import_lines(*lines).error.option_name == "columns"
    ignored = import_lines(*lines, columns={"home_score": "", "away_score": ""})
    timed = import_lines("Date,Visitor,Home,Time,Field", "2026-05-02,Herons,Otters,6:30,2")
    assert len(get_season(ignored).remaining) == len(get_season(timed).remaining) == 1


def test_unknown_game_types_require_an_option():
    assert "“game_kind_id” has the values “5”, “1” and “3”" in str(import_case("game-kind").error)
    assert (
        format_records(get_season(import_case("game-kind", game_type=["1"])).teams)["Herons"]
        == "2-0-0"
    )
    assert "No row has game_type “7”" in str(import_case("game-kind", game_type=["7"]).error)


def test_value_options_survive_browser_storage():
    file = StoredFile("a.csv", b"", ImportOptions(game_type=["1"], final_status=[""]))
    assert StoredFile.deserialize(file.serialize()) == file


@pytest.mark.parametrize(
    ("header", "scored_value", "zero_value", "expected"),
    [
        ("Field", "North", "North", "4-0-1"),
        ("Status", "Final", "Final", "4-0-1"),
        ("Home Result", "W", "T", "4-0-1"),
        ("Winner", "Herons", "", "4-0-1"),
        ("Status", "Final", "", "4-0-0"),
        ("Notes", "", "Rained out", "4-0-0"),
        ("Is Cancelled", "FALSE", "TRUE", "4-0-0"),
        ("Postponed", "", "x", "4-0-0"),
    ],
)
def test_zero_row_is_a_tie_unless_a_column_distinguishes_it(
    header, scored_value, zero_value, expected
):
    attempt = import_with_column(header, scored_value, ZERO_ROW, zero_value)
    assert format_records(get_season(attempt).teams)["Herons"] == expected


@pytest.mark.parametrize(
    ("header", "last_row", "last_value", "final_status"),
    [
        ("Status", ZERO_ROW, "geplant", ["beendet"]),
        ("Status", "2026-05-09,Herons,Otters,2,1", "läuft", ["beendet"]),
        ("Spielstand", ZERO_ROW, "geplant", [""]),
    ],
)
def test_unknown_status_requires_an_option(header, last_row, last_value, final_status):
    arguments = header, "beendet", last_row, last_value
    error = import_with_column(*arguments).error
    assert error.option_name == "final_status"
    assert f"“{last_value}”" in str(error)
    season = get_season(import_with_column(*arguments, final_status=final_status))
    assert (format_records(season.teams)["Herons"], len(season.remaining)) == ("4-0-0", 1)


def test_one_unknown_status_on_every_scored_row_is_unambiguous():
    attempt = import_with_column("Status", "beendet", "2026-05-09,Herons,Otters,,", "geplant")
    assert format_records(get_season(attempt).teams)["Herons"] == "4-0-0"


def test_state_column_of_addresses_is_not_a_status():
    attempt = import_with_column("State", "IN", "2026-05-09,Herons,Otters,2,1", "OH")
    assert format_records(get_season(attempt).teams)["Herons"] == "5-0-0"


def test_clinch_marks_are_removed_from_names():
    dataset = import_case("clinch-marks").result.dataset
    assert dataset.directory["team"].nunique() == 3
    assert [format_records(season.teams)["Herons"] for season in dataset.load_seasons()] == [
        "14-6-0",
        "8-12-0",
    ]
    attempt = import_lines("Team,W,L,RS,RA", "e-Sports,6,4,50,40", "X-Men*,4,6,40,50")
    assert set(get_season(attempt).teams.index) == {"e-Sports", "X-Men"}


@pytest.mark.parametrize("name", ["pitchers", "roster"])
def test_player_totals_are_rejected(name):
    assert "These rows are players" in str(import_case(name).error)


def test_team_code_beside_its_name_is_not_a_player():
    header = "Name,Team,G,W,L,RS,RA"
    assert import_lines(header, "Herons,HER,10,6,4,50,40", "Otters,OTT,10,7,3,60,40").result
    pitchers = import_lines(header, "Ann Alder,HER,30,16,4,50,40", "Bob Birch,OTT,30,17,5,60,40")
    assert "These rows are players" in str(pitchers.error)


def test_placeholder_teams_are_skipped_with_a_note():
    note = get_season(import_case("playoff-placeholders")).origin.note
    assert "Skipped rows 8, 9 and 10. The teams of the game are not decided yet." in note
    attempt = import_lines(GAMES_HEADER, "2026-05-01,Bad Seed,B,5,3", "2026-05-08,B,Bad Seed,,")
    assert len(get_season(attempt).remaining) == 1


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_two_seasons_of_one_year_are_numbered_in_date_order(step):
    header, *rows = (CASES / "two-seasons.csv").read_text("utf-8").splitlines()
    result = import_lines(header, *rows[::step]).result
    spring, fall = result.dataset.load_seasons()
    assert (format_records(spring.teams)["Herons"], format_records(fall.teams)["Herons"]) == (
        "2-0-0",
        "0-2-0",
    )
    assert "1 is “Spring 2025” and 2 is “Fall 2025”" in result.notes[0]
