"""Division winners and playoff qualifiers in each ending of a season."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xwins.core.arrays import Ints, compute_cumcount
from xwins.core.season.postseason.endings import Endings
from xwins.core.season.postseason.rules import Alignment, Postseason, TiebreakRule
from xwins.core.season.postseason.tiebreakers import (
    Flags,
    Tiebreaker,
    count_teams,
    find_cells,
    find_largest,
    split_by_cutoff,
)


@dataclass(frozen=True)
class Qualification:
    """Each team's (column) finish in each ending (row)."""

    won_division: Flags
    qualified: Flags  # Under `from_top_records`, a division's winner may not have.
    tier: NDArray[np.int8]  # Among qualifiers, a lower one is seeded higher whatever its record.

    @property
    def wild_card(self) -> Flags:
        """Qualified without finishing first."""
        return self.qualified & ~self.won_division


def select_qualifiers(
    postseason: Postseason, alignment: Alignment, endings: Endings, random: np.random.Generator
) -> Qualification:
    """Select division winners, then wild cards, in each of `endings`. Ignores split seasons."""
    tiebreaker = Tiebreaker(postseason.ties, alignment, endings, random)
    groups, pools = alignment.divisions, alignment.list_pools(postseason)
    no_teams = np.zeros(endings.share.shape, bool)
    safe = None
    if postseason.ties is TiebreakRule.GAME_UNLESS_BOTH_QUALIFY:
        safe = _find_wild_card_holders(endings, groups, pools)
    won_division = _select_best(tiebreaker, groups, 1, no_teams, safe)
    qualified, tier = no_teams, np.zeros(no_teams.shape, np.int8)
    if postseason.per_division:
        runners_up = _select_best(tiebreaker, groups, postseason.per_division - 1, won_division)
        qualified = won_division | runners_up
        tier = (~won_division).view(np.int8) + (~qualified).view(np.int8)
    qualified = qualified | _select_best(tiebreaker, pools, postseason.wild_cards, qualified)
    return Qualification(won_division.T, qualified.T, tier.T)


def select_split_season_qualifiers(
    alignment: Alignment, first_half: Endings, second_half: Endings, random: np.random.Generator
) -> Qualification:
    """Apply 1981's rules, under which both qualifiers of a division count as its winners."""
    first, second = (
        Tiebreaker(TiebreakRule.GAME, alignment, half, random.spawn(1)[0])
        for half in (first_half, second_half)
    )
    early = _select_best(first, alignment.divisions, 1, np.zeros(first_half.share.shape, bool))
    late = _select_best(second, alignment.divisions, 1, early)
    return Qualification((early | late).T, (early | late).T, late.T.astype(np.int8))


def rank_by_record(
    postseason: Postseason, alignment: Alignment, ending: Endings, in_pool: bool = False
) -> Ints:
    """Return, per team, how many tied teams rank above it in the tiebreak; 0 if that is played off.

    A tie is within a division, or within a wild-card pool if `in_pool`.
    """
    if postseason.ties.is_played_off:
        return np.zeros(len(ending.share), np.int64)
    group = alignment.get_pool_codes(postseason) if in_pool else alignment.division
    tie = group * len(ending.share) + np.unique_inverse(ending.share[:, 0]).inverse_indices
    # Each column is one query: the top `berths` teams of one tie.
    berths = compute_cumcount(tie)
    is_tied, berths = tie[:, None] == tie[berths > 0], berths[berths > 0]
    rule = Tiebreaker(postseason.ties, alignment, ending, np.random.default_rng(0), use_lots=False)
    is_below = is_tied & ~rule.select_by_record(is_tied, berths, np.zeros_like(berths))
    return is_below.sum(axis=1)


def _select_best(
    tiebreaker: Tiebreaker,
    groups: Sequence[Ints],
    berths: int,
    already_qualified: Flags,
    safe: Flags | None = None,
) -> Flags:
    """Select the `berths` best unqualified teams of each group. `safe` teams skip playoffs."""
    chosen = np.zeros_like(already_qualified)
    if not berths:
        return chosen
    ties = []
    for members in groups:
        is_eligible = ~already_qualified.take(members, axis=0)
        share = tiebreaker.season.share.take(members, axis=0)
        if not is_eligible.all():
            share -= 2 * already_qualified[members].view(np.int8)  # Far faster than `where`.
        above, is_on_cutoff = split_by_cutoff(share, min(berths, len(members)))
        above &= is_eligible
        is_on_cutoff &= is_eligible
        chosen[members] = above | is_on_cutoff
        left = np.int16(berths) - count_teams(above)
        tied = np.flatnonzero(count_teams(is_on_cutoff) > left)
        is_tied = np.zeros((len(chosen), len(tied)), bool)
        is_tied[members] = is_on_cutoff.take(tied, axis=1)
        ties.append((is_tied, left[tied].astype(np.int64), tied))
    # One call settles every group's ties, since its cost is mostly fixed.
    is_tied, left, endings = (np.concatenate(each, axis=-1) for each in zip(*ties, strict=True))
    plays = np.full(len(endings), tiebreaker.ties.is_played_off)
    if safe is not None:
        plays &= (is_tied & ~safe.take(endings, axis=1)).any(axis=0)
    simulate_playoff = functools.partial(tiebreaker.simulate_playoff, tiebreaker.random.spawn(1)[0])
    for settle, mask in ((simulate_playoff, plays), (tiebreaker.select_by_record, ~plays)):
        if mask.any():
            candidates, tied = is_tied.compress(mask, axis=1), endings[mask]
            losers, tie = find_cells(candidates & ~settle(candidates, left[mask], tied))
            chosen[losers, tied[tie]] = False
    return chosen


def _find_wild_card_holders(
    endings: Endings, groups: Sequence[Ints], pools: Sequence[Ints]
) -> Flags:
    """Return a mask of the teams that would win the one wild card outright as runners-up."""
    share = endings.share
    safe = np.zeros(share.shape, bool)
    for pool in pools:
        divisions = [members for members in groups if members[0] in pool]
        # Only each division's second and third teams can be the best two that did not win one.
        chasers = np.vstack([find_largest(share[members], 3)[1:] for members in divisions])
        best, next_best = find_largest(chasers, 2)
        safe[pool] = (share[pool] == best) & (best > next_best)
    return safe
