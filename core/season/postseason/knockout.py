"""Simulation of the postseason bracket, once per ending of a season.

Seed arrays hold indices into `Season.teams`, with shape (seeds, endings), best seed first.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xwins.core.arrays import Ints
from xwins.core.season.postseason.endings import Endings
from xwins.core.season.postseason.qualification import Qualification
from xwins.core.season.postseason.rules import (
    Alignment,
    Bracket,
    Pairing,
    Postseason,
    Round,
    count_byes,
)
from xwins.core.season.postseason.tiebreakers import Flags, Tiebreaker, count_teams, find_cells

_EPSILON = 1e-10  # Smaller than any difference between two winning percentages.
_MAX_TIEBREAK_CELLS = 1000  # Seeds times teams, to which the cost of breaking ties is proportional.


@dataclass(frozen=True)
class Knockout:
    postseason: Postseason
    bracket: Bracket
    alignment: Alignment
    endings: Endings
    home_edge: float  # In log-odds.
    random: np.random.Generator

    def simulate_bracket(self, qualification: Qualification) -> dict[str, Ints]:
        """Return each team's count of `bye`, `pennant` and `title`, for those that exist."""
        tiebreaker = Tiebreaker(
            self.postseason.ties, self.alignment, self.endings, self.random.spawn(1)[0]
        )
        demoted = np.isin(self.alignment.division_names, self.bracket.demoted_divisions)
        is_demoted = qualification.won_division.T & demoted[:, None]
        keys = 4.0 * qualification.tier.T + 2.0 * is_demoted - self.endings.share
        pools = self.alignment.list_pools(self.postseason)
        seed_arrays = []
        for pool in pools:
            qualified = qualification.qualified[:, pool]
            entrants = pool[np.flatnonzero(qualified) % len(pool)].reshape(len(qualified), -1).T
            # A tie for the last berth that was settled on record also ordered those who qualified.
            rivals = pool[:0] if self.postseason.ties.is_played_off else pool
            seed_arrays.append(_order_seeds(tiebreaker, entrants, keys, rivals))
        bye_teams, champions, finalists = [], [], []
        for pool, seeds in zip(pools, seed_arrays, strict=True):
            bye_teams.append(seeds[: count_byes(len(seeds))])
            champions.append(
                self._simulate_rounds(seeds, self.bracket.rounds, self.bracket.pairing)
            )
            if self.bracket.can_reach_final(self.alignment.league_names[pool[0]]):
                finalists.append(champions[-1])
        won = {"bye": np.vstack(bye_teams)}
        if len(champions) > 1:
            won["pennant"] = np.vstack(champions)
        if self.bracket.final and finalists:
            seeds = np.vstack(finalists)
            if self.bracket.final.hosts is None and self.bracket.final.home:
                seeds = _order_seeds(tiebreaker, seeds, -self.endings.share, pools[0][:0])
            won["title"] = self._simulate_rounds(seeds, (self.bracket.final,), Pairing.LAST_SEED)
        return {
            prize: np.bincount(teams.ravel(), minlength=len(keys))
            for prize, teams in won.items()
            if teams.size
        }

    def _simulate_rounds(self, seeds: Ints, rounds: tuple[Round, ...], pairing: Pairing) -> Ints:
        """Return each ending's winner. Each round pairs the first slot with the last, inward."""
        lines = np.repeat(np.arange(len(seeds))[:, None], seeds.shape[1], axis=1)
        if pairing is not Pairing.LAST_SEED and len(seeds) == 4:
            division = self.alignment.division
            together = division[seeds[0]] == division[seeds[3]]
            lines[2:, together != (pairing is Pairing.OWN_DIVISION)] = [[3], [2]]
        while len(lines) > 1:
            rounds_left, bye_count = (len(lines) - 1).bit_length(), count_byes(len(lines))
            top, bottom = np.split(lines[bye_count:], 2)
            better, worse = np.minimum(top, bottom[::-1]), np.maximum(top, bottom[::-1])
            series = rounds[max(len(rounds) - rounds_left, 0)]
            better_seed_won = self._simulate_series(
                series, _take_by_column(seeds, better), _take_by_column(seeds, worse)
            )
            lines = np.vstack([lines[:bye_count], worse + better_seed_won * (better - worse)])
        return _take_by_column(seeds, lines)[0]

    def _simulate_series(self, series: Round, better: Ints, worse: Ints) -> Flags:
        """Return whether `better` wins. Simulating all games gives the same series winner."""
        ratings = np.broadcast_to(self.endings.ratings, self.endings.share.shape)
        odds = _take_by_column(ratings, better) / _take_by_column(ratings, worse)
        edge: np.float32 | NDArray[np.float32] = np.exp(np.float32(self.home_edge))
        if series.hosts is not None:
            names = [self.alignment.league_names, self.alignment.division_names]
            is_named = np.isin(names, series.hosts).any(axis=0)
            ours, theirs = is_named[better], is_named[worse]
            hosting = np.where(ours == theirs, self.random.random(odds.shape) < 0.5, ours)
            edge = np.where(hosting, edge, 1 / edge)
        neutral = series.games - series.home - series.away
        wins = np.zeros(odds.shape, np.uint8)
        for games, venue_odds in (
            (series.home, odds * edge),
            (series.away, odds / edge),
            (neutral, odds),
        ):
            chance = venue_odds / (1 + venue_odds)
            for _ in range(games):
                wins += self.random.random(odds.shape, np.float32) < chance
        return wins > series.games // 2


