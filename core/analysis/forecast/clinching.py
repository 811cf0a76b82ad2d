"""Proofs of clinching and elimination, and magic numbers, from bounds on final wins.

A team has clinched if it qualifies after losing every game while every rival wins every game,
and is eliminated in the opposite case. Games between rivals are ignored, so a proof can lag the
fact by some days, but is never wrong. A tie counts only if decided season series settle it.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from xwins.core.analysis.forecast.segments import WinBounds
from xwins.core.analysis.forecast.simulation import Simulation
from xwins.core.arrays import Floats, Ints
from xwins.core.season import Season
from xwins.core.season.postseason import (
    Alignment,
    Postseason,
    TiebreakRule,
    count_byes,
)

# Odds are exactly 0 or 1 only when proved. Otherwise they are clipped by this margin.
UNPROVED = 1e-9
_MAX_MAGIC_NUMBER_TEAMS = 300  # The cost is quadratic in the team count.

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Proof:
    """Per team, whether a berth is clinched and whether it is still possible."""

    clinched: Flags
    possible: Flags

    def clip_odds(self, odds: Floats) -> Floats:
        """Return `odds` (teams on the last axis), exactly 0 or 1 if and only if that is proved."""
        unproved = odds.clip(UNPROVED, 1 - UNPROVED)
        return np.where(self.clinched, 1.0, np.where(self.possible, unproved, 0.0))


@dataclass(frozen=True)
class ClinchSolver:
    """Derives proofs for the berths that `rules` offer from the teams' win `bounds`."""

    rules: Postseason
    alignment: Alignment
    bounds: WinBounds

    @functools.cached_property
    def proof(self) -> Proof:
        return Proof(self._is_clinched_after(0), ~self._is_eliminated_after(0))

    def compute_magic_numbers(self) -> tuple[Floats, Floats]:
        """Return the minimum further wins that clinch, and losses that eliminate, per team.

        A number above the team's remaining games also requires results from other teams.
        """
        upper_bound = self.bounds.games.astype(np.int64) + 1
        return _bisect_minimum(self._is_clinched_after, upper_bound), _bisect_minimum(
            self._is_eliminated_after, upper_bound
        )

    @functools.cached_property
    def division(self) -> Floats:
        """The membership matrix, with shape (teams, divisions)."""
        return np.eye(self.alignment.division.max() + 1)[self.alignment.division]

    @functools.cached_property
    def in_same_pool(self) -> Flags:
        """A mask with shape (teams, divisions): true where they share a wild-card pool."""
        pool = self.alignment.get_pool_codes(self.rules)
        return (pool[:, None] == pool) @ self.division > 0

    def _is_clinched_after(self, wins: Ints | int) -> Flags:
        bounds = self.bounds
        share = (bounds.min_wins + wins) / bounds.games
        return self._is_qualified(
            share, bounds.max_percentage, *self._find_settled_ties(share, bounds.won_series)
        )

    def _is_eliminated_after(self, losses: Ints | int) -> Flags:
        bounds = self.bounds
        share = (bounds.max_wins - losses) / bounds.games
        in_division, in_pool = self._find_settled_ties(share, bounds.won_series.T)
        return ~self._is_qualified(share, bounds.min_percentage, ~in_division, ~in_pool)

    def _find_settled_ties(self, share: Floats, series: Flags) -> tuple[Flags, Flags]:
        """Return whether `series` settles each team's possible division and wild-card ties."""
        if self.rules.ties.is_played_off:
            return np.zeros(len(share), bool), np.zeros(len(share), bool)
        can_match = self._rivals & (self.bounds.max_percentage >= share[:, None])
        is_tied = can_match & (self.bounds.min_percentage <= share[:, None])
        # A division with a berth for every team that can tie adds no wild-card rivals.
        is_oversubscribed = (
            can_match @ self.division > self.rules.per_division
        ) & self.in_same_pool
        in_division, in_pool = (
            _is_settled_by_series(self.rules.ties, is_tied & (groups @ self.division.T > 0), series)
            for groups in (self.division, is_oversubscribed)
        )
        return in_division, in_pool

    def _is_qualified(self, share: Floats, others: Floats, *wins_ties: Flags) -> Flags:
        for_division, for_pool = (
            (
                self._rivals
                & np.where(wins[:, None], others > share[:, None], others >= share[:, None])
            )
            @ self.division
            for wins in wins_ties
        )
        berth_count = self.rules.per_division
        # In each division, the first `berth_count` teams ahead do not compete for wild cards.
        after_wild_cards = np.maximum(for_pool - berth_count, 0) * self.in_same_pool
        by_division = (for_division * self.division).sum(axis=1) < berth_count
        return by_division | (after_wild_cards.sum(axis=1) < self.rules.wild_cards)

    @functools.cached_property
    def _rivals(self) -> Flags:
        return ~np.eye(len(self.bounds.games), dtype=bool)


def prove_byes(playoffs: ClinchSolver) -> Proof:
    """Return the proof for byes, which go by record, with any division winners first."""
    rules, bounds, pool = playoffs.rules, playoffs.bounds, playoffs.in_same_pool
    entrants = np.minimum(
        pool @ playoffs.division.sum(axis=0),
        rules.wild_cards + rules.per_division * pool.sum(axis=1),
    )
    bye_counts = np.array([count_byes(int(seeds)) for seeds in entrants])
    if not rules.per_division:
        return replace(playoffs, rules=replace(rules, wild_cards=int(bye_counts[0]))).proof
    first = replace(playoffs, rules=Postseason(ties=rules.ties)).proof
    may_lead, will_lead = (
        ((ahead @ playoffs.division > 0) & pool & (playoffs.division == 0)).sum(axis=1)
        for ahead in (
            bounds.max_percentage >= bounds.min_percentage[:, None],
            bounds.min_percentage > bounds.max_percentage[:, None],
        )
    )
    also_for_others = playoffs.proof.possible & (bye_counts > pool.sum(axis=1))
    return Proof(
        first.clinched & (may_lead < bye_counts),
        first.possible & (will_lead < bye_counts) | also_for_others,
    )


