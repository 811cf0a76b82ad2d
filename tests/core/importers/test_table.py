"""Every way of saving a file gives the same league, or a clear error."""

import datetime
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.importers.support import import_text
from tests.support import run_command, run_failing_command, run_table
from xwins.core.importers.dates import parse_date
from xwins.core.importers.options import Shape
from xwins.core.importers.table import read_table
from xwins.core.models.pythagorean import fit_exponent
from xwins.core.text.upload import TEMPLATES

CLEAN = """\
date,away,home,away_score,home_score
2024-05-13,Águilas,Toros,5,3
2024-05-13,Águilas,Toros,5,3
2024-05-14,Toros,Leones,2,7
2024-05-21,Leones,Águilas,4,4
2024-06-02,Leones,Toros,6,1
2024-06-09,Toros,Águilas,,
"""
RECORDS = {"Leones": [2, 0, 1, 17, 7], "Toros": [0, 4, 0, 9, 23], "Águilas": [2, 0, 1, 14, 10]}
RECORD = ["wins", "losses", "ties", "runs_scored", "runs_allowed"]
HEADER, *ROWS = CLEAN.splitlines(keepends=True)


def format_csv_dates(style):
    days = (datetime.date.fromisoformat(row[:10]).strftime(style) for row in ROWS)
    return HEADER + "".join(f'"{day}"{row[10:]}' for day, row in zip(days, ROWS, strict=True))


def build_workbook(text):
    stream = io.BytesIO()
    pd.read_csv(io.StringIO(text), parse_dates=["date"]).to_excel(stream, index=False, startrow=2)
    return stream.getvalue()


VARIANTS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(";5;", ";5,0;"),
    "tabs and CRLF": CLEAN.replace(",", "\t").replace("\n", "\r\n"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "headers as typed": " Date , AWAY TEAM,Home Team ,Away Score,home score\n" + "".join(ROWS),
    "names as typed": CLEAN.replace("Leones,Toros", " leones ,TOROS"),
    "day first": format_csv_dates("%d/%m/%Y"),
    "month first": format_csv_dates("%m/%d/%y"),
    "months by name": format_csv_dates("%a, %B %d, %Y"),
    "empty rows": CLEAN.replace("\n", "\n,,,,\n\n"),
    "a title": "Summer league\n\n" + CLEAN,
    "repeated header": HEADER + "".join(ROWS[:3]) + HEADER + "".join(ROWS[3:]),
    "a totals row": CLEAN + "Total,,,22,18\n",
    "newest first": HEADER + "".join(reversed(ROWS)),
    "workbook": build_workbook(CLEAN),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_format_variants_import_identically(variant):
    season = import_text(VARIANTS[variant]).result.dataset.load_season(2024)
    assert season.teams[RECORD].T.to_dict("list") == RECORDS
    assert season.date_span == (datetime.date(2024, 5, 13), datetime.date(2024, 6, 2))
    assert season.remaining[["team", "opponent"]].to_numpy().tolist() == [["Águilas", "Toros"]]


@settings(deadline=None, max_examples=30)
@given(st.text(st.characters(categories=["L", "So"]), min_size=1, max_size=6))
def test_valid_utf8_is_never_decoded_as_another_encoding(name):
    assert read_table(CLEAN.replace("Águilas", f"é{name}").encode(), ()).encoding == "utf-8"


def test_detected_encoding_is_reported_and_can_be_overridden():
    guessed = import_text(CLEAN.encode("cp1252")).result
    assert guessed.dataset.load_season(2024).teams[RECORD].T.to_dict("list") == RECORDS
    assert f"In the encoding {guessed.table.encoding}, names read" in guessed.warnings[0]
    named = import_text(CLEAN.encode("cp1252"), encoding="cp1252").result
    assert named.dataset.load_season(2024).teams[RECORD].T.to_dict("list") == RECORDS


@pytest.mark.parametrize("shape", Shape)
def test_each_template_is_read_as_its_shape(shape):
    result = import_text(TEMPLATES[shape]).result
    assert (result.shape, result.warnings, len(result.skipped)) == (shape, [], 0)


def test_a_row_per_team_and_game_gives_the_same_league_as_a_row_per_game():
    games = import_text(CLEAN).result.dataset.load_season(2024).games
    text = games[["date", "team", "opponent", "runs_scored", "runs_allowed"]].to_csv(index=False)
    assert (
        import_text(text).result.dataset.load_season(2024).teams[RECORD].T.to_dict("list")
        == RECORDS
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2024-06-03,Toros,Leones,-1,3", "Row 8 has a negative number for away score"),
        (
            "2024-06-03,Toros,Leones,4,three",
            "Row 8 has something other than a number for home score",
        ),
        ("2024-06-03,Toros,Leones,4,", "Row 8 has nothing for home score"),
        ("2024-06-03,Toros,toros,4,3", "Row 8 has a team playing itself"),
        ("2024-06-31,Toros,Leones,4,3", "Row 8 has a date that cannot be read"),
    ],
)
def test_a_bad_row_is_named_or_skipped_on_request(tmp_path, row, message):
    (file := tmp_path / "league.csv").write_text(f"{CLEAN}{row}\n", "utf-8")
    assert message in run_failing_command("wins", "--file", file)
    assert "Skipped row 8" in run_command("wins", "--file", file, "--skip-bad-rows").err


