"""A user's predictions file as a model."""

import io

import pandas as pd
import pytest

from tests.support import run_command, run_failing_command, run_table
from xwins.core.analysis.compare.predictions import read_predictions
from xwins.core.errors import UserError

FORMULA_OPTIONS = ("--model", "pythagorean", "--model", "pythagorean-183")


ROWS = "2012,BAL,93,{}\n2012,BOS,69,{}\n"


def score_file(tmp_path, text, *options):
    (file := tmp_path / "mine.csv").write_text(text)
    arguments = (
        "compare",
        "--season",
        2012,
        "--model",
        "pythagorean",
        "--predictions",
        file,
        *options,
    )
    return run_table(*arguments).set_index("model").at["own-file", "mae"], run_command(
        *arguments
    ).err


def test_a_predictions_file_restricts_other_models_to_its_teams(tmp_path):
    wins = run_table("wins", "--season", 2012, "--league", "AL")
    file = tmp_path / "mine.csv"
    wins.assign(expected_wins=wins["wins"] + 1.5)[["season", "name", "expected_wins"]].to_csv(
        file, sep=";", decimal=",", index=False
    )
    outcome = run_command(
        "compare", "--season", 2012, *FORMULA_OPTIONS, "--predictions", file, "--format", "csv"
    )
    table = pd.read_csv(io.StringIO(outcome.out), index_col="model")
    assert set(table["team_seasons"]) == {14}
    assert table.loc["own-file", ["mae", "bias"]].tolist() == pytest.approx([1.5, 1.5])
    assert "Left out: 16 team-seasons in 2012" in outcome.err


def test_an_unknown_team_error_names_its_row(tmp_path):
    (file := tmp_path / "mine.csv").write_text(
        "season,team,expected_wins\n2012,BAL,80\n2012,XYZ,70\n"
    )
    assert "In row 3, 'XYZ' is not a team in 2012" in run_failing_command(
        "compare", "--predictions", file
    )


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        *((name, (81, 81)) for name in ("predicted", "Proj W", "wins_pred", "xW", "forecast")),
        *((name, (0.5, 0.5)) for name in ("predicted", "pred_win_pct", "share")),
        ("projected", ("50%", "50%")),
    ],
)
def test_a_prediction_column_has_priority_over_actual_wins(tmp_path, name, figures):
    error, notes = score_file(tmp_path, f"season,team,wins,{name}\n" + ROWS.format(*figures))
    assert error == pytest.approx(12)
    assert f"from the column '{name}'" in notes


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("season,team,wins,my_model\n" + ROWS.format(81, 81), "could be in 'wins' or 'my_model'"),
        ("season,team,pred,proj\n" + ROWS.format(81, 81), "could be in 'pred' or 'proj'"),
        ("season,team,wins,losses\n" + ROWS.format(69, 93), "'wins' holds the real records"),
        ("season,team,pct\n2012,BAL,.574\n2012,BOS,.426\n", "'pct' holds the real records"),
        ("season,team,xw\n2012,BAL,80\n2012,,70\n", "Row 3 has a prediction but no team"),
    ],
)
def test_an_ambiguous_file_is_rejected(totals, text, reason):
    with pytest.raises(UserError, match=reason):
        read_predictions(text.encode(), totals, [2012])


def test_bare_wins_that_are_not_the_record_are_predictions(tmp_path):
    assert score_file(tmp_path, "team,wins\nBAL,90\nBOS,70\n")[0] == pytest.approx(2)


def test_missing_values_are_skipped_and_counted(tmp_path):
    error, notes = score_file(tmp_path, "team,xw\nBAL,90\nBOS,NA\nNYY,NaN\nTBR,87\n")
    assert error == pytest.approx(3)
    assert "Passed over 2 rows" in notes


def test_a_note_names_the_year_scored(tmp_path):
    text = "season,team,expected_wins\n2012,BAL,85\n2012,BOS,97\n"  # Their wins of 2013.
    error, notes = score_file(tmp_path, text)
    assert error == pytest.approx(18)
    assert "A row for 2012 is scored against the wins of 2012" in notes
    error, notes = score_file(tmp_path, text, "--predict", "next")
    assert error == pytest.approx(0)
    assert "A row for 2012 is scored as a prediction of 2013" in notes
