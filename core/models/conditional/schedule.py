"""The games to replay, grouped into series between the same two teams."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from xwins.core.arrays import Floats, Ints
from xwins.core.season import Season

_SCALING_PASSES = 30


@dataclass(frozen=True)
class SeriesSchedule:
    """One row per series. A *cell* is one side's runs in one series, indexed as `runs.ravel()`."""

    team_count: int
    teams: Ints  # Two columns: each side's index in `Season.teams`.
    runs: Ints  # Two columns: each side's runs.
    games: Ints

    @classmethod
    def from_season(cls, season: Season) -> SeriesSchedule:
        """Return each game as a series of length 1, with the winner as the first side.

        Ties, and forfeits whose result contradicts the score, are excluded.
        """
        games = season.games
        teams = np.column_stack([season.team_indices, season.opponent_indices])
        runs = np.column_stack([games["runs_scored"], games["runs_allowed"]]).astype(np.int64)
        won = (games["result"] == "W").to_numpy() & (runs[:, 0] > runs[:, 1])
        return cls(len(season.teams), teams[won], runs[won], np.ones(won.sum(), np.int64))

    @functools.cached_property
    def pairs(self) -> SeriesSchedule:
        """The same games, as one series for each pair of teams."""
        return self.group_into_series(len(self.games))

    def group_into_series(self, max_length: int) -> SeriesSchedule:
        """Split each pair's games evenly into the fewest series of at most `max_length` games.

        The result does not depend on the order of the games or of the two sides.
        """
        side = np.argsort(self.teams, axis=1)
        teams, runs = (np.take_along_axis(both, side, 1) for both in (self.teams, self.runs))
        order = np.lexsort((*runs.T, teams[:, 1], teams[:, 0]))
        teams, runs = teams[order], runs[order]
        _, first_game, pair, meetings = np.unique(
            teams[:, 0] * self.team_count + teams[:, 1], True, True, True
        )
        series_counts = -(-meetings // max_length)
        series = (series_counts.cumsum() - series_counts)[pair]
        series += (np.arange(len(pair)) - first_game[pair]) % series_counts[pair]
        first, second, games = (
            np.bincount(series, column).astype(np.int64) for column in (*runs.T, self.games)
        )
        sides = teams[first_game].repeat(series_counts, axis=0)
        return SeriesSchedule(self.team_count, sides, np.column_stack([first, second]), games)

    @property
    def batting(self) -> Ints:
        """For each cell, the team that scored its runs."""
        return self.teams.ravel()

    @property
    def pitching(self) -> Ints:
        """For each cell, the team that allowed its runs."""
        return self.teams[:, ::-1].ravel()

    @property
    def cell_nodes(self) -> Ints:
        """For each cell, the indices of its offense and defense among all offenses and defenses."""
        return np.column_stack([self.batting, self.pitching + self.team_count])

    @property
    def runs_scored(self) -> Ints:
        return self._sum_by_team(self.runs)

    @property
    def runs_allowed(self) -> Ints:
        return self._sum_by_team(self.runs[:, ::-1])

    @property
    def team_games(self) -> Ints:
        return self._sum_by_team(self.games.repeat(2))

    @property
    def runs_per_game(self) -> float:
        """The league's mean runs per team-game."""
        return float(self.runs.sum() / (2 * self.games.sum()))

    def _sum_by_team(self, cells: Ints) -> Ints:
        """Sum the per-cell values `cells` by batting team."""
        return np.bincount(self.batting, cells.ravel(), self.team_count).astype(np.int64)

    def sum_team_wins(self, first_side_wins: Iterable[Ints | Floats], replay_count: int) -> Floats:
        """Return wins by team (rows) and replay, from `first_side_wins` by series and replay."""
        wins = np.zeros((self.team_count, replay_count))
        for (first, second), won in zip(self.teams.tolist(), first_side_wins, strict=True):
            wins[first] += won
            wins[second] -= won
        return wins + np.bincount(self.teams[:, 1], self.games, self.team_count)[:, None]

    def fit_scoring_rates(self) -> Floats:
        """Return runs per game by series and side, as offense × opposing defense.

        The factors match every team's totals, by iterative proportional fitting.
        """
        expected = self.games.repeat(2).astype(float)
        margins = [(self.batting, self.runs_scored), (self.pitching, self.runs_allowed)]
        for team, totals in margins * _SCALING_PASSES:
            expected *= (totals / np.maximum(np.bincount(team, expected, len(totals)), 1e-9))[team]
        return expected.reshape(-1, 2) / self.games[:, None]
