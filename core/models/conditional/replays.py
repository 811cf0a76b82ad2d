"""Replays of a season that keep every team's run totals, summarized by team."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from xwins.core.arrays import Floats, Ints
from xwins.core.cache import cached_on_disk
from xwins.core.errors import Unavailable
from xwins.core.models.conditional import outcomes, sampler
from xwins.core.models.conditional.exact import Allocations, enumerate_allocations
from xwins.core.models.conditional.saddlepoint import approximate_expected_wins
from xwins.core.models.conditional.schedule import SeriesSchedule
from xwins.core.models.conditional.series import SeriesTables, tabulate_series
from xwins.core.models.conditional.weights import fit_dispersion
from xwins.core.season import Has, Season

REQUIRED_FEATURES = (Has.SCORES, Has.OPPONENTS)
REPLAY_COUNT = 6400
MAX_RUNS = 600  # By one side in one game.
MAX_SERIES = 8000
# The time to convolve a win distribution grows with the square of the team's games.
_MAX_SQUARED_GAMES = 30_000_000  # Summed over teams: a few seconds.

_SEED = 2005
_ALLOCATIONS_TO_AVERAGE = 128
_MAX_BETWEEN_VARIANCE_SHARE = 0.1
_TOO_MANY_SERIES_MESSAGE = f"With more than {MAX_SERIES:,} series, this is too large to replay."


@dataclass(frozen=True)
class Replays:
    """A summary of the replays. Both tables are indexed by team.

    `teams` has expected_wins, standard_error, r_hat, division_odds and wild_card_odds.
    `win_chances` has a column of probabilities for each win total.
    """

    teams: pd.DataFrame
    win_chances: pd.DataFrame
    dispersion: float  # 1/r of the negative binomial; 0 for Poisson weights.
    exact: bool  # Every allocation was enumerated, so only the odds are sampled.


@cached_on_disk
def replay_season(season: Season, weights: str) -> Replays:
    """Replay `season` with `weights` "fitted" (negative binomial) or "poisson".

    Wins by forfeit are fixed in every replay. Raise `Unavailable` if the season exceeds a limit of
    time or memory, or the sampler does not converge.
    """
    games, dispersion, fixed_wins = _prepare_games(season, weights)
    schedule, tables = tabulate_series(games, dispersion)
    if len(schedule.games) > MAX_SERIES:
        raise Unavailable(_TOO_MANY_SERIES_MESSAGE)
    observed = tables.get_flat_index(schedule.games, *schedule.runs.T)
    if not np.isfinite(tables.log_weight[observed]).all():
        raise Unavailable(f"A score of {games.runs.max()} is too far from the rest to replay.")

    rng = np.random.default_rng(_SEED)
    allocations = enumerate_allocations(schedule, tables)
    source = allocations or sampler.sample_allocations(schedule, tables, dispersion, rng)
    if isinstance(source, Allocations):
        chosen = rng.choice(len(source.probabilities), REPLAY_COUNT, p=source.probabilities)
    else:
        chosen = np.arange(REPLAY_COUNT) % source.indices.shape[1]
    series_wins = [
        tables.draw_wins(games, indices[chosen], rng)
        for games, indices in zip(schedule.games, source.indices, strict=True)
    ]
    wins = schedule.sum_team_wins(series_wins, REPLAY_COUNT)
    if isinstance(source, Allocations):
        pmf = outcomes.compute_win_pmf(schedule, tables, source)
        expected = pmf @ np.arange(pmf.shape[1])
        error, r_hat = np.zeros(len(expected)), np.ones(len(expected))
    else:
        pmf = _estimate_win_pmf(schedule, tables, source, wins)
        approximation = approximate_expected_wins(games.pairs, dispersion)
        expected = source.mean_wins.mean(axis=1) if approximation is None else approximation
        error, r_hat = source.standard_error, source.r_hat
    places = outcomes.assign_berths(season, schedule, series_wins, wins + fixed_wins[:, None], rng)
    teams = {
        "expected_wins": expected + fixed_wins,
        "standard_error": error,
        "r_hat": r_hat,
        "division_odds": places.won_division.mean(axis=0),
        "wild_card_odds": places.wild_card.mean(axis=0),
    }
    index = season.teams.index
    win_chances = pd.DataFrame(_shift_pmf(pmf, fixed_wins), index)
    return Replays(
        pd.DataFrame(teams, index), win_chances, dispersion, exact=allocations is not None
    )


def compute_expected_wins(season: Season, weights: str) -> pd.Series:
    """Return the expected_wins column of `replay_season`. A long season needs no sampling."""
    games, dispersion, fixed_wins = _prepare_games(season, weights)
    if (expected := approximate_expected_wins(games.pairs, dispersion)) is None:
        return replay_season(season, weights).teams["expected_wins"]
    return pd.Series(expected + fixed_wins, season.teams.index)


def _prepare_games(season: Season, weights: str) -> tuple[SeriesSchedule, float, Ints]:
    """Return the games to replay, their scores' dispersion, and each team's wins by forfeit."""
    season.require(*REQUIRED_FEATURES)
    games = SeriesSchedule.from_season(season)
    if not len(games.games):
        raise Unavailable("No game has had a winner on the field.")
    if games.runs.max() > MAX_RUNS:
        raise Unavailable(f"Scores above {MAX_RUNS} are too high to replay.")
    if len(games.pairs.games) > MAX_SERIES:
        raise Unavailable(_TOO_MANY_SERIES_MESSAGE)
    if (games.team_games**2).sum() > _MAX_SQUARED_GAMES:
        raise Unavailable(
            f"Up to {games.team_games.max():,} games a team would take too long to replay."
        )
    won_on_field = np.bincount(games.teams[:, 0], minlength=games.team_count)
    fixed_wins = season.teams["wins"].to_numpy(np.int64) - won_on_field
    return games, fit_dispersion(games) if weights == "fitted" else 0.0, fixed_wins


def _estimate_win_pmf(
    schedule: SeriesSchedule, tables: SeriesTables, sample: sampler.AllocationSample, wins: Floats
) -> Floats:
    """Return the probability of each win total (columns) for each team (rows).

    When little of the variance is between allocations, as over a baseball season, averaging a few
    allocations' exact distributions estimates the tails better than a histogram of `wins`.
    """
    if sample.mean_wins.var(axis=1).sum() < _MAX_BETWEEN_VARIANCE_SHARE * wins.var(axis=1).sum():
        columns = np.linspace(0, sample.indices.shape[1] - 1, _ALLOCATIONS_TO_AVERAGE).astype(int)
        allocations = Allocations(
            sample.indices[:, columns], np.full(len(columns), 1 / len(columns))
        )
        return outcomes.compute_win_pmf(schedule, tables, allocations)
    totals = schedule.team_games.max() + 1
    return np.array([np.bincount(row, minlength=totals) for row in wins.astype(int)]) / REPLAY_COUNT


def _shift_pmf(pmf: Floats, extra_wins: Ints) -> Floats:
    wins = (extra_wins[:, None] + np.arange(pmf.shape[1])).clip(min=0)
    shifted = np.zeros((len(pmf), wins.max() + 1))
    np.add.at(shifted, (np.arange(len(pmf))[:, None], wins), pmf)
    return shifted
