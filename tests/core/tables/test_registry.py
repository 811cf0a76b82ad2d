"""Every registered table: its function and command agree with each other and with the docs."""

import doctest
import fnmatch
import inspect
import io
import os
import subprocess
import sys

import pandas as pd
import pytest

import xwins
from scripts import write_reference
from tests.support import run_command, run_failing_command
from tests.support.browser import ROOT
from xwins.core import export
from xwins.core.models.model import Estimate, Model
from xwins.core.season import Has
from xwins.core.table_api.options import format_flag
from xwins.core.tables.registry import TABLES, load_table

SAMPLE = {"data": "sample", "season": 2025}
# A table that is not listed here is tested on `SAMPLE`.
CASES = {
    "backtest": [SAMPLE, SAMPLE | {"report": "ranges"}, SAMPLE | {"report": "odds"}],
    "compare": [SAMPLE | {"model": ["pythagenpat", "linear"], "intervals": True}],
    "conditional": [SAMPLE, SAMPLE | {"by": "franchise"}],
    "forecast": [SAMPLE | {"through": "2025-07-01"}, SAMPLE | {"next_season": True}],
    "luck": [SAMPLE | {"detail": True}, {"season": 1947, "league": "NAL"}],
    "opponents": [SAMPLE, SAMPLE | {"by": "game"}, SAMPLE | {"by": "starter"}],
    "players": [{"season": 2020, "team": "BAL"}],
    "regression": [{"season": "2001-2005"}],
    "stakes": [SAMPLE | {"through": "2025-08-20"}],
    "transitions": [{"paper": True}, {"backtest": True, "states": 3}],
    "weibull": [SAMPLE | {"details": True, "components": 1}],
    "wins": [{"season": "1884-1885", "model": ["linear", "pythagorean"]}],
}
ALL_CASES = [(name, options) for name in TABLES for options in CASES.get(name, [SAMPLE])]


def to_arguments(options):
    for name, value in options.items():
        for item in value if isinstance(value, list) else [value]:
            yield from [format_flag(name)] if item is True else [format_flag(name), item]


@pytest.mark.parametrize(("name", "options"), ALL_CASES)
def test_function_and_command_agree_on_documented_columns(name, options, request):
    if name == "players":  # The sample league has no plays.
        request.getfixturevalue("mlb_with_plays")
    rows = getattr(xwins, name)(**options)
    result = run_command(name, *to_arguments(options), "--format", "csv")
    assert len(rows)
    assert (result.status, result.out) == (0, export.to_csv(rows))
    assert result.err.splitlines() == rows.attrs["notes"]
    table = load_table(name)
    documented = [
        "note",
        *table.columns,
        *(name for columns in table.extra_columns.values() for name in columns),
    ]
    assert [
        column
        for column in rows
        if not any(fnmatch.fnmatch(column, pattern) for pattern in documented)
    ] == []


@pytest.mark.parametrize("name", TABLES)
def test_docstring_lists_every_option_and_column(name):
    function, table = getattr(xwins, name), load_table(name)
    parameters = list(inspect.signature(function).parameters)
    assert parameters[0] == "season"
    assert {"team", "from_", "file"} <= set(parameters)
    assert all(f" {word}: " in function.__doc__ for word in (*parameters, *table.columns))


def test_reference_is_up_to_date():
    assert write_reference.OUTPUT_PATH.read_text("utf-8") == write_reference.render_reference()


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_doc_examples_pass(page):
    results = doctest.testfile(
        str(ROOT / page), False, optionflags=doctest.ELLIPSIS, encoding="utf-8"
    )
    assert results.attempted
    assert not results.failed


def test_season_and_date_accept_python_objects():
    assert xwins.wins(range(2011, 2013)).equals(xwins.wins("2011-2012"))
    by_date = xwins.wins(data="sample", through=pd.Timestamp("2025-07-01"))
    assert by_date.equals(xwins.wins(2025, data="sample", through="2025-07-01"))


