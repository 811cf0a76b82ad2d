"""Parsing and validation of adjustments, which add runs to teams, and their effect on strength."""

import re
from dataclasses import dataclass

import numpy as np

from xwins.core.analysis.forecast.assumptions import (
    MAX_QUOTED_LENGTH,
    MAX_TEXT_LENGTH,
    find_team_code,
)
from xwins.core.analysis.forecast.history import History
from xwins.core.arrays import Floats
from xwins.core.errors import UserError
from xwins.core.models.pythagorean import compute_pythagenpat_share
from xwins.core.season import Season

MAX_RUNS = 300  # About thirty wins.

_FULL_SEASON = 162
_DEFAULT_RUNS_PER_GAME = 4.5  # Per team, for a league without any game.
_ENTRY = re.compile(r"(?P<team>.+):\s*(?P<runs>[-+]?[0-9]{1,20})")
# Split only at commas after a value, since a team name may contain one.
_ENTRY_WITH_SEPARATOR = re.compile(r"(.*?(?::\s*[-+]?[0-9]+\s*,|$))", re.DOTALL)


@dataclass(frozen=True, order=True)
class Adjustment:
    """`team` is better by `runs` net runs per 162 games, in every remaining game."""

    team: str
    runs: int

    def __str__(self) -> str:
        return f"{self.team}:{self.runs}"


type Adjustments = tuple[Adjustment, ...]


def parse_adjustments(text: str, season: Season) -> Adjustments:
    """Parse `text`, such as `TEX:40,HOU:-25`. An invalid entry is a `UserError`."""
    adjusted, errors = partition_adjustments(text, season)
    if errors:
        raise UserError(errors[0])
    return adjusted


def partition_adjustments(text: str, season: Season) -> tuple[Adjustments, list[str]]:
    """Return the valid nonzero adjustments in `text`, sorted, and a message per invalid entry."""
    if len(text) > MAX_TEXT_LENGTH:
        return (), [f"Adjustments can take up to {MAX_TEXT_LENGTH:,} characters."]
    by_team: dict[str, Adjustment] = {}
    errors = []
    for entry in filter(None, (each.strip(", ") for each in _ENTRY_WITH_SEPARATOR.findall(text))):
        try:
            adjustment = _parse_entry(entry, season)
        except UserError as error:
            errors.append(str(error))
            continue
        if (first := by_team.setdefault(adjustment.team, adjustment)) != adjustment:
            errors.append(f"Cannot adjust {first.team} by both {first.runs} and {adjustment.runs}.")
    return tuple(sorted(each for each in by_team.values() if each.runs)), errors


def format_adjustments(adjusted: Adjustments) -> str:
    """Return the canonical text of `adjusted`, which `parse_adjustments` accepts."""
    return ",".join(map(str, sorted(adjusted)))


def replace_adjustment(adjusted: Adjustments, team: str, runs: int) -> Adjustments:
    """Return `adjusted` with the entry of `team` set to `runs`, or removed if that is 0."""
    others = [each for each in adjusted if each.team != team]
    return tuple(sorted([*others, Adjustment(team, runs)] if runs else others))


def compute_strength_shifts(season: Season, history: History, adjusted: Adjustments) -> Floats:
    """Return each team's change in log-odds under `adjusted`."""
    runs = np.zeros(len(season.teams))
    if not adjusted:
        return runs
    for adjustment in adjusted:
        runs[season.teams.index.get_loc(adjustment.team)] = adjustment.runs
    # The slope of the logistic function at zero is 1/4.
    return 4 * runs / _FULL_SEASON / compute_runs_per_win(season, history)


def estimate_added_wins(season: Season, history: History, team: str, runs: float) -> float:
    """Return the linear estimate of the wins that `runs` per 162 games add in the games left."""
    remaining = season.remaining
    games_left = int((remaining["team"] == team).sum() + (remaining["opponent"] == team).sum())
    return runs * games_left / _FULL_SEASON / compute_runs_per_win(season, history)


def compute_runs_per_win(season: Season, history: History) -> float:
    """Return Pythagenpat's net runs per win at .500, from this season's and last's scoring."""
    is_valid = (season.teams["problem"] == "").to_numpy()
    runs, games = (
        np.nansum(season.teams[name].to_numpy(float, na_value=np.nan)[is_valid])
        for name in ("runs_scored", "games")
    )
    runs, games = runs + history.league_runs, games + history.league_games
    per_game = runs / games if runs and games else _DEFAULT_RUNS_PER_GAME
    step = per_game / 1000
    share = compute_pythagenpat_share([per_game + step / 2], [per_game - step / 2], [1])
    return float(step / (share[0] - 0.5))


def _parse_entry(entry: str, season: Season) -> Adjustment:
    if not (match := _ENTRY.fullmatch(entry)):
        raise UserError(
            f"Cannot read the adjustment {entry[:MAX_QUOTED_LENGTH]!r}. Write a team and a whole "
            "number of runs, such as TEX:40, with commas between several."
        )
    name, runs = match["team"].strip(), int(match["runs"])
    if (team := find_team_code(season, name)) is None:
        raise UserError(
            f"Cannot adjust {name[:MAX_QUOTED_LENGTH]!r}: no team of {season.year} has that code."
        )
    if abs(runs) > MAX_RUNS:
        raise UserError(
            f"Cannot adjust {team} by {runs:,} runs: the limit is {MAX_RUNS} either way, per "
            f"{_FULL_SEASON} games."
        )
    return Adjustment(team, runs)
