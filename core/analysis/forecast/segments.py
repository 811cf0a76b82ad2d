"""Records and remaining games of a season segment: a whole season, or half of a split one."""

import functools
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core.analysis.forecast.assumptions import Assumptions, compute_assumed_results
from xwins.core.analysis.forecast.games import Schedule, build_remaining_schedule, build_results
from xwins.core.arrays import Floats, Ints
from xwins.core.season import Has, Season
from xwins.core.season.postseason import SETTLED, Games

_MAX_FLOAT32_GAMES = 2000  # Up to this, float32 distinguishes any two winning percentages.


@dataclass(frozen=True)
class WinBounds:
    """The lowest and highest final win totals that each team can reach."""

    min_wins: Floats
    max_wins: Floats
    games: Floats  # Final wins plus losses.
    won_series: NDArray[np.bool_]  # By team and rival: the series is clinched.

    @functools.cached_property
    def min_percentage(self) -> Floats:
        return self.min_wins / self.games

    @functools.cached_property
    def max_percentage(self) -> Floats:
        return self.max_wins / self.games


@dataclass(frozen=True)
class Segment:
    """Each team's record in a segment, and the segment's remaining games."""

    wins: Floats
    losses: Floats
    remaining: Schedule
    rows: Ints  # For each game to play, its row in `Season.remaining`.
    assumed: NDArray[np.int8]  # For each, its value from `compute_assumed_results`.

    @functools.cached_property
    def games_left(self) -> Floats:
        return self.remaining.to_team_games().sum_by_team()

    @property
    def assumed_record(self) -> tuple[Floats, Floats]:
        """Each team's wins and losses in the games that have been given a winner."""
        won, lost = (self.remaining.take(self.assumed == result) for result in (1, -1))
        count = self.remaining.team_count

        def count_games(as_team: Schedule, as_opponent: Schedule) -> Floats:
            return (
                as_team.sum_by_team() + np.bincount(as_opponent.opponent, minlength=count)[:count]
            )

        return count_games(won, lost), count_games(lost, won)

    def compute_final_percentages(self, remaining_wins: NDArray[np.number]) -> NDArray[np.floating]:
        """Return final winning percentages, given `remaining_wins` with shape (teams, endings)."""
        games = self._final_game_counts[:, None]
        dtype = np.float32 if games.max() <= _MAX_FLOAT32_GAMES else np.float64
        shares = np.add(self.wins[:, None], remaining_wins, dtype=dtype)
        return np.divide(shares, games.astype(dtype), out=shares)

    def build_remaining_games(self, series: Ints) -> Games:
        """Return the remaining games between known teams, each with its index from `series`."""
        schedule, lost = self.remaining, self.assumed < 0
        team, opponent = np.where(
            lost, [schedule.opponent, schedule.team], [schedule.team, schedule.opponent]
        )
        games = Games(team, opponent, np.where(self.assumed, SETTLED, series))
        return games.take(schedule.opponent < schedule.team_count)

    def count_head_to_head(self, played: Games) -> tuple[Ints, Ints]:
        """Return (teams, teams) matrices of wins, including assumed ones, and undecided games."""
        games = played.concat(self.build_remaining_games(np.zeros(len(self.remaining), np.int64)))
        count, is_open = self.remaining.team_count, games.series != SETTLED
        cells = (is_open * count + games.team) * count + games.opponent
        won, left = np.bincount(cells, minlength=2 * count**2).reshape(2, count, count)
        return won, left + left.T

    def compute_bounds(self, played: Games) -> WinBounds:
        (won, left), (wins, losses) = self.count_head_to_head(played), self.assumed_record
        max_wins = self.wins + self.games_left - losses
        return WinBounds(self.wins + wins, max_wins, self._final_game_counts, won > won.T + left)

    def filter_remaining(self, rows: NDArray[np.bool_]) -> Segment:
        """Return a copy with only the remaining games selected by the mask `rows`."""
        return Segment(
            self.wins, self.losses, self.remaining.take(rows), self.rows[rows], self.assumed[rows]
        )

    @property
    def _final_game_counts(self) -> Floats:
        return np.maximum(self.wins + self.losses + self.games_left, 1)


def build_full_segment(season: Season, assumed: Assumptions) -> Segment:
    wins, losses = (season.teams[column].to_numpy(float) for column in ("wins", "losses"))
    rows = np.arange(len(season.remaining))
    return Segment(
        wins,
        losses,
        build_remaining_schedule(season),
        rows,
        compute_assumed_results(season, assumed),
    )


def split_segments(season: Season, whole: Segment) -> list[Segment]:
    """Return the segments that decide berths: two halves, or `whole` minus tiebreak games."""
    second_half = season.postseason.second_half if season.postseason else None
    if not second_half or not season.has(Has.DATES):
        playoff, count = season.current_ending.playoff, len(season.teams)
        won, lost = (
            np.bincount(indices, minlength=count) for indices in (playoff.team, playoff.opponent)
        )
        return [replace(whole, wins=whole.wins - won, losses=whole.losses - lost)]
    played = build_results(season)
    played_in_first_half, remains_in_first_half = (
        (games["date"] < pd.Timestamp(second_half)).to_numpy()
        for games in (season.games, season.remaining)
    )
    wins, losses = (
        played.schedule.sum_by_team(played_in_first_half & (played.result == r)) for r in (1, -1)
    )
    return [
        replace(whole.filter_remaining(remains_in_first_half), wins=wins, losses=losses),
        replace(
            whole.filter_remaining(~remains_in_first_half),
            wins=whole.wins - wins,
            losses=whole.losses - losses,
        ),
    ]