@pytest.mark.parametrize(
    "options", [{"simulations": 5}, {"simulations": 250.5}, {"season": 1850}, {"team": "nobody"}]
)
def test_function_and_command_report_the_same_error(options):
    with pytest.raises(xwins.Error) as raised:
        xwins.forecast(**options)
    assert run_failing_command("forecast", *to_arguments(options)) == f"xwins: {raised.value}\n"


@pytest.mark.parametrize(
    "options", [{"season": range(2000, 2010, 2)}, {"season": [2000]}, {"file": 7}, {"taem": "BAL"}]
)
def test_invalid_python_arguments_raise_error(options):
    with pytest.raises(xwins.Error):
        xwins.wins(**options)


@pytest.mark.parametrize("name", ["luck", "opponents", "games"])
def test_mutating_a_result_does_not_affect_later_calls(name):
    first = getattr(xwins, name)(**SAMPLE)
    expected = first.copy()
    for column in first.select_dtypes("number").select_dtypes(exclude="Int64"):
        first[column].array[:] = 0
    first.attrs["notes"].append("mine")
    second = getattr(xwins, name)(**SAMPLE)
    assert second.equals(expected)
    assert "mine" not in second.attrs["notes"]


def test_dataframe_input_matches_file_input():
    path = ROOT / "tests/core/importers/cases/one-game-played-early.csv"
    frame = pd.read_csv(io.BytesIO(path.read_bytes()), parse_dates=[0])
    assert xwins.forecast(file=frame).equals(xwins.forecast(file=path))


def test_custom_function_matches_built_in_model_and_is_not_cached():
    exponent = 2

    def custom(teams):
        return 1 / (1 + (teams.runs_allowed / teams.runs_scored) ** exponent)

    def compute_errors():
        return xwins.compare(2012, model=["pythagorean", "pythagorean-183", custom]).set_index(
            "model"
        )

    assert compute_errors().at["custom", "mae"] == pytest.approx(
        compute_errors().at["pythagorean", "mae"]
    )
    exponent = 1.83
    assert compute_errors().at["custom", "mae"] == pytest.approx(
        compute_errors().at["pythagorean-183", "mae"]
    )


@pytest.mark.parametrize(
    "function", [lambda teams: teams.wins, lambda teams: [0.5], lambda teams: None]
)
def test_custom_function_must_return_percentages(function):
    with pytest.raises(xwins.Error, match="must return"):
        xwins.compare(2012, model=["linear", function])


def test_models_with_the_same_key_do_not_share_cache_entries(sample):
    def build_constant_model(share):
        def function(season):
            return Estimate(pd.Series(share, season.teams.index))

        return Model(
            key="same",
            name="Same",
            formula="x",
            meaning="",
            citation="",
            needs=(Has.TOTALS,),
            function=function,
        )

    assert [
        build_constant_model(share).estimate(sample.load_season(2025)).share.mean()
        for share in (0.25, 0.5)
    ] == [
        0.25,
        0.5,
    ]


def test_import_has_no_side_effects_and_allows_a_user_core_module(tmp_path):
    (tmp_path / "core.py").write_text("MINE = True")
    (tmp_path / "script.py").write_text(
        "import os, sys\n"
        "before = list(sys.path), dict(os.environ)\n"
        "import core, xwins\n"
        "xwins.luck(2012), xwins.charts.league(2012)\n"
        "assert core.MINE and 'streamlit' not in sys.modules\n"
        "assert (sys.path, dict(os.environ)) == before\n"
    )
    environment = {
        k: v for k, v in os.environ.items() if not k.startswith(("OPENBLAS_NUM", "ARROW"))
    }
    subprocess.run([sys.executable, "script.py"], cwd=tmp_path, env=environment, check=True)


def test_every_table_is_exported():
    assert all(getattr(xwins, name).table is load_table(name) for name in TABLES)


def test_choices_ignore_case_and_none_selects_the_default():
    options = load_table("weibull").validate_arguments(method="MLE".title(), components=None)
    assert (options["method"], options["components"]) == ("mle", 2)
