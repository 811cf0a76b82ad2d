"""Sampling of game results from team strengths, over many simulated seasons at once.

A team wins a game if logistic noise is below its advantage in log-odds. As in Salimans et al.,
"Evolution Strategies as a Scalable Alternative to Reinforcement Learning" (2017), the noise is
read from one precomputed table, at a distinct random offset per game. So a season's games are
independent, and a game has the same noise under any strengths or assumptions, and on any day.
"""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xwins.core.analysis.forecast.games import Schedule
from xwins.core.analysis.forecast.strength import Strengths
from xwins.core.arrays import Ints

MAX_BATCH_SIZE = 10_000  # Seasons per call.

_MIN_TABLE_SIZE = 2**16  # Fits in the CPU cache. A longer schedule gets one entry per game.
_SCALE = 1024  # Log-odds are int16 fixed-point numbers with this denominator.
_MAX_LOG_RATING = 12  # Keeps the difference of two ratings, plus the home edge, within int16.
_BYTES_PER_GAME = 250  # The Python lists of offsets.
_BYTES_PER_TEAM = 60  # Per simulated season, including the tiebreakers' arrays.
_BYTES_PER_TEAM_PAIR = 50  # The covariance matrix, its factors, and the clinching bounds.

type LogRatings = NDArray[np.float32]  # Shape (teams, seasons): log-odds against an average team.


@dataclass(frozen=True)
class SimulatedGames:
    """Simulated results, with one column per season.

    A matchup is the set of games between the same two teams at the same park.
    """

    wins: NDArray[np.unsignedinteger]  # A row per team.
    matchup: Ints  # For each game, its row in `matchup_wins`.
    matchup_wins: NDArray[np.unsignedinteger]  # Wins of `team`, excluding assumed games.


def compute_log_ratings(strengths: Strengths, draws: NDArray[np.float32]) -> LogRatings:
    """Transform standard normal `draws` (teams, seasons) into a sample of `strengths`."""
    ratings = np.linalg.cholesky(strengths.covariance).astype(np.float32) @ draws
    ratings += strengths.mean[:, None].astype(np.float32)
    return ratings.clip(-_MAX_LOG_RATING, _MAX_LOG_RATING, out=ratings)


def simulate_games(
    log_ratings: LogRatings,
    home_edge: float,
    schedule: Schedule,
    assumed: NDArray[np.int8],
    random: np.random.Generator,
) -> SimulatedGames:
    """Simulate `schedule` once per column of `log_ratings`, of at most `MAX_BATCH_SIZE`.

    `assumed` is the schedule's `compute_assumed_results`.
    """
    team_count, season_count = log_ratings.shape
    ratings = np.zeros((team_count + 1, season_count), np.int16)  # The last is an unknown team.
    ratings[:team_count] = log_ratings * _SCALE
    ratings_by_side = {
        side: list(ratings + round(home_edge * _SCALE * side)) for side in (-1, 0, 1)
    }
    noise, offsets = _build_noise_table(max(len(schedule), _MIN_TABLE_SIZE))
    # Counted from the end, so that a game keeps its offset when earlier ones have been played.
    first_index = random.integers(len(offsets))
    offsets = offsets.take(first_index + np.arange(len(schedule))[::-1], mode="wrap")

    matchups, matchup = group_matchups(schedule)
    offsets_by_matchup: list[list[int]] = [[] for _ in range(len(matchups))]
    for row, offset in np.column_stack([matchup, offsets])[assumed == 0].tolist():
        offsets_by_matchup[row].append(offset)
    matchup_wins = np.zeros((len(matchups), season_count), _choose_count_type(matchup))
    # Narrow sums are faster. An unsigned total is exact even if it wraps around on the way.
    count_type = _choose_count_type(np.append(schedule.team, schedule.opponent))
    wins = np.empty(ratings.shape, count_type)
    if_all_lost = np.where(assumed > 0, schedule.team, schedule.opponent)
    wins[:] = np.bincount(if_all_lost, minlength=len(wins))[:, None]

    # One row at a time stays in the CPU cache, which is several times faster than whole arrays.
    is_won, team_wins = np.empty(season_count, np.uint8), list(wins)
    flags, sides = is_won.view(bool), (matchups.team, matchups.opponent, matchups.side)
    for won, starts, team, opponent, side in zip(
        matchup_wins, offsets_by_matchup, *(each.tolist() for each in sides), strict=True
    ):
        advantage = ratings_by_side[side][team] - ratings_by_side[0][opponent]
        for start in starts:
            np.less(noise[start : start + season_count], advantage, flags)
            np.add(won, is_won, won)
        np.add(team_wins[team], won, team_wins[team])
        np.subtract(team_wins[opponent], won, team_wins[opponent])
    return SimulatedGames(wins[:team_count], matchup, matchup_wins)


def estimate_memory_bytes(schedule: Schedule, season_count: int) -> float:
    """Return the peak memory of simulating `schedule` `season_count` times."""
    matchups, matchup = group_matchups(schedule)
    bytes_per_season = (
        len(matchups) * _choose_count_type(matchup).itemsize + _BYTES_PER_TEAM * schedule.team_count
    )
    fixed_bytes = _BYTES_PER_GAME * len(schedule) + _BYTES_PER_TEAM_PAIR * schedule.team_count**2
    return bytes_per_season * season_count + fixed_bytes


@functools.lru_cache(maxsize=2)
def _build_noise_table(size: int) -> tuple[NDArray[np.int16], NDArray[np.int32]]:
    """Return the shuffled quantiles of the logistic distribution, and distinct offsets into them.

    The table's start is repeated at its end, so that a window can begin at any offset.
    """
    permutation = np.arange(size, dtype=np.int32)
    np.random.default_rng(0).shuffle(permutation)
    rank = permutation.astype(np.float32) + 0.5
    noise = np.floor(_SCALE * np.log(rank / (size - rank))).astype(np.int16)
    return np.append(noise, noise[:MAX_BATCH_SIZE]), permutation


def group_matchups(schedule: Schedule) -> tuple[Schedule, Ints]:
    """Return the distinct matchups, and each game's index among them."""
    pair = schedule.team * (schedule.team_count + 1) + schedule.opponent
    _, first_games, matchup = np.unique(3 * pair + schedule.side.astype(np.intp), True, True)
    return schedule.take(first_games), matchup


def _choose_count_type(groups: Ints) -> np.dtype[np.unsignedinteger]:
    """Return the narrowest unsigned type that holds the size of the largest of `groups`."""
    return np.min_scalar_type(np.bincount(groups).max(initial=0))