def _order_seeds(
    tiebreaker: Tiebreaker, entrants: Ints, team_keys: NDArray[np.floating], rivals: Ints
) -> Ints:
    """Order a bracket's entrants by `team_keys`, then the tiebreakers, then by lot.

    Above `_MAX_TIEBREAK_CELLS`, the tiebreakers apply only at the cutoff for byes.

    Args:
        tiebreaker: Holds the endings and the tiebreak rules.
        entrants: Team indices with shape (seeds, endings).
        team_keys: Each team's sort key, lowest first, with shape (teams, endings).
        rivals: The teams that count as part of a tie even if they are not entrants.
    """
    keys, seed_count = _take_by_column(team_keys, entrants), len(entrants)
    ordered = np.sort(keys, axis=0)
    is_tied_gap = ordered[:-1] == ordered[1:]
    if seed_count * len(team_keys) > _MAX_TIEBREAK_CELLS:
        is_tied_gap &= np.arange(1, seed_count)[:, None] == count_byes(seed_count)
    # Each gap between two tied seeds is one query: which of the tied teams rank above it?
    gaps, endings = find_cells(is_tied_gap)
    tied_key, query_keys = ordered[gaps, endings], keys.take(endings, axis=1)
    is_tied = np.zeros((len(team_keys), len(endings)), bool)
    is_tied[rivals] = team_keys[rivals].take(endings, axis=1) == tied_key
    seed, query = find_cells(query_keys == tied_key)
    teams = entrants[seed, endings[query]]
    is_tied[teams, query] = True
    berths = gaps + 1 - count_teams(query_keys < tied_key)
    is_below = ~tiebreaker.select_by_record(is_tied, berths, endings)[teams, query]
    offsets = tiebreaker.draw_lots(entrants, np.arange(entrants.shape[1])) / 2
    np.add.at(offsets, (seed[is_below], endings[query[is_below]]), 1)
    return _take_by_column(entrants, np.argsort(keys + _EPSILON * offsets, axis=0))


def _take_by_column[T: np.generic](table: NDArray[T], rows: Ints) -> NDArray[T]:
    """Return `take_along_axis(table, rows, axis=0)`, using a flat index, which is faster."""
    return table.take(rows * table.shape[1] + np.arange(table.shape[1]))
