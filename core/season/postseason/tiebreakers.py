"""Tiebreakers, vectorized over many endings of a season.

The major leagues' order is from MLB's "How to determine playoff tiebreakers" (2022) and "Here's
how tiebreakers will be handled in 2020".
Throughout, `is_tied` marks the tied teams (rows) in each of the endings (columns) that `endings`
indexes, and `berths` is the number of teams to select in each. A `Criterion` scores those teams,
and the higher score wins.
"""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xwins.core.arrays import Floats, Ints
from xwins.core.season.postseason.endings import Endings
from xwins.core.season.postseason.rules import Alignment, TiebreakRule

type Flags = NDArray[np.bool_]
type Criterion = Callable[[Flags, Ints], Floats]

_CHUNK_CELLS = 4_000_000  # Pairs of teams times endings.
_MAX_INSERTION_COUNT = 6
_LAST_DIVISION_GAMES = 20
_EARLIER_GAMES = 30  # Limited by float64 precision.


@dataclass(frozen=True)
class _Meetings:
    """Sparse head-to-head records: one entry per pair of teams and ending."""

    shape: tuple[int, ...]
    first: Ints  # Each side's cell in that table.
    second: Ints
    wins: Floats  # The first side's.
    losses: Floats

    def sum_by_team(self, of_first: NDArray[Any], of_second: NDArray[Any]) -> Floats:
        cells, values = np.append(self.first, self.second), np.append(of_first, of_second)
        return (
            np.bincount(cells, values, math.prod(self.shape))
            .reshape(self.shape)
            .astype(float, copy=False)
        )


