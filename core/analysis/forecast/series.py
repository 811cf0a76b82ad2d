"""The remaining games grouped into series, and both teams' odds after each outcome of a series.

Only a matchup's win total is simulated. Given that total, the wins in one of its series are
hypergeometric, so every simulated season contributes to each outcome that it allows.
"""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core.analysis.forecast.clinching import UNPROVED
from xwins.core.analysis.forecast.games import Schedule
from xwins.core.analysis.forecast.sampling import SimulatedGames, group_matchups
from xwins.core.analysis.forecast.segments import Segment
from xwins.core.analysis.forecast.simulation import Simulation
from xwins.core.arrays import Floats, Ints, compute_cumcount

NO_SERIES = -1
MAX_SERIES_GAMES = 10

_MAX_GAP = np.timedelta64(2, "D")  # Between two games of a series: one day off.


def assign_series(schedule: Schedule, dates: NDArray[np.datetime64]) -> Ints:
    """Return each game's series, numbered by first date; `NO_SERIES` without a date or opponent."""
    matchup = group_matchups(schedule)[1]
    rows = np.flatnonzero(~np.isnat(dates) & (schedule.opponent < schedule.team_count))
    rows = rows[np.lexsort([dates[rows], matchup[rows]])]
    is_first = np.ones(len(rows), bool)
    is_first[1:] = (np.diff(matchup[rows]) != 0) | (np.diff(dates[rows]) > _MAX_GAP)
    is_first = compute_cumcount(is_first.cumsum()) % MAX_SERIES_GAMES == 0
    first_rows = rows[is_first]
    order = np.lexsort([first_rows, dates[first_rows]])
    by_date = order.argsort()
    series = np.full(len(schedule), NO_SERIES)
    series[rows] = by_date[is_first.cumsum() - 1]
    return series


def count_series_outcomes(
    segment: Segment, simulated: SimulatedGames, series: Ints, qualified_bits: NDArray[np.uint8]
) -> Floats:
    """Count the simulated seasons by each series' wins in its games that are not assumed.

    Args:
        segment: The games that `simulated` has the results of.
        simulated: One batch of results.
        series: `assign_series` of all the season's remaining games.
        qualified_bits: `packbits` of the batch's qualifiers, with shape (teams, seasons).

    Returns:
        Shape (series, `MAX_SERIES_GAMES` + 1 wins, 3): the count of all seasons, of those in which
        `team` qualified, and of those in which `opponent` did. Another segment's series have zeros.
    """
    counts = np.zeros((series.max(initial=NO_SERIES) + 1, MAX_SERIES_GAMES + 1, 3))
    series, is_open = series[segment.rows], segment.assumed == 0
    numbers, games = np.unique(series, return_index=True)
    numbers, games = numbers[numbers != NO_SERIES], games[numbers != NO_SERIES]
    series_lengths = np.bincount(series + 1, is_open).astype(int)[numbers + 1]
    matchup_lengths = np.bincount(simulated.matchup, is_open).astype(int)[simulated.matchup[games]]
    for matchup_length in np.unique(matchup_lengths).tolist():
        selected = np.flatnonzero(matchup_lengths == matchup_length)
        selected_games = games[selected]
        matchups, first, matchup = np.unique(simulated.matchup[selected_games], True, True)
        first_games = selected_games[first]
        by_total = _count_by_total(
            simulated.matchup_wins[matchups],
            matchup_length,
            segment.remaining.take(first_games),
            qualified_bits,
        )
        for length in np.unique(series_lengths[selected]).tolist():
            rows = series_lengths[selected] == length
            weights = _compute_hypergeometric(matchup_length, length)
            counts[numbers[selected[rows]], : length + 1] = weights @ by_total[matchup[rows]]
    return counts