def _bisect_minimum(predicate: Callable[[Ints], Flags], upper_bound: Ints) -> Floats:
    """Return, per team, the least integer up to `upper_bound` that satisfies `predicate`."""
    low, high = np.zeros_like(upper_bound), upper_bound
    while (low < high).any():
        middle = (low + high) // 2
        reached = predicate(middle)
        low, high = np.where(reached, low, middle + 1), np.where(reached, middle, high)
    return high.astype(float)


def _is_settled_by_series(ties: TiebreakRule, is_tied: Flags, series: Flags) -> Flags:
    """Return, per team, whether `series` holds against every rival in `is_tied`.

    Under `RUN_DIFFERENTIAL`, which uses combined records, that settles only two-team ties.
    """
    every_series = (series | ~is_tied).all(axis=1)
    return (
        every_series & (is_tied.sum(axis=1) <= 1)
        if ties is TiebreakRule.RUN_DIFFERENTIAL
        else every_series
    )


@dataclass(frozen=True)
class Berth:
    """A division title or playoff berth, with the proofs of who has or cannot have it."""

    simulation: Simulation
    rules: Postseason
    official_column: str  # The column of `Season.teams` with the official result.

    @classmethod
    def from_division(cls, simulation: Simulation) -> Berth:
        return cls(simulation, Postseason(ties=simulation.postseason.ties), "won_division")

    @classmethod
    def from_playoffs(cls, simulation: Simulation) -> Berth:
        """Return the playoff berth, or first place if the season has no playoff format."""
        if not simulation.season.postseason:
            return cls.from_division(simulation)
        return cls(simulation, simulation.postseason, "made_playoffs")

    @property
    def season(self) -> Season:
        return self.simulation.season

    @functools.cached_property
    def proof(self) -> Proof:
        teams = self.season.teams
        if self.season.has_incomplete_schedule:
            return Proof(np.zeros(len(teams), bool), np.ones(len(teams), bool))
        if len(self.simulation.segments) == 2:
            early, late, runner_up = (solver.proof for solver in self._half_solvers)
            return Proof(early.clinched | late.clinched, early.possible | runner_up.possible)
        return self._solver.proof

    def compute_odds(self, simulated: Floats) -> Floats:
        """Convert `simulated` frequencies to odds. A finished season uses its official result."""
        teams = self.season.teams
        if len(teams) == 1:  # Its rivals are not in the data.
            return np.full(1, np.nan)
        if self._is_final and self.official_column in teams and teams[self.official_column].any():
            return teams[self.official_column].to_numpy(float)
        return simulated if self._is_final else self.proof.clip_odds(simulated)

    def compute_bye_odds(self, simulated: Floats) -> Floats:
        if self.season.has_incomplete_schedule:
            return self.proof.clip_odds(simulated)
        return simulated if self._is_final else prove_byes(self._solver).clip_odds(simulated)

    def compute_magic_numbers(self, odds: Floats) -> tuple[Floats, Floats]:
        """Return magic and elimination numbers: 0 once reached, NaN if impossible or undefined."""
        teams = self.season.teams
        magic = elimination = np.full(len(teams), np.nan)
        known = not (self.season.remaining.empty or self.season.has_incomplete_schedule)
        started = teams["games"].any()  # Before then, every number is the schedule's length + 1.
        if known and started and 1 < len(teams) <= _MAX_MAGIC_NUMBER_TEAMS:
            magic, elimination = (
                self._compute_split_season_numbers() or self._solver.compute_magic_numbers()
            )
        decided = [odds == 1, odds == 0]
        return np.select(decided, [0, np.nan], magic), np.select(decided, [np.nan, 0], elimination)

    def _compute_split_season_numbers(self) -> tuple[Floats, Floats] | None:
        """Return the numbers for the current half, or None if the season is not split."""
        if len(self.simulation.segments) == 1:
            return None
        early, late, runner_up = self._half_solvers
        if len(self.simulation.segments[0].remaining):
            return early.compute_magic_numbers()[0], np.full(len(self.season.teams), np.nan)
        return late.compute_magic_numbers()[0], runner_up.compute_magic_numbers()[1]

    @property
    def _is_final(self) -> bool:
        season, remaining = self.season, self.simulation.full_segment.remaining
        return not len(remaining) and season.finished and not season.has_incomplete_schedule

    @functools.cached_property
    def _solver(self) -> ClinchSolver:
        return ClinchSolver(
            self.rules, self.simulation.season.alignment, self.simulation.win_bounds[0]
        )

    @functools.cached_property
    def _half_solvers(self) -> list[ClinchSolver]:
        """In a split season: for winning each half, and for the second half's top two."""
        alignment, (first, second) = self.simulation.season.alignment, self.simulation.win_bounds
        return [
            ClinchSolver(Postseason(berths, ties=TiebreakRule.GAME), alignment, half)
            for berths, half in ((1, first), (1, second), (2, second))
        ]