@dataclass(frozen=True)
class Tiebreaker:
    """Applies the rule `ties` to the endings in `season`."""

    ties: TiebreakRule
    alignment: Alignment
    season: Endings
    random: np.random.Generator
    use_lots: bool = True  # If false, teams still tied after all criteria are all selected.

    def select_by_record(self, is_tied: Flags, berths: Ints, endings: Ints) -> Flags:
        """Return a mask of the teams that take each ending's `berths` without a playoff."""
        # Fast path: a two-team tie goes by the season series, and then by the next criterion.
        two = np.flatnonzero((count_teams(is_tied) == 2) & (berths == 1))
        one, other = find_cells(is_tied.T[two])[1].reshape(-1, 2).T
        wins, games = self.season.count_series(one, other, endings[two])
        lead = 2 * wins - games
        if self.ties is not TiebreakRule.RUN_DIFFERENTIAL and (is_even := lead == 0).any():
            records = self._compute_records(
                self._same_division,
                np.append(one[is_even], other[is_even]),
                np.tile(endings[two[is_even]], 2),
            )
            lead[is_even] = np.subtract(*records.reshape(2, -1))
        selected = is_tied.copy()
        selected[np.where(lead > 0, other, one)[lead != 0], two[lead != 0]] = False
        rest = np.flatnonzero(count_teams(selected) > berths)
        selected[:, rest] = self._apply_rule(
            is_tied.take(rest, axis=1), berths[rest], endings[rest]
        )
        return selected

    def simulate_playoff(
        self, random: np.random.Generator, is_tied: Flags, berths: Ints, endings: Ints
    ) -> Flags:
        """Return the survivors of elimination games; those that have played least meet first."""
        is_alive, (count, ending_count) = is_tied.copy(), self.season.share.shape
        ratings = np.broadcast_to(self.season.ratings, self.season.share.shape)
        won = np.zeros((count, count), int)
        np.add.at(won, (self.season.playoff.team, self.season.playoff.opponent), 1)
        series = (self.alignment.league_names == "NL") & (self.ties is TiebreakRule.SERIES_OR_GAME)
        max_games, rounds_played = 3 if series.any() else 1, np.zeros(is_tied.shape, np.int16)
        while len(tied := np.flatnonzero(count_teams(is_alive) > berths)):
            tie, teams = find_cells(is_alive.T[tied])
            priority = rounds_played[teams, tied[tie]] + self.draw_lots(teams, endings[tied[tie]])
            teams = teams[np.argsort(tie + priority / (count + 1), kind="stable")]
            first = np.flatnonzero(np.diff(tie, prepend=-1))
            one, other = teams[first], teams[first + 1]
            ours, theirs = ratings[one, endings[tied]], ratings[other, endings[tied]]
            games = np.where(series[one], 3, 1)
            to_play = np.maximum(games - won[one, other] - won[other, one], 0)
            # Draw for every ending, so that results do not depend on which others are tied. The
            # offset by team separates the ties of one ending.
            draws = random.random((max_games, ending_count + count), np.float32)
            is_won = draws[:, endings[tied] + one] < ours / (ours + theirs)
            wins = won[one, other] + (is_won & (np.arange(max_games)[:, None] < to_play)).sum(
                axis=0
            )
            is_alive[np.where(2 * wins > games, other, one), tied] = False
            rounds_played[[one, other], tied] += 1
        return is_alive

    def _apply_rule(self, is_tied: Flags, berths: Ints, endings: Ints) -> Flags:
        if self.ties is TiebreakRule.RUN_DIFFERENTIAL:
            criteria: list[Criterion] = [self._score_combined_record, self._score_run_differential]
            return self._apply_criteria(criteria, is_tied, berths, endings)
        criteria = [
            self._score_series_wins,
            self._score_combined_record,
            functools.partial(self._score_record, self._same_division),
        ]
        if self.ties is TiebreakRule.DIVISION_RECORDS:
            criteria += [functools.partial(self._score_last_games, self._same_division)]
        else:
            criteria += [
                functools.partial(self._score_record, self._same_league & ~self._same_division),
                functools.partial(self._score_last_games, self._same_league),
            ]
        selected = np.zeros_like(is_tied)
        while (open_ := count_teams(selected) < berths).any():  # Restart for the rest.
            waiting = (is_tied & ~selected)[:, open_]
            selected[:, open_] |= self._apply_criteria(
                criteria, waiting, np.ones(open_.sum(), int), endings[open_]
            )
        return selected

    def _apply_criteria(
        self, criteria: Sequence[Criterion], is_tied: Flags, berths: Ints, endings: Ints
    ) -> Flags:
        """Apply `criteria` in order, restarting for the teams still tied after any split."""
        selected, is_tied, berths = np.zeros_like(is_tied), is_tied.copy(), berths.copy()
        criteria = [*criteria, self._score_lots] if self.use_lots else criteria
        step = np.zeros(len(endings), int)
        chunk_size = max(_CHUNK_CELLS // (len(self.season.pairs.games) + len(is_tied)), 1)
        while (open_ := (count_teams(is_tied) > berths) & (step < len(criteria))).any():
            criterion_index = step[open_].min()
            tied = np.flatnonzero(open_ & (step == criterion_index))[:chunk_size]
            before = is_tied.take(tied, axis=1)
            score = np.where(before, criteria[criterion_index](before, endings[tied]), -np.inf)
            above, still_tied = split_by_cutoff(score, berths[tied])
            selected[:, tied] |= above
            berths[tied] -= count_teams(above)
            is_tied[:, tied] = still_tied
            step[tied] = np.where((still_tied == before).all(axis=0), criterion_index + 1, 0)
        return selected | is_tied

    def _score_series_wins(self, is_tied: Flags, endings: Ints) -> Floats:
        """Score 1 for winning every series, or for splitting one and beating the third team."""
        met = self._collect_head_to_head(is_tied, endings)
        won = met.sum_by_team(met.wins > met.losses, met.losses > met.wins)
        lost = met.sum_by_team(met.losses > met.wins, met.wins > met.losses)
        teams = count_teams(is_tied)
        unbeaten = (won == 1) & (lost == 0)
        shared = unbeaten & (count_teams(unbeaten) == 2) & (teams == 3)
        return ((won == teams - 1) | shared).astype(float)

    def _score_combined_record(self, is_tied: Flags, endings: Ints) -> Floats:
        """Score 0 for all teams if one of them has played none of the others."""
        met = self._collect_head_to_head(is_tied, endings)
        games = met.sum_by_team(*[met.wins + met.losses] * 2)
        share = met.sum_by_team(met.wins, met.losses) / np.maximum(games, 1)
        return share * ((games > 0) | ~is_tied).all(axis=0)

    def _score_record(self, rivals: Flags, is_tied: Flags, endings: Ints) -> Floats:
        score, (teams, ties) = np.zeros(is_tied.shape), find_cells(is_tied)
        score[teams, ties] = self._compute_records(rivals, teams, endings[ties])
        return score

    def _compute_records(self, rivals: Flags, teams: Ints, endings: Ints) -> Floats:
        """Return each team's percentage against its row of `rivals`, in the matching ending."""
        entry, rival = find_cells(rivals.take(teams, axis=0))
        records = self.season.count_series(teams[entry], rival, endings[entry])
        wins, games = (np.bincount(entry, each, len(teams)) for each in records)
        return wins / np.maximum(games, 1)

    def _score_run_differential(self, is_tied: Flags, endings: Ints) -> Floats:
        return np.broadcast_to(self.season.run_differential, self.season.share.shape)[:, endings]

    def _score_lots(self, is_tied: Flags, endings: Ints) -> Floats:
        return self.draw_lots(np.arange(len(is_tied))[:, None], endings)

    def draw_lots(self, teams: Ints, endings: Ints) -> Floats:
        """Return a uniform draw per team and ending, which is the same in each of its ties."""
        return self._lots[teams + endings]  # Only the teams of one ending need distinct draws.

    @functools.cached_property
    def _lots(self) -> Floats:
        return np.random.default_rng([self._seed, 0]).random(sum(self.season.share.shape))

    @functools.cached_property
    def _seed(self) -> int:
        """Each use creates a new generator from this, so results do not depend on call order."""
        return int(self.random.integers(2**63))

    def _collect_head_to_head(self, is_tied: Flags, endings: Ints) -> _Meetings:
        first, second, ever = self.season.pairs.first, self.season.pairs.second, is_tied.any(axis=1)
        pairs = ever[first] & ever[second]
        first, second = first[pairs], second[pairs]
        pair, column = find_cells(is_tied.take(first, axis=0) & is_tied.take(second, axis=0))
        wins, games = self.season.count_series(first[pair], second[pair], endings[column])
        one, other = (side[pair] * len(endings) + column for side in (first, second))
        return _Meetings(is_tied.shape, one, other, wins, games - wins)

    def _score_last_games(self, rivals: Flags, is_tied: Flags, endings: Ints) -> Floats:
        """Score the record in the last games, then each earlier game not against a tied team.

        Each earlier game is worth half as much as the one after it, and all of them together less
        than any gap between two records, so one number orders the teams as the rule does.
        """
        games, ever = self.season.games, is_tied.any(axis=1)
        games = games.take(
            rivals[games.team, games.opponent] & (ever[games.team] | ever[games.opponent])
        )
        lots = np.random.default_rng([self._seed, 1]).random((len(games.team), len(endings)))
        score = np.zeros(is_tied.shape)
        for team in np.flatnonzero(ever):
            rows = np.flatnonzero((games.team == team) | (games.opponent == team))[::-1]
            tied = np.flatnonzero(is_tied[team])
            results = self.season.sample_game_results(
                games.take(rows), endings[tied], lots[np.ix_(rows, tied)]
            )
            won = results == (games.team[rows] == team)[:, None]
            late = math.ceil(len(rows) / 2)
            if self.ties is TiebreakRule.DIVISION_RECORDS:
                late = min(len(rows), _LAST_DIVISION_GAMES)
            counts = ~is_tied[np.ix_((games.team + games.opponent - team)[rows[late:]], tied)]
            back = counts.cumsum(axis=0, dtype=np.int32)
            earlier = np.ldexp(1.0 * (won[late:] & counts & (back <= _EARLIER_GAMES)), -back).sum(
                axis=0
            )
            score[team, tied] = won[:late].sum(axis=0) / max(late, 1) + earlier * 2.0**-16
        return score

    @functools.cached_property
    def _same_league(self) -> Flags:
        return self.alignment.league[:, None] == self.alignment.league

    @functools.cached_property
    def _same_division(self) -> Flags:
        return self.alignment.division[:, None] == self.alignment.division


def count_teams(flags: Flags) -> Ints:
    """Count the true values in each column. A sum in the narrowest type is many times faster."""
    return np.add.reduce(flags.view(np.int8), 0, np.int8 if len(flags) < 2**7 else np.int16)


def find_cells(flags: Flags) -> tuple[Ints, Ints]:
    """Return `nonzero(flags)` of a matrix, several times faster."""
    return np.divmod(np.flatnonzero(flags), flags.shape[1])


def find_largest(score: Floats, count: int) -> Floats:
    """Return each column's `count` largest values in descending order, padded with -inf."""
    if count > _MAX_INSERTION_COUNT:
        return np.sort(score, axis=0)[::-1][:count]
    # An insertion sort over whole rows is several times faster than sorting each column.
    largest = np.full((count, score.shape[1]), -np.inf, score.dtype)
    for index, row in enumerate(score):
        for rank in range(min(index, count - 1), 0, -1):
            displaced = np.minimum(largest[rank - 1], row)
            np.maximum(largest[rank], displaced, out=largest[rank])
        np.maximum(largest[0], row, out=largest[0])
    return largest


def split_by_cutoff(score: Floats, berths: Ints | int) -> tuple[Flags, Flags]:
    """Return masks of the teams (rows) above, and equal to, the score at rank `berths`."""
    if np.all(berths == 1):
        last = score.max(axis=0)
    elif isinstance(berths, int):
        last = find_largest(score, berths)[-1]
    else:
        last = np.sort(score, axis=0)[-berths, np.arange(score.shape[1])]
    return score > last, score == last
