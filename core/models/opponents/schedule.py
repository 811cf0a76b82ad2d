"""Schedule-adjusted ratings: SRS, and Maher's Poisson model E[runs] = offense × defense.

Ratings are comparable only within a connected component of the schedule graph, so each
component is solved separately.
"""

import contextlib
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array, diags_array
lazy from scipy.sparse.linalg import ArpackError, eigsh

from xwins.core.arrays import Floats
from xwins.core.cache import cached
from xwins.core.errors import Unavailable
from xwins.core.season import Has, Season

MAX_CONNECTED_TEAMS = 1200
# In games. A full major-league schedule has a connectivity of about 30.
MIN_CONNECTIVITY = 25.0
MAX_DENSE_TEAMS = 400
_MAX_ITERATIONS = 20_000
_MAX_MATRIX_ENTRIES = 400_000_000  # Summed over iterations: under a second of CPU time.
_EPSILON = 1e-12


@dataclass(frozen=True)
class ConnectedGroup:
    """A connected component of the schedule graph."""

    members: NDArray[np.intp]  # Indices into `Season.teams`.
    meetings: Floats  # Game counts between each pair of members.
    # Pseudo-games against an average team, which regularize ratings when connectivity is low.
    prior_games: float

    @property
    def games(self) -> Floats:
        return self.meetings.sum(axis=1)

    def compute_opponent_mean(self, rating: Floats) -> Floats:
        """Return the mean `rating` of each team's opponents, weighted by games."""
        return self.meetings @ rating / self.games

    def compute_balanced_mean(self, rating: Floats) -> Floats:
        """Return, for each team, the unweighted mean `rating` of all other teams."""
        return (rating.sum() - rating) / (len(rating) - 1)


@cached
def find_connected_groups(season: Season) -> list[ConnectedGroup]:
    """Split the teams of `season` into connected groups, omitting teams with no games."""
    season.require(Has.SCORES, Has.OPPONENTS)
    labels = _label_components(season)
    connected_groups = []
    for label in np.unique(labels[season.team_indices]):
        members = np.flatnonzero(labels == label)
        if len(members) > MAX_CONNECTED_TEAMS:
            raise Unavailable(f"Schedules are rated for at most {MAX_CONNECTED_TEAMS:,} teams.")
        meetings = _count_meetings(season, members)
        prior_games = max(0.0, MIN_CONNECTIVITY - compute_connectivity(meetings))
        connected_groups.append(ConnectedGroup(members, meetings, prior_games))
    return connected_groups


@cached
def compute_srs(season: Season) -> pd.DataFrame:
    """Solve the Simple Rating System, in runs per game, indexed by team.

    `srs` is the run margin per game plus `schedule_strength`, the mean `srs` of the opponents.
    Each group's ratings have mean zero.
    """
    connected_groups = find_connected_groups(season)
    margin = (season.teams["runs_scored"] - season.teams["runs_allowed"]).to_numpy(float)
    table = np.full((len(margin), 2), np.nan)
    for group in connected_groups:
        # Adding 1 to every entry makes the Laplacian invertible, and constrains the sum to zero.
        system = np.diag(group.games) - group.meetings + 1
        rating = np.linalg.solve(system, margin[group.members])
        table[group.members] = np.column_stack([rating, group.compute_opponent_mean(rating)])
    return pd.DataFrame(table, season.teams.index, ["srs", "schedule_strength"])


def compute_balanced_runs(season: Season, runs: pd.DataFrame) -> pd.DataFrame:
    """Rescale `runs` to a schedule on which each team meets the rest of its group equally often.

    `runs` has `runs_scored` and `runs_allowed` for each of `season.teams`: actual runs or BaseRuns.
    A NaN stays NaN, and that team's actual runs rate it as an opponent.
    """
    connected_groups = find_connected_groups(season)
    sides = ["runs_scored", "runs_allowed"]
    input_runs, actual_runs = (
        np.column_stack([table[side].to_numpy(float) for side in sides])
        for table in (runs, season.teams)
    )
    # A team without BaseRuns is still an opponent.
    rated = np.where(np.isnan(input_runs), actual_runs, input_runs)
    adjusted = np.full(input_runs.shape, np.nan)
    for group in connected_groups:
        ratings = _fit_offense_and_defense(group, *rated[group.members].T)
        factors = [
            group.compute_balanced_mean(rating) / group.compute_opponent_mean(rating)
            for rating in reversed(ratings)
        ]
        adjusted[group.members] = input_runs[group.members] * np.column_stack(factors)
    return pd.DataFrame(adjusted, season.teams.index, sides)


