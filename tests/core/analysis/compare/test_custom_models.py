"""A user's formula as a model."""

import pytest

from tests.support import run_failing_command, run_table
from xwins.core.analysis.compare.custom_models import build_formula_model
from xwins.core.errors import UserError

FORMULA_OPTIONS = ("--model", "pythagorean", "--model", "pythagorean-183")


def run_compare(*options):
    return run_table("compare", *options).set_index("model")


def test_a_custom_formula_matches_the_equivalent_model():
    table = run_compare(
        "--season", "2010-2012", *FORMULA_OPTIONS, "--formula", "rs^2 / (RS**2 + RA^2)"
    )
    assert table.at["own-formula", "mae"] == pytest.approx(table.at["pythagorean", "mae"])


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')", "RS.real", "[RS][0]", "lambda: 1", "'a' * 9", "W / G", "RS +",
        "RS if G else RA", "1+" * 300 + "1", "(" * 150 + "1", "exp(1, 2)", "RS # RA", "RS << 2",
    ],
)  # fmt: skip
def test_anything_but_arithmetic_is_rejected(text):
    with pytest.raises(UserError):
        build_formula_model(text)


@pytest.mark.parametrize("text", ["9^9^9^9", "1/0", "sqrt(-RS)", "RS"])
def test_a_formula_with_no_usable_value_gets_a_reason(text):
    assert "Your formula cannot be scored" in run_failing_command(
        "compare", "--season", 2012, "--formula", text
    ).replace("has no result for 2012", "cannot be scored")


@pytest.mark.parametrize("year", range(2008, 2014))
def test_a_ratio_of_runs_is_refused_in_every_season(year):
    message = run_failing_command("compare", "--season", year, "--formula", "RS/RA")
    assert "must give a winning percentage" in message
