"""Win distributions and playoff berths, given allocations of runs."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core.arrays import Floats, Ints
from xwins.core.models.conditional.exact import Allocations
from xwins.core.models.conditional.schedule import SeriesSchedule
from xwins.core.models.conditional.series import SeriesTables
from xwins.core.season import Has, Season
from xwins.core.season.postseason import (
    SETTLED,
    Games,
    Postseason,
    Qualification,
    select_qualifiers,
    select_split_season_qualifiers,
)

_ROUNDING_ERROR = 1e-14  # Of a probability from an inverse Fourier transform.


def compute_win_pmf(
    schedule: SeriesSchedule, tables: SeriesTables, allocations: Allocations
) -> Floats:
    """Return the probability of each win total (columns) for each team (rows).

    Series are independent given an allocation, so their characteristic functions are multiplied.
    """
    size = int(schedule.team_games.max()) + 1
    basis = np.fft.rfft(np.eye(schedule.games.max() + 1), size)  # Row k: that of exactly k wins.
    result = np.zeros((schedule.team_count, size))
    for team in range(schedule.team_count):
        spectrum = np.ones((len(allocations.probabilities), basis.shape[1]), complex)
        for series, side in np.argwhere(schedule.teams == team).tolist():
            games = schedule.games[series]
            pmf = tables.get_win_pmf(games, allocations.indices[series])
            # Viewed as floats, the product of a real and a complex matrix is a real one.
            product = (pmf[::-1] if side else pmf).T @ basis[: games + 1].view(float)
            spectrum *= product.view(complex)
        result[team] = np.fft.irfft(allocations.probabilities @ spectrum, size)
    return np.where(result > _ROUNDING_ERROR, result, 0)


def assign_berths(
    season: Season,
    schedule: SeriesSchedule,
    series_wins: list[Ints],
    wins: Floats,
    rng: np.random.Generator,
) -> Qualification:
    """Award division titles and wild cards in each replay (column of `wins`).

    If `season.postseason` is None, only first place is awarded.
    """
    postseason, games = season.postseason or Postseason(), season.games
    pairs, pair_wins = _sum_by_pair(schedule, series_wins)
    won = (games["result"] == "W").to_numpy()
    replayed = (games["runs_scored"] > games["runs_allowed"]).to_numpy()[won]
    replayed_games = _map_games_to_pairs(season.select_won_games(won), replayed, pairs)

    late = np.zeros(len(games), bool)
    if postseason.second_half and season.has(Has.DATES):
        late = (games["date"] >= pd.Timestamp(postseason.second_half)).to_numpy()
    split = 0 < late.sum() < len(late)
    # A pair's games are exchangeable, so its wins in a subset are hypergeometric. The subset is a
    # split season's second half, or else the tiebreak games, which do not count toward a berth.
    is_separate = (late if split else season.tiebreaks)[won] & replayed
    extra = replace(
        pairs, games=np.bincount(replayed_games.series[is_separate], minlength=len(pairs.games))
    )
    separate_wins, has_separate_games = np.zeros_like(pair_wins), extra.games > 0
    separate_wins[has_separate_games] = rng.hypergeometric(
        pair_wins[has_separate_games],
        pairs.games[has_separate_games, None] - pair_wins[has_separate_games],
        extra.games[has_separate_games, None],
    )
    extra_wins = extra.sum_team_wins(separate_wins, wins.shape[1])
    extra_games = extra.team_games[:, None]

    decided = (season.teams["wins"] + season.teams["losses"]).to_numpy()[:, None]
    endings = replace(
        season.current_ending,
        share=(wins - extra_wins) / np.maximum(decided - extra_games, 1),
        games=replayed_games.take(~is_separate),
        series_wins=pair_wins - separate_wins,
        playoff=Games.create_empty(),
    )
    if not split:
        return select_qualifiers(postseason, season.alignment, endings, rng)
    second_half = replace(endings, share=extra_wins / np.maximum(extra_games, 1))
    return select_split_season_qualifiers(season.alignment, endings, second_half, rng)


def _sum_by_pair(schedule: SeriesSchedule, series_wins: list[Ints]) -> tuple[SeriesSchedule, Ints]:
    """Return one series per pair of teams, and its first side's wins in each replay."""
    teams, first = np.unique(schedule.teams, axis=0, return_index=True)
    runs, games = (np.add.reduceat(each, first) for each in (schedule.runs, schedule.games))
    wins = np.add.reduceat(series_wins, first, dtype=np.min_scalar_type(-games.max() - 1))
    return replace(schedule, teams=teams, runs=runs, games=games), wins


def _map_games_to_pairs(games: Games, replayed: NDArray[np.bool_], pairs: SeriesSchedule) -> Games:
    """Return `games`, with each one where `replayed` is true referring to its row of `pairs`."""
    first, second = np.sort([games.team, games.opponent], axis=0)
    count = pairs.team_count
    pair = np.searchsorted(pairs.teams @ [count, 1], first * count + second)
    return Games(
        np.where(replayed, first, games.team),
        np.where(replayed, second, games.opponent),
        np.where(replayed, pair, SETTLED),
    )