def compute_run_ratings(
    season: Season, runs: pd.DataFrame, park_multipliers: Floats
) -> pd.DataFrame:
    """Rate each team in runs per game against its group's average team, in an average park.

    Args:
        runs: As for `compute_balanced_runs`, without NaN.
        park_multipliers: For each row of `season.games`, its park's effect on both sides' runs.

    Returns:
        `offense_rating` (runs scored) and `pitching_rating` (runs allowed), indexed by team.
    """
    totals = runs[["runs_scored", "runs_allowed"]].to_numpy(float)
    table = np.full(totals.shape, np.nan)
    for group in find_connected_groups(season):
        weighted_group = replace(
            group, meetings=_count_meetings(season, group.members, park_multipliers)
        )
        ratings = np.column_stack(
            _fit_offense_and_defense(weighted_group, *totals[group.members].T)
        )
        per_game = totals[group.members].sum(axis=0) / group.games.sum()
        table[group.members] = per_game * ratings / np.average(ratings, 0, group.games)
    return pd.DataFrame(table, season.teams.index, ["offense_rating", "pitching_rating"])


def _label_components(season: Season) -> NDArray[np.intp]:
    """Return, for each team, the lowest team index in its connected component.

    SciPy's `connected_components` would cost every worker half a second and 30 MB to import.
    """
    labels = np.arange(len(season.teams))
    while True:
        # Link each tree's root to the lowest label next to the tree, then shorten the paths.
        merged = labels.copy()
        np.minimum.at(merged, labels[season.team_indices], labels[season.opponent_indices])
        if np.array_equal(merged[merged], labels):
            return labels
        labels = merged[merged]


def _count_meetings(
    season: Season, members: NDArray[np.intp], weights: Floats | None = None
) -> Floats:
    """Count the games between each pair of `members`, or sum their `weights`."""
    is_member, size = np.isin(season.team_indices, members), len(members)
    sides = season.team_indices, season.opponent_indices
    rows, columns = (np.searchsorted(members, side[is_member]) for side in sides)
    game_weights = np.ones(len(rows)) if weights is None else weights[is_member]
    return (
        np.bincount(rows * size + columns, game_weights, size**2).reshape(size, size).astype(float)
    )


def _fit_offense_and_defense(
    group: ConnectedGroup, scored: Floats, allowed: Floats
) -> tuple[Floats, Floats]:
    """Fit the Poisson maximum-likelihood multipliers by iterative proportional fitting."""
    # Normalize each side by its own mean, since a group's BaseRuns totals need not be equal.
    scored, allowed = (
        (side + _EPSILON) * group.games.sum() / (side + _EPSILON).sum() + group.prior_games
        for side in (scored, allowed)
    )
    is_large = len(scored) > MAX_DENSE_TEAMS
    meetings = csr_array(group.meetings) if is_large else group.meetings
    max_iterations = min(_MAX_ITERATIONS, _MAX_MATRIX_ENTRIES // meetings.size)
    defense = np.ones(len(scored))
    for _ in range(max_iterations):
        offense = scored / (meetings @ defense + group.prior_games)
        defense, previous_defense = allowed / (meetings @ offense + group.prior_games), defense
        if np.abs(defense - previous_defense).max() < 1e-10:
            return offense, defense
    raise Unavailable(
        f"The offense and defense ratings of {len(scored):,} teams did not converge in "
        f"{max_iterations:,} iterations."
    )


def compute_connectivity(meetings: Floats) -> float:
    """Compute the algebraic connectivity, in games, of the offense–defense bipartite graph.

    `meetings` is the symmetric matrix of game counts. The result is the evidence for the least
    certain comparison of teams. It is small in April, and just after two leagues first meet.
    """
    games = meetings.sum(axis=1)
    if len(games) > MAX_DENSE_TEAMS:
        # Lanczos iteration can miss a zero eigenvalue, so the spectrum is shifted by 1.
        shifted_degrees, adjacency = diags_array(games + 1), csr_array(meetings)
        start = np.random.default_rng(0).normal(size=len(games))
        with contextlib.suppress(ArpackError):  # No convergence, as on a path graph.
            min_eigenvalue = min(
                eigsh(matrix, count, which="SA", tol=1e-10, maxiter=100, v0=start)[0].max()
                for matrix, count in (
                    (shifted_degrees - adjacency, 2),
                    (shifted_degrees + adjacency, 1),
                )
            )
            return float(min_eigenvalue - 1)
    laplacian_spectrum, signless_spectrum = (
        np.linalg.eigvalsh(np.diag(games) + sign * meetings) for sign in (-1, 1)
    )
    return float(min(laplacian_spectrum[1], signless_spectrum[0]))