def test_ambiguous_date_order_requires_an_option(tmp_path):
    (file := tmp_path / "l.csv").write_text(HEADER + "01/02/2024,A,B,5,3\n03/04/2024,B,A,2,1\n")
    assert "could be February 1 or January 2. Add --date-order" in run_failing_command(
        "wins", "--file", file
    )
    options = ["--date-order", "day-first", "--through", "2024-03-31"]
    assert run_table("wins", "--file", file, *options)["games"].tolist() == [1, 1]


def test_very_uneven_game_counts_get_a_warning():
    text = HEADER + "2024-05-13,Otters,Gulls,5,3\n" * 12 + "2024-05-14,Oters,Gulls,5,3\n"
    assert "“Oters” has 1" in import_text(text).result.warnings[0]


def test_basketball_gets_its_own_exponent():
    random, rows = np.random.default_rng(0), []
    edge = random.normal(0, 5, 20)
    for a, b in (random.choice(20, 2, replace=False) for _ in range(800)):
        rows.append("T{},T{},{:.0f},{:.0f}\n".format(a, b, *random.normal(110 + edge[[a, b]], 9)))
    dataset = import_text(
        "home,away,home_score,away_score\n" + "".join(rows), year=2024
    ).result.dataset
    assert dataset.default_model == "pythagorean-fitted"
    assert 11 < fit_exponent(dataset.load_season(2024)) < 17  # 4μ / (σ√(2π)) is 13.8.
    assert import_text(CLEAN).result.dataset.default_model == "pythagenpat"


def build_zip_bomb():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(220_000_000))
    return stream.getvalue()


def build_sparse_workbook():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1048576"] = "team", 1
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (lambda: bytes(21 * 1024 * 1024), "larger than 20 MB"),
        (lambda: "home,away,hs,as\n" + "A,B,1,2\n" * 500_001, "more than 500,000 rows"),
        (
            lambda: "home,away,hs,as\n" + "".join(f"A,T{n},1,2\n" for n in range(1000)),
            "1,000 teams",
        ),
        (build_zip_bomb, "unpacks to far more"),
        (build_sparse_workbook, "unpacks to far more"),
        (lambda: "", "empty"),
        (lambda: b"PK\x03\x04 and no more", "damaged"),
    ],
    ids=["bytes", "rows", "teams", "bomb", "far corner", "empty", "damaged"],
)
def test_invalid_file_error_names_the_cause(contents, message):
    assert message in str(import_text(contents()).error)


@pytest.mark.slow
@settings(deadline=None, max_examples=30)
@given(st.lists(st.tuples(st.integers(0, len(CLEAN)), st.text(max_size=4)), max_size=5))
def test_mutated_file_imports_or_raises_user_error(edits):
    text = CLEAN
    for index, typed in edits:
        text = text[:index] + typed + text[index + 1 :]
    attempt = import_text(text)
    assert bool(attempt.result) != bool(attempt.error)


def test_only_published_files_can_be_opened_by_name(tmp_path, monkeypatch):
    (directory := tmp_path / "leagues").mkdir()
    for file in (directory / "summer.csv", tmp_path / "secret.csv"):
        file.write_text(CLEAN, "utf-8")
    (directory / "summer.toml").write_text("top = 2")
    monkeypatch.setenv("XWINS_LEAGUES", str(directory))
    assert run_table("forecast", "--data", "summer")["playoff_odds"].sum() == pytest.approx(2)
    assert "use mlb, sample or summer" in run_failing_command("wins", "--data", "../secret")


def test_long_text_is_not_parsed_as_a_date():
    assert parse_date("May 3, 2031")
    assert not parse_date("May 3, 2031" + " and then" * 100)