def build_series_table(
    simulation: Simulation,
    dates: NDArray[np.datetime64],
    series: Ints,
    frequencies: Floats,
    odds: Floats,
    numbers: Floats,
) -> pd.DataFrame:
    """Return `Stakes.series`.

    Args:
        simulation: Has the remaining games, to which `dates` and `series` are parallel.
        frequencies: The mean of `count_series_outcomes` over the simulated seasons.
        odds: Each team's odds.
        numbers: The rows of each team's magic and elimination numbers.
    """
    season, whole = simulation.season, simulation.full_segment
    rows = np.flatnonzero(series != NO_SERIES)
    rows = rows[np.lexsort([dates[rows], series[rows]])]
    lengths = np.bincount(series[rows])
    row_series, row_results = series[rows], whole.assumed[rows]
    assumed = np.array([np.bincount(row_series, row_results == r) for r in (1, -1)], int)
    # An entry is a series, a side (0 for its games' `team`) and an outcome, best first.
    number = np.repeat(np.arange(len(lengths)), 2 * (lengths + 1))
    games, ends = lengths[number], lengths.cumsum()[number]
    side, losses = np.divmod(compute_cumcount(number), games + 1)
    first_game, last_game = rows[ends - games], rows[ends - 1]

    # These have a row for the entry's team, and one for its opponent.
    sides = np.array([side, 1 - side])
    teams = np.array([whole.remaining.team, whole.remaining.opponent])[sides, first_game]
    open_wins = np.array([games - losses, losses]) - assumed[sides, number]
    cells = number, np.where(side, open_wins[1], open_wins[0])
    is_possible = (open_wins >= 0).all(axis=0)
    chance = frequencies[*cells, 0] * is_possible
    with np.errstate(invalid="ignore"):
        simulated = frequencies[*cells, 1 + sides] * is_possible / chance
    magic, elimination = numbers[:, teams]
    conditional = np.select(
        [chance == 0, odds[teams] % 1 == 0, open_wins >= magic, open_wins[::-1] >= elimination],
        [np.nan, odds[teams], 1, 0],
        simulated.clip(UNPROVED, 1 - UNPROVED),
    )
    date_type, codes = season.remaining["date"].to_numpy().dtype, season.teams.index.array
    return pd.DataFrame(
        {
            "series": number,
            "start_date": dates[first_game].astype(date_type),
            "end_date": dates[last_game].astype(date_type),
            "team": codes.take(teams[0]),
            "opponent": codes.take(teams[1]),
            "home": (whole.remaining.side[first_game] > 0) & (side == 0),
            "games": games,
            "series_wins": games - losses,
            "chance": chance,
            "playoff_odds": conditional[0],
            "opponent_odds": conditional[1],
            "assumed": open_wins.sum(axis=0) == 0,
        }
    )


def _count_by_total(
    wins: NDArray[np.unsignedinteger],
    game_count: int,
    matchups: Schedule,
    qualified_bits: NDArray[np.uint8],
) -> NDArray[np.uint32]:
    """Return the counts of `count_series_outcomes`, with shape (`matchups`, total wins, 3)."""
    team, opponent = qualified_bits[matchups.team], qualified_bits[matchups.opponent]
    masks = np.stack([np.full_like(team, 255), team, opponent], axis=1)
    counts = np.empty((len(wins), game_count + 1, 3), np.uint32)
    for total in range(game_count + 1):
        seasons = np.packbits(wins == total, axis=1)[:, None]
        counts[:, total] = np.bitwise_count(seasons & masks).sum(axis=2, dtype=np.uint16)
    return counts


def _compute_hypergeometric(game_count: int, draw_count: int) -> Floats:
    """Return P(wins in `draw_count` games (row) | wins in all `game_count` games (column))."""
    ways = [
        [
            math.comb(total, wins) * math.comb(game_count - total, draw_count - wins)
            for total in range(game_count + 1)
        ]
        for wins in range(draw_count + 1)
    ]
    return np.array(ways, float) / float(math.comb(game_count, draw_count))
