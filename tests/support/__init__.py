"""Helpers that build seasons and run commands."""

import io
from dataclasses import dataclass

import pandas as pd
import pytest
from click.testing import CliRunner

from xwins.cli import main
from xwins.core.errors import Unavailable
from xwins.core.season import Origin, Season, expand_to_both_sides


def build_season(scores, year=2000, **extras):
    """Build a season from (team, opponent, runs scored, runs allowed) tuples, one game a day."""
    games = pd.DataFrame(scores, columns=["team", "opponent", "runs_scored", "runs_allowed"])
    games["date"] = pd.date_range(f"{year}-04-01", periods=len(games))
    teams = pd.DataFrame(index=sorted({*games["team"], *games["opponent"]}))
    return Season.from_games(year, teams, expand_to_both_sides(games), Origin("a test"), **extras)


def get_unavailable_reason(function, *arguments):
    """Return the message of the `Unavailable` that `function` must raise."""
    with pytest.raises(Unavailable) as raised:
        function(*arguments)
    return str(raised.value)


@dataclass
class CommandResult:
    status: int
    out: str
    err: str


def run_command(*arguments):
    """Run `xwins` in this process."""
    status = 0
    with CliRunner().isolation() as (out, err, _):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as exit_error:
            status = exit_error.code
        return CommandResult(status, out.getvalue().decode(), err.getvalue().decode())


def run_table(*arguments):
    """Run a command that must succeed, and return its CSV output as a DataFrame."""
    result = run_command(*arguments, "--format", "csv")
    assert result.status == 0, result.err
    return pd.read_csv(io.StringIO(result.out), keep_default_na=False, na_values=[""])


def run_failing_command(*arguments):
    """Run a command that must fail, and return its one-line error message."""
    result = run_command(*arguments)
    assert result.status != 0
    assert result.out == ""
    assert result.err.count("\n") == 1, result.err
    return result.err
