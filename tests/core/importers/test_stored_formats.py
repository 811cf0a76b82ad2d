"""Links and browser copies from earlier releases still open."""

from pathlib import Path

from xwins.core.importers.upload import StoredFile, Upload
from xwins.core.season.postseason import Postseason
from xwins.core.sources.catalog import open_dataset

# Users hold links and browser copies like these, so never change a sample: add another.
SAMPLES = Path(__file__).parents[2] / "sharing" / "samples"
RECORD = ["wins", "losses", "ties", "runs_scored", "runs_allowed"]


def format_rows(table, columns):
    return table[columns].to_csv(header=False, index=bool(table.index.name)).splitlines()


def test_a_link_of_version_1_opens():
    league = open_dataset((SAMPLES / "link-1.txt").read_text())
    assert (league.label, league.default_model) == ("River League", "pythagenpat")
    totals, season = league.load_seasons()
    assert (totals.year, season.year) == (2030, 2031)
    assert format_rows(totals.teams, RECORD) == ["Herons,3,6,1,31,52", "Otters,6,3,1,52,31"]
    assert format_rows(season.teams, ["league", "division", *RECORD]) == [
        "Herons,River,East,0,2,0,5,12",
        "Otters,River,East,1,1,1,15,10",
        "Élans,River,West,2,0,0,8,6",  # One win is a forfeit.
    ]
    columns = ["date", "opponent", "home", "result", "innings", "extra_innings"]
    assert format_rows(season.get_team_games("Élans"), columns) == [
        "2031-05-04,Herons,False,W,10.0,True",
        "2031-05-05,Otters,True,W,,False",
    ]
    assert season.get_team_games("Otters")["opponent"].tolist() == ["Herons", "Élans", "Visitors"]
    assert format_rows(season.remaining, ["team", "opponent", "home", "date"]) == [
        "Herons,Otters,True,2031-06-01",
        "Élans,,False,",
    ]
    assert season.postseason == Postseason.from_top_records(2)
    assert league.caveats[2031] == season.origin.note == "Row 9 was skipped."


def test_a_browsers_copy_of_version_1_opens():
    file = StoredFile.deserialize((SAMPLES / "browser-1.gz").read_bytes())
    league = Upload.from_file(file).attempt.result.dataset
    season = league.load_season(2031)
    assert league.label == "river.csv"
    assert format_rows(season.teams, RECORD) == [
        "Herons,0,2,0,5,12",
        "Otters,2,0,0,9,4",
        "Élans,1,1,0,8,6",
    ]
    assert format_rows(season.remaining, ["team", "opponent", "date"]) == [
        "Herons,Otters,2031-06-01"
    ]
    assert season.postseason == Postseason.from_top_records(2)
