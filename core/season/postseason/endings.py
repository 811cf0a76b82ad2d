"""Vectorized final results of a season, with the detail that the tiebreakers need."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xwins.core.arrays import Floats, Ints, compute_cumcount

SETTLED = -1


@dataclass(frozen=True)
class Games:
    """Decided games in order. Teams are indices into `Season.teams`."""

    team: Ints
    opponent: Ints
    series: Ints  # The game's row in `Endings.series_wins`, or `SETTLED` if `team` has won it.

    @classmethod
    def from_winners(cls, winner: Ints, loser: Ints) -> Games:
        return cls(winner, loser, np.full(len(winner), SETTLED))

    @classmethod
    def create_empty(cls) -> Games:
        return cls.from_winners(np.zeros(0, np.int64), np.zeros(0, np.int64))

    def take(self, rows: NDArray[np.bool_] | Ints) -> Games:
        return Games(self.team[rows], self.opponent[rows], self.series[rows])

    def concat(self, later: Games) -> Games:
        return Games(
            np.concatenate([self.team, later.team]),
            np.concatenate([self.opponent, later.opponent]),
            np.concatenate([self.series, later.series]),
        )


@dataclass(frozen=True)
class Pairs:
    """The distinct unordered pairs of teams that meet."""

    first: Ints
    second: Ints
    games: Ints  # Has a last entry of 0, for teams that never meet.
    of_game: Ints  # For each of `Endings.games`, its pair.
    index: Ints  # By team and rival, their entry in `games`.


@dataclass(frozen=True)
class Endings:
    """Possible final results. Each array has one column per ending, or one shared column.

    The games of a series have the same `team` and `opponent`. Only a series' win total is known,
    and every order of its wins is equally likely.
    """

    share: NDArray[np.floating]  # A row per team: its winning percentage.
    games: Games
    series_wins: NDArray[np.integer]  # A row per series: the wins of `team`.
    run_differential: Floats
    ratings: NDArray[np.floating]  # The ratio of two teams' ratings is their odds in a game.
    playoff: Games  # Tiebreak games already played.

    @functools.cached_property
    def pairs(self) -> Pairs:
        sides, count = (self.games.team, self.games.opponent), len(self.share)
        keys = np.minimum(*sides) * count + np.maximum(*sides)
        games = np.bincount(keys, minlength=count**2)
        met = np.flatnonzero(games)
        first, second = np.divmod(met, count)
        index = np.full((count, count), len(met), np.int32)
        index[first, second] = index[second, first] = np.arange(len(met))
        return Pairs(first, second, np.append(games[met], 0), index.take(keys), index)

    def count_series(self, team: Ints, rival: Ints, ending: Ints) -> tuple[Floats, Ints]:
        """Return each `team`'s wins and games against `rival`, in the matching `ending`."""
        pair = self.pairs.index[team, rival]
        if_all_lost, series, signs = self._pair_series
        cells = series.take(pair, axis=1) * self.series_wins.shape[1] + ending
        simulated = signs.take(pair, axis=1) * self.series_wins.take(cells)
        wins, games = if_all_lost[pair] + simulated.sum(axis=0), self.pairs.games[pair]
        return np.where(team < rival, wins, games - wins), games

    def sample_game_results(self, games: Games, endings: Ints, lots: Floats) -> NDArray[np.bool_]:
        """Return whether `team` won each game (row) in `endings`. `games` must be whole series.

        A series' wins go to its games with the lowest `lots`, which run from 0 to 1.
        """
        won = np.ones((len(games.team), len(endings)), bool)
        rows = np.flatnonzero(games.series != SETTLED)
        series = games.series[rows]
        shuffled = np.argsort(series[:, None] + lots[rows], axis=0)
        series = np.sort(series)
        wins = self.series_wins[np.ix_(series, endings)]
        np.put_along_axis(won, rows[shuffled], compute_cumcount(series)[:, None] < wins, axis=0)
        return won

    @functools.cached_property
    def _pair_series(self) -> tuple[Floats, Ints, Ints]:
        """For each pair (column): its first side's wins if `team` loses every series, those series,
        and what a win in each adds. A pair with fewer series than another is padded with zeros.
        """
        games, pairs = self.games, self.pairs
        is_first, settled = games.team < games.opponent, games.series == SETTLED
        if_all_lost = np.bincount(pairs.of_game, is_first == settled, len(pairs.games))
        rows = np.flatnonzero(~settled)
        rows = rows[np.unique(games.series[rows], return_index=True)[1]]
        rows = rows[np.argsort(pairs.of_game[rows])]
        pair = pairs.of_game[rows]
        nth = compute_cumcount(pair)
        series, signs = np.zeros((2, nth.max(initial=-1) + 1, len(pairs.games)), np.int64)
        series[nth, pair], signs[nth, pair] = games.series[rows], np.where(is_first[rows], 1, -1)
        return if_all_lost.astype(float), series, signs
