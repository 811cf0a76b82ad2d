"""Opponent-adjusted runs, from Loftus, Adjusting Expected Wins for Quality of Opponent.

adjusted runs = league mean + (runs − league mean) × blame, for each game.
"""

import enum
import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core.arrays import Floats
from xwins.core.cache import cached
from xwins.core.errors import Unavailable
from xwins.core.models.opponents import blame
from xwins.core.models.opponents.pitching import estimate_pitching_rates
from xwins.core.models.opponents.schedule import find_connected_groups
from xwins.core.season import Has, Season

_SIDES = ("runs_scored", "runs_allowed")
_MAX_TERMS = 1_000_000_000  # For the whole season: a few seconds of CPU time.
_MAX_BYTES = 400_000_000  # Teams are integrated one at a time, so this limits each team.
_MAX_TERMS_PER_TEAM = _MAX_BYTES // blame.BYTES_PER_TERM


class ScoreDistribution(enum.StrEnum):
    """The distribution of a game's runs, given its rate."""

    FITTED = "fitted"  # Negative binomial, with the league's variance.
    POISSON = "poisson"  # As in the article; real scores are overdispersed.


@cached
def compute_game_blame(season: Season, distribution: ScoreDistribution) -> pd.DataFrame:
    """Compute the blame and adjusted runs for each row of `season.games`.

    Returns:
        opponents_offense (the opponent's runs per game), opponents_pitching (its rate from
        `estimate_pitching_rates`), blame_scored and blame_allowed (the probability that the runs
        came from the team's own rate), adjusted_runs_scored and adjusted_runs_allowed.

    Raises:
        Unavailable: If the season lacks scores or opponents, or exceeds the time or memory limit.
    """
    offense, own_pitching, pitching = _estimate_rates(season)
    team_indices, team_count = season.team_indices, len(season.teams)
    scored, allowed = (season.games[side].to_numpy(float) for side in _SIDES)
    league_runs, shapes = np.zeros(team_count), np.full(team_count, math.inf)
    for group in find_connected_groups(season):
        group_runs = scored[np.isin(team_indices, group.members)]
        league_runs[group.members] = group_runs.mean()
        if distribution == ScoreDistribution.FITTED:
            shapes[group.members] = blame.estimate_shape(group_runs)
    scoring_blame, allowing_blame = np.empty((2, len(team_indices)))
    for rows in _list_team_rows(season):
        shape = shapes.item(team_indices.item(rows.item(0)))
        scoring_blame[rows] = blame.compute_scoring_blame(scored[rows], pitching[rows], shape)
        allowing_blame[rows] = blame.compute_allowing_blame(
            allowed[rows], own_pitching[rows], offense[rows], shape
        )
    average = league_runs[team_indices]
    return pd.DataFrame(
        {
            "opponents_offense": offense,
            "opponents_pitching": pitching,
            "blame_scored": scoring_blame,
            "blame_allowed": allowing_blame,
            "adjusted_runs_scored": average + (scored - average) * scoring_blame,
            "adjusted_runs_allowed": average + (allowed - average) * allowing_blame,
        }
    )


def compute_adjusted_runs(season: Season, distribution: ScoreDistribution) -> pd.DataFrame:
    """Sum each team's adjusted `runs_scored` and `runs_allowed`, indexed by team."""
    games = compute_game_blame(season, distribution)
    totals = {
        side: np.bincount(season.team_indices, games[f"adjusted_{side}"], len(season.teams))
        for side in _SIDES
    }
    return pd.DataFrame(totals, season.teams.index)


@cached
def _estimate_rates(season: Season) -> tuple[Floats, Floats, Floats]:
    """Return by game the rates of the opposing offense, own pitching and opposing pitching.

    Raise `Unavailable` if integrating them would exceed the memory or time limit.
    """
    season.require(Has.SCORES, Has.OPPONENTS)
    scored = season.games["runs_scored"].to_numpy(float)
    game_counts, runs = np.bincount(season.team_indices), np.bincount(season.team_indices, scored)
    offense = (runs / np.maximum(game_counts, 1))[season.opponent_indices]
    own_pitching = estimate_pitching_rates(season)
    pitching = own_pitching[_find_opponent_rows(season)]
    term_counts = [
        (
            blame.count_scoring_terms(scored[rows], pitching[rows]),
            blame.count_allowing_terms(len(rows)),
        )
        for rows in _list_team_rows(season)
    ]
    _check_cost(np.array(term_counts), int(game_counts.max()), scored.max())
    return offense, own_pitching, pitching


def _list_team_rows(season: Season) -> list[NDArray[np.intp]]:
    """Return the indices in `season.games` of each team that has played."""
    ends = np.bincount(season.team_indices).cumsum()
    by_team = np.split(np.argsort(season.team_indices, kind="stable"), ends)
    return [rows for rows in by_team if len(rows)]


def _check_cost(term_counts: NDArray[np.intp], max_games: int, max_score: float) -> None:
    """Raise `Unavailable` if integrals of `term_counts` terms exceed the memory or time limit."""
    cause = f"With up to {max_games:,} games a team and scores of up to {max_score:,.0f}"
    if term_counts.max() > _MAX_TERMS_PER_TEAM:
        megabytes = term_counts.max() * blame.BYTES_PER_TERM / 1e6
        raise Unavailable(
            f"{cause}, the opponent adjustment would need about {megabytes:,.0f} MB of memory. "
            f"The limit is {_MAX_BYTES / 1e6:,.0f} MB."
        )
    if term_counts.sum() > _MAX_TERMS:
        raise Unavailable(
            f"{cause}, the opponent adjustment would take too long: it has "
            f"{term_counts.sum():,} terms, and the limit is {_MAX_TERMS:,}."
        )


def _find_opponent_rows(season: Season) -> NDArray[np.intp]:
    """Return, for each row of `season.games`, the index of the opponent's row for that game."""
    pairs = np.argsort(season.games["game"].to_numpy(), kind="stable").reshape(-1, 2)
    opponent_rows = np.empty(pairs.size, np.intp)
    opponent_rows[pairs] = pairs[:, ::-1]
    return opponent_rows
