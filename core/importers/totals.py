"""Parses a file with a row per team and season."""

import re

import pandas as pd

from xwins.core.importers import limits
from xwins.core.importers.date_inference import infer_dates_and_seasons
from xwins.core.importers.rows import (
    SUMMARY_LABEL,
    ImportRows,
    SkipEffect,
    format_truncated_list,
    parse_numbers,
    unify_spellings,
    validate_counts,
)

_RECORD = r"^([0-9]+) ?[-–] ?([0-9]+)(?: ?[-–] ?([0-9]+))?$"
_CLINCH_MARK = (
    r"^(?:[a-z*]{1,2} ?[-–] ?)(?=[^a-z])|(?: ?[-–] ?[a-z]| \([a-z]\)| ?(?<!\*)[*†])$|^[*†](?!\*) ?"
)
_RUNS = ["runs_scored", "runs_allowed"]
_MAX_UNPLAYED_FORFEITS, _MIN_GAMES_PER_FORFEIT = 2, 10


def parse_totals(rows: ImportRows, file_name: str) -> pd.DataFrame:
    """Return season, team, league, division, games, wins, losses, runs_scored, runs_allowed."""
    rows.skip(rows.match(SUMMARY_LABEL, "team"), "It is a row of totals.")
    rows.skip(rows.get_text("team") == "", "It names no team.")
    count_roles = [role for role in ("wins", "losses", "record", *_RUNS) if role in rows.cells]
    has_digits = rows.cells[count_roles].apply(lambda cells: cells.str.contains(r"\d|[０-９]"))
    rows.skip(~has_digits.any(axis=1), "It has no record and no runs.")
    no_runs = (rows.cells[_RUNS] == "").all(axis=1)
    rows.skip(no_runs, "The team has no runs, scored or allowed.", SkipEffect.MISSING)
    _strip_clinch_marks(rows)
    limits.check_count(unify_spellings(rows, "team"), limits.MAX_TEAMS, "teams")
    unify_spellings(rows, "league")
    unify_spellings(rows, "division")

    teams = _parse_records(rows)
    teams[_RUNS] = _parse_runs(rows, teams["games"])
    teams["season"] = infer_dates_and_seasons(rows, file_name)["season"]
    teams = teams.assign(**{role: rows.get_text(role) for role in ("team", "league", "division")})
    teams = teams.loc[rows.cells.index]
    counts = teams[["wins", "losses", *_RUNS]]
    if len(teams) > 3 and counts.to_numpy().any():
        rows.skip((counts * 2 == counts.sum()).all(axis=1), "It is the sum of the other rows.")
    rows.reject(teams.duplicated(["season", "team"]), "repeats a team in its season", "team")
    _check_balance(rows, teams.loc[rows.cells.index])
    dtypes = dict.fromkeys(["season", "games", *counts], int)
    return teams.loc[rows.cells.index].astype(dtypes)


def _strip_clinch_marks(rows: ImportRows) -> None:
    """Remove the marks that standings add to a team's name, as in `z-Herons` or `Herons*`.

    A mark other than w, x, y, z or a symbol may be part of the name (`e-Sports`), so it is removed
    only if the name also occurs without it.
    """
    team_names = set(rows.get_text("team"))
    unmarked = {}
    for name in sorted(team_names):
        if mark := re.search(_CLINCH_MARK, name):
            bare_name = name[: mark.start()] + name[mark.end() :]
            if bare_name and (bare_name in team_names or not re.search("[a-v]", mark[0])):
                unmarked[name] = bare_name
    if unmarked:
        changes = [f"“{name}” as “{bare_name}”" for name, bare_name in unmarked.items()]
        rows.notes.append(f"Standings marks are removed: {format_truncated_list(changes)}.")
        rows.cells["team"] = rows.cells["team"].replace(unmarked)


def _check_balance(rows: ImportRows, teams: pd.DataFrame) -> None:
    """Warn if only one of wins minus losses, and the run differential, sums to zero."""
    averaged = any((parse_numbers(rows, role) % 1 > 0).any() for role in _RUNS)
    pairs = [("wins", "losses"), ("runs_scored", "runs_allowed")]
    for year, season in teams.groupby("season"):
        gaps = {pair: season[pair[0]].sum() - season[pair[1]].sum() for pair in pairs}
        # If neither pair balances, the table is only part of a league.
        uneven = [pair for pair in pairs if gaps[pair]]
        if len(uneven) == 1 and len(season) > 2 and not averaged:
            gap = gaps[uneven[0]]
            more, fewer = (role.replace("_", " ") for role in uneven[0][:: 1 if gap > 0 else -1])
            rows.warn(
                pd.Series(True, season.index),
                f"In {year:.0f}, {more} exceed {fewer} by {abs(gap):,.0f}, over",
                "In a whole league they are equal, so look for a mistyped number.",
            )


def _parse_records(rows: ImportRows) -> pd.DataFrame:
    """Return `wins`, `losses` and `games`, which is NaN if no column gives it."""
    if {"wins", "losses"} <= set(rows.cells):
        teams = pd.DataFrame({role: parse_numbers(rows, role) for role in ("wins", "losses")})
        for role in teams.columns:
            validate_counts(rows, role, teams[role], limits.MAX_ROWS)
        ties = pd.Series(0.0, teams.index)
    else:
        parts = rows.get_text("record").str.extract(_RECORD).astype(float)
        is_invalid = ~(parts[[0, 1]] <= limits.MAX_ROWS).all(axis=1) | (parts[2] > limits.MAX_ROWS)
        rows.reject(is_invalid, "has a record that is not like 93–69", "record")
        teams, ties = pd.DataFrame({"wins": parts[0], "losses": parts[1]}), parts[2].fillna(0)
    optional_counts = {}
    for role in ("ties", "games"):
        optional_counts[role] = parse_numbers(rows, role)
        validate_counts(
            rows, role, optional_counts[role], limits.MAX_ROWS, ~rows.get_text(role).isin(["", "-"])
        )
    counted = teams["wins"] + teams["losses"] + optional_counts["ties"].add(ties, fill_value=0)
    games = optional_counts["games"].reindex(teams.index)
    extra = counted - games
    forfeits = extra <= (games // _MIN_GAMES_PER_FORFEIT).clip(upper=_MAX_UNPLAYED_FORFEITS)
    rows.reject((extra > 0) & ~forfeits, "has fewer games than its record adds up to")
    rows.warn(extra > 0, "The record adds up to more than the games in", "The record counts.")
    return teams.assign(games=games.where(extra <= 0, counted))


def _parse_runs(rows: ImportRows, games: pd.Series) -> pd.DataFrame:
    """Return total runs scored and allowed. Per-game averages are multiplied by `games`."""
    runs = pd.DataFrame({role: parse_numbers(rows, role) for role in _RUNS})
    for role in _RUNS:
        if (runs[role] % 1 > 0).mean() > 0.5 and runs[role].max() < limits.MAX_SCORE:
            rows.notes.append(
                f"“{rows.columns[role]}” holds averages per game, so its totals are approximate."
            )
            runs[role] = (runs[role] * games).round()
        validate_counts(rows, role, runs[role], limits.MAX_SCORE * limits.MAX_ROWS)
    return runs
