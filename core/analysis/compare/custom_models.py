"""Custom models: an arithmetic expression in team totals."""

import ast
import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from xwins.core import expressions
from xwins.core.analysis.compare.season_results import InvalidModelError
from xwins.core.arrays import Floats
from xwins.core.errors import Unavailable, UserError
from xwins.core.formats import quote_input
from xwins.core.models.model import Estimate, Model
from xwins.core.models.pythagorean import Formula, compute_league_runs_per_game
from xwins.core.season import BOX_SCORE, Has, Season

FORMULA_KEY = "own-formula"
EXAMPLE_FORMULA = "RS^1.9 / (RS^1.9 + RA^1.9)"
_MAX_DEVIATION_FROM_HALF = 0.25  # For an average team's share.

# Wins and losses are excluded because they are the target variable.
ABBREVIATIONS = {
    "RS": "runs_scored", "RA": "runs_allowed", "G": "games", "RPG": "runs_per_game",
    "LG": "league_runs_per_game", "AB": "at_bats", "H": "hits", "HR": "home_runs", "BB": "walks",
    "IBB": "intentional_walks", "HBP": "hit_by_pitch", "SO": "strikeouts", "SB": "stolen_bases",
    "CS": "caught_stealing", "GDP": "double_plays", "HA": "hits_allowed",
    "HRA": "home_runs_allowed", "BBA": "walks_allowed", "SOA": "strikeouts_allowed",
}  # fmt: skip
_RUN_TOTALS = ["runs_scored", "runs_allowed", "games", "runs_per_game", "league_runs_per_game"]
_COLUMNS_BY_VARIABLE = {name: name for name in (*_RUN_TOTALS, *BOX_SCORE)} | {
    short.lower(): name for short, name in (ABBREVIATIONS | {"R": "runs_scored"}).items()
}
_GRAMMAR = expressions.Grammar(
    "formula",
    "Write every multiplication with *, close every bracket and leave out any =, as in "
    f"{EXAMPLE_FORMULA}.",
    "numbers, totals, + - * / ^, brackets and functions",
)


def build_formula_model(text: str) -> Model:
    """Return a model whose winning percentage is the expression `text`, or raise `UserError`."""
    _parse_formula(text)
    estimate = functools.partial(_estimate_from_formula, text)
    return Model(FORMULA_KEY, "Your formula", (Has.TOTALS,), estimate, formula=text)


def compile_curve(model: Model) -> Formula | None:
    """Return a formula model as a function of runs and games, or None if it uses other totals."""
    tree = _parse_formula(model.formula)
    if not set(_resolve_variables(tree).values()) <= set(_RUN_TOTALS):
        return None
    return lambda *runs: np.clip(_evaluate_formula(tree, _build_run_totals(*runs)), 0, 1)


def _parse_formula(text: str) -> ast.expr:
    tree = expressions.parse_expression(text, _GRAMMAR)
    _resolve_variables(tree)
    return tree


def _resolve_variables(tree: ast.expr) -> dict[str, str]:
    """Map each variable in `tree` to its column name; raise `UserError` for an unknown one."""
    names = expressions.list_variables(tree)
    if unknown := [name for name in names if name not in _COLUMNS_BY_VARIABLE]:
        raise UserError(
            f"There is no total called {quote_input(unknown[0])}; use "
            f"{', '.join(ABBREVIATIONS)} or a full name such as doubles_allowed."
        )
    return {name: _COLUMNS_BY_VARIABLE[name] for name in names}


def _build_run_totals(
    scored: Floats, allowed: Floats, games: Floats, league: Any
) -> dict[str, Any]:
    per_game = (scored + allowed) / np.maximum(games, 1)
    return dict(zip(_RUN_TOTALS, (scored, allowed, games, per_game, league), strict=True))


def _evaluate_formula(tree: ast.expr, totals: Mapping[str, Any]) -> Floats:
    """Return the value of `tree` for each team, or NaN where it is not finite."""
    names = {name: totals[total] for name, total in _resolve_variables(tree).items()}
    return expressions.evaluate_expression(tree, names, np.shape(totals["runs_scored"]))


def _describe_invalid_shares(tree: ast.expr, totals: Mapping[str, Any], shares: Floats) -> str:
    """Return evidence that `tree` is not a winning percentage (as RS/RA is not), or ""."""
    # A linear formula can exceed [0, 1] for an extreme team, so reject only a majority.
    if len(outside := shares[(shares < 0) | (shares > 1)]) > len(shares) / 2:
        return f"It gives values such as {outside[0]:.4g}"
    average = {
        name: np.nanmean(np.atleast_1d(total), keepdims=True) for name, total in totals.items()
    }
    if abs((average_share := _evaluate_formula(tree, average)[0]) - 0.5) > _MAX_DEVIATION_FROM_HALF:
        return f"It gives an average team {average_share:z.3f}"
    return ""


def _estimate_from_formula(text: str, season: Season) -> Estimate:
    tree, teams = _parse_formula(text), season.teams
    scored, allowed, games = (teams[column].to_numpy(float) for column in _RUN_TOTALS[:3])
    totals = _build_run_totals(scored, allowed, games, compute_league_runs_per_game(season))
    for name in sorted(set(_resolve_variables(tree).values()) - set(totals)):
        if name not in teams or teams[name].isna().all():
            raise Unavailable(f"This needs {name}, which this {season.year} data lacks.")
        totals[name] = teams[name].to_numpy(float)
    share = _evaluate_formula(tree, totals)
    if problem := _describe_invalid_shares(tree, totals, share[~np.isnan(share)]):
        raise InvalidModelError(
            f"{problem}, but must give a winning percentage from 0 to 1, such as "
            f"{EXAMPLE_FORMULA}. If it gives wins, divide it by G."
        )
    undefined = (
        "It has no value there: a total is missing, or it divides by zero, takes the root or "
        f"logarithm of a negative number, or raises to a power beyond {expressions.MAX_POWER}."
    )
    declined = dict.fromkeys(teams.index[np.isnan(share)], undefined)
    return Estimate(pd.Series(np.clip(share, 0, 1), teams.index), declined)
