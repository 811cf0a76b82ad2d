"""Win probability after each half-inning, assuming teams of equal strength."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core.arrays import Floats, Ints
from xwins.core.cache import cached
from xwins.core.season import Has, Season
from xwins.core.season.line_scores import parse_line_scores

REGULATION_INNINGS = 9
_FIRST_EXTRA_RUNNER_YEAR = 2020  # Extra innings start with a runner on second.
_MIN_EXTRA_INNINGS = 30  # Sample size for a separate extra-inning distribution.
_MAX_LEAD = 40  # Larger leads are clipped to this.


@dataclass(frozen=True)
class HalfInnings:
    """Parallel arrays with an entry per half-inning of some rows of `Season.games`.

    Entries are in playing order, from the perspective of each row's team.
    """

    row: Ints  # Index of its game among those rows.
    inning: Ints  # 1-based. A seven-inning game starts at 3, so extra innings start at 10.
    bottom: NDArray[np.bool_]
    batting: NDArray[np.bool_]
    runs: Floats  # Scored by the batting side.
    mean_runs: Floats  # League mean for a regulation or extra half-inning.
    lead: Floats  # The team's lead after the half-inning.
    win_probability: Floats  # After the half-inning. At a game's end, it is the result.
    probability_change: Floats  # Change in win probability.


def compute_half_innings(season: Season, team: str | None = None) -> HalfInnings:
    """Return the half-innings of every game, or of `team`'s games.

    A game whose line score is missing or does not sum to its final score is skipped.
    """
    season.require(Has.LINE_SCORES)
    rows = slice(None) if team is None else season.find_team_rows(team)
    games, (scores, regulation, extra) = season.games, _parse_season(season)
    row, column = np.nonzero(scores[rows] >= 0)
    runs = scores[rows][row, column].astype(float)
    half = column + 2 * _count_skipped_innings(games)[rows][row]
    bottom, bats_last = column % 2 == 1, games["bats_last"].to_numpy(bool)[rows][row]
    batting = bats_last == bottom
    starts = np.flatnonzero(np.diff(row, prepend=-1))
    lengths = np.diff(starts, append=len(row))
    net = np.where(batting, runs, -runs)
    lead = net.cumsum()
    lead -= np.repeat(lead[starts] - net[starts], lengths)

    table = compute_home_win_probabilities(regulation, extra)
    home_chance = table[_find_table_indices(half, np.where(bats_last, lead, -lead))]
    chance = np.where(bats_last, home_chance, 1 - home_chance)
    result = np.select([games["result"] == "W", games["result"] == "L"], [1.0, 0.0], 0.5)
    chance[starts + lengths - 1] = result[rows][row[starts]]
    change = np.diff(chance, prepend=0.5)
    change[starts] = chance[starts] - 0.5
    means = [distribution @ np.arange(len(distribution)) for distribution in (regulation, extra)]
    mean_runs = np.where(half < 2 * REGULATION_INNINGS, *means)
    return HalfInnings(row, half // 2 + 1, bottom, batting, runs, mean_runs, lead, chance, change)


def compute_home_win_probabilities(regulation: Floats, extra: Floats) -> Floats:
    """Return the win probability of the team that bats last, by backward induction.

    `regulation` and `extra` are the probabilities of 0, 1, 2, … runs in a half-inning. The result
    has a row for the start of each half-inning, through the bottom of an extra inning, and a column
    for each lead from `-_MAX_LEAD` to `_MAX_LEAD`.
    """
    leads = np.arange(-_MAX_LEAD, _MAX_LEAD + 1)
    # After the bottom of the ninth or later, a tied game has probability 0.5.
    decided = (np.sign(leads) + 1) / 2

    rows = [_propagate_backward(decided, extra, 1), decided]
    for half in reversed(range(2 * REGULATION_INNINGS)):
        rows.append(_propagate_backward(rows[-1], regulation, 1 if half % 2 else -1))
    return np.array(rows[::-1])


def compute_state_win_probabilities(
    season: Season, distributions: Floats, state: Ints, half: Ints, batting_lead: Ints
) -> Floats:
    """Return the batting side's win probability at moments within half-innings.

    Args:
        distributions: For each base-out state, the probabilities of 0, 1, 2, … more runs.
        state: Each moment's row of `distributions`.
        half: Each moment's half-inning, from 0 for the top of the first.
        batting_lead: Each moment's lead for the batting side.
    """
    table = compute_home_win_probabilities(*_parse_season(season)[1:])
    # Indexed like `table`, then by state. An even row follows the bottom of an inning.
    by_state = np.array(
        [
            _propagate_backward(table[index], distributions.T, -1 if index % 2 else 1)
            for index in range(len(table))
        ]
    )
    is_bottom = half % 2 == 1
    home_lead = np.where(is_bottom, batting_lead, -batting_lead)
    home_chance = by_state[*_find_table_indices(half, home_lead), state]
    return np.where(is_bottom, home_chance, 1 - home_chance)


def _propagate_backward(after: Floats, chances: Floats, sign: int) -> Floats:
    """Average `after`, a row of the table, over runs that move the lead in the direction `sign`."""
    reached = np.arange(len(after))[:, None] + sign * np.arange(len(chances))
    return np.take(after, reached, mode="clip") @ chances


def _find_table_indices(half: Ints, home_lead: Ints | Floats) -> tuple[Ints, Ints]:
    """Return the row and column of `compute_home_win_probabilities` after the 0-based `half`."""
    next_half = np.minimum(half + 1, 2 * REGULATION_INNINGS + (half + 1) % 2)
    return next_half, np.clip(home_lead, -_MAX_LEAD, _MAX_LEAD).astype(np.int16) + _MAX_LEAD


def _count_skipped_innings(games: pd.DataFrame) -> Ints:
    return REGULATION_INNINGS - games["scheduled_innings"].to_numpy(int)


@cached
def _parse_season(season: Season) -> tuple[NDArray[np.int8], Floats, Floats]:
    """Return runs by game and half-inning, and their regulation and extra-inning distributions.

    Runs are -1 for an unplayed half-inning, and throughout a game whose line score is invalid. The
    distributions exclude the ninth and extra innings' bottoms, which a walk-off can truncate.
    """
    games = season.games
    bats_last = games["bats_last"].to_numpy(bool)
    scored, allowed = (
        parse_line_scores(games[side]) for side in ("line_score", "line_score_allowed")
    )
    scores = np.full((len(games), max(scored.shape[1], allowed.shape[1]), 2), -1, np.int8)
    for side, runs in enumerate((allowed, scored)):
        scores[:, : runs.shape[1], side] = np.fmax(runs, -1)
    scores[~bats_last] = scores[~bats_last, :, ::-1]
    scores[np.nansum(scored, axis=1) != games["runs_scored"].to_numpy()] = -1
    scores[np.nansum(allowed, axis=1) != games["runs_allowed"].to_numpy()] = -1

    row, column = np.nonzero(~np.isnan(scored))
    runs, inning = scored[row, column].astype(int), 1 + column + _count_skipped_innings(games)[row]
    regulation = runs[inning < REGULATION_INNINGS]
    extra = runs[(inning > REGULATION_INNINGS) & ~bats_last[row]]
    if season.year < _FIRST_EXTRA_RUNNER_YEAR or len(extra) < _MIN_EXTRA_INNINGS:
        extra = regulation
    return (
        scores.reshape(len(games), 2 * scores.shape[1]),
        np.bincount(regulation, minlength=1) / max(len(regulation), 1),
        np.bincount(extra, minlength=1) / max(len(extra), 1),
    )
